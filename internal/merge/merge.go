// Package merge joins other clones' runs to this project's: their evidence, their records and their signed journals.
// A source is taken whole or not at all, since leaving out a part could leave out a FAIL.
package merge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Grants is what merging needs.
type Grants struct {
	Project  grant.ReadProject
	Evidence grant.ReadEvidence
	Copies   grant.WriteEvidence
	Ledger   grant.WriteLedger
}

// Result says what became of each source.
type Result struct {
	// Merged counts the runs that were new, and Refused the sources that were left out.
	Merged  int       `json:"merged"`
	Refused int       `json:"refused"`
	Sources []*Source `json:"sources"`
	Next    string    `json:"next"`
}

// Source is another clone's data folder.
type Source struct {
	Path string `json:"path"`
	// Runs were new here, and Known were here already.
	Runs  int `json:"runs"`
	Known int `json:"known"`
	// Unsigned counts the verdicts that were left out because no trusted signature vouches for them.
	Unsigned int `json:"unsigned_verdicts,omitempty"`
	// Problems, if there are any, kept the source out.
	Problems []evidence.Problem `json:"problems"`

	chains *journal.Foreign
	// sealed are the runs with intact evidence, and signed holds each run's verdicts that a trusted key signed.
	sealed  []string
	signed  map[string][]verdict.Word
	records records
}

// Merge takes in each folder: a clone, or a copy of its data folder. It can be repeated, also after a kill.
func Merge(ctx context.Context, g Grants, folders []string) (*Result, error) {
	root := g.Project.Root()
	trust, err := g.Evidence.Trust()
	if err != nil {
		return nil, err
	}
	result := &Result{Next: "Run `wicked-testing gate`."}
	for _, folder := range folders {
		dir, err := dataDir(folder)
		if err != nil {
			return nil, err
		}
		result.Sources = append(result.Sources, &Source{Path: dir, Problems: []evidence.Problem{}})
	}
	if _, err := project.EnsureDataDir(root); err != nil {
		return nil, err
	}
	unlock, err := diskfile.Lock(filepath.Join(project.DataDir(root), "merge.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, s := range result.Sources {
		progress.Report(ctx, "checking %s", s.Path)
		if err := s.check(ctx, root, trust); err != nil {
			return nil, err
		}
		if len(s.Problems) > 0 {
			result.Refused++
			result.Next = "Mend or run again what was refused. Until then the gate has no run of those scenarios."
			continue
		}
		if err := s.adopt(g); err != nil {
			return nil, fmt.Errorf("merging %s: %w", s.Path, err)
		}
		result.Merged += s.Runs
	}
	return result, nil
}

func dataDir(folder string) (string, error) {
	for _, dir := range []string{project.DataDir(folder), folder} {
		if diskfile.IsDir(filepath.Join(dir, "journal")) || diskfile.IsDir(filepath.Join(dir, "runs")) || filepath.Base(dir) == project.DataDirName && diskfile.IsDir(dir) {
			return dir, nil
		}
	}
	return "", fault.New("ERR_FILE_NOT_FOUND", "%s holds no runs", folder).
		WithFix("name a clone, or a copy of its %s folder; an archive must be unpacked first", project.DataDirName)
}

func (s *Source) problem(code, path, format string, args ...any) {
	s.Problems = append(s.Problems, evidence.Problem{Code: code, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (s *Source) check(ctx context.Context, root string, trust keys.Trust) (err error) {
	if s.chains, err = journal.ReadForeign(root, s.Path, trust); err != nil {
		return err
	}
	for _, key := range s.chains.Untrusted {
		s.problem(evidence.CodeUntrustedKey, "journal", "its runs are signed with %s; %s", key, keys.TrustFix)
	}
	for _, damage := range s.chains.Problems {
		s.problem("JOURNAL_DAMAGED", "journal", "%s", damage.Message)
	}
	if len(s.Problems) > 0 {
		return nil
	}
	verdicts, err := journal.Of[journal.Verdict](&s.chains.History)
	if err != nil {
		return err
	}
	s.signed = map[string][]verdict.Word{}
	newest := map[string]journal.Verdict{}
	for _, item := range verdicts {
		v := item.Value
		s.signed[v.RunID], newest[v.ScenarioPath] = append(s.signed[v.RunID], v.Verdict), v
	}
	for _, v := range newest {
		if v.Verdict == verdict.Pass && !diskfile.IsDir(s.evidence(v.RunID)) && !diskfile.IsDir(project.EvidenceDir(root, v.RunID)) {
			s.problem(evidence.CodeDeleted, v.RunID, "the evidence of the PASS of %s is not there", v.ScenarioPath)
		}
	}
	s.checkEvidence(ctx, trust)
	if s.records, err = readRecords(s.Path); err != nil {
		s.problem(fault.Code(err), "", "%v", err)
	}
	return ctx.Err()
}

func (s *Source) evidence(runID string) string { return filepath.Join(s.Path, "evidence", runID) }

func (s *Source) checkEvidence(ctx context.Context, trust keys.Trust) {
	entries, _ := os.ReadDir(s.evidence(""))
	for _, entry := range entries {
		id := entry.Name()
		if ctx.Err() != nil || entry.Type().IsRegular() || id[0] == '.' {
			continue
		}
		switch report := evidence.Verify(s.evidence(id), trust); {
		case report.Intact:
			s.sealed = append(s.sealed, id)
			verdicts, _ := evidence.Verdicts(s.evidence(id), trust)
			for _, v := range verdicts {
				s.signed[id] = append(s.signed[id], v.Review.Verdict)
			}
		// A run that was killed has no seal, and no verdict either.
		case report.Sealed || len(s.signed[id]) > 0:
			s.problem(report.Problems[0].Code, id, "run %s: %s", id, report.Problems[0].Message)
		}
	}
}

// adopt takes the journal last: once the gate can see a run, all of it is here.
func (s *Source) adopt(g Grants) error {
	root := g.Project.Root()
	for _, id := range s.sealed {
		if err := copyRun(root, s.evidence(id), project.EvidenceDir(root, id)); err != nil {
			return err
		}
	}
	if err := copyNew(filepath.Join(s.Path, "trees"), filepath.Join(project.DataDir(root), "trees")); err != nil {
		return err
	}
	if err := s.addRecords(g.Ledger.Writer()); err != nil {
		return err
	}
	return s.chains.Adopt(root)
}

// copyRun puts a run's folder in place whole. To one that is here, it adds the verdicts that came since.
func copyRun(root, from, to string) error {
	if _, _, err := diskfile.Inside(root, to); err != nil {
		return err
	}
	if diskfile.Exists(to) {
		return copyNew(from, to)
	}
	partial := filepath.Join(project.DataDir(root), "merging")
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.CopyFS(partial, os.DirFS(from)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(partial, to)
}

// copyNew copies those of a folder's own files that the other lacks.
func copyNew(from, to string) error {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		target := filepath.Join(to, entry.Name())
		if !entry.Type().IsRegular() || diskfile.Exists(target) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err == nil {
			err = diskfile.WriteUnsynced(target, data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
