// Package postgres starts a throwaway PostgreSQL on loopback.
package postgres

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Server is the outside program.
var Server = specialist.Program{Name: "postgres", Install: "apt install postgresql, or brew install postgresql"}

const (
	// nobody is who the server runs as when we are root, which it refuses to be.
	nobody = 65534
	// ourName marks our own connections in the log.
	ourName = "wicked-testing"
	limit   = 2 * time.Minute
)

var driver = lazyre.New(`(?i)jackc/pgx|lib/pq|psycopg|asyncpg|pg8000|["']pg["']|pg-promise|postgres|npgsql`)

// UsedBy reports whether the project's manifests name a PostgreSQL driver or image.
func UsedBy(project grant.ReadProject) bool {
	return slices.ContainsFunc([]string{
		"go.mod", "package.json", "requirements.txt", "requirements-dev.txt", "pyproject.toml", "Gemfile", "Cargo.toml", "pom.xml", "build.gradle",
		"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml",
	}, func(file string) bool {
		text, _ := project.ReadText(file, 2<<20)
		return driver().Match(text)
	})
}

// Database is a running server with an empty database.
type Database struct {
	bin, dir, port, password string
	as                       []string
	server                   *proc.Tree
}

// Start makes a new cluster and starts it. Without PostgreSQL the error is a Skip.
func Start(ctx context.Context, run *specialist.Run, _ grant.Execute) (*Database, error) {
	bin, err := findPrograms(run)
	if err != nil {
		return nil, err
	}
	db := &Database{bin: bin, password: rand.Text()}
	if db.dir, err = os.MkdirTemp("", "wicked-testing-pg-"); err != nil {
		return nil, err
	}
	if err = db.create(ctx); err == nil {
		err = db.start(ctx)
	}
	if err != nil {
		db.Stop()
		return nil, fault.New(app.CodeNotStarted, "PostgreSQL did not start: %w", err)
	}
	return db, nil
}

// findPrograms also looks where packages put a server that is not on PATH.
func findPrograms(run *specialist.Run) (dir string, err error) {
	programs := []specialist.Program{Server}
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin/postgres", "/usr/pgsql-*/bin/postgres", "/opt/homebrew/opt/postgresql*/bin/postgres"} {
		found, _ := filepath.Glob(pattern)
		for _, path := range slices.Backward(found) {
			programs = append(programs, specialist.Program{Name: path})
		}
	}
	path, _, err := run.Find(programs...)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return filepath.Dir(path), err
}

func (db *Database) path(name string) string { return filepath.Join(db.dir, name) }

func (db *Database) argv(program string, args ...string) []string {
	return slices.Concat(db.as, []string{filepath.Join(db.bin, program)}, args)
}

func (db *Database) create(ctx context.Context) error {
	if err := os.WriteFile(db.path("password"), []byte(db.password), 0o644); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		id := strconv.Itoa(nobody)
		db.as = []string{"setpriv", "--reuid=" + id, "--regid=" + id, "--clear-groups"}
		if err := os.Chown(db.dir, nobody, nobody); err != nil {
			return err
		}
	}
	_, err := db.run(ctx, "", db.argv("initdb", "--pgdata=data", "--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"))
	return err
}

func (db *Database) start(ctx context.Context) error {
	address, err := app.FreeAddress()
	if err != nil {
		return err
	}
	if _, db.port, err = net.SplitHostPort(address); err != nil {
		return err
	}
	log, err := os.Create(db.path("log"))
	if err != nil {
		return err
	}
	argv := db.argv("postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", db.port, "--unix_socket_directories=", "--log_connections=on")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = db.dir, log
	db.server, err = proc.Start(cmd)
	if err := errors.Join(err, log.Close()); err != nil {
		return err
	}
	for began := time.Now(); !bytes.Contains(db.log(), []byte("ready to accept connections")); time.Sleep(30 * time.Millisecond) {
		if ctx.Err() != nil || db.server.Ended() || time.Since(began) > limit {
			return cmp.Or(ctx.Err(), errors.New(textfile.Tail(string(db.log()), 400)))
		}
	}
	return nil
}

func (db *Database) log() []byte {
	text, _ := os.ReadFile(db.path("log"))
	return text
}

// Env tells a program where the database is.
func (db *Database) Env() []string {
	address := "postgresql://postgres:" + db.password + "@127.0.0.1:" + db.port + "/postgres?sslmode=disable"
	return []string{
		"DATABASE_URL=" + address, "TEST_DATABASE_URL=" + address, "PGHOST=127.0.0.1", "PGHOSTADDR=127.0.0.1", "PGPORT=" + db.port,
		"PGUSER=postgres", "PGPASSWORD=" + db.password, "PGDATABASE=postgres", "PGSSLMODE=disable",
	}
}

// SQL runs a script, and gives the rows that it printed. It stops at the first error.
func (db *Database) SQL(ctx context.Context, script string) (string, error) {
	return db.run(ctx, script, []string{filepath.Join(db.bin, "psql"), "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"})
}

func (db *Database) run(ctx context.Context, stdin string, argv []string) (string, error) {
	env := []string{"PGAPPNAME=" + ourName, "PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot")}
	if db.port != "" {
		env = append(env, db.Env()...)
	}
	result, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: db.dir, Env: env, Stdin: strings.NewReader(stdin), Timeout: limit})
	if err == nil && !result.OK() {
		err = errors.New(textfile.OneLine(textfile.Tail(string(result.Stderr), 400)))
	}
	return string(result.Stdout), err
}

// Connections counts those that other programs have made.
func (db *Database) Connections() int {
	log := db.log()
	return bytes.Count(log, []byte("connection authorized")) - bytes.Count(log, []byte("application_name="+ourName))
}

// Stop ends the server and removes its files.
func (db *Database) Stop() {
	if db.server != nil {
		// A server that is only killed leaves its shared memory behind.
		_, _ = db.run(context.Background(), "", db.argv("pg_ctl", "stop", "--pgdata=data", "--mode=immediate"))
		db.server.Kill()
	}
	_ = os.RemoveAll(db.dir)
}
