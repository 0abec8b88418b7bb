package model

import (
	"bytes"
	"encoding/json"
	"iter"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxSettingsBytes = 64 << 20

// settings is part of a CLI's own config, which we write or carry over without needing to know all of it.
type settings = map[string]any

// readSettings decodes one of the user's TOML or JSON files into v, if it exists. JSON may have comments.
func (c *cell) readSettings(path string, v any) {
	if !c.usable(path) {
		return
	}
	text, err := textfile.Read(path, maxSettingsBytes)
	switch {
	case err != nil, len(bytes.TrimSpace(text)) == 0:
	case filepath.Ext(path) == ".toml":
		err = toml.Unmarshal(text, v)
	default:
		if text, err = hujson.Standardize(append(text, '\n')); err == nil {
			err = json.Unmarshal(text, v)
		}
	}
	if err != nil {
		c.check(fault.New(CodeCrashed, "the %s judge's settings %s cannot be read: %w", c.config.Judge, path, err).WithFix("correct that file"))
	}
}

// carry copies the named settings, and gives back to.
func carry(to, from settings, names ...string) settings {
	for _, name := range names {
		if value, ok := from[name]; ok {
			to[name] = value
		}
	}
	return to
}

// events decodes the lines of output that are JSON.
func events[Event any](output []byte) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for line := range bytes.Lines(output) {
			var event Event
			if json.Unmarshal(line, &event) == nil && !yield(event) {
				return
			}
		}
	}
}
