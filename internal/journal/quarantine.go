package journal

import (
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// Quarantine is a person's leave for one scenario or test to fail, until it expires.
type Quarantine struct {
	// Scenario is a path from the root, and Test an id as the runner prints it. One of them is set.
	Scenario string `json:"scenario,omitempty"`
	Test     string `json:"test,omitempty"`
	Owner    string `json:"owner"`
	Reason   string `json:"reason"`
	Expires  string `json:"expires"`
	TaskID   string `json:"task_id"`
	person.Consent
	// Ended marks the entry that ends a quarantine: it was lifted, or its expiry was noticed.
	Ended bool `json:"ended,omitempty"`
}

// JournalKind implements Payload.
func (Quarantine) JournalKind() string { return "quarantine" }

// Subject is the scenario or the test.
func (q Quarantine) Subject() string { return q.Scenario + q.Test }

// Expired reports whether the leave has run out.
func (q Quarantine) Expired(now time.Time) bool { return q.Expires <= stamp.Format(now) }

// Quarantines are those that nobody has ended, expired or not, by subject.
func Quarantines(h *History) []Quarantine {
	items, _ := Of[Quarantine](h) // One that cannot be read excuses nothing.
	var standing []Quarantine
	for _, item := range items {
		q := item.Value
		standing = slices.DeleteFunc(standing, func(old Quarantine) bool { return old.Scenario == q.Scenario && old.Test == q.Test })
		if !q.Ended {
			standing = append(standing, q)
		}
	}
	slices.SortFunc(standing, func(a, b Quarantine) int { return strings.Compare(a.Subject(), b.Subject()) })
	return standing
}

// ActiveQuarantines are those in force.
func ActiveQuarantines(h *History, now time.Time) []Quarantine {
	return slices.DeleteFunc(Quarantines(h), func(q Quarantine) bool { return q.Expired(now) })
}
