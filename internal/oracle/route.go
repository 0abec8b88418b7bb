package oracle

import (
	"cmp"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/store"
)

// Why a question has no query.
const (
	refusedOrder   = "the oracle only reads the ledger, and takes no orders or SQL"
	refusedUnknown = "none of the named queries answers that"
)

// route picks the named query for a question, and adds what the question says to the given parameters, which win.
// If no query fits, refusal says why.
func route(text string, given store.Params, known *store.Names, now time.Time) (query string, p store.Params, refusal string) {
	q := &question{words: split(text)}
	q.takeKnownNames(known)
	q.takeDates(now.UTC())
	q.markSenses()
	if q.isOrder() {
		return "", given, refusedOrder
	}
	q.takeLimit()
	q.takeNames(known)
	for _, w := range q.words {
		q.senses |= w.sense
	}
	q.adopt(given)
	if query = q.choose(); query == "" {
		return "", given, refusedUnknown
	}
	return query, q.Params, ""
}

// isOrder recognises a verb of change at the start of the question or of one of its clauses.
func (q *question) isOrder() bool {
	const courtesies = "please kindly can could would you i we want need like to go ahead let just now hey"
	starts := true
	for i, w := range q.words {
		isNoun := among(w.key, "run skip") && (among(q.at(i+1), "history count counts results status totals") || i > 0 && q.at(i-1) != "please" && q.at(i-1) != "you")
		if starts && w.sense&givesOrder != 0 && !isNoun && q.at(i+1) != "me" || among(w.key, "delete drop truncate insert erase wipe purge") && q.cue(i, 1) == eitherRole {
			return true
		}
		if i == 0 && w.key == "open" && among(q.at(1), "a an") {
			return true
		}
		starts = starts && among(w.key, courtesies) || among(w.key, "and then")
	}
	return false
}

func (q *question) adopt(given store.Params) {
	q.Since, q.Until = cmp.Or(given.Since, q.Since), cmp.Or(given.Until, q.Until)
	q.Limit, q.Offset = cmp.Or(given.Limit, q.Limit), given.Offset
	q.Status, q.Project, q.Scenario = given.Status, given.Project, given.Scenario
	for _, n := range q.names {
		switch n.role {
		case projectRole:
			q.Project = cmp.Or(q.Project, n.text)
		case scenarioRole:
			q.Scenario = cmp.Or(q.Scenario, n.text)
		}
	}
}

// loose is the name whose role only the query can tell. A slug is likelier to be one than a strange word.
func (q *question) loose() string {
	names := slices.DeleteFunc(slices.Clone(q.names), func(n name) bool { return n.role != eitherRole })
	if len(names) == 0 {
		return ""
	}
	return names[max(0, slices.IndexFunc(names, func(n name) bool { return isSlug(n.text) }))].text
}

func (q *question) dated() bool { return q.Since != "" || q.Until != "" }

func (q *question) choose() string {
	// Strange words are only forgiven beside a word that names one of our records.
	if q.has(outOfScope) || q.strange > 3 || q.strange > 1 && !q.has(anyRecord|aboutSchema|aboutLedger) {
		return ""
	}
	if q.has(aside) && (q.has(saysCount) || !q.has(aboutTasks|aboutStrategy|aboutVerdict|aboutVerdicts)) {
		return ""
	}
	// The subject decides, whatever else is said about it.
	if at := slices.IndexFunc(q.words, func(w word) bool { return w.sense&anyRecord != 0 }); at > 0 && q.at(at) == "project" &&
		among(q.at(at-1), "which what") && q.has(saysRecent) && !q.has(anyRunStatus|aboutTasks|aboutVerdict|aboutVerdicts) {
		q.Project = ""
		return store.MostRecentProject
	}
	for _, rule := range []func() string{q.aboutStore, q.aboutTasks, q.aboutStrategy, q.aboutVerdicts, q.aboutProjects, q.aboutScenarios, q.aboutRuns} {
		if query := rule(); query != "" {
			return q.complete(query)
		}
	}
	return ""
}

// complete gives the loose name its role. It refuses "not failed", which the opposite list would answer wrongly.
func (q *question) complete(query string) string {
	switch {
	case query == store.LastVerdictForScenario:
		q.Scenario = cmp.Or(q.Scenario, q.loose())
	case q.has(saysNot) && q.Status != "":
		return ""
	default:
		q.Project = cmp.Or(q.Project, q.loose())
	}
	return query
}

func (q *question) aboutStore() string {
	narrowed := len(q.names) > 0 || q.dated() || q.Status != "" || q.has(anyRunStatus|anyTaskStatus)
	switch {
	case q.has(aboutSchema) && !q.has(anyRecord&^(aboutRun|aboutRuns)|anyRunStatus), q.has(aboutVersion) && q.has(aboutLedger):
		q.names = nil
		return store.SchemaVersionQuery
	case q.has(saysStats) && q.strange == 0 && len(q.names) == 0,
		q.has(saysCount) && !narrowed && q.has(anyRecord|aboutLedger) && !q.countsSomethingElse(),
		q.has(saysCount) && !narrowed && q.strange == 0:
		return store.RowCounts
	}
	return ""
}

// countsSomethingElse recognises "how many stars": a strange word, and none of ours, is what is counted.
func (q *question) countsSomethingElse() bool {
	at := slices.Index(q.lower(0), "many")
	senseAt := func(i int) sense { return q.words[min(i, len(q.words)-1)].sense }
	return at >= 0 && senseAt(at+1) == 0 && senseAt(at+2)&(anyRecord|aboutLedger) == 0
}

func (q *question) aboutTasks() string {
	aboutOthers := q.has(anyRecord &^ (aboutProject | aboutTasks))
	byStatusAlone := !aboutOthers && q.strange == 0 && !q.has(anyRunStatus) && (q.has(anyTaskStatus) || among(q.Status, "open in_progress done blocked"))
	byWork := !aboutOthers && q.has(aboutWork) && (q.has(anyTaskStatus) || !q.has(aboutOutcome) || !among(q.at(0), "does did is"))
	if !q.has(aboutTasks) && !byStatusAlone && !byWork {
		return ""
	}
	q.Status = cmp.Or(q.Status, q.firstOf(
		status{saysBlocked, store.TaskBlocked}, status{saysInProgress, store.TaskInProgress},
		status{saysOpen | saysRunning, store.TaskOpen}, status{saysDone, store.TaskDone}))
	if q.Status == "" && slices.Contains(q.lower(0), "active") {
		q.Status = store.TaskInProgress
	}
	if q.Status != "" {
		return store.TasksByStatus
	}
	return store.TasksForProject
}

type status struct {
	said sense
	word string
}

func (q *question) firstOf(statuses ...status) string {
	for _, s := range statuses {
		if q.has(s.said) {
			return s.word
		}
	}
	return ""
}

func (q *question) aboutStrategy() string {
	if q.has(aboutStrategy) && !q.has(aboutScenarios|aboutRuns|aboutVerdicts|anyRunStatus) {
		return store.CurrentStrategyForProject
	}
	return ""
}

func (q *question) aboutVerdicts() string {
	oneScenario := q.Scenario != "" || q.loose() != "" && !q.has(aboutScenarios|aboutVerdicts)
	ofOneRun := q.has(aboutOutcome|saysPassed|saysFailed) && !q.has(aboutRuns) && !slices.Contains(q.lower(0), "failures")
	if q.Scenario == "" && !isSlug(q.loose()) && !q.has(anyRecord|saysPassed|saysFailed|saysRecent) {
		oneScenario = false // "is production healthy?" names nothing of ours
	}
	switch {
	case oneScenario && !q.dated() && q.Limit <= 1 && !q.has(aboutVerdicts) && (q.has(aboutVerdict) || ofOneRun),
		oneScenario && !q.dated() && q.has(aboutRun) && q.has(saysRecent) && among(q.at(0), "when how did"):
		return store.LastVerdictForScenario
	case q.has(aboutVerdict | aboutVerdicts), q.dated() && q.has(aboutOutcome) && !q.has(aboutRun|aboutRuns|anyRunStatus) && q.strange == 0:
		q.Status = cmp.Or(q.Status, q.firstOf(status{saysFailed, "FAIL"}, status{saysPassed, "PASS"}, status{saysPartial, "PARTIAL"}, status{saysErrored, "INCONCLUSIVE"}))
		if q.has(saysFailed) && q.has(saysPassed) {
			q.Status = ""
		}
		if !q.has(aboutVerdicts) && !q.dated() && q.has(saysRecent) {
			q.Limit = cmp.Or(q.Limit, 1)
		}
		return store.VerdictsSince
	}
	return ""
}

func (q *question) aboutProjects() string {
	if q.has(aboutProject|aboutProjects) && q.has(saysRecent) && !q.has(anyRecord&^(aboutProject|aboutProjects)|anyRunStatus) {
		q.names, q.Project = nil, ""
		return store.MostRecentProject
	}
	return ""
}

func (q *question) aboutScenarios() string {
	if q.has(aboutScenarios|aboutScenario|aboutTests) && !q.has(aboutRun|aboutRuns|anyRunStatus) && q.Scenario == "" && q.Status == "" &&
		(q.has(aboutScenarios) || q.strange == 0 && !q.has(aboutOutcome)) {
		return store.ScenariosForProject
	}
	return ""
}

func (q *question) aboutRuns() string {
	q.Status = cmp.Or(q.Status, q.firstOf(
		status{saysErrored, store.RunErrored}, status{saysSkipped, store.RunSkipped}, status{saysPartial, store.RunPartial},
		status{saysFailed, store.RunFailed}, status{saysPassed, store.RunPassed}, status{saysRunning | saysInProgress, store.RunRunning}))
	switch named := q.has(aboutRun | aboutRuns); {
	case q.strange > 0 && !q.has(anyRecord) && !q.dated():
		return ""
	case q.Status == store.RunFailed && q.Since != "":
		q.Status = ""
		return store.FailedRunsSince
	case q.Status != "":
		return store.RunsByStatus
	case named, q.has(aboutTests) && q.has(aboutOutcome), q.has(saysRecent) && q.has(aboutOutcome) && q.strange == 0:
		if !q.has(aboutRuns|aboutOutcome) && q.has(saysRecent) && !q.dated() {
			q.Limit = cmp.Or(q.Limit, 1)
		}
		return store.RecentRuns
	}
	return ""
}
