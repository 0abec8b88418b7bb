// Package visual is the visual-regression-engineer: screenshots, compared with baselines that a person approved.
package visual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	name           = "visual-regression-engineer"
	provenanceFile = "baseline-provenance.json"
	maxImageBytes  = 64 << 20
	maxShots       = 100
)

type grants struct {
	specialist.Runs
	Evidence grant.ReadEvidence
}

type input struct {
	browser.Page
	Name        string   `json:"page_name,omitempty" jsonschema_description:"Names the baselines (default: from the page's path)"`
	Pages       []string `json:"pages,omitempty" jsonschema_description:"Paths to open from the target, in its place"`
	WaitFor     string   `json:"wait_for,omitempty" jsonschema_description:"A selector that shows once the page is ready"`
	Viewports   []string `json:"viewports,omitempty" jsonschema_description:"Default: 1280x800 and 375x667"`
	Browsers    []string `json:"browsers,omitempty" jsonschema_description:"Of chromium (default), firefox and webkit"`
	Masks       []string `json:"masks,omitempty" jsonschema_description:"Selectors of content that changes, to paint over"`
	Regions     []region `json:"regions,omitempty" jsonschema_description:"Parts with a limit of their own: kind brand 0.05%, chart 0.5%, chrome 1%. The rest has 0.1%"`
	BaselineDir string   `json:"baseline_dir,omitempty" jsonschema_description:"Default: tests/visual/baselines"`
}

type region struct {
	Selector string `json:"selector"`
	Kind     string `json:"kind"`
}

// limit is the percentage of a region's pixels that may change, or 0 for an unknown kind.
func (r region) limit() float64 {
	return map[string]float64{"": 0.1, "content": 0.1, "brand": 0.05, "chart": 0.5, "charts": 0.5, "chrome": 1}[strings.ToLower(r.Kind)]
}

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name:       name,
		Brief:      "Compares screenshots with baselines that a person approved. Fails when over 0.1% of the pixels or the size changed, or a baseline has no approval.",
		Programs:   []specialist.Program{browser.Node, browser.Playwright, browser.Chromium},
		ReportFile: "visual-report.md", Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	address, stop, err := in.Open(ctx, run, g.Runs)
	if err != nil {
		return err
	}
	defer stop()
	visits, err := in.visits(run, address)
	if err != nil {
		return err
	}
	var baselines []baseline
	for _, visit := range visits {
		b, err := keepBaseline(run, g, visit.Name, path.Join(cmp.Or(in.BaselineDir, "tests/visual/baselines"), visit.Name))
		if err != nil {
			return err
		}
		b.check(g.Evidence, g.Project, in.Regions)
		baselines = append(baselines, b)
	}
	return errors.Join(run.WriteJSON(provenanceFile, provenance{run.ID, baselines, in.Regions}), browser.Drive(ctx, run, g.Runs, visits))
}

func (in input) visits(run *specialist.Run, address string) (visits []browser.Visit, err error) {
	common := browser.Visit{WaitFor: in.WaitFor, Masks: in.Masks}
	for _, r := range in.Regions {
		if r.limit() == 0 || r.Selector == "" {
			return nil, fault.Usage("a region needs a selector, and a kind of content, brand, chart or chrome")
		}
		common.Regions = append(common.Regions, r.Selector)
	}
	screens, err := in.screens(common)
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	for _, page := range orDefault(in.Pages, "") {
		at, err := base.Parse(page)
		if err != nil {
			return nil, fault.Usage("the page %.80q is no path", page)
		}
		if err := run.CheckTarget(at.Host); err != nil {
			return nil, err
		}
		label := slug(in.Name + " " + strings.TrimSuffix(at.Path, ".html") + " " + at.RawQuery + " " + at.Fragment)
		if in.Name != "" && page == "" {
			label = slug(in.Name)
		}
		for _, v := range screens {
			v.URL, v.Name = at.String(), fmt.Sprintf("%s/%s-%dx%d.png", v.Browser, label, v.Width, v.Height)
			if slices.ContainsFunc(visits, func(other browser.Visit) bool { return other.Name == v.Name }) {
				return nil, fault.Usage("two screenshots would both be named %s", v.Name)
			}
			v.Screenshot = "screenshots/" + v.Name
			if visits = append(visits, v); len(visits) > maxShots {
				return nil, fault.Usage("one run takes at most %d screenshots", maxShots)
			}
		}
	}
	return visits, nil
}

// screens gives a visit for each browser and viewport.
func (in input) screens(v browser.Visit) (screens []browser.Visit, err error) {
	for _, engine := range orDefault(in.Browsers, "chromium") {
		if v.Browser = strings.ToLower(engine); !slices.Contains([]string{"chromium", "firefox", "webkit"}, v.Browser) {
			return nil, fault.Usage("the browser %.40q is none of chromium, firefox and webkit", engine)
		}
		for _, viewport := range orDefault(in.Viewports, "1280x800", "375x667") {
			_, err := fmt.Sscanf(strings.NewReplacer("×", "x", "X", "x", " ", "").Replace(viewport), "%dx%d", &v.Width, &v.Height)
			if err != nil || min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > 8000 {
				return nil, fault.Usage("the viewport %.40q is not like 1280x800, with sides of at most 8000", viewport)
			}
			screens = append(screens, v)
		}
	}
	return screens, nil
}

func orDefault(given []string, usual ...string) []string {
	if len(given) == 0 {
		return usual
	}
	return given
}

var notWord = lazyre.New(`[^\pL\pN]+`)

func slug(text string) string {
	return cmp.Or(strings.Trim(notWord().ReplaceAllString(strings.ToLower(text), "-"), "-"), "index")
}

func keepBaseline(run *specialist.Run, g grants, shot, file string) (baseline, error) {
	abs, rel, err := g.Project.Resolve(file)
	if err != nil {
		return baseline{}, err
	}
	b := baseline{Name: shot, Path: rel}
	data, err := textfile.ReadRaw(abs, maxImageBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err != nil {
		return b, err
	}
	b.SHA256 = hash(data)
	return b, run.Write("baselines/"+shot, data)
}
