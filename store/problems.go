package store

import (
	"fmt"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/project"
)

// The kinds of problem. Only an unreadable record is left out of the index.
const (
	ProblemUnreadable = "unreadable"
	ProblemDamaged    = "damaged"
	ProblemIncomplete = "incomplete"
	ProblemMisnamed   = "misnamed"
	ProblemDuplicate  = "duplicate"
	ProblemDangling   = "dangling"
)

// Problem is something wrong with a record file.
type Problem struct {
	Kind string `json:"kind"`
	// File is relative to the project's root.
	File   string `json:"file"`
	Detail string `json:"detail"`
}

func (p Problem) String() string { return p.File + " is " + p.Kind + ": " + p.Detail }

func (f *file) relativePath() string { return path.Join(project.DataDirName, f.table.name, f.name) }

func (x *index) noteProblems(f *file) error {
	for _, p := range f.problems() {
		// What is left of a broken file may still say which run or scenario it belongs to.
		parent := f.doc.text("scenario_id")
		if f.table == verdicts {
			parent = f.doc.text("run_id")
		}
		err := x.exec("INSERT INTO wt_problems VALUES (?, ?, ?, ?, ?, ?, ?)", f.table.name, f.name, f.id(), p.Kind, p.Detail, parent, f.createdAt())
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) problems() []Problem {
	var found []Problem
	add := func(kind, detail string) { found = append(found, Problem{kind, f.relativePath(), detail}) }
	if f.err != nil {
		add(ProblemUnreadable, f.err.Error())
		return found
	}
	if f.strayBytes {
		add(ProblemDamaged, errStrayBytes.Error()+"; the record before them was read")
	}
	if missing := f.missingColumns(); len(missing) > 0 {
		add(ProblemIncomplete, "it lacks "+strings.Join(missing, ", "))
	}
	if f.misnamed() {
		add(ProblemMisnamed, fmt.Sprintf("its id is %.80q", f.id()))
	}
	return found
}

// findProblemsSQL notes the duplicate and dangling records of a loaded index.
func findProblemsSQL() []string {
	var statements []string
	note := func(t *table, kind, detail, condition string) {
		statements = append(statements, fmt.Sprintf(
			"INSERT INTO wt_problems SELECT '%s', id || '%s', id, '%s', %s, '', created_at FROM %s t WHERE %s",
			t.name, recordSuffix, kind, detail, t.sqlName(), condition))
	}
	for _, t := range tables {
		if t.unique != "" {
			note(t, ProblemDuplicate, "'another "+t.noun+" is also named ' || quote(substr(name, 1, 80))",
				fmt.Sprintf("(%s) IN (SELECT %[1]s FROM %s GROUP BY %[1]s HAVING count(*) > 1)", t.unique, t.name))
		}
		for _, c := range t.columns {
			if c.refers != nil {
				note(t, ProblemDangling, fmt.Sprintf("'its %s ' || substr(%s, 1, 80) || ' is not in the ledger'", c.refers.noun, c.name),
					fmt.Sprintf("%s <> '' AND NOT EXISTS (SELECT 1 FROM %s WHERE id = t.%[1]s)", c.name, c.refers.name))
			}
		}
	}
	return statements
}

func (x *index) countProblems() (n int, err error) {
	err = x.one("SELECT count(*) FROM wt_problems", nil, &n)
	return n, err
}

const problemColumnsSQL = "SELECT kind, '" + project.DataDirName + "/' || tbl || '/' || file, detail FROM wt_problems p"

func (x *index) selectProblems(rest string, args ...any) ([]Problem, error) {
	return collect(x, problemColumnsSQL+rest, args, func(p *Problem) []any { return []any{&p.Kind, &p.File, &p.Detail} })
}

// problems lists the unreadable records first, as their kind sorts last.
func (x *index) problems(limit int) ([]Problem, error) {
	return x.selectProblems(" ORDER BY kind DESC, rowid DESC LIMIT ?", limit)
}

// doubts lists the broken files that could hold a verdict on the named scenario from the given time or later.
func (x *index) doubts(scenario, since string) ([]Problem, error) {
	return x.selectProblems(`
		WHERE kind IN (?3, ?4) AND CASE tbl
		WHEN 'verdicts' THEN kind = ?3 AND at >= ?2
			AND ?1 = coalesce((SELECT s.name FROM runs r JOIN scenarios s ON s.id = r.scenario_id WHERE r.id = p.parent), ?1)
		WHEN 'runs' THEN ?1 = coalesce((SELECT name FROM scenarios WHERE id = p.parent), ?1)
			AND EXISTS (SELECT 1 FROM verdicts WHERE run_id = p.id AND +created_at >= ?2 AND verdict <> 'PASS')
		WHEN 'scenarios' THEN kind = ?3
			AND EXISTS (SELECT 1 FROM runs WHERE scenario_id = p.id AND started_at >= ?2 AND status <> 'passed')
		END LIMIT 5`, scenario, since, ProblemUnreadable, ProblemIncomplete)
}
