package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	verdictPayloadType = "application/vnd.wicked-testing.verdict+json"
	maxContextBytes    = 1 << 20
)

// Verdict is the signed content of a verdict-N.json.
type Verdict struct {
	RunID  string `json:"run_id"`
	Number int    `json:"number"`
	// SealSHA256 is the digest of the seal.json that was reviewed.
	SealSHA256 string         `json:"seal_sha256"`
	Reviewer   string         `json:"reviewer"`
	RecordedAt string         `json:"recorded_at"`
	Review     outcome.Review `json:"review"`
}

func verdictName(n int) string { return "verdict-" + strconv.Itoa(n) + ".json" }

// verdictNumber is 0 for any name but a verdict file's.
func verdictNumber(name string) int {
	digits, isVerdict := strings.CutPrefix(name, "verdict-")
	if !isVerdict {
		return 0
	}
	if n, _ := strconv.ParseInt(strings.TrimSuffix(digits, ".json"), 10, 31); n > 0 && name == verdictName(int(n)) {
		return int(n)
	}
	return 0
}

func verdictNumbers(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	var numbers []int
	for _, entry := range entries {
		if n := verdictNumber(entry.Name()); n > 0 {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// AddVerdict signs a review as the run's next verdict-N.json. No verdict is ever replaced.
func AddVerdict(dir string, key *Key, reviewer string, review outcome.Review) (Verdict, error) {
	unlock, err := diskfile.Lock(filepath.Join(filepath.Dir(dir), ".verdicts.lock"))
	if err != nil {
		return Verdict{}, writeFault(err)
	}
	defer unlock()
	numbers, err := verdictNumbers(dir)
	if err != nil {
		return Verdict{}, writeFault(err)
	}
	v := Verdict{
		RunID: filepath.Base(dir), Number: slices.Max(append(numbers, 0)) + 1, SealSHA256: sealDigest(dir),
		Reviewer: reviewer, RecordedAt: stamp.Now(), Review: review,
	}
	return v, writeSigned(dir, verdictName(v.Number), key, verdictPayloadType, v)
}

func sealDigest(dir string) string {
	data, err := readRecord(dir, SealFile, maxRecordBytes)
	if err != nil {
		return ""
	}
	return digest.Bytes(data)
}

// Verdicts returns the run's sound verdicts, oldest first, and what is wrong with any others.
// Only the journal can show that the newest was deleted.
func Verdicts(dir string, trust Trust) ([]Verdict, []Problem) {
	return readVerdicts(dir, sealDigest(dir), trust)
}

func readVerdicts(dir, sealSHA256 string, trust Trust) (verdicts []Verdict, problems []Problem) {
	numbers, err := verdictNumbers(dir)
	if err != nil {
		return nil, []Problem{*problemOf(".", err)}
	}
	previous := 0
	for _, n := range numbers {
		if n != previous+1 {
			problems = append(problems, *problemOf(verdictName(previous+1), fs.ErrNotExist))
		}
		previous = n
		if v, fault := readVerdict(dir, n, sealSHA256, trust); fault != nil {
			problems = append(problems, *fault)
		} else {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts, problems
}

func readVerdict(dir string, n int, sealSHA256 string, trust Trust) (v Verdict, fault *Problem) {
	name := verdictName(n)
	data, err := readRecord(dir, name, maxRecordBytes)
	if err != nil {
		return v, problemOf(name, err)
	}
	_, err = openSigned(data, trust, verdictPayloadType, &v)
	switch {
	case errors.Is(err, keys.ErrUntrusted):
		return v, problem(CodeUntrustedKey, name, "was %v", err)
	case err != nil:
		return v, problem(CodeBadVerdict, name, "is not a sound verdict: %v", err)
	case v.RunID != filepath.Base(dir) || v.Number != n:
		return v, problem(CodeWrongRun, name, "is verdict %d of run %q", v.Number, v.RunID)
	case v.SealSHA256 != sealSHA256 && v.Review.Verdict != verdict.Inconclusive:
		// An INCONCLUSIVE may rightly be about a broken seal that has since been restored.
		return v, problem(CodeBadVerdict, name, "was given on another seal than this folder now has")
	}
	return v, nil
}

// WriteContext stores the notes that a caller leaves for the reviewer, in place of any earlier ones.
func WriteContext(dir string, text []byte) error {
	if len(text) > maxContextBytes {
		return fault.New(fault.CodeTooLarge, "the context is larger than %s", textfile.Size(maxContextBytes)).WithFix("shorten it")
	}
	if err := place(dir, ContextFile, text); err != nil {
		return writeFault(err)
	}
	return nil
}

// ReadContext returns context.md as UTF-8, and the digest of the file. Both are empty if there is none.
func ReadContext(dir string) (text, sha256 string, err error) {
	data, err := readRecord(dir, ContextFile, maxContextBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", nil
	} else if err != nil {
		return "", "", problemOf(ContextFile, err)
	}
	return string(textfile.Decode(data)), digest.Bytes(data), nil
}
