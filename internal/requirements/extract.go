package requirements

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Criterion is one statement of what the software must do.
type Criterion struct {
	ID   string `json:"id"`
	Line int    `json:"line"`
	Text string `json:"text"`

	// outcome is the Then steps of a Gherkin scenario.
	outcome  string
	gherkin  bool
	labelled bool
	// underHeading says that it stands in a section on criteria or requirements.
	underHeading bool
	// section counts the headings before it.
	section int
}

const maxCriterionBytes = 4000

// extend adds a line, unless the criterion is too long already.
func (c *Criterion) extend(line string) bool {
	if len(c.Text) > maxCriterionBytes {
		return false
	}
	c.Text += " " + line
	return true
}

var (
	heading      = lazyre.New(`^(#{1,6})\s+(.*?)[\s#]*$`)
	boldHeading  = lazyre.New(`(?i)^(?:\*\*)?((?:[\w-]+ ){0,3}(?:criteria|requirements|scope|notes))(?::\*\*|\*\*:?|:)$`)
	listItem     = lazyre.New(`^(\s*)(?:[-*+•]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s*)?(.*)$`)
	label        = lazyre.New(`^[\[(]?((?i:AC|FR|NFR|REQ|US|SC|R)[-_ ]?(?:[A-Z]+-)?\d+(?:\.\d+)*[a-z]?)\b[\])]?\s*[:.)–—-]?\s*(.*)$`)
	tableRule    = lazyre.New(`^\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?$`)
	gherkinStart = lazyre.New(`(?i)^(?:Scenario(?: Outline| Template)?|Example):\s*(.*)$`)
	gherkinOther = lazyre.New(`(?i)^(?:Feature|Rule|Background):`)
	gherkinStep  = lazyre.New(`(?i)^(Given|When|Then|And|But)\b[:,]?\s+(.*)$`)
	wantedTitle  = lazyre.New(`(?i)criteri|requirement|acceptance|user stor|definition of done|\bACs?\b`)
	ignoredTitle = lazyre.New(`(?i)out of scope|non-?goals?|references|open questions|glossary|contents|changelog|^notes?\b`)
	textColumn   = lazyre.New(`(?i)criteri|requirement|description|statement|behaviou?r|expected|^(given|when|then|text|story)$`)
	htmlComment  = lazyre.New(`(?s)<!--.*?-->`)
	frontMatter  = lazyre.New(`(?s)\A---\n.*?\n---\n`)
	link         = lazyre.New(`\[([^\]]*)\]\([^)]*\)`)
)

type section struct {
	level           int
	wanted, ignored bool
}

type extractor struct {
	found    []Criterion
	sections []section
	headings int
	// open says that the next line may continue the last criterion; indent is that of its list marker.
	open, inThen, inBackground bool
	indent                     int
	columns                    []string
}

// Extract finds the criteria in Markdown lists and tables, in labelled paragraphs and in Gherkin. Where a document
// marks its criteria, by a heading or by labels such as AC-1, its other lists are left out.
func Extract(text string, isFeatureFile bool) []Criterion {
	return scan(text, isFeatureFile).finish()
}

// ExtractAll is Extract for a verdict on the whole document: an unlabelled item in a section with labelled ones
// is a criterion too. left counts the list items that are not.
func ExtractAll(text string, isFeatureFile bool) (criteria []Criterion, left int) {
	e := scan(text, isFeatureFile)
	labelledIn := map[int]bool{}
	for _, c := range e.found {
		labelledIn[c.section] = labelledIn[c.section] || c.labelled
	}
	for n, c := range e.found {
		e.found[n].underHeading = c.underHeading || labelledIn[c.section]
	}
	items := len(e.found)
	criteria = e.finish()
	return criteria, items - len(criteria)
}

func scan(text string, isFeatureFile bool) *extractor {
	blank := func(match string) string { return strings.Repeat("\n", strings.Count(match, "\n")) }
	text = htmlComment().ReplaceAllStringFunc(frontMatter().ReplaceAllStringFunc(text, blank), blank)
	lines := strings.Split(text, "\n")
	var e extractor
	fence, gherkinOnly := "", isFeatureFile
	for n, raw := range lines {
		line := strings.TrimSpace(raw)
		switch {
		case fence != "" && strings.HasPrefix(line, fence):
			fence, gherkinOnly, e.open = "", isFeatureFile, false
		case fence == "" && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")):
			fence, gherkinOnly = line[:3], slices.Contains([]string{"", "gherkin", "feature", "cucumber", "text"}, strings.ToLower(strings.Trim(line, "`~ ")))
		case gherkinOnly:
			e.gherkinLine(line, n+1)
		case fence == "":
			e.markdownLine(raw, n+1, strings.TrimSpace(lines[min(n+1, len(lines)-1)]))
		}
	}
	return &e
}

func plain(text string) string {
	return strings.TrimSpace(strings.NewReplacer("**", "", "__", "").Replace(link().ReplaceAllString(text, "$1")))
}

func (e *extractor) last() *Criterion { return &e.found[len(e.found)-1] }

func (e *extractor) add(text string, line int) {
	c := Criterion{Line: line, Text: text, section: e.headings}
	if parts := label().FindStringSubmatch(text); parts != nil {
		c.ID, c.Text, c.labelled = parts[1], parts[2], true
	}
	e.open, e.inThen, e.indent = false, false, -1
	for _, s := range e.sections {
		if c.underHeading = c.underHeading || s.wanted; s.ignored {
			return
		}
	}
	e.found, e.open = append(e.found, c), true
}

func (e *extractor) enter(level int, title string) {
	e.headings++
	e.sections = slices.DeleteFunc(e.sections, func(s section) bool { return s.level >= level })
	e.sections = append(e.sections, section{level, level > 1 && wantedTitle().MatchString(title), ignoredTitle().MatchString(title)})
	e.open, e.inBackground = false, false
}

func (e *extractor) markdownLine(raw string, n int, next string) {
	line := strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(raw), ">"))
	title, bold, item := heading().FindStringSubmatch(line), boldHeading().FindStringSubmatch(line), listItem().FindStringSubmatch(raw)
	if !strings.Contains(line, "|") {
		e.columns = nil
	}
	switch text := plain(line); {
	case line == "":
		// A heading's text, and a scenario's steps, may follow after a gap.
		e.open = e.open && (e.last().gherkin && e.last().outcome == "" || e.indent == -2)
	case title != nil:
		e.enter(len(title[1]), title[2])
		if text = plain(title[2]); gherkinStart().MatchString(text) {
			e.gherkinLine(text, n)
		} else if label().MatchString(text) {
			e.add(text+":", n)
			e.indent = -2
		}
	case bold != nil:
		e.enter(7, bold[1])
	case e.columns != nil:
		e.tableRow(line, n)
	case strings.Contains(line, "|") && strings.Contains(next, "|") && tableRule().MatchString(next):
		e.columns, e.open = cells(line), false
	case item != nil:
		e.item(plain(item[2]), len(item[1]), n)
	case label().MatchString(text):
		e.add(text, n)
	case e.gherkinLine(text, n):
	case e.open && !e.last().gherkin:
		e.last().extend(text)
	}
}

func (e *extractor) item(text string, indent, n int) {
	step := gherkinStep().FindStringSubmatch(text)
	whole := step != nil && (strings.Contains(text, ", ") || strings.Contains(strings.ToLower(text), " then "))
	switch nested := e.open && (indent > e.indent && e.indent >= 0 || e.indent == -2) && !label().MatchString(text); {
	case (step != nil && (!whole || nested) || gherkinStart().MatchString(text)) && e.gherkinLine(text, n):
	case nested && (e.last().labelled || strings.Contains(e.last().Text, ":")):
		e.last().extend(text)
	default:
		e.add(text, n)
		e.indent = indent
	}
}

// gherkinLine takes a line that belongs to a scenario, and reports whether it did.
func (e *extractor) gherkinLine(line string, n int) bool {
	if gherkinOther().MatchString(line) {
		e.open, e.inBackground = false, strings.HasPrefix(strings.ToLower(line), "background")
		return true
	}
	if start := gherkinStart().FindStringSubmatch(line); start != nil {
		if e.add(start[1]+":", n); e.open {
			e.last().gherkin, e.inBackground = true, false
		}
		return true
	}
	step := gherkinStep().FindStringSubmatch(line)
	if step == nil || e.inBackground {
		return step != nil
	}
	keyword := strings.ToLower(step[1])
	if keyword == "given" && (!e.open || e.inThen) {
		e.add("", n)
	} else if e.open && !e.last().gherkin && !strings.HasSuffix(e.last().Text, ":") && (keyword != "given" || line[0] == 'g') {
		return false // a wrapped sentence
	}
	if !e.open {
		return false
	}
	c := e.last()
	if c.gherkin = true; !c.extend(line) {
		return true
	}
	if e.inThen = keyword == "then" || e.inThen && keyword != "when"; e.inThen {
		c.outcome += " " + step[2]
	} else if _, then, found := strings.Cut(strings.ToLower(line), " then "); found {
		c.outcome, e.inThen = c.outcome+" "+then, true
	}
	return true
}

func cells(row string) []string {
	parts := strings.Split(strings.Trim(strings.ReplaceAll(row, `\|`, "/"), "|"), "|")
	for n := range parts {
		parts[n] = plain(parts[n])
	}
	return parts
}

func (e *extractor) tableRow(line string, n int) {
	if tableRule().MatchString(line) {
		return
	}
	var id, longest string
	var texts []string
	for at, cell := range cells(line) {
		if parts := label().FindStringSubmatch(cell); at == 0 && parts != nil && parts[2] == "" {
			id = cell
		} else if at < len(e.columns) && textColumn().MatchString(e.columns[at]) {
			texts = append(texts, cell)
		} else if len(cell) > len(longest) {
			longest = cell
		}
	}
	if id != "" || len(texts) > 0 || slices.ContainsFunc(e.sections, func(s section) bool { return s.wanted }) {
		if e.add(strings.TrimSpace(id+" "+cmp.Or(strings.Join(texts, "; "), longest)), n); e.open && slices.ContainsFunc(e.columns, wantedTitle().MatchString) {
			e.last().underHeading = true
		}
	}
	e.open = false
}

func (e *extractor) finish() []Criterion {
	marked := func(c Criterion) bool { return c.labelled || c.underHeading }
	if slices.ContainsFunc(e.found, marked) {
		e.found = slices.DeleteFunc(e.found, func(c Criterion) bool { return !marked(c) && !c.gherkin })
	}
	for n := range e.found {
		c := &e.found[n]
		c.ID, c.Text = cmp.Or(c.ID, fmt.Sprintf("L%d", c.Line)), strings.Trim(textfile.OneLine(c.Text), ": ")
	}
	return e.found
}
