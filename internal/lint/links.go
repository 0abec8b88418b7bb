package lint

import (
	"net/url"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// A Markdown library would do this, but each costs every start of the binary a millisecond.
var (
	fenceLine = lazyre.New("^[ \t>]*(?:[-*+] +|\\d+[.)] +)?(`{3,}|~{3,})(.*)$")
	notProse  = lazyre.New("\\\\[\\[\\]`]|``.+?``|`[^`]+`|<!--.*?-->")
	// linkTarget is that of an inline link or image, or of a reference's definition.
	linkTarget = lazyre.New(`\[(?:[^\[\]]|\[[^\[\]]*\])*\]\(\s*(<[^<>]*>|(?:[^\s()]|\([^\s()]*\))+)(?:\s+["'(].*?)?\s*\)` +
		`|^ {0,3}\[[^^\]][^\]]*\]:\s*(<[^<>]*>|\S+)(?:\s+["'(].*)?\s*$`)
)

type link struct {
	line   int
	target string
}

// linksIn finds the links outside code and comments.
func linksIn(source string) (links []link) {
	fence, inComment := "", false
	for i, line := range strings.Split(source, "\n") {
		marks := fenceLine().FindStringSubmatch(line)
		switch {
		case inComment:
			inComment = !strings.Contains(line, "-->")
		case fence != "":
			if marks != nil && strings.HasPrefix(marks[1], fence) && strings.TrimSpace(marks[2]) == "" {
				fence = ""
			}
		case marks != nil && !strings.Contains(marks[2], "`"):
			fence = marks[1]
		case !isIndentedCode(line):
			line, _, inComment = strings.Cut(notProse().ReplaceAllString(line, "_"), "<!--")
			for _, found := range linkTarget().FindAllStringSubmatch(line, -1) {
				links = append(links, link{i + 1, strings.Trim(found[1]+found[2], "<>")})
			}
		}
	}
	return links
}

// isIndentedCode takes any deeply indented line for code, unless it is an item of a nested list.
func isIndentedCode(line string) bool {
	text := strings.TrimLeft(line, " \t")
	return (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) && !strings.HasPrefix(text, "- ") && !strings.HasPrefix(text, "* ")
}

func (l *linter) checkLinks(file string, source []byte) {
	for _, found := range linksIn(string(source)) {
		to, err := url.Parse(found.target)
		if err == nil && to.Scheme == "" && to.Host == "" && to.Path != "" &&
			!l.exists(path.Join(path.Dir(file), to.Path)) && !l.exists(strings.TrimPrefix(to.Path, "/")) {
			l.add(Error, RuleReference, file, found.line, "the link %s leads to no file", found.target)
		}
	}
}
