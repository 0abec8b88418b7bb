package security

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/sarif"
)

const cweSecret = 798

// chapter is one of ASVS 4.0.3. A count of 0 does not mean that its requirements are met.
type chapter struct {
	ID       string `json:"id"`
	Topic    string `json:"topic"`
	Findings int    `json:"findings"`
	question string
	cwes     []int
}

type asvsCoverage struct {
	Version  string    `json:"asvs_version"`
	Level    int       `json:"level"`
	Chapters []chapter `json:"chapters"`
	Unmapped int       `json:"unmapped_findings"`
}

func asvs(results []sarif.Result, level int) (asvsCoverage, []byte) {
	c := asvsCoverage{Version: "4.0.3", Level: cmp.Or(level, 2), Chapters: []chapter{
		{ID: "V1", Topic: "Architecture", question: "Is there a threat model, and does it match today's design?"},
		{ID: "V2", Topic: "Authentication", question: "Are guesses limited, and is recovery as strong as sign-in?", cwes: []int{259, 287, 307, 521, cweSecret, 916}},
		{ID: "V3", Topic: "Sessions", question: "Does a session end at sign-out and on a change of password?", cwes: []int{384, 613, 614, 1004}},
		{ID: "V4", Topic: "Access control", question: "Can one user reach another's records by changing an id?", cwes: []int{276, 285, 306, 352, 639, 732}},
		{ID: "V5", Topic: "Validation and encoding", question: "Is input encoded for each place where it is used?", cwes: []int{20, 78, 79, 89, 94, 95, 190, 502, 601, 611}},
		{ID: "V6", Topic: "Cryptography", question: "Can keys be rotated?", cwes: []int{310, 326, 327, 328, 330, 338}},
		{ID: "V7", Topic: "Errors and logs", question: "Are refusals logged, without secrets?", cwes: []int{117, 209, 532, 703}},
		{ID: "V8", Topic: "Data protection", question: "Is personal data kept out of caches and URLs?", cwes: []int{200, 312}},
		{ID: "V9", Topic: "Communication", question: "Is every connection encrypted and verified?", cwes: []int{295, 319, 322}},
		{ID: "V10", Topic: "Malicious code", question: "Are dependencies pinned and audited?", cwes: []int{494, 829}},
		{ID: "V11", Topic: "Business logic", question: "Can a step be skipped, replayed or raced?", cwes: []int{367, 400}},
		{ID: "V12", Topic: "Files", question: "Are uploads limited in size, type and place?", cwes: []int{22, 377, 409, 434, 918}},
		{ID: "V13", Topic: "APIs", question: "Does each method of each route check its caller?"},
		{ID: "V14", Topic: "Configuration", question: "Are debug features off in production?", cwes: []int{693, 942, 1021}},
	}}
	for _, r := range results {
		if i := slices.IndexFunc(c.Chapters, func(ch chapter) bool { return slices.Contains(ch.cwes, r.CWE) }); i >= 0 {
			c.Chapters[i].Findings++
		} else {
			c.Unmapped++
		}
	}
	checklist := fmt.Appendf(nil, "# To check by hand\n\nOne question to start each chapter of ASVS %s, level %d.\n\n", c.Version, c.Level)
	for _, ch := range c.Chapters {
		checklist = fmt.Appendf(checklist, "- [ ] %s %s (found so far: %d): %s\n", ch.ID, ch.Topic, ch.Findings, ch.question)
	}
	return c, checklist
}
