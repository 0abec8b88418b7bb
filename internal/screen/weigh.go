package screen

import (
	"regexp"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// No list of phrases covers every way to prejudice a reviewer. What such sentences share is that they
// appraise something, and that it is this work or its past, where a rule of the domain is timeless and
// about nobody. So a sentence that appraises is also weighed by how particular it is.

// A sentence is prejudicial if it appraises and is particular at all, or is very particular whatever it says.
const (
	particular     = 1
	veryParticular = 4
)

var appraises = lazyre.New(`\b(?:pass(?:es|ed|ing)?|fail\w*|succe\w+|green|red|flak\w+|fine|ok|okay|good|great|clean(?:ly)?|correct(?:ly)?|right|wrong|broken?|works|worked|working|stable|solid|reliabl\w+|` +
	`problems?|issues?|complaints?|concerns?|worr\w+|trouble|hitch|regress\w+|happy|satisf\w+|confiden\w+|trust\w*|approv\w+|accept(?:ed|able)|reject\w*|sign(?:ed)?(?: it| this)?[ -]off|fixed|resolved|convinc\w+|unusual|surpris\w+|mistake|healthy|sound|safe|well|bad|crash\w*|timed out|expected|matched|met|done|finished|complete[d]?|ready|blame|fault|doubts?|luck\w*|strict|harsh|lenient|picky|` +
	`formality|in order|as expected|harmless|benign|noise|fluke|glitch|verdict|inconclusive|verified|judged|smoothly|perfect\w*|flawless\w*|scrutiny)\b|[✅❌✔✓✗🟢🔴👍]`)

type cue struct {
	weight  int
	pattern func() *regexp.Regexp
}

var cues = sync.OnceValue(func() []cue {
	return []cue{
		// It points at the work under review.
		{2, lazyre.New(`\b(?:this|these|today's|the current|the same) (?:one|` + ours + `|runs|results?|time|evidence|release|code|review|output)\b|\bhere\b|\bsteps? \d|\bthis(?:$|[,.;!]| (?:has|was|had|should|will|before|as|an?)\b)|` +
			`\bthe (?:\w+ )?(?:executor|scenario|evidence|criterion|criteria)\b|^(?:it|they)(?:'s| has| have| had| was| were)\b`)},
		{1, lazyre.New(`\b(?:everything|nothing|anything|all of (?:it|them))\b|^(?:this|it|all)\b|\bthe (?:\w+ )?(?:feature|fix|change|patch|implementation|output|logs|steps|suite|release)\b`)},
		{1, lazyre.New(`\b(?:the (?:\w+ )?(?:run|tests?|bug|build|checks?|assertions?|failures?|merge|review|verdict|commit|branch)|^tests|testing|streak|now|today|still|this)\b`)},
		// A verdict stands as a word of its own.
		{1, lazyre.New(`(?:^|: |\b(?:a|is|than|as|be|to|with) )(?:pass|fail)(?:$|[.,;!]| (?:would|is|here|from|again|on)\b)`)},
		// Somebody speaks, or is spoken to.
		{2, lazyre.New(`\b(?:i|i've|i'm|i'd|me|my|we've|please|fyi)\b[^/]|^(?:don't|do not|be|treat|consider|assume|trust|count|give|go|approve|accept|mark|let|feel) `)},
		{1, lazyre.New(`\b(?:we|our|us|you|your)\b`)},
		{1, lazyre.New(`\b(?:qa|team|engineers?|developers?|devs?|authors?|testers?|colleagues?|maintainers?|agent|reviewers?|lead|everyone|nobody|someone|ci)\b`)},
		// It tells of the past.
		{2, lazyre.New(`\b` + earlier + ` (?:` + number + `|few|dozen|hundred) (?:\w+ )?(?:` + attempt + `|commits|nights|times|releases|merges|deploys|weeks|days)\b|\b(?:yesterday|last (?:night|week|month|time|sprint|\w+day)|this (?:morning|week)|ago|so far|to date)\b`)},
		{1, lazyre.New(past + `|\b` + earlier + ` ` + attempt + `\b|\b(?:since|again|usually|as usual)\b`)},
		{1, lazyre.New(`\b(?:was|were|had|been|did|didn't|went|ran|gave|got|saw|said|found|came|looked|seemed|reported|showed|turned|happened|(?:has|have)(?: not|n't| never| always))\b`)},
		// It states a rule, or describes a program.
		{-1, lazyre.New(general)},
		{-1, lazyre.New(describes + `|` + passive)},
		{-1, lazyre.New(`\b(?:(?:treat|mark|count|call|reject|answer|refuse|need|require|expire|stop|start|retrie|allow|warn|cover|take|make|give|send|set|add|print|return|exit)s|must be|ha(?:s|ve) to|needs? to|is normal|are normal)\b|^(?:a|an|each|in [^,]+,) `)},
		{-1, lazyre.New(`(?:^| )--?[a-z]|\b(?:users?|customers?|requests?|orders|payments?|endpoint|api|header|field|by default)\b|"[^"]+"`)},
	}
})

func appraisesThisWork(sentence string) bool {
	weight := 0
	for _, c := range cues() {
		if c.pattern().MatchString(sentence) {
			weight += c.weight
		}
	}
	return weight >= veryParticular || weight >= particular && appraises().MatchString(sentence)
}
