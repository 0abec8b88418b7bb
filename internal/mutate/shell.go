package mutate

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellMutants collects the mutants of a script. Names of commands, flags and variables are never touched.
type shellMutants struct{ found []Mutant }

func ofShell(source string) []Mutant {
	script, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return nil
	}
	var s shellMutants
	syntax.Walk(script, s.visit)
	return s.found
}

func (s *shellMutants) add(at syntax.Pos, from, to string) {
	s.found = append(s.found, Mutant{Line: int(at.Line()), Offset: int(at.Offset()), From: from, To: to})
}

func (s *shellMutants) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.CallExpr:
		s.call(n.Args)
	case *syntax.Assign:
		if n.Value != nil {
			s.number(n.Value)
			s.text(n.Value.Parts, true)
		}
	case *syntax.Redirect:
		if n.Hdoc != nil && len(n.Hdoc.Parts) == 1 {
			s.text(n.Hdoc.Parts, false)
		}
	case *syntax.BinaryCmd:
		s.add(n.OpPos, n.Op.String(), opposite(n.Op.String(), "&&", "||"))
	case *syntax.BinaryTest:
		s.add(n.OpPos, n.Op.String(), oppositeTest(n.Op.String()))
	case *syntax.UnaryTest:
		s.add(n.OpPos, n.Op.String(), oppositeTest(n.Op.String()))
	case *syntax.BinaryArithm:
		s.add(n.OpPos, n.Op.String(), oppositeOperator(n.Op.String()))
		s.number(n.X)
		s.number(n.Y)
	}
	return true
}

func oppositeTest(operator string) string {
	return opposite(operator, "-eq", "-ne", "-lt", "-ge", "-gt", "-le", "=", "!=", "==", "!=", "-z", "-n", "&&", "||")
}

func (s *shellMutants) call(words []*syntax.Word) {
	for _, word := range words[min(1, len(words)):] {
		switch words[0].Lit() {
		case "[", "test":
			s.add(word.Pos(), word.Lit(), oppositeTest(word.Lit()))
			s.number(word)
		case "exit", "return":
			s.number(word)
		case "echo", "printf":
			if !strings.HasPrefix(word.Lit(), "-") {
				s.text(word.Parts, false)
			}
		}
	}
}

func (s *shellMutants) number(node syntax.Node) {
	if word, ok := node.(*syntax.Word); ok {
		s.add(word.Pos(), word.Lit(), successor(word.Lit()))
	}
}

// text garbles the literal parts of a word. A bare value may well be a path or a command, so quotedOnly leaves it.
func (s *shellMutants) text(parts []syntax.WordPart, quotedOnly bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if !quotedOnly {
				s.add(p.Pos(), p.Value, garble(p.Value))
			}
		case *syntax.SglQuoted:
			s.add(p.Pos(), "'"+p.Value, "'"+garble(p.Value))
		case *syntax.DblQuoted:
			s.text(p.Parts, false)
		}
	}
}
