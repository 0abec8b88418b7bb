package model

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// commonVariables reach every CLI. The rest of our environment may describe the caller's session, so it stays out.
var commonVariables = []string{
	"LANG", "LC_*", "TZ", "USER", "LOGNAME", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "DO_NOT_TRACK",
	"DBUS_SESSION_BUS_ADDRESS", "SYSTEMROOT", "COMSPEC", "PATHEXT",
}

// fileVariables name files that the jail has to let in.
var fileVariables = []string{
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "GOOGLE_APPLICATION_CREDENTIALS",
	"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
}

func (c *cell) inheritEnv() {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || userconfig.InProject(c.root, dir)
	})
	c.env = map[string]string{
		"PATH": strings.Join(path, string(os.PathListSeparator)), "HOME": c.home, "USERPROFILE": c.home, "NO_COLOR": "1",
		"TMPDIR": c.path(tempDir), "TEMP": c.path(tempDir), "TMP": c.path(tempDir),
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		c.offerEnv(name, value)
	}
}

// offerEnv sets a variable if it is on the allow-list.
func (c *cell) offerEnv(name, value string) {
	isAllowed := slices.ContainsFunc(slices.Concat(commonVariables, c.variables), func(pattern string) bool {
		matched, _ := filepath.Match(pattern, strings.ToUpper(name))
		return matched
	})
	if !isAllowed {
		return
	}
	c.env[name] = value
	if slices.Contains(fileVariables, name) && filepath.IsAbs(value) {
		c.jail.allow(value)
	}
}

// passEnv hands on a variable that the user's provider settings name.
func (c *cell) passEnv(name string) {
	if value := os.Getenv(name); value != "" && c.env[name] == "" {
		c.env[name] = value
	}
}

func (c *cell) environ() (env []string) {
	for name, value := range c.env {
		env = append(env, name+"="+value)
	}
	return env
}

// loginValue is a value in a JSON or .env login that is long enough to be a secret.
var loginValue = lazyre.New(`[:=]\s*["']?([^\s"',]{12,})`)

// secrets are what must not be repeated from the CLI's error messages.
func (c *cell) secrets() (secrets []string) {
	const shortest = 8
	for name, value := range c.env {
		if mask.IsSecretName(name) && len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	for _, login := range c.logins {
		for _, match := range loginValue().FindAllSubmatch(login.before, -1) {
			secrets = append(secrets, string(match[1]))
		}
	}
	return secrets
}
