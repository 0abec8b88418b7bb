package codefacts

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

var (
	scriptTestName = lazyre.New(`(^|[._-])(test|spec|cy)\.[cm]?[jt]sx?$|^test-`)
	javaTestName   = lazyre.New(`(Tests?|IT|TestCase)\.java$`)
	generatedName  = lazyre.New(`\.min\.js$|\.bundle\.js$|\.d\.[cm]?ts$|_pb2(_grpc)?\.py$|\.pb(\.gw)?\.go$|[._]generated\.\w+$`)
	generatedMark  = lazyre.New(`(?i)^\W*(code generated .*do not edit|@generated|(this (file|code) (is|was|has been) )?(auto-?|automatically )generated\b|generated (by|from) .*do not (edit|modify))`)
)

func inFolder(name string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(part string) bool {
		return oneOf(strings.ToLower(part), folders...)
	})
}

// HasTestName reports whether the language's runners take the file for a test by its name alone.
func HasTestName(name string) bool {
	base := path.Base(name)
	switch lexer.LanguageOf(name) {
	case lexer.Go:
		return strings.HasSuffix(base, "_test.go")
	case lexer.Python:
		return strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || base == "tests.py" || base == "test.py"
	case lexer.JavaScript, lexer.TypeScript:
		return scriptTestName().MatchString(base)
	case lexer.Java:
		return javaTestName().MatchString(base)
	case lexer.Rust:
		return base == "tests.rs"
	}
	return false
}

// IsTest reports whether a source file is a test or supports tests, by its name or its folder.
func IsTest(name string) bool {
	switch lexer.LanguageOf(name) {
	case "":
		return false
	case lexer.Go:
		return HasTestName(name)
	}
	return HasTestName(name) || path.Base(name) == "conftest.py" ||
		inFolder(name, "test", "tests", "__tests__", "__mocks__", "spec", "e2e")
}

// IsVendored reports whether a path lies among dependencies, build output or test data.
func IsVendored(name string) bool {
	return inFolder(name, "vendor", "_vendor", "node_modules", "third_party", "site-packages", "bower_components",
		".venv", "venv", ".tox", "dist", ".next", "testdata", ".git", ".wicked-testing")
}

// isGenerated goes by the file's name, the comments before its first token, and minified lines.
func (f *File) isGenerated() bool {
	if generatedName().MatchString(f.Path) {
		return true
	}
	for _, comment := range f.Comments {
		if comment.Offset > f.At(0).Offset {
			break
		}
		if generatedMark().MatchString(comment.Text) {
			return true
		}
	}
	const minifiedTokensPerLine = 300
	return f.Language == lexer.JavaScript && len(f.Tokens) > minifiedTokensPerLine*(1+f.At(len(f.Tokens)-1).Line)
}
