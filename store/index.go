package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// index is one connection to SQLite. The ledger's mutex guards it.
type index struct {
	db   *sql.DB
	conn *sql.Conn
	// file is the database file as it was when opened, and nil for a throwaway index.
	file fs.FileInfo
}

// openIndex opens the database at path, which exists. An empty path gives a throwaway one.
func openIndex(path string, file fs.FileInfo) (*index, error) {
	source := "file:"
	if path != "" {
		location := url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		source += "//" + location.EscapedPath() + "?mode=rw&_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &index{db: db, conn: conn, file: file}, nil
}

func (x *index) close() {
	// Nothing is lost if these fail: the index can be made again.
	_ = x.conn.Close()
	_ = x.db.Close()
}

func (x *index) exec(query string, args ...any) error {
	_, err := x.conn.ExecContext(context.Background(), query, args...)
	return err
}

func (x *index) execAll(statements ...string) error {
	for _, statement := range statements {
		if err := x.exec(statement); err != nil {
			return err
		}
	}
	return nil
}

// one scans the first row, and leaves the targets alone if there is none.
func (x *index) one(query string, args []any, targets ...any) error {
	err := x.conn.QueryRowContext(context.Background(), query, args...).Scan(targets...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// collect scans each row into a new T, through the targets that places gives.
func collect[T any](x *index, query string, args []any, places func(*T) []any) ([]T, error) {
	rows, err := x.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	all := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(places(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

func (x *index) texts(query string, args ...any) ([]string, error) {
	return collect(x, query, args, func(text *string) []any { return []any{text} })
}

// transact commits what op does, or none of it. A commit need not reach the disk: the intents say what to redo.
func (x *index) transact(op func() error) error {
	if err := x.execAll("PRAGMA synchronous = NORMAL", "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_ = x.exec("ROLLBACK") // SQLite has often rolled back by itself
		}
	}()
	if err := op(); err != nil {
		return err
	}
	err := x.exec("COMMIT")
	committed = err == nil
	return err
}

func isSQLite(err error) bool {
	_, ok := errors.AsType[*sqlite.Error](err)
	return ok
}

// isDamage tells a database that must be replaced from one that is busy, read-only or out of space.
func isDamage(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return false
}

// conditions is a WHERE clause in the making.
type conditions struct {
	terms []string
	args  []any
}

func (c *conditions) add(term string, args ...any) {
	c.terms, c.args = append(c.terms, term), append(c.args, args...)
}

// addIfSet adds a term with one parameter, unless that is empty.
func (c *conditions) addIfSet(term, value string) {
	if value != "" {
		c.add(term, value)
	}
}

func (c *conditions) where() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}
