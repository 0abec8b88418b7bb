// Package dataset reads tables from data files, and checks the keys and references among them.
package dataset

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// MaxFileBytes bounds a data file. Tables are held in memory.
const MaxFileBytes = 128 << 20

// Table is rows of text. A null is an absent cell.
type Table struct {
	Name, Path string
	Columns    []string
	Rows       []Row
	// Declared has the references that the database itself states, as column to "table.column".
	Declared map[string]string
	// DecimalComma says that the file has semicolons, as a spreadsheet saves it where 1,5 is a number.
	DecimalComma bool
}

// Row is one record. Line is where it starts in its file, if that is known.
type Row struct {
	Line  int
	Cells map[string]string
}

func (t *Table) addColumn(name string) {
	if !slices.Contains(t.Columns, name) {
		t.Columns = append(t.Columns, name)
	}
}

// Column gives the table's own spelling of a column's name.
func (t *Table) Column(name string) (string, bool) {
	if i := slices.IndexFunc(t.Columns, func(column string) bool { return plain(column) == plain(name) }); i >= 0 {
		return t.Columns[i], true
	}
	return name, false
}

// Find gives the table of this name that lies nearest to the file near, or nil.
func Find(tables []*Table, name, near string) (found *Table) {
	for _, t := range tables {
		if plain(t.Name) == plain(name) && (found == nil || t.Path == near || found.Path != near && path.Dir(t.Path) == path.Dir(near)) {
			found = t
		}
	}
	return found
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// plain makes customer_id, CustomerID and "Customer Id" alike.
func plain(name string) string { return separators.Replace(strings.ToLower(name)) }

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

// Readable reports whether Read knows the file's format.
func Readable(file string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".json", ".ndjson", ".jsonl", ".yaml", ".yml"}, extension(file)) || IsDatabase(file)
}

// IsDatabase reports whether the file is named like one of SQLite.
func IsDatabase(file string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, extension(file))
}

// Read gives the tables of a project file. A JSON or YAML file that holds no records has none.
func Read(ctx context.Context, project grant.ReadProject, file string) (tables []*Table, err error) {
	if IsDatabase(file) {
		return readDatabase(ctx, project, file)
	}
	text, err := project.ReadText(file, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return Parse(file, text)
}

// Parse is Read of a text file in memory.
func Parse(file string, text []byte) (tables []*Table, err error) {
	name, _, _ := strings.Cut(path.Base(file), ".")
	switch extension(file) {
	case ".csv", ".tsv":
		tables, err = parseCSV(name, text)
	case ".yaml", ".yml":
		tables, err = parseYAML(name, text)
	default:
		tables, err = parseJSON(name, text)
	}
	if err != nil {
		return nil, fault.New("ERR_DATA_UNREADABLE", "%s: %s", file, textfile.Clip(err.Error(), 200))
	}
	for _, t := range tables {
		t.Path = file
	}
	return tables, nil
}

func parseCSV(name string, text []byte) ([]*Table, error) {
	text = withoutTitle(text)
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter(text), -1
	t := &Table{Name: name, DecimalComma: reader.Comma == ';'}
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return []*Table{t}, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if err := t.addRecord(line, record); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// title matches the lines of one cell each above a header of several. They are padded with empty cells, or
// end in an empty row: without either sign, they could be the header and values of a single column.
var title = lazyre.New(`\A(\n*(?:(?:[^,;\t|\n]+[,;\t|]+\n){1,3}|(?:[^,;\t|\n]+[,;\t|]*\n){1,3}[,;\t|]*\n)(?:[,;\t|]*\n)*)"?[\pL_][^,;\t|\n]*[,;\t|] *"?[\pL_]`)

// withoutTitle keeps the title's line breaks, so that rows keep their line numbers.
func withoutTitle(text []byte) []byte {
	found := title().FindSubmatch(text[:min(len(text), 4096)])
	if found == nil {
		return text
	}
	return append(bytes.Repeat([]byte("\n"), bytes.Count(found[1], []byte("\n"))), text[len(found[1]):]...)
}

func (t *Table) addRecord(line int, record []string) error {
	for i := range record {
		record[i] = strings.TrimSpace(record[i])
	}
	switch {
	case strings.Join(record, "") == "" || t.Columns == nil && strings.HasPrefix(record[0], "sep="):
		return nil
	case t.Columns == nil:
		for len(record) > 0 && record[len(record)-1] == "" {
			record = record[:len(record)-1]
		}
		if t.Columns = record; len(slices.Compact(slices.Sorted(slices.Values(record)))) < len(record) {
			return errors.New("two columns have the same name; the first row must be the header")
		}
		return nil
	case len(record) < len(t.Columns) || strings.Join(record[len(t.Columns):], "") != "":
		return fmt.Errorf("%d fields, where the header has %d; give each row as many, and remove any title above the header", len(record), len(t.Columns))
	}
	row := Row{line, make(map[string]string, len(record))}
	for i, column := range t.Columns {
		if !slices.Contains([]string{"", "NULL", "null", `\N`}, record[i]) {
			row.Cells[column] = record[i]
		}
	}
	t.Rows = append(t.Rows, row)
	return nil
}

// delimiter is the one that the header has most of.
func delimiter(text []byte) rune {
	header, _, _ := bytes.Cut(bytes.TrimLeft(text, "\n"), []byte("\n"))
	return slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
		return bytes.Count(header, []byte(string(a))) - bytes.Count(header, []byte(string(b)))
	})
}
