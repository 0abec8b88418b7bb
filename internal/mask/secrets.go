// Package mask hides the values of secret-looking environment variables in streams and strings.
package mask

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

const (
	// minLength keeps values such as "true" or "test" from blanking ordinary output.
	minLength = 6
	// minLineLength is for the single lines of a secret that has several, such as a PEM key.
	minLineLength = 16
)

// IsSecretName reports whether a variable's name suggests that it holds a secret.
func IsSecretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || name == "PWD" || describesSecret(words[len(words)-1]) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "KEY", "KEYS", "PASS", "PWD", "PW", "AUTH", "AUTHORIZATION", "PAT", "JWT", "BEARER", "COOKIE", "CREDS", "DSN", "SALT", "WEBHOOK":
			return true
		}
		return slices.ContainsFunc([]string{
			"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS",
			"APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY",
		}, func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// describesSecret is true of the last word of a name such as TOKEN_FILE or AUTH_MODE.
func describesSecret(word string) bool {
	switch word {
	case "FILE", "PATH", "DIR", "SOCK", "NAME", "USER", "USERNAME", "HOST", "PORT", "MODE", "TYPE", "METHOD",
		"ENABLED", "TTL", "TIMEOUT", "LENGTH", "LIMIT", "PROVIDER":
		return true
	}
	return false
}

func isHarmless(value string) bool {
	switch strings.ToLower(value) {
	case "enabled", "disabled", "default", "required", "optional", "undefined", "password", "secret":
		return true
	}
	return len(value) < minLength || filepath.IsAbs(value) && diskfile.Exists(value)
}

// secretsOf lists what to hide of one variable.
func secretsOf(name, value string) (secrets []string) {
	value = strings.TrimSpace(value)
	if password := urlPassword(value); !isHarmless(password) {
		secrets = append(secrets, password)
	}
	if !IsSecretName(name) || isHarmless(value) {
		return secrets
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minLineLength && !strings.HasPrefix(line, "-----") {
			secrets = append(secrets, line)
		}
	}
	return append(secrets, value)
}

// urlPassword is the password of a value such as postgres://user:password@host, as it is written there.
func urlPassword(value string) string {
	_, rest, _ := strings.Cut(value, "://")
	authority, _, _ := strings.Cut(rest, "/")
	_, password, _ := strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	return password
}
