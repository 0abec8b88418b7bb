// Package digest computes SHA-256 digests as lower-case hex.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
)

// Bytes is the digest of data.
func Bytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Strings is the digest of a list. Lengths are hashed too, so ("ab", "c") and ("a", "bc") differ.
func Strings(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return Sum(h)
}

// Sum is the digest of what h has been given.
func Sum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }

// File is the digest of a file's contents.
func File(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return Sum(h), nil
}

// Short is the start of a digest or commit id, for people to read.
func Short(digest string) string { return digest[:min(12, len(digest))] }
