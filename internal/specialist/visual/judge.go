package visual

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io/fs"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func judge(sealed *specialist.Sealed, in input) (a specialist.Assessment, err error) {
	visits, err := browser.Read(sealed)
	if err != nil {
		return a, err
	}
	var p provenance
	if err := sealed.JSON(provenanceFile, &p); err != nil {
		return a, err
	}
	if len(p.Baselines) != len(visits) {
		return a, errors.New("not every screenshot was taken")
	}
	byName := map[string]browser.Visited{}
	for _, visit := range visits {
		byName[visit.Name] = visit
	}
	approve := "wicked-testing approve-baseline " + p.RunID
	a.Files = map[string][]byte{}
	missing := 0
	for _, b := range p.Baselines {
		finding := specialist.Finding{Severity: specialist.High, Path: b.Path, Fix: "If the screenshot is right, a person runs approve-baseline."}
		switch {
		case b.SHA256 == "":
			missing++
			finding.Severity, finding.Rule, finding.Message = specialist.Medium, "no-baseline", "There is no baseline to compare with"
		case b.Approval == nil:
			finding.Rule, finding.Message = "baseline-not-approved", "The baseline does not count: "+b.Problem
		default:
			a.Checked++
			if finding.Rule, finding.Message, err = compare(sealed, byName[b.Name], in.Regions, a.Files); err != nil {
				return a, err
			}
		}
		if finding.Rule != "" {
			a.Findings = append(a.Findings, finding)
		}
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	a.Reason = fmt.Sprintf("%d of %s match an approved baseline", len(visits)-len(a.Findings), textfile.Count(len(visits), "screenshot"))
	if a.Verdict != verdict.Pass {
		a.Next = "Mend the page. Or, if the screenshots in the evidence are right, ask a person to run this in a terminal: " + approve
	}
	if a.Verdict == verdict.Conditional {
		a.Verdict, a.Code, a.Reason = verdict.Inconclusive, "NO_BASELINE", fmt.Sprintf("%s; %d have no baseline yet", a.Reason, missing)
		a.Tasks = []specialist.Task{{Topic: "baseline-approval", Title: "Approve the first baselines", Body: approve}}
	}
	return a, nil
}

// compare gives the rule that a screenshot breaks, if any, and adds a picture of the difference to files.
func compare(sealed fs.FS, visit browser.Visited, regions []region, files map[string][]byte) (rule, message string, err error) {
	before, err := readImage(sealed, "baselines/"+visit.Name)
	if err != nil {
		return "", "", err
	}
	after, err := readImage(sealed, visit.Screenshot)
	if err != nil {
		return "", "", err
	}
	if was, is := before.Rect.Size(), after.Rect.Size(); was != is {
		return "size-changed", fmt.Sprintf("The page was %dx%d, and is now %dx%d", was.X, was.Y, is.X, is.Y), nil
	}
	d := diff(before, after, visit.Boxes)
	areas := append([]region{{Selector: "the page"}}, regions...)
	for i, count := range d.areas[:min(len(areas), len(d.areas))] {
		if count.percent() <= areas[i].limit() {
			continue
		}
		var picture bytes.Buffer
		err = png.Encode(&picture, d.picture)
		files["diffs/"+visit.Name] = picture.Bytes()
		return "pixels-changed", fmt.Sprintf("%.3g%% of %s changed (limit %g%%), within %v; see diffs/%s",
			count.percent(), areas[i].Selector, areas[i].limit(), count.bounds, visit.Name), err
	}
	return "", "", nil
}
