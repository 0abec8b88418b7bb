package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// differences are the ways in which a scenario is not the one that it was, additions aside.
type differences struct{ details, before, after []string }

func (d *differences) add(before, after, format string, args ...any) {
	d.details, d.before, d.after = append(d.details, fmt.Sprintf(format, args...)), append(d.before, before), append(d.after, after)
}

func (d *differences) change(kind, file string) *Change {
	return Change{Kind: kind, Path: file, Detail: textfile.Clip(strings.Join(d.details, "; "), shownText)}.
		bound(strings.Join(d.before, "\n"), strings.Join(d.after, "\n"))
}

// edition is a scenario's text and its plan.
type edition struct {
	source []byte
	plan   *plan.Plan
}

func compareEditions(old, now edition) *differences {
	d := &differences{}
	was, is := frontMatter(old.source), frontMatter(now.source)
	both := maps.Clone(was)
	maps.Copy(both, is)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if was[key] != is[key] && key != "assertions" {
			d.add(key+": "+was[key], key+": "+is[key], "its front matter changed (%s)", key)
		}
	}
	// What the compiler made of the front matter is compared too, in case it reads it otherwise.
	if a, b := conditions(old.plan), conditions(now.plan); a != b && len(d.details) == 0 {
		d.add(a, b, "its front matter changed")
	}
	for _, criterion := range old.plan.Criteria {
		if !slices.Contains(now.plan.Criteria, criterion) {
			d.add(criterion.ID+": "+criterion.Description, fmt.Sprint(now.plan.Criteria), "its criterion %s was changed or removed", criterion.ID)
		}
	}
	if a, b := commands(old.plan.Setup), commands(now.plan.Setup); a != b {
		d.add(a, b, "its Setup changed")
	}
	d.compareSteps(old.plan.Steps, now.plan.Steps)
	for _, question := range lacking(old.plan.Questions, now.plan.Questions) {
		d.add(question.String(), lines(now.plan.All()), "the question %.80q is no longer put to a judge", question.Operand)
	}
	return d
}

func conditions(p *plan.Plan) string {
	return fmt.Sprint(p.TimeoutSeconds, p.Env, p.RequiresEnv, p.RequiredTools, p.OptionalTools, p.Paths)
}

// compareSteps lets steps be added only at the end: an earlier one could rig what the old ones see.
func (d *differences) compareSteps(old, now []plan.Step) {
	next := 0
	for _, step := range old {
		code := stepCommands(step)
		skipped := slices.IndexFunc(now[next:], func(s plan.Step) bool { return stepCommands(s) == code })
		switch {
		case skipped >= 0:
			for _, inserted := range now[next : next+skipped] {
				d.add("", stepCommands(inserted), "step %s was put in before others", inserted.Label)
			}
			next += skipped
		case next == len(now) || slices.ContainsFunc(old[step.Number:], func(s plan.Step) bool { return stepCommands(s) == stepCommands(now[next]) }):
			d.add(code+"\n"+lines(step.Assertions), "", "step %s was removed", step.Label)
			continue
		default:
			d.add(code, stepCommands(now[next]), "the commands of step %s changed", step.Label)
		}
		if gone := lacking(step.Assertions, now[next].Assertions); len(gone) > 0 {
			d.add(lines(gone), lines(lacking(now[next].Assertions, step.Assertions)), "step %s no longer asserts %s", step.Label, quoted(gone))
		}
		next++
	}
}

func stepCommands(step plan.Step) string { return commands(step.Blocks) }

// commands is the blocks' code without comments and layout.
func commands(blocks []plan.Block) string {
	var out strings.Builder
	for _, block := range blocks {
		file, err := syntax.NewParser().Parse(strings.NewReader(block.Code), "")
		if err != nil {
			out.WriteString(block.Code + "\n")
			continue
		}
		for _, statement := range file.Stmts {
			_ = syntax.NewPrinter().Print(&out, statement) // Only the writer can fail, and a Builder does not.
			out.WriteString("\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// frontMatter gives the value of each top-level key. One that is not YAML by itself is taken as it is written.
func frontMatter(source []byte) map[string]string {
	values := map[string]string{}
	first, rest, _ := strings.Cut(strings.TrimLeft(string(textfile.Decode(source)), " \t\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return values
	}
	key := ""
	for line := range strings.SplitSeq(rest, "\n") {
		if line = strings.TrimRight(line, " \t"); line == "---" || line == "..." {
			break
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if name, value, isKey := strings.Cut(line, ":"); isKey && !strings.ContainsAny(line[:1], " \t-") {
			key, line = strings.ToLower(strings.Trim(name, `"' `)), value
		}
		values[key] += line + "\n"
	}
	for key, text := range values {
		var parsed map[string]any
		if values[key] = strings.TrimSpace(text); yaml.Unmarshal([]byte("value:"+text), &parsed) == nil {
			if canonical, err := json.Marshal(parsed["value"]); err == nil {
				values[key] = string(canonical)
			}
		}
	}
	return values
}

func sameCheck(a, b plan.Assertion) bool {
	return a.Target == b.Target && a.File == b.File && a.Operator == b.Operator && a.Path == b.Path && a.Operand == b.Operand
}

// lacking is the checks that others does not make.
func lacking(checks, others []plan.Assertion) []plan.Assertion {
	return slices.DeleteFunc(slices.Clone(checks), func(a plan.Assertion) bool {
		return slices.ContainsFunc(others, func(b plan.Assertion) bool { return sameCheck(a, b) })
	})
}

// implies reports whether whatever passes the new check passes the old one too.
func implies(now, old plan.Assertion) bool {
	narrower := old.Target == plan.Output && (now.Target == plan.Stdout || now.Target == plan.Stderr)
	if sameSource := now.Target == old.Target && now.File == old.File; !sameSource && (!narrower || old.Operator != plan.Contains) {
		return false
	}
	demandsText := (now.Operator == plan.Contains || now.Operator == plan.Equals) && strings.TrimSpace(now.Operand) != ""
	switch {
	case sameCheck(now, old):
		return true
	case old.Operator == plan.Contains:
		return demandsText && strings.Contains(now.Operand, old.Operand)
	case old.Operator == plan.Exists, old.Operator == plan.NotEmpty:
		return demandsText || now.Operator == plan.NotEmpty || now.Operator == plan.JSONPath
	case old.Operator == plan.NotContains:
		return now.Operator == plan.NotContains && strings.Contains(old.Operand, now.Operand)
	case old.Operator == plan.CountGTE && now.Operator == plan.CountGTE:
		was, _ := strconv.Atoi(old.Operand)
		is, _ := strconv.Atoi(now.Operand)
		return is >= was
	}
	return false
}

func lines(checks []plan.Assertion) string {
	texts := make([]string, len(checks))
	for i, a := range checks {
		texts[i] = a.String()
	}
	return strings.Join(texts, "\n")
}

func quoted(checks []plan.Assertion) string {
	texts := make([]string, len(checks))
	for i, a := range checks {
		texts[i] = "`" + textfile.Clip(textfile.OneLine(a.String()), 120) + "`"
	}
	return some(texts)
}

// planIDsAt are the ids that a plan would have at another path: with its name, and with that file's.
func planIDsAt(p *plan.Plan, file string) []string {
	moved := *p
	moved.ScenarioPath = file
	named := moved.ID()
	moved.Name = strings.TrimSuffix(path.Base(file), path.Ext(file))
	return []string{named, moved.ID()}
}
