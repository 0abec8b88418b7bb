package assertion

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// source is one stream or file. Sources are never joined, so nothing matches across two of them.
type source struct {
	capture.Artifact
	view fs.FS
	// name is what the assertion calls it.
	name string
	// literal is the content of a source that has no file.
	literal string
}

type sources []source

// sourcesOf finds what an assertion reads, or says why there is nothing.
func sourcesOf(view fs.FS, a plan.Assertion, step *capture.Step) (sources, *finding) {
	stream := func(name plan.Target, artifact capture.Artifact) source {
		artifact.Truncated = artifact.Truncated || step.TimedOut
		return source{Artifact: artifact, view: view, name: string(name)}
	}
	stdout, stderr := stream(plan.Stdout, step.Stdout), stream(plan.Stderr, step.Stderr)
	switch a.Target {
	case plan.Stdout:
		return sources{stdout}, nil
	case plan.Stderr:
		return sources{stderr}, nil
	case plan.File:
		return fileSource(view, a, step.Files)
	}
	return sources{stdout, stderr}, nil
}

func fileSource(view fs.FS, a plan.Assertion, files []capture.File) (sources, *finding) {
	at := slices.IndexFunc(files, func(f capture.File) bool { return f.Target == a.File })
	if at < 0 {
		return nil, new(missing(a.File+" was not captured", "the step did not reach its end"))
	}
	switch file := files[at]; file.State {
	case capture.FileCaptured:
		return sources{{Artifact: file.Artifact, view: view, name: a.File}}, nil
	case capture.FileAbsent:
		absent := failed("there is no file "+a.File, "the step did not write it, or wrote it somewhere else")
		if a.Operator != plan.Exists {
			absent.status = outcome.Missing
		}
		return nil, &absent
	case capture.FileLeftover:
		return nil, new(missing(a.File+" is a leftover: it is untracked, and this run did not write it",
			"have a step write it anew, or add it to git if it is part of the project"))
	default:
		return nil, new(missing(a.File+" could not be captured: "+file.Detail,
			"name a regular, readable file").because(outcome.EnvironmentIssue))
	}
}

// read streams the content to use, as Stream does.
func (s source) read(use func(io.Reader) error) error {
	if s.Path == "" {
		return use(strings.NewReader(s.literal))
	}
	return Stream(s.view, s.Path, use)
}

// Stream gives use a file's content, as UTF-8 if it starts with a byte order mark. It then reads what use
// has left, because a view can only vouch for a file that was read to its end.
func Stream(view fs.FS, path string, use func(io.Reader) error) error {
	f, err := view.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	watched := &watchedReader{from: f}
	if err := use(transform.NewReader(watched, unicode.BOMOverride(transform.Nop))); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, watched)
	return err
}

// watchedReader repeats its first error, which some consumers swallow.
type watchedReader struct {
	from io.Reader
	err  error
}

func (w *watchedReader) Read(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.from.Read(p)
	}
	return n, w.err
}

// head is the first bytes of the content.
func (s source) head(limit int) (text string, err error) {
	err = s.read(func(r io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(r, int64(limit)))
		text = string(data)
		return err
	})
	return text, err
}

func (s source) empty() bool { return s.Bytes == 0 && s.literal == "" }

// filled leaves out empty sources, but keeps one.
func (all sources) filled() sources {
	if kept := slices.DeleteFunc(slices.Clone(all), source.empty); len(kept) > 0 {
		return kept
	}
	return all[:1]
}

// gap is the finding for an assertion whose answer could lie in what was cut or masked; nil if nothing was.
func (all sources) gap() *finding {
	for _, s := range all {
		if s.Truncated {
			return new(missing(fmt.Sprintf("%s was cut short after %s", s.name, textfile.Size(s.Bytes)),
				"the answer may lie in the part that is missing; have the step print less, or check it there with grep"))
		}
		if s.Masked > 0 {
			return new(missing(fmt.Sprintf("%s has %s masked", s.name, textfile.Count(s.Masked, "secret")),
				"the answer may lie in what was masked; do not print the secret, or check it in the step with grep"))
		}
	}
	return nil
}

// unless is f if the content is whole, and otherwise the gap.
func (all sources) unless(f finding) finding {
	if gap := all.gap(); gap != nil {
		return *gap
	}
	return f
}

// sample shows how the content starts.
func (all sources) sample() (string, error) {
	var parts []string
	for _, s := range all.filled() {
		text, err := s.head(shown + 1)
		if err != nil {
			return "", err
		}
		if text == "" {
			return "nothing: it is empty", nil
		}
		parts = append(parts, s.name+" "+quote(text))
	}
	return strings.Join(parts, ", "), nil
}
