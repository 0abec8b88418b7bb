package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// envelope is what --json prints, as the Node package did.
type envelope struct {
	OK    bool   `json:"ok"`
	Data  any    `json:"data,omitempty"`
	Code  string `json:"code,omitempty"`
	Error string `json:"error,omitempty"`
	Meta  meta   `json:"meta"`
}

type meta struct {
	Command       string   `json:"command"`
	DurationMS    int64    `json:"duration_ms"`
	SchemaVersion int      `json:"schema_version"`
	StoreMode     string   `json:"store_mode,omitempty"`
	Notices       []string `json:"notices,omitempty"`
}

// show prints a command's result: the envelope with --json, else what text writes.
func (a *app) show(data any, text func(*printer)) error {
	return a.showEnvelope(envelope{OK: true, Data: data}, text)
}

func (a *app) showEnvelope(e envelope, text func(*printer)) error {
	a.status.clear()
	if a.json {
		return a.printJSON(a.withMeta(e))
	}
	p := &printer{colour: isTerminal(a.stdout) && os.Getenv("NO_COLOR") == ""}
	text(p)
	_, err := io.WriteString(a.stdout, p.text.String())
	return err
}

func (a *app) showError(err error) {
	if a.json {
		_ = a.printJSON(a.withMeta(envelope{Code: fault.Code(err), Error: err.Error()}))
		return
	}
	_, _ = fmt.Fprintf(a.stderr, "%s: %s (%s)\n", version.Name, textfile.Plain(err.Error()), fault.Code(err))
}

func (a *app) withMeta(e envelope) envelope {
	e.Meta = meta{
		Command:       version.Name + ":" + a.command,
		DurationMS:    time.Since(a.started).Milliseconds(),
		SchemaVersion: 1,
	}
	e.Meta.StoreMode, e.Meta.Notices = a.status.heard()
	return e
}

func (a *app) printJSON(v any) error {
	text, err := diskfile.MarshalJSON(v)
	if err == nil {
		_, err = a.stdout.Write(text)
	}
	return err
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// printer builds text for a person. Everything passes through textfile.Plain, so that no output or
// file name can move the cursor or repaint a verdict.
type printer struct {
	text   strings.Builder
	colour bool
}

// line prints one line.
func (p *printer) line(format string, args ...any) {
	p.text.WriteString(textfile.Plain(fmt.Sprintf(format, args...)) + "\n")
}

// verdict prints a line that starts with a coloured verdict word.
func (p *printer) verdict(word verdict.Word, format string, args ...any) {
	label := textfile.OneLine(string(word))
	if p.colour {
		const green, red, yellow = 32, 31, 33
		label = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", []int{green, red, yellow}[word.Exit()], label)
	}
	p.text.WriteString(label + "  ")
	p.line(format, args...)
}

// detail prints an indented, labelled value, or nothing if it is empty.
func (p *printer) detail(label, value string) {
	if value = strings.TrimRight(value, "\n"); value != "" {
		p.line("    %-9s %s", label+":", strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", 14)))
	}
}

// table prints rows in aligned columns.
func (p *printer) table(rows ...[]string) {
	w := tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = textfile.OneLine(cell)
		}
		_, _ = io.WriteString(w, strings.TrimRight(strings.Join(cells, "\t"), "\t")+"\n")
	}
	_ = w.Flush()
}

// next prints what to do next, if anything.
func (p *printer) next(step string) {
	if step != "" {
		p.line("\nNext: %s", step)
	}
}
