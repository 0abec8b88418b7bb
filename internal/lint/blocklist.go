package lint

import (
	"bytes"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	blocklistName   = "lint-blocklist.txt"
	maxListBytes    = 1 << 20
	maxFixtureBytes = 16 << 20
)

// blocklist is names that must not be published with the scenarios.
type blocklist struct {
	path  string
	names []blockedName
}

type blockedName struct {
	line    int
	pattern *regexp.Regexp
}

func readList(path string) ([]byte, error) {
	text, err := textfile.Read(path, maxListBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New("ERR_FILE_NOT_FOUND", "there is no file %s", path).WithFix("check the path")
	}
	return text, err
}

// readBlocklist takes a name on each line, or a YAML list of them.
func readBlocklist(path string) (list blocklist, err error) {
	if list.path = path; path == "" {
		return list, nil
	}
	text, err := readList(path)
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(" "+line, " #")
		words := strings.Fields(strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), "- "), `"'`))
		if len(words) == 0 || strings.HasSuffix(words[len(words)-1], ":") {
			continue
		}
		for j, word := range words {
			words[j] = regexp.QuoteMeta(word)
		}
		// "Acme Corp" also leaks as acme-corp, ACME_CORP and AcmeCorp, but not within a longer word.
		pattern := regexp.MustCompile(`(?i)(?:^|[^\pL\pN])(` + strings.Join(words, `[\s_.-]*`) + `)(?:$|[^\pL\pN])`)
		list.names = append(list.names, blockedName{i + 1, pattern})
	}
	return list, err
}

// checkLeaks does not repeat the name, since its report goes into CI logs.
func (l *linter) checkLeaks(file string, list blocklist) {
	if abs, _, _ := l.project.Resolve(file); len(list.names) == 0 || abs == list.path {
		return
	}
	text, err := l.project.ReadText(file, maxFixtureBytes)
	if err != nil {
		l.add(Error, RuleBlocklist, file, 0, "it could not be searched for blocked names: %v", err)
	}
	for _, name := range list.names {
		if name.pattern.MatchString(file) {
			l.add(Error, RuleBlocklist, file, 0, "its path has the name on line %d of the blocklist", name.line)
		}
		if at := name.pattern.FindSubmatchIndex(text); at != nil {
			l.add(Error, RuleBlocklist, file, 1+bytes.Count(text[:at[2]], []byte("\n")), "it has the name on line %d of the blocklist", name.line)
		}
	}
}
