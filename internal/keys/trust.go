package keys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	trustFile     = "trusted-keys"
	trustVariable = "WICKED_TESTING_TRUSTED_KEYS"
)

// TrustFix tells a person how to trust a key.
const TrustFix = "if you know whose key it is, add it to the file " + trustFile + " in your config folder, or to " + trustVariable

// Trust lists the public keys whose signatures count. It is plain text, so it can be handed to a
// process that cannot read the user's folder.
type Trust []string

// Trusted is the user's own key, if there is one yet, and those in the trusted-keys file and
// in WICKED_TESTING_TRUSTED_KEYS. It writes nothing.
func Trusted(root string) (Trust, error) {
	dir, err := Dir(root)
	if err != nil {
		return nil, err
	}
	var trust Trust
	if key, err := read(dir); err == nil {
		trust = append(trust, key.Public())
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	path := filepath.Join(dir, trustFile)
	listed, err := textfile.Read(path, 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if trust, err = trust.with(path, string(listed)); err != nil {
		return nil, err
	}
	return trust.with(trustVariable, os.Getenv(trustVariable))
}

// with adds keys that are separated by white space or commas. A # starts a comment.
func (t Trust) with(source, text string) (Trust, error) {
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		for _, word := range strings.Fields(strings.ReplaceAll(line, ",", " ")) {
			if _, ok := parsePublic(word); !ok {
				return nil, fault.New(codeKey, "%s, line %d, holds something that is not a public key", source, i+1).
					WithFix("write each key as ed25519:BASE64, and start comments with #")
			}
			t = append(t, word)
		}
	}
	return t, nil
}
