package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plumbing are the commands that test nothing.
const plumbing = " echo printf cat true false : exit set export cd mkdir touch rm sleep tee head tail seq date test [ "

// script is what shell code would put into its own output.
type script struct {
	// spoken are the texts that it prints by itself, and calls its other command lines, each as gist gives it.
	spoken, calls []string
	runsProgram   bool
}

// gist keeps a text's words alone, so that quoting and spacing do not matter.
func gist(text string) string {
	return " " + strings.Join(words(strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text)), " ") + " "
}

func readScript(code string) (s script) {
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return script{spoken: []string{gist(code)}, runsProgram: true}
	}
	source := func(from, to syntax.Node) string {
		return gist(code[from.Pos().Offset():min(to.End().Offset(), uint(len(code)))])
	}
	// What goes into a pipe is some program's input, which it may rightly give back.
	consumed := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryCmd:
			consumed[n.X] = (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && !isPlumbing(n.Y)
		case *syntax.Stmt:
			call, isCall := n.Cmd.(*syntax.CallExpr)
			if !isCall || len(call.Args) == 0 {
				break
			}
			name, last := call.Args[0].Lit(), call.Args[len(call.Args)-1]
			switch {
			case !isPlumbing(n):
				s.runsProgram, s.calls = true, append(s.calls, source(call.Args[0], last))
			case consumed[n] || slices.ContainsFunc(n.Redirs, writesFile):
			case name == "echo" || name == "printf":
				s.spoken = append(s.spoken, source(call.Args[0], last))
			default:
				for _, redirect := range n.Redirs {
					if redirect.Hdoc != nil {
						s.spoken = append(s.spoken, source(redirect.Hdoc, redirect.Hdoc))
					}
				}
			}
		}
		return true
	})
	return s
}

func isPlumbing(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && strings.Contains(plumbing, " "+call.Args[0].Lit()+" ")
}

func writesFile(r *syntax.Redirect) bool {
	return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && (r.N == nil || r.N.Value == "1") && !strings.HasPrefix(r.Word.Lit(), "/dev/std")
}

// checkEcho refuses a quote that is the scenario's own text come back: a traced command line, or what an echo prints.
// Where no step runs a program, the printed text is itself what is under test, unless it only repeats the criterion.
func (h *hearing) checkEcho(q Question, path, text, quote string) error {
	code, isOutput := h.Scripts[path]
	if !isOutput {
		return nil
	}
	s, said := readScript(code), gist(quote)
	traced := func(call string) bool { return strings.Contains(call, said) && strings.Contains(gist(text), call) }
	if slices.ContainsFunc(s.calls, traced) {
		return fmt.Errorf("its quote %.80q only repeats a command of the scenario", quote)
	}
	// The lines of one quote may come from several echo commands.
	for line := range strings.Lines(quote) {
		if part := gist(line); len(words(line)) > 0 && !slices.ContainsFunc(s.spoken, func(spoken string) bool { return strings.Contains(spoken, strings.TrimSpace(part)) }) {
			return nil
		}
	}
	runsProgram := func(code string) bool { return readScript(code).runsProgram }
	if strings.Contains(said, gist(q.Text)) || slices.ContainsFunc(slices.Collect(maps.Values(h.Scripts)), runsProgram) {
		return fmt.Errorf("its quote %.80q is text that the scenario itself prints, so it shows nothing of the program", quote)
	}
	return nil
}

// WithoutComments drops a script's comments, which could speak to a judge. Code that cannot be parsed is left out.
func WithoutComments(code string) string {
	var plain strings.Builder
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil || syntax.NewPrinter().Print(&plain, file) != nil {
		return "(not shown)\n"
	}
	return plain.String()
}
