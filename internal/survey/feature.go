package survey

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const maxFeatureFiles = 10

var namePart = lazyre.New(`\p{Lu}?\p{Ll}{3,}|\p{Lu}{3,}`)

// IsDocument reports whether a file holds prose or Gherkin, by its name.
func IsDocument(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ".feature"}, strings.ToLower(path.Ext(name)))
}

// isDescription tells words about a feature from a path that does not exist.
func isDescription(text string) bool {
	return len(strings.Fields(text)) > 2 || !strings.ContainsAny(text, `/\.`)
}

func stems(text string) map[string]bool {
	found := map[string]bool{}
	for _, word := range namePart().FindAllString(text, -1) {
		word = strings.ToLower(word)
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
				break
			}
		}
		found[word] = true
	}
	return found
}

// about ranks the files whose path, functions and routes share words with a description. Rare words count more.
func about(p *codefacts.Project, description string) []*codefacts.File {
	wanted := stems(description)
	for filler := range stems("the and for with from that this can should must when new get set add has not all src lib feature test") {
		delete(wanted, filler)
	}
	sources := p.Sources(".")
	holders := map[string][]*codefacts.File{}
	for _, f := range sources {
		names := []string{f.Path}
		for _, fn := range f.Functions {
			names = append(names, fn.FullName())
		}
		for _, route := range f.Routes() {
			names = append(names, route.Path)
		}
		for word := range stems(strings.Join(names, " ")) {
			if wanted[word] {
				holders[word] = append(holders[word], f)
			}
		}
	}
	scores, best := map[*codefacts.File]int{}, 0
	for _, files := range holders {
		for _, f := range files {
			scores[f] += 1 + 1000/len(files)
			best = max(best, scores[f])
		}
	}
	sources = slices.DeleteFunc(sources, func(f *codefacts.File) bool { return 3*scores[f] <= best })
	slices.SortStableFunc(sources, func(a, b *codefacts.File) int { return cmp.Compare(scores[b], scores[a]) })
	return First(sources, maxFeatureFiles)
}
