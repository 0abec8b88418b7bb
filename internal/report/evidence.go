package report

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	evidencePerPage = 16 << 20
	textPerFile     = 16 << 10
	largestImage    = 1 << 20
	filesPerRun     = 100
)

func (p *page) evidence(store grant.ReadEvidence, run *ledger.Run) {
	dir, err := store.Dir(run.ID)
	if err != nil {
		p.add(`<p class="open">This run has no evidence folder.</p>`)
		return
	}
	trust, err := store.Trust()
	if err != nil {
		p.add(`<p class="open">The evidence cannot be checked: %s</p>`, err)
		return
	}
	view, seal := evidence.OpenVerified(dir, trust)
	switch {
	case seal.Intact:
		p.add(`<p class="pass">The seal is intact.</p>`)
		if verdicts, _ := evidence.Verdicts(dir, trust); len(verdicts) > 0 {
			p.review(run, verdicts[len(verdicts)-1].Review)
		}
	case seal.Sealed:
		for _, problem := range seal.Problems[:min(5, len(seal.Problems))] {
			p.add(`<p class="fail">The seal does not hold (%s): %s</p>`, problem.Code, problem.Message)
		}
	default:
		p.add(`<p class="open">This evidence is not sealed, so nothing vouches for it.</p>`)
	}
	if view == nil {
		if view, err = evidence.OpenUnsealed(dir); err != nil {
			p.add(`<p class="fail">The evidence cannot be read: %s</p>`, err)
			return
		}
	}
	p.files(view)
}

func (p *page) review(run *ledger.Run, review outcome.Review) {
	if review.Verdict != run.Verdict {
		p.add(`<p class="fail">The signed verdict is %s, and the ledger does not agree.</p>`, review.Verdict)
	}
	for _, problem := range review.Problems {
		p.add(`<p class="open">%s: %s</p>`, problem.Code, problem.Message)
	}
	if len(review.Results) == 0 {
		return
	}
	p.add(`<table><tr><th>Result</th><th>Assertion</th><th>Found</th></tr>`)
	for _, r := range review.Results {
		colour := cmp.Or(map[outcome.Status]string{outcome.Held: "pass", outcome.Failed: "fail"}[r.Status], "open")
		p.add(`<tr><td><b class="%s">%s</b></td><td>%s <code>%s</code></td><td>%s</td></tr>`,
			colour, r.Status, r.ID, textfile.Clip(r.Assertion, 500), cmp.Or(r.Actual, r.Quote))
	}
	p.add(`</table>`)
}

func (p *page) files(view *evidence.View) {
	files := slices.DeleteFunc(slices.Clone(view.Files()), func(f evidence.File) bool { return f.Bytes == 0 })
	for _, file := range files[:min(filesPerRun, len(files))] {
		p.add(`<details><summary>%s <small>%s</small></summary>`, file.Path, textfile.Size(file.Bytes))
		if err := p.content(view, file); err != nil {
			p.add(`<p class="fail">%s</p>`, err)
		}
		p.add(`</details>`)
	}
	if len(files) > filesPerRun {
		p.add(`<p>%d more files are in the evidence folder.</p>`, len(files)-filesPerRun)
	}
}

func (p *page) content(view *evidence.View, file evidence.File) error {
	if p.room <= 0 {
		p.add(`<p>The page is full. This file is in the evidence folder.</p>`)
		return nil
	}
	kind := map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}[strings.ToLower(path.Ext(file.Path))]
	if kind != "" && file.Bytes <= largestImage {
		image, err := fs.ReadFile(view, file.Path)
		if err == nil {
			p.room -= len(image)
			p.add(`<img alt="%s" style="max-width:100%%" src="data:image/%s;base64,%s">`, file.Path, kind, base64.StdEncoding.EncodeToString(image))
		}
		return err
	}
	text, err := excerpt(view, file)
	if strings.Contains(text, "\x00") {
		text = "(binary)"
	}
	p.room -= len(text)
	p.add(`<pre>%s</pre>`, text)
	return err
}

// excerpt keeps both ends of a long file, since a failure is usually told last.
func excerpt(view *evidence.View, file evidence.File) (string, error) {
	if file.Bytes <= textPerFile {
		whole, err := view.ReadPage(file.Path, 0, textPerFile)
		return whole.Text, err
	}
	start, err := view.ReadPage(file.Path, 0, textPerFile/2)
	if err != nil {
		return "", err
	}
	end, err := view.ReadPage(file.Path, file.Bytes-textPerFile/2, textPerFile/2)
	return start.Text + "\n[... " + textfile.Size(file.Bytes-textPerFile) + " left out ...]\n" + end.Text, err
}
