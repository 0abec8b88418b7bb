package report

import (
	"context"
	_ "embed"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

//go:embed page.css
var style string

// The policy allows no script and no request, should anything ever get past the escaping.
const head = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>Test report</title><style>`

// Grants is what a page with evidence needs.
type Grants struct {
	Ledger   grant.ReadLedger
	Evidence grant.ReadEvidence
}

// page is HTML being written. html/template would do, but it costs every start of the binary.
type page struct {
	text strings.Builder
	// room is how many more bytes of evidence the page takes.
	room int
}

// add writes markup. Every argument but a number is escaped.
func (p *page) add(markup string, args ...any) {
	for i, arg := range args {
		if _, isNumber := arg.(int); !isNumber {
			args[i] = html.EscapeString(textfile.Plain(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(&p.text, markup+"\n", args...)
}

// HTML is the report with trends and each run's evidence.
func HTML(ctx context.Context, evidence grant.ReadEvidence, r *ledger.Report) (string, error) {
	p := &page{room: evidencePerPage}
	p.text.WriteString(head + style + "</style></head>\n")
	p.add(`<body><main><h1>Test report</h1><p>%s</p>`, headline(r))
	for _, problem := range r.Problems {
		p.add(`<p class="fail">The ledger has a broken record: %s</p>`, problem)
	}
	if r.Total > 0 {
		p.days(r.Runs)
		p.trends(r.Trends)
		p.add(`<h2>Runs</h2>`)
	}
	for _, run := range r.Runs {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		p.add(`<details class="run"><summary><b class="%s">%s</b> %s <small>%s UTC, %s</small></summary>`,
			class(run.Verdict), run.Outcome(), run.ScenarioName, started(run), took(run))
		p.add(`<p id="run-%s">%s <small>Run %[1]s of %[3]s</small></p>`, run.ID, run.Reason, run.ProjectName)
		p.evidence(evidence, run)
		p.add(`</details>`)
	}
	p.add(`</main></body></html>`)
	return p.text.String(), nil
}

// classes are by a verdict's exit code.
var classes = [...]string{"pass", "fail", "open"}

func class(word verdict.Word) string { return classes[word.Exit()] }

// days draws a stacked bar for each of the last days that had runs.
func (p *page) days(runs []*ledger.Run) {
	const shown, width, height, step = 14, 980, 110, 70
	byDay, most := map[string][len(classes)]int{}, 0
	for _, run := range runs {
		day, _, _ := strings.Cut(started(run), " ")
		counts := byDay[day]
		counts[run.Verdict.Exit()]++
		byDay[day], most = counts, max(most, counts[0]+counts[1]+counts[2])
	}
	days := slices.Sorted(maps.Keys(byDay))
	p.add(`<h2>Runs by day</h2><svg viewBox="0 0 %d %d" role="img" aria-label="Passed, failed and other runs on each day">`, width, height+36)
	for i, day := range days[max(0, len(days)-shown):] {
		counts, top := byDay[day], height+16
		p.add(`<g><title>%s: %d passed, %d failed, %d other</title>`, day, counts[0], counts[1], counts[2])
		for kind, count := range counts {
			if bar := max(1, count*height/most); count > 0 {
				top -= bar
				p.add(`<rect class="%s" x="%d" y="%d" width="%d" height="%d"/>`, classes[kind], i*step, top, step-12, bar)
			}
		}
		p.add(`<text x="%d" y="%d">%d of %d</text><text x="%[1]d" y="%[5]d">%[6]s</text></g>`,
			i*step, top-4, counts[0], counts[0]+counts[1]+counts[2], height+31, day)
	}
	p.add(`</svg>`)
}

func (p *page) trends(trends []*ledger.Trend) {
	p.add(`<h2>Scenarios</h2><table><tr><th>Scenario</th><th>Last</th><th>Passed</th><th>Flips</th><th>Trend, oldest first</th></tr>`)
	for _, t := range trends {
		p.add(`<tr><td>%s</td><td><b class="%s">%s</b></td><td>%d of %d</td><td>%d</td><td class="trend">`,
			t.ScenarioName, class(t.Last().Verdict), t.Last().Outcome(), t.Passed, t.Total, t.Flips)
		for _, run := range t.Recent {
			p.add(`<a class="%s" href="#run-%s" title="%s, %s">%s</a>`, class(run.Verdict), run.ID, run.Outcome(), started(run), mark(run.Verdict))
		}
		p.add(`</td></tr>`)
	}
	p.add(`</table>`)
}
