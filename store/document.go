package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// document is a record file's keys, in the file's order.
type document []member

type member struct {
	key string
	raw json.RawMessage
}

var (
	errNoObject   = errors.New("it does not hold one JSON object")
	errCutShort   = errors.New("it is empty or cut short")
	errStrayBytes = errors.New("stray bytes follow its closing brace")
)

// parseDocument returns the keys that it could read even when it fails. With errStrayBytes they are complete.
func parseDocument(text []byte) (document, error) {
	dec := json.NewDecoder(bytes.NewReader(text))
	doc, err := decodeMembers(dec)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return doc, errCutShort
	}
	if err != nil {
		return doc, err
	}
	switch rest := bytes.TrimSpace(text[dec.InputOffset():]); {
	case len(rest) == 0:
		return doc, nil
	case rest[0] == '{':
		return doc, errNoObject
	}
	return doc, errStrayBytes
}

func decodeMembers(dec *json.Decoder) (document, error) {
	if token, err := dec.Token(); err != nil {
		return nil, err
	} else if token != json.Delim('{') {
		return nil, errNoObject
	}
	doc := make(document, 0, 12)
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return doc, err
		}
		var m member
		m.key, _ = token.(string)
		if err := dec.Decode(&m.raw); err != nil {
			return doc, err
		}
		doc = append(doc, m)
	}
	_, err := dec.Token()
	return doc, err
}

// find gives the last place of key, since the last of repeated keys is the one that counts in JSON.
func (d document) find(key string) int {
	for i, m := range slices.Backward(d) {
		if m.key == key {
			return i
		}
	}
	return -1
}

// get is nil for a key that is missing or null.
func (d document) get(key string) json.RawMessage {
	if i := d.find(key); i >= 0 && string(d[i].raw) != "null" {
		return d[i].raw
	}
	return nil
}

// text gives a string's value, and any other value as JSON: old ledgers hold numbers and objects in text columns.
func (d document) text(key string) string {
	raw := d.get(key)
	if len(raw) == 0 || raw[0] != '"' {
		return string(raw)
	}
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return string(raw[1 : len(raw)-1])
	}
	var text string
	_ = json.Unmarshal(raw, &text) // raw came from the decoder
	return text
}

func (d document) deleted() bool {
	flag := d.text("deleted")
	return flag == "1" || flag == "true"
}

// with returns a copy in which key has the value. A new key goes last.
func (d document) with(key string, raw json.RawMessage) document {
	d = slices.Clone(d)
	if i := d.find(key); i >= 0 {
		d[i].raw = raw
		return d
	}
	return append(d, member{key, raw})
}

// withText leaves an unchanged value as it was written, and a missing one missing.
func (d document) withText(key, text string) document {
	if d.text(key) == text {
		return d
	}
	if text == "" {
		return d.with(key, json.RawMessage("null"))
	}
	return d.with(key, quote(text))
}

// encode writes the Node package's layout: two-space indent and no final newline.
func (d document) encode() ([]byte, error) {
	members := make([]string, len(d))
	for i, m := range d {
		members[i] = string(quote(m.key)) + ":" + string(m.raw)
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte("{"+strings.Join(members, ",")+"}"), "", "  ")
	return out.Bytes(), err
}

func quote(text string) json.RawMessage {
	raw, _ := marshal(text) // a string always encodes
	return raw
}

func marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// fill sets a record from its document.
func fill(r Record, id string, doc document) {
	*r.meta() = Meta{ID: id, CreatedAt: doc.text("created_at"), UpdatedAt: doc.text("updated_at"), Deleted: doc.deleted(), doc: doc}
	for _, f := range r.fields() {
		*f.value = doc.text(f.key)
	}
}

// documentOf lays a record's fields over the document that it was read from.
func documentOf(r Record) document {
	m := r.meta()
	doc := m.doc
	if doc.find("id") < 0 {
		doc = append(document{{"id", quote(m.ID)}}, doc...)
	}
	doc = doc.withText("id", m.ID)
	for _, f := range r.fields() {
		doc = doc.withText(f.key, *f.value)
	}
	doc = doc.withText("created_at", m.CreatedAt).withText("updated_at", m.UpdatedAt)
	switch {
	case m.Deleted && !doc.deleted():
		return doc.with("deleted", json.RawMessage("1")).with("deleted_at", quote(m.UpdatedAt))
	case !m.Deleted && (doc.deleted() || doc.find("deleted") < 0):
		return doc.with("deleted", json.RawMessage("0")).with("deleted_at", json.RawMessage("null"))
	}
	return doc
}
