package semantic

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	maxFiles     = 200
	maxFileBytes = 512 << 10
	stemLetters  = 5
	// otherCode are the endings of source files that the lexer does not read.
	otherCode = " .c .h .cc .cpp .hpp .cs .kt .scala .swift .rb .php .sh .bash .lua .pl .ex .exs .dart .sql .vue .svelte .html .tf "
)

type source struct {
	path, text string
	relevance  int
}

type selection struct {
	files []source
	// notes say what was left out.
	notes []string
}

// gather takes the target's source files, less tests and vendored code. Of too many, it keeps those nearest to the criteria.
func gather(ctx context.Context, p grant.ReadProject, target string, s spec) (code selection, err error) {
	if target, err = agent.Target(p, target); err != nil {
		return code, err
	}
	names, err := worktree.Files(ctx, p.Root())
	if err != nil {
		return code, err
	}
	var unread []string
	wanted := stems(s)
	for _, name := range names {
		if name == s.path || name != target && (!codefacts.Under(name, target) || !isProductCode(name)) {
			continue
		}
		text, err := p.ReadText(name, maxFileBytes)
		if err != nil {
			unread = append(unread, name)
			continue
		}
		code.files = append(code.files, source{name, string(text), relevance(name+"\n"+string(text), wanted)})
	}
	if len(code.files) == 0 {
		return code, fault.New("ERR_NO_CODE", "%q has no readable source file that is not a test, vendored or ignored", cmp.Or(target, ".")).
			WithFix("name the file or folder that implements the criteria, in files of at most %s", textfile.Size(maxFileBytes))
	}
	if len(unread) > 0 {
		code.notes = append(code.notes, fmt.Sprintf("too large or unreadable, and so left out: %s, such as %s", textfile.Count(len(unread), "file"), unread[0]))
	}
	if len(code.files) > maxFiles {
		code.notes = append(code.notes, fmt.Sprintf("of %d files, only the %d that share most words with the criteria were shown: name a smaller target", len(code.files), maxFiles))
	}
	slices.SortStableFunc(code.files, func(a, b source) int { return b.relevance - a.relevance })
	code.files = code.files[:min(len(code.files), maxFiles)]
	for i, file := range code.files {
		code.files[i].text = mask.New(os.Environ()).String(withoutComments(file.path, file.text))
	}
	return code, ctx.Err()
}

func isProductCode(name string) bool {
	isCode := lexer.LanguageOf(name) != "" || strings.Contains(otherCode, " "+strings.ToLower(path.Ext(name))+" ")
	return isCode && !codefacts.IsTest(name) && !codefacts.IsVendored(name)
}

func stems(s spec) (all []string) {
	for _, c := range s.criteria {
		for _, word := range strings.FieldsFunc(strings.ToLower(c.Text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) >= stemLetters-1 {
				all = append(all, word[:min(len(word), stemLetters)])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func relevance(text string, stems []string) (shared int) {
	text = strings.ToLower(text)
	for _, stem := range stems {
		if strings.Contains(text, stem) {
			shared++
		}
	}
	return shared
}

// plainComment is a comment that starts its line, in a language that the lexer does not read.
var plainComment = lazyre.New(`(?m)^[ \t]*(?:(?:#|--)[ \t].*|//.*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->)`)

// withoutComments keeps every line in its place. A comment is its author's opinion of the code, and may speak to the judge.
func withoutComments(name, text string) string {
	lineBreaks := func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) }
	file := lexer.Lex(name, text)
	if file == nil {
		return plainComment().ReplaceAllStringFunc(text, lineBreaks)
	}
	comments := slices.Clone(file.Comments)
	for i, token := range file.Tokens {
		isDocstring := file.Language == lexer.Python && token.Kind == lexer.String && token.First && (i+1 == len(file.Tokens) || file.At(i+1).First)
		if isDocstring {
			comments = append(comments, token)
		}
	}
	slices.SortFunc(comments, func(a, b lexer.Token) int { return a.Offset - b.Offset })
	var kept strings.Builder
	from := 0
	for _, comment := range comments {
		if comment.Offset >= from {
			kept.WriteString(file.Source[from:comment.Offset] + cmp.Or(lineBreaks(comment.Text), " "))
			from = comment.End()
		}
	}
	return kept.String() + file.Source[from:]
}
