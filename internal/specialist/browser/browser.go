// Package browser opens pages in a real browser, through the project's own Playwright, behind the guard on targets.
package browser

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

//go:embed js/*.js
var scripts embed.FS

// RunFile is the evidence file that says how each visit went.
const RunFile = "playwright-run.json"

// The outside programs.
var (
	Node       = specialist.Program{Name: "node", Install: "see https://nodejs.org"}
	Playwright = specialist.Program{Name: "playwright", Install: "npm install --save-dev @playwright/test", Local: true}
	Chromium   = specialist.Program{Name: "chromium", Install: "npx playwright install chromium"}
	Axe        = specialist.Program{Name: "axe-core", Install: "npm install --save-dev axe-core"}
)

// Visit is one page to open, and what to do there. js/drive.js has the same type.
type Visit struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Browser string `json:"browser"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Locale  string `json:"locale,omitempty"`
	// WaitFor is a selector that must show before the page counts as loaded.
	WaitFor string `json:"wait_for,omitempty"`
	// AxeTags asks for the accessibility checks.
	AxeTags []string `json:"axe_tags,omitempty"`
	// Screenshot names the evidence file to take. Masks are painted over, and Regions measured.
	Screenshot string   `json:"screenshot,omitempty"`
	Masks      []string `json:"masks,omitempty"`
	Regions    []string `json:"regions,omitempty"`
	// Stretch asks which texts are cut off, as they are and in a pseudo-locale.
	Stretch bool `json:"stretch,omitempty"`
}

// Visited is what a visit found.
type Visited struct {
	Visit
	Version string `json:"version"`
	Status  int    `json:"status"`
	Error   string `json:"error,omitempty"`
	// Lost are the page's requests that failed or got an error status.
	Lost []struct {
		URL  string `json:"url"`
		Kind string `json:"kind"`
	} `json:"lost"`
	// Thrown are the errors that the page's scripts did not catch.
	Thrown []string `json:"thrown"`
	// Blank is set for a page that shows neither text nor pictures nor controls.
	Blank     bool   `json:"blank"`
	Direction string `json:"direction"`
	// Boxes has the rectangles of each of Regions, as x, y, width and height.
	Boxes     [][][4]int `json:"boxes,omitempty"`
	Cut       []string   `json:"cut,omitempty"`
	CutLonger []string   `json:"cut_longer,omitempty"`
}

type report struct {
	// Missing names a package or browser that is not installed.
	Missing string    `json:"missing,omitempty"`
	Visits  []Visited `json:"visits"`
}

// Setup is what our scripts need to start a browser behind the guard.
type Setup struct {
	*app.Proxy
	// Dir holds the scripts.
	Dir string
	Env []string
}

// Prepare starts the guard's proxy and unpacks the scripts. The caller closes it.
func Prepare(run *specialist.Run) (*Setup, error) {
	if err := os.CopyFS(run.Temp("scripts"), scripts); err != nil {
		return nil, err
	}
	dir := run.Temp("scripts/js")
	if err := diskfile.WriteUnsynced(filepath.Join(dir, "package.json"), []byte(`{"type":"commonjs"}`), 0o644); err != nil {
		return nil, err
	}
	proxy, err := app.NewProxy(run.CheckTarget)
	if err != nil {
		return nil, err
	}
	return &Setup{Proxy: proxy, Dir: dir, Env: []string{"WT_PROXY_URL=" + proxy.URL, "WT_CHROMIUM=" + installedChromium()}}, nil
}

// installedChromium is the browser to use when Playwright has downloaded none.
func installedChromium() string {
	for _, name := range []string{
		os.Getenv("CHROME_PATH"), "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", `C:\Program Files\Google\Chrome\Application\chrome.exe`,
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// Drive makes the visits, and stores RunFile, the screenshots and the other files named. A page
// that did not load whole is a Doubt.
func Drive(ctx context.Context, run *specialist.Run, g specialist.Runs, visits []Visit, keep ...string) error {
	setup, err := Prepare(run)
	if err != nil {
		return err
	}
	defer setup.Close()
	for i := range visits {
		v := &visits[i]
		v.Browser, v.Width, v.Height = cmp.Or(v.Browser, "chromium"), cmp.Or(v.Width, 1280), cmp.Or(v.Height, 800)
		if v.Screenshot != "" {
			keep = append(keep, v.Screenshot)
		}
	}
	job, err := json.Marshal(visits)
	if err != nil {
		return err
	}
	out := run.Temp("browser")
	_, err = run.Exec(ctx, g.Execute, specialist.Command{
		Name: "browser", Program: Node, Args: []string{filepath.Join(setup.Dir, "drive.js"), out},
		Env: setup.Env, Stdin: strings.NewReader(string(job)),
	})
	if err != nil {
		return err
	}
	var r report
	if textfile.ReadJSON(filepath.Join(out, RunFile), 64<<20, &r) == nil {
		err = r.check(run)
	}
	for _, name := range append(keep, RunFile) {
		err = errors.Join(err, run.Keep(name, filepath.Join(out, name)))
	}
	return err
}

func (r report) check(run *specialist.Run) error {
	if r.Missing != "" {
		install := map[string]string{Playwright.Name: Playwright.Install, Axe.Name: Axe.Install}[r.Missing]
		return specialist.Skip(specialist.CodeProgramMissing, r.Missing+" is not installed", "Install it: "+cmp.Or(install, "npx playwright install "+r.Missing))
	}
	told := map[string]bool{}
	for _, v := range r.Visits {
		for _, lost := range v.Lost {
			parsed, err := url.Parse(lost.URL)
			if err != nil || parsed.Host == "" || told[lost.URL] || len(told) == 5 {
				continue
			}
			refusal := run.CheckTarget(parsed.Host)
			if refusal != nil && v.Error != "" && lost.Kind == "document" {
				return refusal
			}
			shapesPage := slices.Contains([]string{"document", "script", "stylesheet", "fetch", "xhr"}, lost.Kind)
			switch {
			case v.Error != "" || v.Status >= 400 || !shapesPage:
				continue
			case refusal != nil:
				run.Doubt("the page's %s from %s was not loaded, since the scenario does not allow that host", lost.Kind, parsed.Hostname())
			case lost.Kind == "fetch" || lost.Kind == "xhr":
				run.Note("The page's request for %s failed.", parsed.Path)
			default:
				run.Doubt("the page's %s %s did not load", lost.Kind, parsed.Path)
			}
			told[lost.URL] = true
		}
		if len(v.Thrown) > 0 && !told[v.Thrown[0]] {
			run.Note("A script of the page threw: %s", v.Thrown[0])
			told[v.Thrown[0]] = true
		}
	}
	return nil
}

// Read gives the sealed visits. One that failed, or met an error page or a blank one, is an error.
func Read(sealed *specialist.Sealed) ([]Visited, error) {
	var r report
	if err := sealed.JSON(RunFile, &r); err != nil {
		return nil, err
	}
	for _, v := range r.Visits {
		switch {
		case v.Error != "":
			return nil, fmt.Errorf("%s could not be checked: %s", v.URL, textfile.Clip(textfile.OneLine(v.Error), 300))
		case v.Status >= 400:
			return nil, fmt.Errorf("%s answered with status %d", v.URL, v.Status)
		case v.Blank:
			return nil, fmt.Errorf("%s is blank: build it first, or name what to wait for in wait_for", v.URL)
		}
	}
	if len(r.Visits) == 0 {
		return nil, errors.New("no page was opened")
	}
	return r.Visits, nil
}
