package shell

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"strings"
)

// maxNotes bounds what is read of one script's notes.
const maxNotes = 4 << 20

// note is a line that __wt_note wrote, from the shell or any of its subshells. What is no number reads as 0.
type note struct {
	kind    string
	numbers [4]int
}

func parseNote(line string) (n note) {
	n.kind, line, _ = strings.Cut(line, " ")
	for i, field := range strings.Fields(line) {
		if i < len(n.numbers) {
			n.numbers[i], _ = strconv.Atoi(field)
		}
	}
	return n
}

func (n note) isLeft() bool { return n.kind == "left" }

func (n note) ending() ending {
	return ending{code: n.numbers[0], turn: n.numbers[1], top: n.numbers[2], site: n.numbers[3]}
}

// notebook is the file of notes, with how far it has been read.
type notebook struct {
	path   string
	offset int64
}

// read returns the new notes. Of too many, it keeps the last.
func (b *notebook) read() (notes []note) {
	info, err := os.Stat(b.path)
	if err != nil || info.Size() <= b.offset {
		return nil
	}
	file, err := os.Open(b.path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	b.offset = max(b.offset, info.Size()-maxNotes)
	text, _ := io.ReadAll(io.NewSectionReader(file, b.offset, maxNotes))
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	b.offset += int64(len(text))
	for line := range strings.Lines(string(text)) {
		notes = append(notes, parseNote(line))
	}
	return notes
}
