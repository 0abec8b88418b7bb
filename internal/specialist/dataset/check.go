package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/personal"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Check is one rule that was tried on a table, and how many rows broke it.
type Check struct {
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
	Path    string `json:"path"`
	Rows    int    `json:"rows"`
	Broken  int    `json:"broken"`
	// What finishes the sentence "3 of 10 rows ...".
	What string `json:"what"`
	// First describes the first row that broke it, and Line is where that stands.
	First string `json:"first,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// Findings has one for each check that a row broke.
func Findings(checks []Check) (findings []specialist.Finding) {
	for _, c := range checks {
		if c.Broken > 0 {
			findings = append(findings, specialist.Finding{
				Severity: specialist.High, Rule: c.Rule, Path: c.Path, Line: c.Line,
				Message: fmt.Sprintf("%s: %d of %s %s; the first is %s", c.Subject, c.Broken, textfile.Count(c.Rows, "row"), c.What, c.First),
			})
		}
	}
	return findings
}

// Try counts the rows whose value breaks a rule. Several columns, joined by commas, make one value, which is null if any is.
func (t *Table) Try(rule, columns, what string, breaks func(value string, null bool) bool) Check {
	c := Check{Rule: rule, Subject: t.Name + "." + columns, Path: t.Path, Rows: len(t.Rows), What: what}
	names := strings.Split(columns, ",")
	for i := range names {
		var found bool
		if names[i], found = t.Column(strings.TrimSpace(names[i])); !found && len(t.Rows) > 0 {
			c.Rule, c.What, c.Broken, c.First = "missing-column", "lack that column", c.Rows, "row 1"
			return c
		}
	}
	values := make([]string, len(names))
	for n, row := range t.Rows {
		null := false
		for i, name := range names {
			values[i] = row.Cells[name]
			null = null || values[i] == ""
		}
		if !breaks(strings.Join(values, "\x1f"), null) {
			continue
		}
		if c.Broken++; c.Broken == 1 {
			c.First, c.Line = fmt.Sprintf("row %d", n+1), row.Line
			if !null {
				c.First += fmt.Sprintf(", with %.60q", personal.Redact(strings.Join(values, ", ")))
			}
		}
	}
	return c
}

// NotNull checks that each row has a value.
func (t *Table) NotNull(column string) Check {
	return t.Try("null", column, "are null or empty", func(_ string, null bool) bool { return null })
}

// Unique checks that no two rows share a value.
func (t *Table) Unique(columns string) Check {
	seen := map[string]bool{}
	return t.Try("duplicate-key", columns, "repeat an earlier row's value", func(value string, null bool) bool {
		repeated := seen[value] && !null
		seen[value] = true
		return repeated
	})
}

// Refers checks that each value is in target, which is "table.column".
func (t *Table) Refers(column, target string, tables []*Table) Check {
	name, key, _ := strings.Cut(target, ".")
	known := map[string]bool{}
	if parent := Find(tables, name, t.Path); parent != nil {
		key, _ = parent.Column(cmp.Or(key, parent.Key()))
		for _, row := range parent.Rows {
			known[whole(row.Cells[key])] = true
		}
	}
	return t.Try("dangling-reference", column, "name no "+target, func(value string, null bool) bool { return !null && !known[whole(value)] })
}

// whole undoes what an export does to a column of whole numbers that has a null: 7 becomes 7.0.
func whole(value string) string {
	if digits, found := strings.CutSuffix(value, ".0"); found && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return value
}

// Key is the column that by its name identifies a row, or empty.
func (t *Table) Key() string {
	for _, name := range []string{"id", "pk", "uuid"} {
		if column, found := t.Column(name); found {
			return column
		}
	}
	if i := slices.IndexFunc(t.Columns, func(column string) bool { return isNamedAfter(t.Name, stem(column)) }); i >= 0 {
		return t.Columns[i]
	}
	return ""
}

// stem is "customer" for customer_id and customerId, and empty for a column that is named like no reference.
func stem(column string) string {
	for _, suffix := range []string{"_id", "_ID", "Id", "ID", " id"} {
		if before, found := strings.CutSuffix(column, suffix); found {
			return plain(before)
		}
	}
	return ""
}

func isNamedAfter(table, thing string) bool {
	return thing != "" && slices.Contains([]string{thing, thing + "s", thing + "es", strings.TrimSuffix(thing, "y") + "ies"}, plain(table))
}

// References gives those that the database declares, and those that names imply: customer_id
// refers to the key of the table customers in the same folder.
func (t *Table) References(tables []*Table) map[string]string {
	references := map[string]string{}
	for _, column := range t.Columns {
		for _, parent := range tables {
			// In Django's fixtures, a reference is named after its model alone.
			named := isNamedAfter(parent.Name, stem(column)) || parent.Path == t.Path && plain(parent.Name) == plain(column)
			if named && parent != t && path.Dir(parent.Path) == path.Dir(t.Path) && parent.Key() != "" {
				references[column] = parent.Name + "." + parent.Key()
			}
		}
	}
	maps.Copy(references, t.Declared)
	return references
}

// Integrity checks the table's key, and its references with those stated laid over them.
func (t *Table) Integrity(tables []*Table, stated map[string]string) (checks []Check) {
	if key := t.Key(); key != "" {
		checks = append(checks, t.Unique(key))
	}
	references := t.References(tables)
	for column, target := range stated {
		column, _ = t.Column(column)
		references[column] = target
	}
	for _, column := range slices.Sorted(maps.Keys(references)) {
		checks = append(checks, t.Refers(column, references[column], tables))
	}
	return checks
}
