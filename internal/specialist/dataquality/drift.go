package dataquality

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/dataset"
)

type profiles struct {
	Now      []profile `json:"now"`
	Baseline []profile `json:"baseline,omitempty"`
}

// profile describes a table without holding any of its values.
type profile struct {
	Name    string          `json:"name"`
	Path    string          `json:"path"`
	Rows    int             `json:"rows"`
	Columns []columnProfile `json:"columns"`
}

type columnProfile struct {
	Name    string  `json:"name"`
	Nulls   int     `json:"nulls"`
	Numbers int     `json:"numbers"`
	Texts   int     `json:"texts"`
	Mean    float64 `json:"mean,omitempty"`
	// Spread is the standard deviation.
	Spread float64 `json:"spread,omitempty"`
}

func profileAll(tables []*dataset.Table) (all []profile) {
	for _, t := range tables {
		p := profile{Name: t.Name, Path: t.Path, Rows: len(t.Rows)}
		for _, column := range t.Columns {
			p.Columns = append(p.Columns, profileColumn(t, column))
		}
		all = append(all, p)
	}
	return all
}

func profileColumn(t *dataset.Table, name string) columnProfile {
	c, squares := columnProfile{Name: name}, 0.0
	for _, row := range t.Rows {
		switch value := number(t, row.Cells[name]); {
		case row.Cells[name] == "":
			c.Nulls++
		case math.IsNaN(value):
			c.Texts++
		default:
			c.Numbers++
			step := value - c.Mean
			c.Mean += step / float64(c.Numbers)
			squares += step * (value - c.Mean)
		}
	}
	// The mean of a key says nothing, and that of a few rows would give their values away.
	if c.Spread = math.Sqrt(squares / float64(max(c.Numbers, 1))); c.Numbers < 5 || name == t.Key() || strings.HasSuffix(strings.ToLower(name), "_id") {
		c.Mean, c.Spread = 0, 0
	}
	return c
}

func (p profiles) findings() (findings []specialist.Finding) {
	for _, now := range p.Now {
		if now.Rows == 0 && !dataset.IsDatabase(now.Path) {
			findings = append(findings, specialist.Finding{Severity: specialist.Medium, Rule: "empty-table", Path: now.Path, Message: now.Name + " has no rows"})
		}
	}
	for _, was := range p.Baseline {
		i := slices.IndexFunc(p.Now, func(now profile) bool { return strings.EqualFold(now.Name, was.Name) })
		if i < 0 {
			findings = append(findings, specialist.Finding{Severity: specialist.High, Rule: "drift-schema", Path: was.Path, Message: "The table " + was.Name + " is gone"})
			continue
		}
		findings = append(findings, p.Now[i].drift(was)...)
	}
	return findings
}

func (now profile) drift(was profile) (findings []specialist.Finding) {
	add := func(severity specialist.Severity, rule, format string, args ...any) {
		findings = append(findings, specialist.Finding{Severity: severity, Rule: rule, Path: now.Path, Message: now.Name + fmt.Sprintf(format, args...)})
	}
	if 2*now.Rows < was.Rows {
		add(specialist.High, "drift-volume", " fell from %d rows to %d", was.Rows, now.Rows)
	}
	for _, before := range was.Columns {
		i := slices.IndexFunc(now.Columns, func(c columnProfile) bool { return strings.EqualFold(c.Name, before.Name) })
		if i < 0 {
			add(specialist.High, "drift-schema", ".%s is gone", before.Name)
			continue
		}
		c := now.Columns[i]
		nullsWere, nullsAre := 100*float64(before.Nulls)/float64(max(was.Rows, 1)), 100*float64(c.Nulls)/float64(max(now.Rows, 1))
		switch {
		case before.Numbers > 0 && before.Texts == 0 && c.Texts > 0:
			add(specialist.High, "drift-type", ".%s held only numbers, and now has %d other values", c.Name, c.Texts)
		case nullsAre > nullsWere+10:
			add(specialist.High, "drift-nulls", ".%s was %.0f%% null, and is now %.0f%%", c.Name, nullsWere, nullsAre)
		case before.Spread > 0 && c.Numbers >= 5 && math.Abs(c.Mean-before.Mean) > 3*before.Spread:
			add(specialist.High, "drift-mean", ".%s had a mean of %.4g, and now of %.4g: over three standard deviations away", c.Name, before.Mean, c.Mean)
		}
	}
	return findings
}
