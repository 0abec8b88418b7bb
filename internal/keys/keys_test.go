package keys

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// The key is that of RFC 8032's first test; OpenSSL made the signature, of "DSSEv1 4 test 7 \"hello\"".
func TestFixedVector(t *testing.T) {
	seed, _ := hex.DecodeString("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
	key := FromSeed([32]byte(seed))
	envelope, err := key.Sign("test", "hello")
	testkit.Must(t, err)
	if key.Public() != "ed25519:11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=" {
		t.Error(key.Public())
	}
	if got := base64.StdEncoding.EncodeToString(envelope.Signatures[0].Sig); got != "MNMY7fV5/Ox3oQIIRju9HBwGobOtXXS3hgEouSdkdfwfaGgkL2fdA6D+KEGjWhh+OJNnDNj4nVJ5SWmauO2qCQ==" {
		t.Error(got)
	}

	var text string
	if signer, err := (Trust{}).Open(envelope, "test", &text); !errors.Is(err, ErrUntrusted) || signer != key.Public() {
		t.Errorf("a stranger's envelope gave %q, %v", signer, err)
	}
	trust := Trust{key.Public()}
	if _, err := trust.Open(envelope, "test", &text); err != nil || text != "hello" {
		t.Error(text, err)
	}
	if _, err := trust.Open(envelope, "other", &text); !errors.Is(err, ErrBadSignature) {
		t.Errorf("another type gave %v", err)
	}
	envelope.Payload[1] = 'j'
	if _, err := trust.Open(envelope, "test", &text); !errors.Is(err, ErrBadSignature) {
		t.Errorf("an edit gave %v", err)
	}
}

func TestRacingFirstUsesGetOnePrivateKey(t *testing.T) {
	root, config := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	publics := make([]string, 8)
	var racers sync.WaitGroup
	for i := range publics {
		racers.Go(func() {
			if key, err := Load(root); err == nil {
				publics[i] = key.Public()
			}
		})
	}
	racers.Wait()
	if len(slices.Compact(publics)) != 1 || publics[0] == "" {
		t.Error(publics)
	}
	if info, err := os.Stat(filepath.Join(config, "wicked-testing", keyFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	if _, err := Load(config); err == nil || !strings.Contains(err.Error(), "inside the project") {
		t.Errorf("a key inside the project gave %v", err)
	}
}

func TestTrustList(t *testing.T) {
	root, config := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	own, err := Load(root)
	testkit.Must(t, err)
	a, b, c := FromSeed([32]byte{1}).Public(), FromSeed([32]byte{2}).Public(), FromSeed([32]byte{3}).Public()
	testkit.Must(t, os.WriteFile(filepath.Join(config, "wicked-testing", trustFile), []byte("\uFEFF# CI\r\n"+a+" # a shard\r\n"), 0o600))
	t.Setenv(trustVariable, b+","+c)
	if trust, err := Trusted(root); err != nil || !slices.Equal(trust, Trust{own.Public(), a, b, c}) {
		t.Error(trust, err)
	}
	t.Setenv(trustVariable, "ed25519:short")
	if _, err := Trusted(root); err == nil || !strings.Contains(err.Error(), trustVariable) {
		t.Errorf("a bad key gave %v", err)
	}
}
