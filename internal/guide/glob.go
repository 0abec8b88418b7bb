package guide

import (
	"regexp"
	"strings"
)

// firstMatch is the first of files that one of the globs matches whole, or "".
// A glob has **/ for any folders, ** for anything, and * and ? inside one segment; no classes, no braces.
func firstMatch(globs, files []string) string {
	wildcards := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)
	for _, glob := range globs {
		pattern, err := regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(strings.TrimPrefix(glob, "./"))) + `$`)
		for _, file := range files {
			// A glob too long to compile matches everything: that can only withhold trust.
			if err != nil || pattern.MatchString(file) {
				return file
			}
		}
	}
	return ""
}
