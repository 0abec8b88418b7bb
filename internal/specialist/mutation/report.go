package mutation

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

type status int

const (
	killed status = iota
	survived
	uncovered
	timedOut
	// invalid mutants did not compile, or were marked as equivalent.
	invalid
	pending
	statuses
)

type mutant struct {
	path, change string
	line         int
	status       status
}

// standard is the mutation-testing JSON of Stryker, Infection and others, as far as we read it.
type standard struct {
	Files map[string]standardFile `json:"files"`
}

type standardFile struct {
	Mutants []standardMutant `json:"mutants"`
}

type standardMutant struct {
	Mutator     string `json:"mutatorName"`
	Replacement string `json:"replacement,omitempty"`
	Status      string `json:"status"`
	Location    struct {
		Start struct {
			Line int `json:"line"`
		} `json:"start"`
	} `json:"location"`
}

// parse reads mutation-testing JSON or gremlins' own. Paths in it start at dir.
func parse(name string, text []byte, dir string) (mutants []mutant, err error) {
	add := func(file, change, word string, line int) {
		s, known := statusOf(word)
		if !known {
			err = fmt.Errorf("%s has a mutant of the unknown status %.30q", name, word)
		}
		mutants = append(mutants, mutant{path.Join(dir, strings.ReplaceAll(file, `\`, "/")), change, line, s})
	}
	var gremlins struct {
		Files []struct {
			Name      string `json:"file_name"`
			Mutations []struct {
				Type, Status string
				Line         int
			}
		}
	}
	var report standard
	if textfile.ParseJSON(name, text, &gremlins) != nil {
		if err := textfile.ParseJSON(name, text, &report); err != nil {
			return nil, err
		}
	}
	for _, file := range gremlins.Files {
		for _, m := range file.Mutations {
			add(file.Name, strings.ToLower(strings.ReplaceAll(m.Type, "_", " ")), m.Status, m.Line)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(report.Files)) {
		for _, m := range report.Files[file].Mutants {
			add(file, strings.TrimSuffix(m.Mutator+" to "+textfile.Clip(textfile.OneLine(m.Replacement), 60), " to "), m.Status, m.Location.Start.Line)
		}
	}
	if err == nil && mutants == nil {
		err = fmt.Errorf("%s has no mutant", name)
	}
	slices.SortStableFunc(mutants, func(a, b mutant) int { return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line) })
	return mutants, err
}

func statusOf(word string) (status, bool) {
	switch strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(word)) {
	case "killed":
		return killed, true
	case "survived", "lived":
		return survived, true
	case "nocoverage", "notcovered":
		return uncovered, true
	case "timeout", "timedout":
		return timedOut, true
	case "compileerror", "runtimeerror", "notviable", "ignored", "skipped":
		return invalid, true
	case "pending", "runnable":
		return pending, true
	}
	return pending, false
}
