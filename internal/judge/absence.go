package judge

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

// searchPath stands in a submission's path when its quote is a pattern.
const searchPath = "search"

var (
	negation  = lazyre.New(`(?i)\b(?:no|not|never|none|nothing|neither|nor|without|absent|absence|free|lacks?|omits?|avoids?|hides?|zero|empty|silent(?:ly)?|quiet(?:ly)?|cannot)\b|n['’]t\b`)
	universal = lazyre.New(`(?i)\b(?:all|every\w*|each|only|always|exactly|ends?|last)\b`)
	// forbids captures the thing in "no warnings" where the clause ends with it, or says only that it is not shown.
	forbids = lazyre.New(`(?i)\b(?:no|without(?: any)?|free of) (\pL{4,})(?:\s*(?:$|[,.;])| (?:is|are|was|were|appears?|occurs?|in|on|and|or|at|during|printed|shown|logged)\b)`)
)

// showing are the words with which a criterion speaks of output, as opposed to what is in it.
const showing = " no not never none nothing neither nor without t output outputs stdout stderr log logs logged print prints printed show shows shown appear appears contain contains step run "

func citedSearch(in submission) (pattern string, isSearch bool) {
	pattern, prefixed := strings.CutPrefix(strings.TrimSpace(in.Quote), searchPath+":")
	path := strings.TrimSpace(in.Path)
	return strings.TrimSpace(pattern), path == searchPath || path == "search_evidence" || prefixed && path == ""
}

func singular(word string) string {
	if len(word) > 4 {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// checkSearch repeats a search that is said to find nothing. Any pattern can be made to find nothing,
// so for a PASS it must also look for something that the criterion names.
func (h *hearing) checkSearch(q Question, pattern string, status outcome.Status) error {
	re, err := compile(pattern)
	if err != nil {
		return err
	}
	files, searches := h.searched(q), []*regexp.Regexp{re}
	if status == outcome.Held {
		named := namedBy(re, q.Text)
		switch cut := h.firstCut(files); {
		case !negation().MatchString(q.Text):
			return errors.New("it cites a search, but the criterion is not about an absence, and needs a quote")
		case len(files) == 0 || h.Incomplete:
			return errors.New("it cites a search, but not all that it would have to cover was captured")
		case cut != "":
			return fmt.Errorf("it cites a search, but %s was cut short", cut)
		case len(named) == 0 && !re.MatchString("x"):
			return fmt.Errorf("its search %.80q looks for no word of the criterion", pattern)
		case len(named) > 0:
			searches = append(searches, regexp.MustCompile(`(?i)\b(?:`+strings.Join(named, "|")+`)`))
		}
		if err := h.checkForbidden(q, ""); err != nil {
			return err
		}
	}
	for _, search := range searches {
		if found, err := h.find(search, files, 1); err != nil {
			return err
		} else if len(found) > 0 {
			return fmt.Errorf("its search %.80q does find something, in %s on line %d", pattern, found[0].path, found[0].line)
		}
	}
	return nil
}

func (h *hearing) firstCut(files []string) string {
	if at := slices.IndexFunc(files, func(name string) bool { return slices.Contains(h.Cut, name) }); at >= 0 {
		return files[at]
	}
	return ""
}

// namedBy lists the criterion's words that a pattern looks for.
func namedBy(re *regexp.Regexp, criterion string) (named []string) {
	for _, word := range words(criterion) {
		if stem := singular(word); !isFiller(word) && !strings.Contains(showing, " "+word+" ") && (re.MatchString(word) || re.MatchString(stem+": ")) {
			named = append(named, stem)
		}
	}
	return named
}

// searched are the files in which an absence must hold: the question's, less a stream that it leaves out by naming the other.
func (h *hearing) searched(q Question) []string {
	said := words(q.Text)
	for named, other := range map[string]string{"stdout": "stderr", "stderr": "stdout"} {
		if slices.Contains(said, named) && !slices.Contains(said, other) && !slices.Contains(said, "output") {
			return slices.DeleteFunc(slices.Clone(h.FilesOf(q)), func(name string) bool { return strings.HasSuffix(name, "."+other+".log") })
		}
	}
	return h.FilesOf(q)
}

// checkForbidden refuses to pass "no warnings" on grounds that are silent about warnings, when the evidence is not.
func (h *hearing) checkForbidden(q Question, quote string) error {
	for _, said := range forbids().FindAllStringSubmatch(q.Text, -1) {
		word := singular(strings.ToLower(said[1]))
		if strings.Contains(strings.ToLower(quote), word) || strings.Contains(showing, " "+word+" ") {
			continue
		}
		if found, err := h.find(regexp.MustCompile(`(?i)\b`+word), h.searched(q), 1); err != nil {
			return err
		} else if len(found) > 0 {
			return fmt.Errorf("it says nothing of the word %q in %s on line %d", word, found[0].path, found[0].line)
		}
	}
	return nil
}
