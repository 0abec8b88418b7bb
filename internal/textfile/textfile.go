// Package textfile reads text as people really save it, and trims text for showing.
package textfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Read returns a regular file's text after Decode. A file of more than limit bytes is refused unread.
// A missing file gives an error that is fs.ErrNotExist.
func Read(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	return Decode(raw), err
}

// ReadRaw is Read without the decoding.
func ReadRaw(path string, limit int64) ([]byte, error) {
	// Checked before opening, because opening a named pipe blocks.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New("ERR_NOT_A_FILE", "%s is not a regular file", path).WithFix("name a file")
	}
	if info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	if int64(buf.Len()) > limit {
		return nil, tooLarge(path, limit)
	}
	return buf.Bytes(), nil
}

func tooLarge(path string, limit int64) error {
	return fault.New(fault.CodeTooLarge, "%s is over the limit of %s", path, Size(limit)).WithFix("split it or make it smaller")
}

// ReadJSON decodes a JSON file into v. Its errors name the file and the line.
func ReadJSON(path string, limit int64, v any) error {
	text, err := Read(path, limit)
	if err != nil {
		return err
	}
	return ParseJSON(path, text, v)
}

// ParseJSON decodes text into v. Its errors give name and the line.
func ParseJSON(name string, text []byte, v any) error {
	err := json.Unmarshal(text, v)
	if err == nil {
		return nil
	}
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	}
	line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
	return fault.New("ERR_INVALID_JSON", "%s:%d: %w", name, line, err).WithFix("correct the JSON there")
}

// Decode gives UTF-8 with LF line ends and no byte-order mark, from UTF-8, UTF-16 with a mark, or Latin-1.
func Decode(raw []byte) []byte {
	text := toUTF8(raw)
	if !bytes.ContainsRune(text, '\r') {
		return text
	}
	if !bytes.ContainsRune(text, '\n') {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func toUTF8(raw []byte) []byte {
	switch {
	case bytes.HasPrefix(raw, []byte{0xFF, 0xFE}):
		return fromUTF16(raw[2:], binary.LittleEndian)
	case bytes.HasPrefix(raw, []byte{0xFE, 0xFF}):
		return fromUTF16(raw[2:], binary.BigEndian)
	}
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if utf8.Valid(raw) {
		return raw
	}
	// Only the stray bytes are taken as Windows-1252, so a file of mixed encodings keeps its UTF-8.
	text := make([]byte, 0, len(raw)+len(raw)/8)
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			r = fromWindows1252(raw[0])
		}
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}

func fromWindows1252(b byte) rune {
	const from0x80 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ"
	if b >= 0x80 && b < 0xA0 {
		return []rune(from0x80)[b-0x80]
	}
	return rune(b)
}

func fromUTF16(raw []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
