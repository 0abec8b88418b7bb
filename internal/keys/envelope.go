package keys

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The ways in which an envelope fails to open.
var (
	ErrBadSignature = errors.New("the signature does not match what was signed")
	ErrUntrusted    = errors.New("signed with a key that you have not chosen to trust")
)

// Envelope is a DSSE envelope.
type Envelope struct {
	PayloadType string      `json:"payloadType"`
	Payload     []byte      `json:"payload"`
	Signatures  []Signature `json:"signatures"`
}

// Signature signs an envelope. Its key id is the public key itself, so that a stranger's sound
// signature can be told from a forged one.
type Signature struct {
	KeyID string `json:"keyid"`
	Sig   []byte `json:"sig"`
}

// Sign wraps v, as JSON, in a signed envelope.
func (k *Key) Sign(payloadType string, v any) (Envelope, error) {
	payload, err := json.Marshal(v)
	if err != nil {
		return Envelope{}, err
	}
	envelope := Envelope{PayloadType: payloadType, Payload: payload}
	envelope.Signatures = []Signature{{KeyID: k.Public(), Sig: ed25519.Sign(k.private, envelope.signedBytes())}}
	return envelope, nil
}

// signedBytes is DSSE's pre-authentication encoding.
func (e Envelope) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

// PrepareSigning builds the tables that a process's first key would otherwise wait for.
func PrepareSigning() { ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }

// Open checks an envelope, decodes its payload into v and returns the signer's public key.
// With ErrUntrusted it still does both, so that the caller can say who signed what.
func (t Trust) Open(e Envelope, payloadType string, v any) (signer string, err error) {
	if e.PayloadType != payloadType || len(e.Signatures) != 1 {
		return "", ErrBadSignature
	}
	signature := e.Signatures[0]
	public, ok := parsePublic(signature.KeyID)
	if !ok || !ed25519.Verify(public, e.signedBytes(), signature.Sig) {
		return "", ErrBadSignature
	}
	if err := json.Unmarshal(e.Payload, v); err != nil {
		return "", fmt.Errorf("the signed content cannot be read: %w", err)
	}
	if !slices.Contains(t, signature.KeyID) {
		return signature.KeyID, fmt.Errorf("%w, %s", ErrUntrusted, signature.KeyID)
	}
	return signature.KeyID, nil
}
