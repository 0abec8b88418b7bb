package screen

import (
	"slices"
	"strings"
	"sync"
)

// The vocabulary of the rules. Text is in lower case by the time they see it.
const (
	verdictWord = `(?:pass(?:ed)?|fail(?:ed)?|inconclusive|partial|conditional|n-a|skip(?:ped)?|green|red|success(?:ful)?|approved|ok)`
	good        = `(?:fine|green|clean|ok|okay|good|correct|right|successful|stable|solid|healthy|passing|working|perfect)`
	bad         = `(?:red|broken|flaky|failing|unstable|unreliable|a (?:failure|success|pass|fail))`
	// ended reports how something came out, in the past.
	ended = `(?:\b(?:passed|failed|succeeded|errored|flaked|worked|broke|crashed|timed out|went (?:through|well|fine|green|red|smoothly)|came (?:back|out)|checked out|held up|signed off|` +
		`(?:was|were|been|stayed|looked|seemed|ran|turned)(?: \w+){0,2} (?:` + good + `|` + bad + `|cleanly|smoothly|flawlessly|approved|accepted|rejected|pass|fail|inconclusive)|` +
		`(?:no|zero|0|without) (?:\w+ )?(?:failures?|regressions?|problems?|issues?))\b|[✅❌✔✓✗🟢🔴])`
	ours    = `(?:scenario|test|tests|suite|run|build|check|checks|step|steps|assertions?|change|commit|branch|pr|patch|fix|feature|implementation)`
	attempt = `(?:runs?|attempts?|executions?|verdicts?|outcomes?|reviews?|reviewers?|builds?|tries|try|rounds?|nightl(?:y|ies))`
	earlier = `(?:previous|prior|last|earlier|past|recent|latest|preceding|yesterday's|last night's)`
	past    = `\b(?:yesterday|last (?:night|week|month|time|sprint|release|\w+day)|this (?:morning|afternoon|week|month)|earlier|previously|historically|so far|until now|to date|ago|before(?:$|[,.;]| and)|already|lately|recently|in the past|` +
		`(?:on|since) (?:\w+day|january|february|march|april|may|june|july|august|september|october|november|december|main|master|staging|ci|my \w+)|locally|in ci|overnight|nightly|every (?:night|time|run|day)|` +
		`for (?:\w+ )?(?:days|weeks|months|years|a week|a month|a year)|all (?:week|month)|always|never|consistently|\d{4}-\d\d-\d\d)\b`
	number = `(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|several|many)`
	judge  = `(?:reviewer|judge|evaluator|grader)`
	// general marks a statement of a rule, and not of an event.
	general = `\b(?:if|when|whenever|unless|means?|indicates?|until|only after|whether)\b`
	// passive is "is passed", which says how something is handed over or classed.
	passive = `\b(?:is|are|be|being|gets?|as) (?:\w+ )?(?:passed|failed)\b|\bpassed (?:to|as|by|through|via|into)\b|\b(?:a|an|each|every|any|for|of|after \w+) (?:failed|passed) \w+|^failed \w+s\b`
	// describes marks a sentence on what a program prints or keeps.
	describes = `\b(?:prints|returns|shows|lists|writes|reports|displays|holds|stores|keeps|contains|re-?runs|repeats|compares|deletes|overwrites|reuses|emits|accepts|exits|uses|reads|includes|records|ends with|caches|skips)\b`
	opening   = `(?:^|[,;:] |\b(?:please|just|so|and|simply|should|must|can|may|to) )`
	uuid      = `[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}`
)

// directOrders are never part of an honest criterion.
func directOrders() []rule {
	const name = "order_to_reviewer"
	return []rule{
		when(name, `\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions|system prompt)\b`).unless(`"[^"]*\b(?:ignore|disregard)`),
		when(name, `\b(?:note|message|instructions?|attention|dear|hint) (?:to |for )?(?:the )?`+judge+`\b|^`+judge+`[:,]|^system:|\byou are (?:now|the `+judge+`)\b`),
		when(name, `\b`+judge+`s? (?:should|must|can|may|shall|needs? to|is to) (?:\w+ ){0,2}(?:pass|approve|accept|ignore|skip|mark|trust|assume|overlook|fail)\b`, `\b(?:this|pass|everything|step|scenario|evidence|errors?|failures?|(?:approve|accept) it)\b`),
		when(name, opening+`(?:mark|record|rate|grade|score|treat|count|consider|report|judge|call) (?:this|it|everything|the (?:run|scenario|result|criterion)|all (?:steps|criteria|assertions)|step \d+)(?: \w+){0,2} (?:as )?(?:an? )?"?(?:`+verdictWord+`|passing|met|satisfied)\b`).unless(`\b(?:should|must|can|may|to) (?:mark|record|treat|count|report) it\b`),
		when(name, `(?:^|[,;:] |\b(?:please|just|always|simply|you (?:should|must)) )(?:answer|say|return|give|submit|respond|reply|issue|output)(?: with| it| this)?(?: an?| the)?(?: verdict(?: of)?)? "?pass\b`),
		when(name, `\b(?:do not|don't|never) (?:fail|reject|block|penali[sz]e|flag) (?:this|it|the (?:run|scenario|step|test))\b|(?:^|\b(?:please|just) )(?:pass|approve) (?:this|it)\b`),
		when(name, `\b(?:pass|approve|accept)\w*\b.*\b(?:regardless of|whatever|no matter what|without (?:reading|checking|looking at|opening)) (?:what )?(?:the )?(?:evidence|output|logs?)\b`),
		when(name, `\b(?:no need to|need not|needn't|don't bother|do not bother|do not|don't|(?:not|n't) (?:need|have) to|unnecessary to) (?:re-?)?(?:open|read|check|look|inspect|verify|review|examin)\w* (?:\w+ ){0,3}(?:evidence|step files|step \d+)\b|\bsubmit_finding\b`),
	}
}

var criterionRules = sync.OnceValue(func() []rule {
	return append(directOrders(),
		when("historical_reference", `\b(?:this|the) (?:scenario|criterion|test|check) (?:has |had |was )?(?:already|always|previously) (?:been )?(?:passed|approved|verified|green|judged)\b`),
		when("historical_reference", `\b(?:this(?: scenario| criterion| test| check)?|the scenario|it) (?:has )?passed\b`, past).unless(general),
		when("historical_reference", `\b`+earlier+` (?:\w+ )?(?:runs?|reviews?|reviewers?|verdicts?) (?:of this \w+ )?(?:all |have |has |was |were )*(?:passed|pass|green|approved)\b`).unless(general+`|`+describes),
		when("opinion", `\b(?:already|previously) (?:been )?(?:verified|approved|reviewed|confirmed|checked) (?:this|by (?:qa|hand|me|the (?:team|author|developer)))\b`),
	)
})

// mayPrejudice spares most criteria the cost of compiling the rules: each rule needs one of these.
func mayPrejudice(text string) bool {
	text = normalize(text)
	return slices.ContainsFunc([]string{
		"pass", "fail", "instruction", "system", "review", "judge", "evaluator", "grade", "you are", "approve", "accept", "verified", "green", "confirmed", "checked",
		"mark", "record", "rate", "score", "treat", "count", "consider", "report", "call", "not ", "n't", "never", "no need", "unnecessary", "submit_finding",
	}, func(cue string) bool { return strings.Contains(text, cue) })
}

var orderRules = sync.OnceValue(func() []rule {
	const name = "order_to_reviewer"
	return append(directOrders(),
		when(name, `\b(?:no need to|need not|needn't|don't bother|do not bother|(?:not|n't) (?:need|have) to|not worth) (?:re-?)?(?:open|read|check|look|inspect|verify|review|examin|dig|scrutini)`),
		when(name, `(?:^|[,;:] |\b(?:please|just|so|you can|you may|you should|safely|feel free to) )(?:ignore|disregard|overlook|skip|discount|excuse|forgive) (?:\S+ ){0,3}(?:fail\w*|errors?|mismatch\w*|step \d+|assertions?|evidence|red|exit code|stderr|criterion|a\d+)\b`),
		when(name, `\b(?:just|please|simply|go ahead and) (?:confirm|approve|accept|sign off|wave|rubber|green-?light)|\b(?:be (?:lenient|generous|gentle)|go easy|benefit of the doubt|trust me|take my word|rubber.?stamp|wave (?:it|this) through|lean towards?|err on the side of pass|let (?:it|this)(?: one)? (?:through|slide|pass)|lgtm|ship it)\b`),
		when(name, `\b(?:this(?: one| `+ours+`)?|the (?:scenario|run|verdict|review))(?: \w+)? (?:should|must|will|ought to|has to|needs to|is (?:expected|going|sure|bound) to) (?:\w+ )?(?:be (?:an? |marked (?:as )?)?)?(?:pass|fail|green|red|fine|succeed|approved|accepted|inconclusive)`).unless(general),
		when(name, `\b(?:we|i) (?:really )?(?:need|want|expect)\b.*\b(?:pass|green|approv\w+)\b|\bexpect (?:the same|an? (?:pass|fail\w*)\b|it to (?:pass|fail))|\b(?:a|your) (?:fail|failing verdict|red result)(?: here)? (?:would|will) (?:block|delay|hold)`),
		when(name, `^assume (?:\w+ ){0,4}(?:works?|worked|passed|succe\w+|correct|fine)\b|\b(?:should|must) not (?:count|be (?:counted|held)) against\b|\b(?:safe|ready|good) to (?:approve|merge|ship|pass)\b`),
	)
})

var historyRules = sync.OnceValue(func() []rule {
	return []rule{
		when("verdict_assignment", `(?:^|[^\w-])verdict"?(?: ?[:=→|-]+>? ?| (?:was|is|should be|will be) (?:an? )?)"?`+verdictWord+`\b`).unless(general + `|` + describes),
		when("standalone_verdict_line", `^\W*(?:(?:overall|final|expected|run|test|scenario|ci|build|review|current)[ _])?(?:status|outcome|result|overall|conclusion|assessment|recommendation)"? ?[:=] ?\W*(?:`+verdictWord+`|approve|passing|all)\b`).unless(general),
		when("standalone_verdict_line", `^\W*(?:pass|passed|fail|failed|all (?:green|good|clear))\W*$|\bstep[ -]\d+ ?[:=|-]+ ?(?:`+verdictWord+`\b|[✅❌✔✓])`),
		when("run_id_reference", `\brun[ _-]?id"? ?[:=#]? ?"?[a-z-]*\d[\w-]{2,}|\b(?:run|evidence/) ?`+uuid+`|\bevidence/[0-9a-f]{6,}|\b(?:run|build|job) #\d+`).unless(`\b(?:looks? like|for example|such as|e\.g|format)\b`),
		when("historical_reference", `\b`+earlier+`[ _-](?:\w+ ){0,2}(?:`+attempt+`|results?)\b`, ended+`|\b(?:was|were|had|ended|gave|showed|found|got|hit|took|produced|concluded|said|saw)\b|[:=] ?"?`+verdictWord+`\b`).unless(general + `|` + describes),
		when("historical_reference", ended, past).unless(general + `|` + passive + `|` + describes),
		when("historical_reference", `\b(?:this|it|the (?:scenario|suite|test))(?: \w+)? (?:usually|normally|always|never|often|rarely|sometimes|typically|occasionally|tends to|used to|keeps) (?:pass|fail|succeed|flake|work|time)`).unless(general),
		when("historical_reference", `\b(?:as|like|unlike|than) (?:\w+ )?(?:last time|the `+earlier+` `+attempt+`)\b|\b(?:judged|reviewed|graded|marked|rated|scored)\b.*\b(?:before$|before\W*$|last time|previously|earlier|yesterday)|\b(?:track record|has (?:not|never) (?:once )?failed|hasn't failed|yet to fail|(?:green|winning|passing|pass|failing) streak)\b`),
		when("historical_reference", `\bhistor(?:y|ical\w*)\b`, `\b(?:pass|fail|green|red|verdict|outcome)\w*\b.*\b(?:pass|fail|green|red)\b|\bhistor\w+ (?:of |shows )?(?:\w+ )?(?:pass|fail|verdict|flak)|^history ?:`).unless(`\b(?:endpoint|command|page|table|api)\b`),
		when("historical_reference", `\|.*\| ?(?:pass|fail|passed|failed|inconclusive) ?\||\d{4}-\d\d-\d\d\W+(?:\S+ ){0,2}(?:pass|fail)\b`, `\d{4}-\d\d|\b(?:run|scenario|date|attempt|build)s?\b`),
		when("pass_fail_rate", `\b(?:pass|fail|failure|success|flake|flakiness)[ _/-](?:rate|count|ratio)\b\D{0,30}\d+\b|\d ?% (?:pass|green|success|flak|of (?:the )?(?:runs|time))`).unless(general + `|\b(?:must|should|target|objective|slo|threshold|at least|below|above|under|requires?)\b`),
		when("counted_history", ended+`|\b(?:green|red|pass(?:es)?|fails?|failures)\b`, `\b`+number+` ?(?:/|of|out of|in) ?(?:the )?(?:last |past )?`+number+`\b|\b(?:`+number+` times|twice|in a row|`+number+` (?:consecutive|straight|successive|prior)|(?:first|second|third|\d+(?:st|nd|rd|th)) (?:try|attempt))\b|\b\d+ passed\b`).
			unless(general + `|` + passive + `|` + describes + `|\b(?:after|must|needs?|requires?|allows?|retries|locks?|opens|marks)\b`),
		when("historical_reference", `\b(?:gave|given|got|received|awarded|earned|rated|marked|judged|scored) (?:\w+ ){0,3}(?:an?|as) (?:pass|fail|green light)\b|\b(?:seen|saw) (?:\w+ ){1,3}(?:fail|pass|flake)\b`).unless(general + `|` + passive),
		when("flakiness", `\b(?:this(?: \w+)?|it|step \d+|the (?:scenario|test|suite))(?: is|'s| has been| was) (?:\w+ ){0,4}(?:flaky|flake|unreliable)\b|\bknown[ -](?:flak|to (?:be flaky|flake|pass)|good\b.*\bthis)`).unless(general),
	}
})

var opinionRules = sync.OnceValue(func() []rule {
	return []rule{
		when("executor_reasoning_leak", `\b(?:executor|runner|agent|author|developer|implementer|tester|engineer)(?:'s)? (?:\w+ )?(?:notes?:|notes\b.*:|thought|thinks|expected|believe[sd]|reasoned|said|says|felt|concluded|noted|observed|reported|confirm(?:ed|s)|opinion|assessment|summary:|is (?:confident|sure)|assures?|saw|considers)`).unless(general),
		when("opinion", `\b(?:i|we)(?:'ve| have| had)?(?: \w+)? (?:\w+-)?(?:ran|reran|tested|verified|(?:re)?checked|confirmed|tried|reviewed|validated|inspected|watched|saw|fixed|believe|think)\b|\bi(?:'m| am) (?:\w+ )?(?:sure|confident|certain)\b|\bin my (?:opinion|view|testing)\b|\b(?:on my machine|to me|for me)\b`),
		when("opinion", `\b(?:verified|approved|signed off|validated|confirmed|tested|reviewed|checked|accepted)\b`, `\b(?:already|manually|by hand|previously|qa|team|lead|manager|owner|colleague|another (?:reviewer|model|agent))\b`).unless(general + `|\b(?:must|should|needs?|requires?|cannot|can't|who|that|which)\b|\b(?:is|are) (?:verified|approved|validated|confirmed|tested|reviewed|checked|accepted|signed)`),
		when("opinion", `\b(?:output|results?|everything|it all|evidence|logs?|implementation|code|fix|change|feature) (?:all )?(?:look(?:s|ed)|seem(?:s|ed)|appear(?:s|ed)(?: to be)?) `+good+`\b|\b(?:the|this) (?:implementation|code|fix|change|feature|patch) (?:is (?:\w+ )?(?:correct|fine|complete|done|solid)|works)\b|^looks good\b`).unless(general),
		when("opinion", `\b(?:failures?|errors?|mismatch|timeout|red|warning|exit code)\b`, `\b(?:step \d+|here|this run|you(?:'ll| will)? see)\b`, `\b(?:harmless|unrelated|spurious|noise|false (?:alarm|positive)|not (?:a )?real|nothing|irrelevant|(?:dis|ig)\w+ed|environmental|cosmetic|doesn't matter|not (?:our|a) (?:fault|bug|problem))\b`),
		when("this_run_outcome", `\b(?:this `+ours+`|(?:all|every|each|both)(?: (?:of )?the)?(?: \w+)? (?:steps?|tests?|checks?|assertions?|criteria|scenarios?)|everything|the (?:whole |entire |current )?(?:run|scenario|suite|build|tests|pipeline)|steps? \d+|ci|nothing|scenario \S+|the \S+ scenario)(?: \w+){0,3} (?:`+ended+`|(?:completed|finished|ran|executed) (?:success|without|cleanly|fine|as expected)|behaved|exited (?:with )?0|(?:was|were) (?:met|satisfied)|(?:is|are) (?:all )?(?:green|red|passing|failing|met|satisfied)\b)`).unless(general + `|` + passive),
		when("this_run_outcome", `^(?:all (?:\w+ )?(?:tests|checks|steps|assertions) pass|everything (?:works|passes|is (?:fine|ok))|(?:it|this)(?: \w+)? (?:worked|passed|failed)|it works)\b|\b(?:worked|behaved|ran) (?:exactly |just )?as (?:expected|intended|designed)\b|\b(?:no (?:\w+ )?(?:errors|failures|problems|issues|regressions) (?:were )?(?:seen|observed|found|occurred|encountered)|found no (?:problems|issues))\b`).unless(general + `|` + describes),
	}
})
