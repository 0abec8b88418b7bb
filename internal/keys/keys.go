// Package keys holds the user's signing key, the keys that the user trusts, and DSSE envelopes.
package keys

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

const (
	keyFile      = "signing-key.pem"
	publicPrefix = "ed25519:"
	codeKey      = "ERR_SIGNING_KEY"
)

// Key is an Ed25519 signing key.
type Key struct{ private ed25519.PrivateKey }

// FromSeed derives a key from 32 bytes.
func FromSeed(seed [ed25519.SeedSize]byte) *Key { return &Key{ed25519.NewKeyFromSeed(seed[:])} }

// Public is the public key as it stands in envelopes and trust lists: "ed25519:" and base64.
func (k *Key) Public() string {
	return publicPrefix + base64.StdEncoding.EncodeToString(k.private[ed25519.SeedSize:])
}

func parsePublic(text string) (ed25519.PublicKey, bool) {
	encoded, hasPrefix := strings.CutPrefix(text, publicPrefix)
	raw, err := base64.StdEncoding.Strict().DecodeString(encoded)
	return raw, hasPrefix && err == nil && len(raw) == ed25519.PublicKeySize
}

// Dir is the user's config folder. It is refused inside the project, where the agent under review can write.
func Dir(root string) (string, error) {
	dir, err := project.UserDir()
	if err == nil && diskfile.Contains(root, dir) {
		return "", fault.New(codeKey, "the config folder %s, which holds the signing key, is inside the project", dir).
			WithFix("point XDG_CONFIG_HOME at a folder outside %s", root)
	}
	return dir, err
}

// Load returns the user's key, making it on first use.
func Load(root string) (*Key, error) {
	dir, err := Dir(root)
	if err != nil {
		return nil, err
	}
	key, err := read(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := create(dir); err != nil {
		return nil, fault.New(codeKey, "cannot create a signing key in %s: %w", dir, err).
			WithFix("make that folder writable, or point XDG_CONFIG_HOME at one that is")
	}
	return read(dir)
}

func read(dir string) (*Key, error) {
	path := filepath.Join(dir, keyFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.New(codeKey, "cannot read the signing key: %w", err).
			WithFix("make it readable, or point XDG_CONFIG_HOME at another folder")
	}
	if block, _ := pem.Decode(data); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			return &Key{private}, nil
		}
	}
	return nil, fault.New(codeKey, "%s is not an Ed25519 key in PKCS #8 PEM form", path).
		WithFix("restore it, or delete it to get a new key; what the old one signed is then untrusted")
}

func create(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, keyFile)
	unlock, err := diskfile.Lock(path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if diskfile.Exists(path) {
		return nil
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return err
	}
	return diskfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600)
}
