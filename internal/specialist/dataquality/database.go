package dataquality

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/dataset"
	"github.com/wicked-testing/wicked-testing/internal/specialist/postgres"
)

// database is a throwaway one to migrate.
type database struct {
	exec func(script string) error
	// schema has a line for each thing. The order of a table's columns is left out, since no way down can restore it.
	schema func() ([]string, error)
	close  func()
}

const sqliteSchema = `
with tables as (select name from sqlite_schema where type = 'table' and name not like 'sqlite\_%' escape '\')
select format('column %s.%s %s', t.name, c.name, lower(c.type)) || iif(c."notnull", ' not null', '') ||
	coalesce(' default ' || c.dflt_value, '') || iif(c.pk, ' primary key', '') as line from tables t, pragma_table_info(t.name) c
union select format('%sindex on %s (%s)', iif(i."unique", 'unique ', ''), t.name, (select group_concat(name) from pragma_index_info(i.name)))
	from tables t, pragma_index_list(t.name) i
union select format('reference from %s.%s to %s on delete %s', t.name, k."from", k."table", lower(k.on_delete)) from tables t, pragma_foreign_key_list(t.name) k
union select type || ' ' || name from sqlite_schema where type in ('view', 'trigger')`

const postgresSchema = `
with own as (select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema')
select format('column %s.%s %s', c.oid::regclass, attname, format_type(atttypid, atttypmod)) || case when attnotnull then ' not null' else '' end ||
	coalesce(' default ' || pg_get_expr(adbin, adrelid), '')
	from pg_class c join pg_attribute on attrelid = c.oid left join pg_attrdef on adrelid = c.oid and adnum = attnum
	where relnamespace in (select oid from own) and relkind in ('r', 'p', 'v', 'm') and attnum > 0 and not attisdropped
union select indexdef from pg_indexes where schemaname in (select nspname from own)
union select format('constraint on %s: %s', conrelid::regclass, pg_get_constraintdef(oid)) from pg_constraint where connamespace in (select oid from own)
union select 'sequence ' || sequencename from pg_sequences
union select format('value %s of %s', enumlabel, enumtypid::regtype) from pg_enum
union select 'function ' || oid::regprocedure from pg_proc where pronamespace in (select oid from own)
	and oid not in (select objid from pg_depend where deptype = 'e')
union select 'trigger ' || tgname from pg_trigger where not tgisinternal
union select 'schema ' || nspname from own
order by 1`

func openSQLite(ctx context.Context, run *specialist.Run, _ grant.Execute) (database, error) {
	db, err := sql.Open("sqlite", run.Temp("migrations.db")+"?_pragma=synchronous(off)")
	if err != nil {
		return database{}, err
	}
	db.SetMaxOpenConns(1)
	return database{
		exec: func(script string) error {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
			defer cancel()
			_, err := db.ExecContext(ctx, script)
			return err
		},
		schema: func() (lines []string, err error) {
			result, err := dataset.Query(ctx, db, sqliteSchema)
			if err != nil {
				return nil, err
			}
			for _, row := range result.Rows {
				lines = append(lines, row.Cells["line"])
			}
			return lines, nil
		},
		close: func() { _ = db.Close() },
	}, nil
}

func openPostgres(ctx context.Context, run *specialist.Run, may grant.Execute) (database, error) {
	db, err := postgres.Start(ctx, run, may)
	if err != nil {
		return database{}, err
	}
	return database{
		exec: func(script string) error {
			_, err := db.SQL(ctx, script)
			return err
		},
		schema: func() ([]string, error) {
			out, err := db.SQL(ctx, postgresSchema)
			return strings.Split(strings.TrimSpace(out), "\n"), err
		},
		close: db.Stop,
	}, nil
}
