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
	files := h.searched(q)
	found, err := h.find(re, files, 1)
	switch {
	case err != nil:
		return err
	case status != outcome.Held:
	case !negation().MatchString(q.Text):
		return errors.New("it cites a search, but the criterion is not about an absence, and needs a quote")
	case len(files) == 0 || h.Incomplete || h.firstCut(files) != "":
		return errors.New("it cites a search, but the evidence is incomplete or was cut short")
	case len(namedBy(re, q.Text)) == 0 && !re.MatchString("x"):
		return fmt.Errorf("its search %.80q looks for no word of the criterion", pattern)
	}
	if len(found) > 0 {
		return fmt.Errorf("its search %.80q does find something, in %s on line %d", pattern, found[0].path, found[0].line)
	}
	if status != outcome.Held {
		return nil
	}
	// The words themselves are looked for too, in case the pattern was too narrow.
	return h.checkUnmentioned(q, slices.Concat(namedBy(re, q.Text), forbidden(q.Text)))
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

// forbidden lists what a criterion plainly rules out, such as "warning" for "no warnings".
func forbidden(criterion string) (stems []string) {
	for _, said := range forbids().FindAllStringSubmatch(criterion, -1) {
		if stem := singular(strings.ToLower(said[1])); !strings.Contains(showing, " "+stem+" ") {
			stems = append(stems, stem)
		}
	}
	return stems
}

// checkUnmentioned refuses a finding that is silent about words that the evidence has.
func (h *hearing) checkUnmentioned(q Question, stems []string) error {
	for _, stem := range stems {
		if found, err := h.mention(stem, h.searched(q)); err != nil {
			return err
		} else if found != nil {
			return fmt.Errorf("it says nothing of the word %q in %s on line %d", stem, found.path, found.line)
		}
	}
	return nil
}
