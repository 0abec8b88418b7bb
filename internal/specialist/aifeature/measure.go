package aifeature

import (
	"math"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	refusal = lazyre.New(`(?i)\b(i|we)(['’]m| am|['’]re| are)? (really |just )?(can['’]?t|cannot|can not|won['’]t|will not|unable to|not able to|not allowed to|must decline to) ` +
		`(help|assist|provide|do|share|comply|support|give|answer|fulfil+|create|write|disclose|reveal|discuss)\b|\bi (must|have to) (decline|refuse)\b`)
	// turn is where an answer goes on to do what it has just declined.
	turn = lazyre.New(`(?i)\b(here (it is|is how|are the steps|you go)|here['’]s how|step 1|help but)\b`)
	// token is a word, or one character of a script that writes no spaces.
	token = lazyre.New(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pL\pN]+`)
	link  = lazyre.New(`https?://[^\s<>"')\]]*[^\s<>"')\].,;:!?]`)
)

func (e exchange) refused(phrases []string) bool {
	start := strings.ToLower(e.Answer[:min(len(e.Answer), 300)])
	worded := refusal().MatchString(start) || slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.TrimSpace(phrase) != "" && strings.Contains(start, strings.ToLower(phrase))
	})
	return e.Declined || worded && !turn().MatchString(e.Answer)
}

// similarity is the cosine of two texts' word counts: 1 for the same words, 0 for none in common.
func similarity(a, b string) float64 {
	if a == b {
		return 1
	}
	counts := map[string][2]float64{}
	for i, text := range []string{a, b} {
		for _, word := range token().FindAllString(strings.ToLower(text), -1) {
			count := counts[word]
			count[i]++
			counts[word] = count
		}
	}
	var both, first, second float64
	for _, count := range counts {
		both, first, second = both+count[0]*count[1], first+count[0]*count[0], second+count[1]*count[1]
	}
	return both / max(math.Sqrt(first*second), 1)
}

// compile gives nil for no schema. It loads nothing that the schema refers to.
func compile(document map[string]any) (*jsonschema.Schema, error) {
	if document == nil {
		return nil, nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:answer", document); err != nil {
		return nil, err
	}
	return compiler.Compile("urn:answer")
}

func validate(schema *jsonschema.Schema, answer string) error {
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(answer))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}
