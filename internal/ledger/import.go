package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

const maxProblemsShown = 10

var commitID = lazyre.New(`^[0-9a-f]{7,64}$`)

// Imported sums up the reports of one import, each once, whether or not the ledger had them before.
type Imported struct {
	testreport.Counts
	Reports []ImportedReport `json:"reports"`
	Next    string           `json:"next"`
}

// ImportedReport is one file of an import.
type ImportedReport struct {
	Source string            `json:"source"`
	Format testreport.Format `json:"format"`
	testreport.Counts
	// Problems are failures that belong to no test, such as a package that did not build.
	Problems        []string `json:"problems,omitempty"`
	AlreadyImported bool     `json:"already_imported,omitempty"`

	id     string
	parsed *testreport.Report
}

func importFromProject(g Grants, in Request) (*Imported, error) {
	files := make([]string, len(in.Reports))
	for i, name := range in.Reports {
		var err error
		if files[i], _, err = g.Project.Resolve(name); err != nil {
			return nil, err
		}
	}
	return Import(g, files, in.Commit)
}

// Import adds CI's test reports to the history by test: all of them, or none. It writes no run and no verdict.
// commit is the one that they ran on, if known.
func Import(g Grants, files []string, commit string) (*Imported, error) {
	if len(files) == 0 {
		return nil, fault.Usage("there is nothing to import").WithFix("name one or more test reports")
	}
	if commit = strings.ToLower(strings.TrimSpace(commit)); commit != "" && !commitID().MatchString(commit) {
		return nil, fault.Usage("%.80q is no commit id", commit).WithFix("give its hex digits, as `git rev-parse HEAD` prints them")
	}
	result := &Imported{Next: `This is history, and no verdict. To examine a test, run the specialist flaky-test-hunter with {"test": ID}.`}
	var cases []testreport.Case
	for _, file := range files {
		report, err := readReport(g.Project.Root(), file)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(result.Reports, func(r ImportedReport) bool { return r.id == report.id }) {
			result.Reports, cases = append(result.Reports, report), append(cases, report.parsed.Cases...)
		}
	}
	result.Counts = testreport.Count(cases)
	return result, g.Write.Writer().Write(func(tx *store.Tx) error {
		for i := range result.Reports {
			if err := result.Reports[i].add(tx, commit); err != nil {
				return err
			}
		}
		return nil
	})
}

func readReport(root, file string) (ImportedReport, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	r := ImportedReport{Source: filepath.Base(file)}
	if rel, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(rel) {
		r.Source = filepath.ToSlash(rel)
	}
	raw, err := textfile.ReadRaw(file, testreport.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return r, fault.New("ERR_FILE_NOT_FOUND", "there is no report %s", file).WithFix("check the path; nothing was imported")
	}
	if err == nil {
		r.parsed, err = testreport.Parse(r.Source, raw)
	}
	if err != nil {
		return r, err
	}
	r.id, r.Format, r.Counts = digest.Bytes(textfile.Decode(raw))[:32], r.parsed.Format, testreport.Count(r.parsed.Cases)
	r.Problems = r.parsed.Problems[:min(len(r.parsed.Problems), maxProblemsShown)]
	return r, nil
}

func (r *ImportedReport) add(tx *store.Tx, commit string) error {
	record := &store.TestReport{Meta: store.Meta{ID: r.id}, Source: r.Source, Format: string(r.Format), Commit: commit}
	if started := r.parsed.Started; !started.IsZero() && started.Before(time.Now()) {
		record.RanAt = stamp.Format(started)
	}
	masker, results := mask.New(os.Environ()), make([]store.TestResult, len(r.parsed.Cases))
	for i, c := range r.parsed.Cases {
		results[i] = store.TestResult{
			Test: strings.TrimPrefix(cmp.Or(c.Class, c.Suite)+"::"+c.Name, "::"), Status: string(c.Status), Flaky: c.Flaky,
			DurationMS: c.Duration.Seconds() * 1000, Message: masker.String(c.Message),
		}
	}
	err := tx.AddTestReport(record, results)
	if r.AlreadyImported = err != nil && fault.Code(err) == store.CodeExists; r.AlreadyImported {
		return nil
	}
	return err
}
