// Package configedit adds an entry to somebody else's config file, and takes it out again,
// without touching another byte.
package configedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"
)

// Edit is one entry in one file. Its methods take and return the file's text; a missing file is empty text.
type Edit interface {
	// Apply adds or updates the entry, and notes in undo what Revert cannot work out alone.
	Apply(text []byte, undo *Undo) ([]byte, error)
	// Revert removes the entry. With an empty undo it still does, but may leave an empty container behind.
	Revert(text []byte, undo Undo) ([]byte, error)
	// Read returns the entry as standard JSON, or nil if the text lacks it.
	Read(text []byte) (json.RawMessage, error)
}

// Undo is what a file was like before the first Apply. It holds nothing of other entries.
type Undo struct {
	Applied bool `json:"applied,omitempty"`
	// Replaced is the text of an entry of the same name that was already there.
	Replaced string `json:"replaced,omitempty"`
	// Created counts the containers around the entry that Apply made.
	Created int `json:"created,omitempty"`
	// WasNull says that the outermost of those took the place of a null.
	WasNull bool `json:"was_null,omitempty"`
	// Padding is the white space that Apply added beside the entry.
	Padding string `json:"padding,omitempty"`
}

var byteOrderMark = []byte("\uFEFF")

// onBody runs change on the text after its byte-order mark.
func onBody(text []byte, change func(body []byte) ([]byte, error)) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8")
	}
	body := bytes.TrimPrefix(text, byteOrderMark)
	changed, err := change(body)
	return slices.Concat(text[:len(text)-len(body)], changed), err
}

func splice(text []byte, start, end int, insert string) []byte {
	return slices.Concat(text[:start], []byte(insert), text[end:])
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
