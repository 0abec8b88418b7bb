// Package stamp makes the times and ids that stored records carry.
package stamp

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Stored times are compared as strings, so the width is fixed.
const layout = "2006-01-02T15:04:05.000Z"

const maxIDLength = 128

// Now is the current time as it is stored.
func Now() string { return Format(time.Now()) }

// Format writes t in UTC with milliseconds.
func Format(t time.Time) string { return t.UTC().Format(layout) }

// Parse reads a stored time, any RFC 3339 time, or a bare date (midnight UTC).
func Parse(text string) (time.Time, error) {
	if len(text) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, text)
	}
	return time.Parse(time.RFC3339Nano, text)
}

// NewID is a random UUID.
func NewID() string { return uuid.NewString() }

// CheckID refuses an id that could not safely be a file name. kind names it in the error, as in "run id".
func CheckID(kind, id string) error {
	if id == "" || len(id) > maxIDLength || id[0] == '.' || strings.ContainsFunc(id, notInID) {
		return fault.New("ERR_INVALID_ID", "%.80q is not a valid %s", id, kind).
			WithFix("use up to %d letters, digits, '-', '_' or '.', not starting with '.'", maxIDLength)
	}
	return nil
}

func notInID(r rune) bool {
	isLetter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	return !isLetter && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
}
