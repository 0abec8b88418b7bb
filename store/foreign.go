package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Foreign reads one kind of record from the JSON of another data folder, to which it writes nothing.
func Foreign[T any, P recordOf[T]](dataDir string) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		dir := filepath.Join(dataDir, P(new(T)).table().name)
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield(nil, err)
			return
		}
		for _, entry := range entries {
			if isRecordFile(entry.Name()) && !yield(readForeign[T, P](filepath.Join(dir, entry.Name()))) {
				return
			}
		}
	}
}

func readForeign[T any, P recordOf[T]](path string) (P, error) {
	record := P(new(T))
	text, err := textfile.Read(path, maxRecordSize)
	if err == nil {
		record.meta().doc, err = parseDocument(text)
	}
	if err != nil {
		return nil, fault.New(CodeUnreadable, "%s: %w", path, err)
	}
	m := record.meta()
	m.ID, m.CreatedAt, m.UpdatedAt = m.doc.text("id"), m.doc.text("created_at"), m.doc.text("updated_at")
	for _, f := range record.fields() {
		*f.value = m.doc.text(f.key)
	}
	var deleted json.RawMessage
	m.Deleted = m.Extra("deleted", &deleted) && (string(deleted) == "true" || string(deleted) == "1")
	return record, nil
}
