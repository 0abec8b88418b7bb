package dataset

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func readDatabase(ctx context.Context, project grant.ReadProject, file string) (tables []*Table, err error) {
	abs, _, err := project.Resolve(file)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(abs); err == nil && info.Size() > MaxFileBytes {
		return nil, fault.New(fault.CodeTooLarge, "%s is larger than %s", file, textfile.Size(MaxFileBytes))
	}
	location := url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
	db, err := sql.Open("sqlite", "file://"+location.EscapedPath()+"?mode=ro&_pragma=busy_timeout(10000)")
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	names, err := Query(ctx, db, `select name from sqlite_schema where type = 'table' and name not like 'sqlite\_%' escape '\' order by 1`)
	for i := 0; err == nil && i < len(names.Rows); i++ {
		var t *Table
		if t, err = readTable(ctx, db, names.Rows[i].Cells["name"]); err == nil {
			t.Path, tables = file, append(tables, t)
		}
	}
	if err != nil {
		return nil, fault.New("ERR_DATA_UNREADABLE", "%s: %w", file, err)
	}
	return tables, nil
}

func readTable(ctx context.Context, db *sql.DB, name string) (*Table, error) {
	t, err := Query(ctx, db, `select * from "`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	if err != nil {
		return nil, err
	}
	references, err := Query(ctx, db, `select k."from" as own,
		k."table" || '.' || coalesce(k."to", (select name from pragma_table_info(k."table") where pk = 1), 'id') as other
		from pragma_foreign_key_list(?) k`, name)
	if err != nil {
		return nil, err
	}
	t.Name, t.Declared = name, map[string]string{}
	for _, row := range references.Rows {
		t.Declared[row.Cells["own"]] = row.Cells["other"]
	}
	return t, nil
}

// Query gives the result of a statement as a table.
func Query(ctx context.Context, db *sql.DB, query string, args ...any) (t *Table, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	t = &Table{}
	if t.Columns, err = rows.Columns(); err != nil {
		return nil, err
	}
	values, into := make([]any, len(t.Columns)), make([]any, len(t.Columns))
	for i := range values {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		row := Row{Cells: map[string]string{}}
		for i, value := range values {
			if value != nil {
				row.Cells[t.Columns[i]] = cell(value)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, nil
}
