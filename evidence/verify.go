package evidence

import (
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Report is the outcome of Verify.
type Report struct {
	RunID  string `json:"run_id"`
	Intact bool   `json:"intact"`
	// Sealed is false when there is no seal, as in the Node package's evidence.
	Sealed   bool      `json:"sealed"`
	Signer   string    `json:"signer,omitempty"`
	Files    int       `json:"files"`
	Problems []Problem `json:"problems"`
}

// Verify checks the seal of the run in dir, every sealed file, the signed verdicts, and that
// nothing was added. It only reads, and only inside dir.
func Verify(dir string, trust Trust) Report {
	_, report := OpenVerified(dir, trust)
	return report
}

// OpenVerified is Verify and Open for the price of one. The view is nil unless the run is intact.
func OpenVerified(dir string, trust Trust) (*View, Report) {
	report := Report{RunID: filepath.Base(dir), Sealed: true, Problems: []Problem{}}
	s, fault := readSeal(dir, trust)
	if fault != nil {
		report.Sealed = fault.Code != CodeUnsealed
		report.Problems = append(report.Problems, *fault)
	}
	if s == nil {
		return nil, report
	}
	view := s.view(dir)
	verdicts, verdictProblems := readVerdicts(dir, s.sha256, trust)
	report.Signer, report.Files = s.signer, len(view.files)
	for _, more := range [][]Problem{s.plantedProblems(), view.changed(), view.added(), verdictProblems, manifestProblems(dir, verdicts)} {
		report.Problems = append(report.Problems, more...)
	}
	if report.Intact = len(report.Problems) == 0; !report.Intact {
		return nil, report
	}
	return view, report
}

func (s *seal) plantedProblems() (problems []Problem) {
	for _, name := range s.Predicate.Planted {
		problems = append(problems, *problem(CodeAdded, name, "was planted in the evidence folder while the run went on"))
	}
	return problems
}

func (v *View) changed() (problems []Problem) {
	for _, file := range v.files {
		f, err := v.Open(file.Path)
		if err == nil {
			err = f.Close()
		}
		if err != nil {
			problems = append(problems, *problemOf(file.Path, err))
		}
	}
	return problems
}

func (v *View) added() (problems []Problem) {
	err := walk(v.dir, func(name string, entry fs.DirEntry) {
		switch _, sealed := v.find(name); {
		case sealed, path.Base(name) == ".DS_Store": // macOS adds one to any folder that a person looks at.
		case !isOutsideSeal(name):
			problems = append(problems, *problem(CodeAdded, name, "was added, and is not part of the sealed evidence"))
		case !entry.Type().IsRegular():
			problems = append(problems, *problem(CodeNotAFile, name, "is a link or a special file"))
		}
	})
	if err != nil {
		problems = append(problems, *problemOf(".", err))
	}
	return problems
}

// manifestProblems catches the one edit of the unsigned manifest that matters: a PASS that no reviewer gave.
func manifestProblems(dir string, verdicts []Verdict) []Problem {
	if len(verdicts) == 0 || slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Review.Verdict == verdict.Pass }) {
		return nil
	}
	var manifest Manifest
	data, err := readRecord(dir, ManifestFile, maxRecordBytes)
	if err != nil || json.Unmarshal(data, &manifest) != nil || manifest.Verdict.Value != string(verdict.Pass) {
		return nil
	}
	return []Problem{*problem(CodeEdited, ManifestFile, "says PASS, which no signed verdict does")}
}
