package lexer

import (
	"strings"
	"testing"
)

// samples hold the word "no" wherever it is not code. want is the words that are.
var samples = []struct{ name, source, want string }{
	{"a.go", "a := `no \\` + b // no\n/* no */ c('\"', \"no\\\"\")", "a b c"},
	{"a.py", "a = '''no ' no''' # no\nb(rb'no\\'', u\"no\")", "a b"},
	{"a.py", `f"no {a!r:>{b}} {{no}} {c['no']:no} {d != e}" // g`, "a b c d e g"},
	{"a.py", `f"{a["no"]} \{b}"`, "a b"},
	{"a.js", "a = `no ${b + `no ${c}`} \\${no}` / d / e", "a b c d e"},
	{"a.js", "if (a) /no[/']/g.b(c); d = (e) / f / g; return /no/", "if a b c d e f g return"},
	{"a.js", "#!/no\na++ / b / c; d.return / e / f", "a b c d return e f"},
	{"a.jsx", `a = <No no="no>" no={b}>no's {c && <no/>} // no</No>; d < e`, "a b c d e"},
	{"a.jsx", `a(<><no {...b} /* no */ /></>)`, "a b"},
	{"a.tsx", `const a: <T>(b: T) => T = <T,>(c) => <No<No> no='no' />`, "const a T b T T T c"},
	{"a.ts", `a = <B>c! / d / e`, "a B c d e"},
	{"A.JAVA", "a(\"\"\"\nno \" no\"\"\", '\"'); b", "a b"},
	{"a.rs", `fn a<'b>(c: r#"no " no"#, '"', b'n', 'é', r#if) /* /* no */ no */`, "fn a 'b c r#if"},
	{"a.rs", "#![a]\nb(\"no\nno\", '\\'', 1..c, 1.d())", "a b c d"},
}

func TestOnlyCodeIsCode(t *testing.T) {
	for _, sample := range samples {
		file := Lex(sample.name, sample.source)
		var words []string
		for _, token := range file.Tokens {
			if token.Kind == Word {
				words = append(words, token.Text)
			}
		}
		if got := strings.Join(words, " "); got != sample.want || file.Problem != "" {
			t.Errorf("%s: words %q, problem %q; want %q", sample.source, got, file.Problem, sample.want)
		}
	}
}

func TestPythonLogicalLines(t *testing.T) {
	var firsts string
	for _, token := range Lex("a.py", "a(b,\r\n  c)\r\nd = \\\r\n e\r\n  f").Tokens {
		if token.First {
			firsts += token.Text
		}
	}
	if firsts != "adf" {
		t.Errorf("lines start with %q", firsts)
	}
}

func TestBrokenSourceIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		"a\n\"b":  "line 2: a string is never closed",
		"a(\n":    "line 1: ( is never closed",
		"\n\n)":   "line 3: ) closes nothing",
		"a /* b ": "line 1: a comment is never closed",
	} {
		if got := Lex("a.go", source).Problem; got != want {
			t.Errorf("%q: %q, want %q", source, got, want)
		}
	}
}

func TestValue(t *testing.T) {
	for _, c := range [][3]string{{"a.py", `r'''x'''`, "x"}, {"a.py", `""`, ""}, {"a.rs", `r#"x"y"#`, `x"y`}, {"a.js", "`x`", "x"}} {
		if got := Lex(c[0], c[1]).At(0).Value(); got != c[2] {
			t.Errorf("%s: %q", c[1], got)
		}
	}
}

func FuzzLex(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.source)
	}
	f.Add(strings.Repeat("<a>{`${", 300))
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"a.go", "a.py", "a.js", "a.ts", "a.tsx", "a.java", "a.rs"} {
			file, end := Lex(name, source), 0
			for i, token := range file.Tokens {
				if token.Offset < end || token.Text == "" || source[token.Offset:token.End()] != token.Text {
					t.Fatalf("%s: token %+v is out of place", name, token)
				}
				if token.Line != 1+strings.Count(source[:token.Offset], "\n") || file.Partner(file.Partner(i)) != i {
					t.Fatalf("%s: token %+v has a wrong line or partner", name, token)
				}
				end = token.End()
				_ = token.Value()
			}
		}
	})
}
