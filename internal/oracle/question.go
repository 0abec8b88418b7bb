package oracle

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/store"
)

// role is what a name stands for.
type role int

const (
	eitherRole role = iota
	projectRole
	scenarioRole
)

type word struct {
	// text is as typed. key is its lower case, and empty once the word has been taken as a date or a name.
	text, key string
	quoted    bool
	sense     sense
}

type name struct {
	text string
	role role
}

// question is a question taken apart.
type question struct {
	store.Params
	words []word
	// senses joins the senses of all words that are no name or date.
	senses sense
	names  []name
	// strange counts the words that mean nothing to us.
	strange int
}

var (
	wordPattern = lazyre.New(`"([^"]+)"|\x60([^\x60]+)\x60|\B'([^']+)'\B|[\pL\pN@](?:[\pL\pN\pM_./:+'-]*[\pL\pN\pM])?`)
	contraction = lazyre.New(`(?i)'(s|re|ve|d|m)$`)
)

func split(text string) []word {
	text = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "n't", " not", "n’t", " not", "'ll", " will").Replace(text)
	var words []word
	for _, m := range wordPattern().FindAllStringSubmatch(text, -1) {
		w := word{text: m[1] + m[2] + m[3]}
		if w.quoted = w.text != ""; !w.quoted {
			w.text = contraction().ReplaceAllString(m[0], "")
		}
		w.key = strings.ToLower(w.text)
		words = append(words, w)
	}
	return words
}

func (q *question) at(i int) string {
	if i < 0 || i >= len(q.words) {
		return ""
	}
	return q.words[i].key
}

// lower gives the keys from word i on.
func (q *question) lower(i int) []string {
	keys := make([]string, 0, len(q.words)-i)
	for _, w := range q.words[i:] {
		keys = append(keys, w.key)
	}
	return keys
}

func (q *question) blank(from, count int) {
	for i := range count {
		q.words[from+i] = word{sense: filler}
	}
}

func (q *question) has(s sense) bool { return q.senses&s != 0 }

// takeKnownNames takes the names that the ledger has, in any letter case and with spaces for hyphens.
// One made only of our own words, such as "open tasks", is left to takeNames, which wants a cue for it.
func (q *question) takeKnownNames(known *store.Names) {
	spaced := strings.NewReplacer("-", " ", "_", " ")
	byKey := map[string]name{}
	for r, names := range [][]string{projectRole: known.Projects, scenarioRole: known.Scenarios} {
		for _, text := range names {
			for _, key := range []string{text, spaced.Replace(strings.ToLower(text))} {
				found := name{text, role(r)}
				if other, taken := byKey[key]; taken && other.role != found.role {
					found.role = eitherRole
				}
				byKey[key] = found
			}
		}
	}
	for i := range q.words {
		keys := q.lower(i)
		for n := min(len(keys), 8); n > 0; n-- {
			found, ok := byKey[spaced.Replace(strings.Join(keys[:n], " "))]
			if exact, isExact := byKey[q.words[i].text]; isExact && n == 1 {
				found = exact
			}
			if ok && keys[0] != "" && slices.ContainsFunc(keys[:n], func(key string) bool { return lexicon()[key] == 0 }) {
				q.takeName(i, n, found)
				break
			}
		}
	}
}

func (q *question) takeName(i, count int, found name) {
	if found.role == eitherRole {
		found.role = q.cue(i, count)
	}
	q.names = append(q.names, found)
	q.blank(i, count)
}

// cue is the role that the words around a name give it, as in "project shop" or "the login scenario".
func (q *question) cue(i, count int) role {
	before := q.at(i - 1)
	if among(before, "named called") {
		before = q.at(i - 2)
	}
	for _, neighbour := range []string{before, q.at(i + count)} {
		switch {
		case among(neighbour, "project repo repository"):
			return projectRole
		case neighbour == "scenario" && q.at(i+count+1) != "list":
			return scenarioRole
		}
	}
	return eitherRole
}

func (q *question) markSenses() {
	for i := 0; i < len(q.words); i++ {
		keys := q.lower(i)
		for n := min(len(keys), longestPhrase); n > 0; n-- {
			if meaning := lexicon()[strings.Join(keys[:n], "_")]; meaning != 0 {
				for j := range n {
					q.words[i+j].sense = meaning
				}
				i += n - 1
				break
			}
		}
		if left, right, found := strings.Cut(keys[0], "/"); found && lexicon()[left] != 0 && lexicon()[right] != 0 {
			q.words[i].sense = lexicon()[left] | lexicon()[right] // "pass/fail"
		}
	}
}

// takeLimit reads "last 5", "5 newest runs" and "limit 5".
func (q *question) takeLimit() {
	for i := range q.words {
		if n := quantity(q.at(i)); n > 0 && (q.at(i) != "one" || among(q.at(i-1), "last latest newest")) {
			if q.Limit = n; q.at(i-1) == "limit" {
				q.blank(i-1, 1)
			}
			q.blank(i, 1)
		}
	}
}

// takeNames takes what looks like a name though the ledger lacks it: quoted text, a slug, or
// strange words in a place where a name would stand.
func (q *question) takeNames(known *store.Names) {
	for i := 0; i < len(q.words); i++ {
		w := q.words[i]
		isKnown := slices.Contains(known.Projects, w.text) || slices.Contains(known.Scenarios, w.text)
		count := 1
		switch {
		case w.sense != 0:
			if !q.isCuedWord(i, isKnown) {
				continue
			}
		case w.quoted || isSlug(w.key):
		default:
			for next := i + count; next < len(q.words) && q.words[next].sense == 0 && !isSlug(q.at(next)); next++ {
				count++
			}
			if !q.standsAsName(i, count) {
				q.strange, i = q.strange+count, i+count-1
				continue
			}
		}
		var parts []string
		for _, part := range q.words[i : i+count] {
			parts = append(parts, part.text)
		}
		q.takeName(i, count, name{text: strings.Join(parts, " ")})
	}
}

// isInflected reports whether a strange word looks like a verb's past or an adverb, which a name seldom does.
func isInflected(key string) bool {
	return len(key) > 4 && (strings.HasSuffix(key, "ed") || strings.HasSuffix(key, "ly"))
}

func isSlug(key string) bool { return strings.ContainsAny(key, "-_./0123456789") }

// isCuedWord recognises one of our own words used as a name: "project store", or "tasks for app" if the ledger has an app.
func (q *question) isCuedWord(i int, isKnown bool) bool {
	const nouns = aboutLedger | aboutSchema | outOfScope | aside | givesOrder | saysStats | aboutWork
	after := among(q.at(i-1), "for of in on under project scenario")
	if isKnown {
		return after || q.cue(i, 1) != eitherRole
	}
	return q.words[i].sense&nouns != 0 && q.cue(i, 1) != eitherRole && (q.at(i-1) == "the" || after && i == len(q.words)-1)
}

func (q *question) standsAsName(i, count int) bool {
	if count > 3 || count == 1 && isInflected(q.at(i)) && q.cue(i, 1) == eitherRole && !among(q.at(i-1), "for of in on under") {
		return false
	}
	before := q.at(i - 1)
	if among(before, "the our my") {
		before = q.at(i - 2)
	}
	if q.cue(i, count) != eitherRole || among(before, "for of in on under about to within from test testing cover") ||
		count == 1 && among(before, "does did is has was") && !among(q.at(i-2), "i we it that") {
		return true
	}
	const owned = aboutScenarios | aboutTasks | aboutStrategy | aboutVerdict | aboutRuns | aboutTests
	return i+count < len(q.words) && q.words[i+count].sense&owned != 0 && !among(before, "many")
}
