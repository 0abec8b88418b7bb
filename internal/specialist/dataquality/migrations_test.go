package dataquality

import (
	"maps"
	"slices"
	"testing"
)

func TestLayoutsOfMigrations(t *testing.T) {
	for tool, files := range map[string]map[string]string{
		"golang-migrate": {"m/10_b.up.sql": "B", "m/10_b.down.sql": "b", "m/2_a.up.sql": "A", "m/2_a.down.sql": "a", "m/README.md": ""},
		"diesel":         {"m/2026-01-10_b/up.sql": "B", "m/2026-01-10_b/down.sql": "b", "m/2026-01-02_a/UP.SQL": "A", "m/2026-01-02_a/down.sql": "a"},
		"flyway":         {"m/V1.10__b.sql": "B", "m/U1.10__b.sql": "b", "m/V1.2__a.sql": "A", "m/U1.2__a.sql": "a"},
		"markers":        {"m/2.sql": "A\n-- migrate:down transaction:false\na", "m/10.sql": "B\n-- +migrate Down\nb"},
	} {
		all, err := readMigrations(slices.Sorted(maps.Keys(files)), func(file string) ([]byte, error) { return []byte(files[file]), nil })
		got := ""
		for _, m := range all {
			got += m.up[:1] + m.down[len(m.down)-1:]
		}
		if err != nil || got != "AaBb" {
			t.Errorf("%s: %q, %v", tool, got, err)
		}
	}
}
