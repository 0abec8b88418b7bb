// Package locale is the localization-test-engineer: keys, placeholders and plurals in message catalogues,
// and a page in a pseudo-locale.
package locale

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/specialist/dataset"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	cataloguesDir     = "catalogues/"
	maxCatalogueBytes = 16 << 20
)

type input struct {
	Paths   []string `json:"paths,omitempty" jsonschema_description:"Catalogues or their folders: JSON, ARB, YAML, PO, properties, strings or strings.xml (default: found by name)"`
	Source  string   `json:"source_locale,omitempty" jsonschema_description:"The locale that the others translate (default: en, else the largest)"`
	Locales []string `json:"locales,omitempty" jsonschema_description:"Those that must exist. A page is opened in each, with {locale} in its address replaced"`
	browser.Page
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, input]{
		Name:       "localization-test-engineer",
		Brief:      "Checks catalogues for missing keys, broken placeholders and CLDR plurals. Given a page, also finds text that a pseudo-locale cuts off.",
		Programs:   []specialist.Program{browser.Node, browser.Playwright, browser.Chromium},
		ReportFile: "localization-findings.md", Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	for _, name := range append([]string{cmp.Or(in.Source, "en")}, in.Locales...) {
		if tagOf(name) == "" || len(in.Locales) > 100 {
			return fault.Usage("%.40q is no locale, or there are over 100", name).WithFix("write it like de or pt-BR")
		}
	}
	files, err := in.catalogues(ctx, run, g)
	if err != nil {
		return err
	}
	if len(files) == 0 && !in.Given() {
		return specialist.Skip("NOTHING_TO_CHECK", "no message catalogue was found, such as locales/de.json or po/de.po",
			`Name their folder in "paths". Each needs its locale in its name or its folder's.`)
	}
	for _, file := range files {
		text, err := g.Project.ReadText(file, maxCatalogueBytes)
		if err == nil {
			err = run.Write(cataloguesDir+file, text)
		}
		if err != nil {
			return err
		}
	}
	if !in.Given() {
		return nil
	}
	return in.openPages(ctx, run, g)
}

func (in input) catalogues(ctx context.Context, run *specialist.Run, g specialist.Runs) (files []string, err error) {
	if len(in.Paths) > 0 {
		files, err = dataset.Under(run, g.Project, in.Paths...)
	} else {
		files, err = worktree.Files(ctx, g.Project.Root())
		files = slices.DeleteFunc(files, func(file string) bool { return !usualPlace().MatchString(file) || notOurs().MatchString(file) })
	}
	var catalogues []string
	for _, c := range slices.Concat(families(files)...) {
		catalogues = append(catalogues, c.path)
	}
	return catalogues, err
}

func (in input) openPages(ctx context.Context, run *specialist.Run, g specialist.Runs) error {
	address, stop, err := in.Open(ctx, run, g)
	if err != nil {
		return err
	}
	defer stop()
	var visits []browser.Visit
	for _, name := range append([]string{cmp.Or(in.Source, "en")}, in.Locales...) {
		tag := tagOf(name)
		if !slices.ContainsFunc(visits, func(v browser.Visit) bool { return v.Locale == tag }) {
			at := strings.NewReplacer("{locale}", name, "%7Blocale%7D", name).Replace(address)
			visits = append(visits, browser.Visit{URL: at, Locale: tag, Screenshot: "screenshots/" + tag + ".png", Stretch: true})
		}
	}
	return browser.Drive(ctx, run, g, visits)
}

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	var files []string
	for _, name := range sealed.Under(cataloguesDir) {
		files = append(files, strings.TrimPrefix(name, cataloguesDir))
	}
	a.Files = map[string][]byte{}
	for _, family := range families(files) {
		var readable []*catalogue
		for _, c := range family {
			text, _ := sealed.Read(cataloguesDir + c.path)
			if err := c.parse(text); err != nil {
				a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.High, Rule: "unreadable", Path: c.path, Message: err.Error()})
				continue
			}
			readable = append(readable, c)
		}
		if len(readable) > 0 {
			in.judgeFamily(readable, &a)
		}
	}
	counted := fmt.Sprintf("%s of %s", textfile.Count(a.Checked, "translation"), textfile.Count(len(files), "catalogue"))
	if in.Given() {
		pages, err := browser.Read(sealed)
		if err != nil {
			return a, err
		}
		a.Findings, a.Checked = append(a.Findings, judgePages(pages)...), a.Checked+len(pages)
		counted += " and " + textfile.Count(len(pages), "page")
	}
	a.Findings = specialist.Varied(append(a.Findings, in.absent(files)...))
	a.Verdict, a.Reason = specialist.BySeverity(a.Findings), specialist.Tally(a.Findings)+" in "+counted
	return a, nil
}

// absent finds the required locales that have no catalogue, and the files that a locale's folder lacks.
func (in input) absent(files []string) (findings []specialist.Finding) {
	all := families(files)
	for _, family := range all {
		wanted := slices.Clone(in.Locales)
		for _, other := range all {
			for _, c := range other {
				if c.root != "" && c.root == family[0].root && !strings.Contains(c.tag, "-") && c.tag != "" {
					wanted = append(wanted, c.tag)
				}
			}
		}
		slices.Sort(wanted)
		for _, name := range slices.Compact(wanted) {
			// A catalogue without a locale, and gettext's own ids, are the source.
			isSource := tagOf(name) == tagOf(cmp.Or(in.Source, "en"))
			if !slices.ContainsFunc(family, func(c *catalogue) bool { return c.tag == tagOf(name) || isSource && (c.tag == "" || c.isGettext()) }) {
				findings = append(findings, specialist.Finding{Severity: specialist.High, Rule: "missing-catalogue", Path: family[0].path, Message: "It has no counterpart in " + name})
			}
		}
	}
	return findings
}

func judgePages(pages []browser.Visited) (findings []specialist.Finding) {
	add := func(page browser.Visited, severity specialist.Severity, rule, message, fix string) {
		findings = append(findings, specialist.Finding{Severity: severity, Rule: rule, Path: page.Screenshot, Message: message, Fix: fix})
	}
	const grow = "Let the box grow, or the text wrap."
	for i, page := range pages {
		if len(page.Cut) > 0 {
			add(page, specialist.High, "text-cut-off", fmt.Sprintf("In %s, text is cut off: %s", page.Locale, some(page.Cut)), grow)
		}
		if i == 0 && len(page.CutLonger) > 0 {
			add(page, specialist.Medium, "pseudo-locale-cut-off", "Text that is 40% longer is cut off: "+some(page.CutLonger), grow)
		}
		if rightToLeft(page.Locale) && page.Direction != "rtl" {
			add(page, specialist.High, "not-right-to-left", "In "+page.Locale+", the page runs from left to right", `Set dir="rtl" on the html element.`)
		}
	}
	return findings
}

func some(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:5], ", "), len(names)-5)
	}
	return strings.Join(names, ", ")
}
