package dataset

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// orders has, in each form, an order whose user is 2.
var orders = [][2]string{
	{"orders.csv", "id,user_id\n1,1\n2,2\n3,\n"},
	{"Orders.CSV", "\ufeffsep=;\r\nID; User_ID;\r\n1; 1.0;\r\n;;\r\n2;\"2\";\r\n3;NULL;\r\n"},
	{"orders.csv", "Orders of March;\nid;user_id\n1;1\n2;2\n3;\n"},
	{"orders.csv", "Orders\nExported today\n\nid,user_id\n1,1\n2,2\n3,\n"},
	{"orders.tsv", "id\tuserId\n1\t1\n2\t2\n3\t\\N\n"},
	{"orders.json", `[{"id": 1, "user_id": 1}, {"id": 2, "user_id": 2}, {"id": 3, "user_id": null}]`},
	{"orders.ndjson", "{\"id\": 1, \"user_id\": \"1\"}\n\n{\"id\": 2, \"user_id\": 2}\n{\"id\": 3}\n"},
	{"db.json", `{"version": 2, "orders": [{"id": 1, "user_id": 1}, {"id": 2, "user_id": 2}, {"id": 3}]}`},
	{"orders.yml", "a:\n  id: 1\n  user_id: 1\nb:\n  id: 2\n  user_id: 2\nc:\n  id: 3\n"},
	{"django.json", `[{"model": "shop.user", "pk": 1, "fields": {}}, {"model": "shop.order", "pk": 1, "fields": {"user": 1}},
		{"model": "shop.order", "pk": 2, "fields": {"user": 2}}, {"model": "shop.order", "pk": 3, "fields": {"user": null}}]`},
}

func integrity(tables []*Table) (checks []Check) {
	for _, table := range tables {
		checks = append(checks, table.Integrity(tables, nil)...)
	}
	return checks
}

func TestEachFormGivesTheSameFinding(t *testing.T) {
	users, _ := Parse("users.csv", []byte("id\n1\n"))
	for _, file := range orders {
		tables, err := Parse(file[0], textfile.Decode([]byte(file[1])))
		findings := Findings(integrity(append(tables, users...)))
		if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, "1 of 3 rows name no user") {
			t.Errorf("%s: %v, %v", file[0], findings, err)
		}
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for file, text := range map[string]string{"a.csv": "id,name\n1\n", "title.csv": "Orders\nid,name\n", "b.csv": "id\n\"1", "c.json": "[\n{]", "d.yml": "a: 1\nb: c: d"} {
		if _, err := Parse(file, []byte(text)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range orders {
		f.Add(file[0], file[1])
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		tables, _ := Parse(file, []byte(text))
		for _, c := range integrity(tables) {
			if c.Broken > c.Rows {
				t.Errorf("%+v", c)
			}
		}
	})
}
