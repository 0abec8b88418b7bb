package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// parseJSON reads one document, or one record a line.
func parseJSON(name string, text []byte) ([]*Table, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	documents, err := decodeAll(decoder.Decode)
	if err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
		}
		return nil, err
	}
	return tablesOf(name, documents), nil
}

func parseYAML(name string, text []byte) ([]*Table, error) {
	documents, err := decodeAll(yaml.NewDecoder(bytes.NewReader(text)).Decode)
	return tablesOf(name, documents), err
}

func decodeAll(decode func(any) error) (documents []any, err error) {
	for {
		var document any
		if err := decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// tablesOf knows a list of records, an object of such lists, Django's fixtures and Rails' labelled records.
func tablesOf(name string, documents []any) (tables []*Table) {
	if len(documents) != 1 {
		return fromList(name, documents)
	}
	if list, ok := documents[0].([]any); ok {
		return fromList(name, list)
	}
	object, _ := documents[0].(map[string]any)
	var labelled []any
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch value := object[key].(type) {
		case []any:
			tables = append(tables, fromList(key, value)...)
		case map[string]any:
			labelled = append(labelled, value)
		}
	}
	if len(labelled) == len(object) {
		return fromList(name, labelled)
	}
	return tables
}

func fromList(name string, list []any) (tables []*Table) {
	if len(list) == 0 {
		return []*Table{{Name: name}}
	}
	for _, item := range list {
		record, ok := item.(map[string]any)
		if !ok {
			return nil
		}
		table := name
		model, hasModel := record["model"].(string)
		if fields, hasFields := record["fields"].(map[string]any); hasModel && hasFields {
			fields["id"] = record["pk"]
			table, record = model[strings.LastIndex(model, ".")+1:], fields
		}
		i := slices.IndexFunc(tables, func(t *Table) bool { return t.Name == table })
		if i < 0 {
			i, tables = len(tables), append(tables, &Table{Name: table})
		}
		row := Row{Cells: map[string]string{}}
		for _, column := range slices.Sorted(maps.Keys(record)) {
			if tables[i].addColumn(column); record[column] != nil {
				row.Cells[column] = cell(record[column])
			}
		}
		tables[i].Rows = append(tables[i].Rows, row)
	}
	return tables
}

func cell(value any) string {
	switch value := value.(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case []byte:
		return string(value)
	}
	return fmt.Sprint(value)
}
