package requirements

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// The qualities of SMART+T.
const (
	Specific   = "specific"
	Measurable = "measurable"
	Achievable = "achievable"
	Relevant   = "relevant"
	TimeBound  = "time_bound"
	Testable   = "testable"
)

// Problem is a quality that a criterion lacks.
type Problem struct {
	Quality string `json:"quality"`
	Why     string `json:"why"`
}

func words(alternatives string) func() *regexp.Regexp {
	return lazyre.New(`(?i)\b(?:` + alternatives + `)(?:\b|$)`)
}

var (
	literal  = lazyre.New("`[^`]*`|\"[^\"]*\"|“[^”]*”|<\\w[^>]*>|(?:^|\\s)'[^']+'")
	quantity = lazyre.New(`(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|sixty|hundred|once|twice|empty)\b`)
	duration = lazyre.New(`(?i)(?:\d|\b(?:an?|one|two|three|four|five|six|seven|ten|thirty|sixty|every|each|per|next|same))[ -]?(?:business |working |calendar )?` +
		`(?:ms|s|h|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|nights?|weeks?|months?|years?)\b|\d:\d\d|\d{4}-\d\d-\d\d|\b(?:hourly|daily|nightly|weekly|monthly|midnight)\b`)
	loose = words(`etc|and so on|and/or|tbd|tbc|todo|as (?:needed|necessary|required|expected|appropriate)|(?:if|when|where) (?:necessary|needed|appropriate|applicable)|` +
		`appropriate(?:ly)?|proper(?:ly)?|correctly|graceful(?:ly)?|adequate(?:ly)?|reasonabl[ey]|suitabl[ey]|sufficient(?:ly)?|acceptabl[ey]|various|several|somehow|do(?:es)? something|something like|stuff|things|` +
		`some (?:kind|sort)|most (?:users|cases|of the time)|usually|normally|typically|generally|works? (?:well|fine)|as (?:\w+ ){1,2}as possible`)
	opinion = words(`(?:user|mobile)[- ]friendly|easy|easily|easier|intuitive(?:ly)?|seamless(?:ly)?|nice(?:ly)?|good|great|better|best|beautiful|modern|elegant|pleasant|delightful|` +
		`smooth(?:ly)?|happy|satisfied|enjoy\w*|feels?|state[- ]of[- ]the[- ]art|(?:be|is|are|looks?) (?:\w+ and )?(?:simple|clean|clear|professional)|high[- ]quality`)
	degree = words(`fast(?:er)?|quick(?:ly|er)?|slow(?:ly)?|rapid(?:ly)?|snappy|responsive|performant|efficient(?:ly)?|scalable|scales?|reliabl[ey]|robust|flexible|maintainable|` +
		`(?:be|is|are) (?:\w+ and )?(?:secure|stable|accessible|safe)|securely|highly available|large|huge|many|a lot|lots|few|minimal|optimal|(?:high|heavy|low) (?:load|traffic|latency|performance|volumes?)|` +
		`improved?|optimi[sz]ed?|minimi[sz]ed?|maximi[sz]ed?`)
	speed    = words(`fast|quickly|rapidly|snappy|performant`)
	weak     = words(`handl(?:es?|ed)|support(?:s|ed)?|works?|manag(?:es?|ed)|deals? with|cop(?:es?) with|ensures?|degrades?|performs?|behaves?|functions?|integrates?`)
	absolute = words(`100 ?% (?:of the time|uptime|availab\w+|secure|reliab\w+|accura\w+|bug[- ]free)|(?:uptime|availability) (?:\w+ ){0,3}100|never (?:fails?|crash(?:es)?|go(?:es)? down|be down|breaks?)|` +
		`always (?:be )?(?:available|up|works?|online)|(?:zero|no) (?:latency|bugs|defects)|bug[- ]free|instant(?:ly|aneous(?:ly)?)|(?:in|within|under) 0 ?(?:ms|s|seconds)|` +
		`infinite(?:ly)?|unlimited|any (?:load|number of users|amount)|(?:all|every|any) possible|(?:all|every) (?:browsers?|devices?|edge cases?)|perfect(?:ly)?|unhackable|impossible to`)
	delay = words(`eventually|soon|promptly|timely|shortly|periodically|regularly|frequently|from time to time|in (?:near[- ])?real[- ]time|asap|after (?:a while|some time|a (?:\w+ )?(?:period|delay))|` +
		`(?:for|in) a (?:\w+ )?(?:while|time|period)|quickly|fast|without delay|(?:sessions?|tokens?|links?|codes?|caches?) (?:\w+ )?(?:expires?|times? out)`)
	optional = words(`might|could|may (?:be|also|optionally)|ideally|preferably|hopefully|probably|possibly|perhaps|maybe|(?:if|where|when) possible|tr(?:y|ies) to|nice to have`)
	chore    = lazyre.New(`(?i)^(?:we (?:should|will|need to) )?(?:refactor|clean up|investigate|research|discuss|consider|look into|think about|rewrite|tidy)\b`)
	effect   = words(`(?:return|respond|show|display|print|list|redirect|reject|refuse|accept|contain|include|exit|create|delete|remove|save|store|record|log|email|receive|emit|publish|` +
		`disable|enable|lock|block|update|export|import|download|upload|open|close|appear|disappear|equal|match|sort|order|filter|mark|charge|refund|render|fail|raise|report|expire|` +
		`add|clear|reset|remain|stay|start|stop|load|complete|finish|generate|produce|output|round|cancel|select|search|view|edit|enter|sign|answer|change|prompt|ask|warn|count|allow|` +
		`require|encrypt|hash|mask|move|navigate|highlight|focus|increase|decrease|convert|prevent|limit|revoke|grant|archive|restore|queue|deliver|skip|ignore|read|exist|become)(?:e?s|e?d|n|[gp]ed)?|` +
		`sends?|sent|sees?|gets?|sets?|writes?|written|hid(?:es?|den)|den(?:y|ies|ied)|notif(?:y|ies|ied)|retr(?:y|ies|ied)|appl(?:y|ies|ied)|throws?|thrown|keeps?|kept|gives?|given|visible|unchanged|taken|told|paid`)
	number = lazyre.New(`\d+(?:[.,]\d+)*`)
)

// examine holds one criterion to the rules. Quoted text is a value, so no word in it is vague.
func examine(c Criterion) (problems []Problem) {
	if len(c.Text) > maxCriterionBytes {
		return []Problem{{Specific, "it is too long to be one criterion"}}
	}
	if c.gherkin {
		// A scenario's title only names it.
		if _, steps, found := strings.Cut(c.Text, ": "); found && gherkinStep().MatchString(steps) {
			c.Text = steps
		}
	}
	text := literal().ReplaceAllString(c.Text, " ")
	outcome := c.Text
	if c.gherkin {
		outcome = c.outcome
	}
	add := func(quality, format string, args ...any) {
		problems = append(problems, Problem{quality, fmt.Sprintf(format, args...)})
	}
	hasValue := quantity().MatchString(outcome) || literal().MatchString(outcome)
	subjective, unquantified := opinion().FindString(text), ""
	if !quantity().MatchString(text) {
		unquantified = degree().FindString(text)
	} else if !duration().MatchString(c.Text) {
		unquantified = speed().FindString(text) // the number is of something else
	}
	if word := loose().FindString(text); word != "" {
		add(Specific, "%q leaves open what is meant", word)
	} else if subjective != "" {
		add(Specific, "%q is an opinion", subjective)
	} else if len(strings.Fields(c.Text)) < 3 {
		add(Specific, "it names a topic, and no behaviour")
	}
	if word := cmp.Or(unquantified, subjective); word != "" {
		add(Measurable, "%q has no number to hold it to", word)
	}
	if word := absolute().FindString(text); word != "" {
		add(Achievable, "%q cannot be met or shown", word)
	}
	if chore().MatchString(text) {
		add(Relevant, "it is a task for the team, and no behaviour of the product")
	}
	if word := delay().FindString(text); word != "" && !duration().MatchString(c.Text) {
		add(TimeBound, "%q gives no time limit", word)
	}
	switch word := optional().FindString(text); {
	case c.gherkin && c.outcome == "":
		add(Testable, "the scenario has no Then")
	case word != "":
		add(Testable, "%q lets any result pass", word)
	case !hasValue && (subjective+unquantified != "" || !effect().MatchString(outcome) && (len(problems) > 0 || weak().MatchString(outcome))):
		add(Testable, "it names no result that a test could observe")
	}
	return problems
}

// compare finds the criteria that repeat an earlier one's id or text, or set another value for the same limit.
func compare(criteria []Criterion) map[int][]Problem {
	problems := map[int][]Problem{}
	ids, texts, shapes := map[string]int{}, map[string]string{}, map[string]string{}
	for n, c := range criteria {
		text := strings.ToLower(strings.TrimRight(c.Text, ". "))
		shape := text
		if numbers := number().FindAllStringIndex(text, -1); len(numbers) == 1 && !c.gherkin && limitWord().MatchString(text[:numbers[0][0]]) {
			shape = number().ReplaceAllString(text, "#")
		}
		if line, seen := ids[c.ID]; seen {
			problems[n] = append(problems[n], Problem{Specific, fmt.Sprintf("line %d has the same id", line)})
		}
		if other, seen := texts[text]; seen {
			problems[n] = append(problems[n], Problem{Relevant, "it repeats " + other})
		} else if other, seen := shapes[shape]; seen {
			problems[n] = append(problems[n], Problem{Achievable, "it contradicts " + other})
		}
		ids[c.ID], texts[text], shapes[shape] = c.Line, c.ID, c.ID
	}
	return problems
}

var limitWord = lazyre.New(`\b(?:after|within|at (?:most|least)|up to|under|exactly|status|code|returns|is) $`)
