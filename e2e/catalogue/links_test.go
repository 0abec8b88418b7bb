package catalogue_test

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is what the checks need of a Markdown file.
type page struct{ links, anchors, blocks, spans []string }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func parsePage(markdown string) (p page) {
	source, repeats := []byte(markdown), map[string]int{}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.CodeSpan:
			p.spans = append(p.spans, plainText(n, source))
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, string(n.Lines().Value(source)))
		case *ast.Heading:
			// As GitHub makes them.
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(plainText(n, source)), ""), " ", "-")
			if repeats[anchor]++; repeats[anchor] > 1 {
				anchor = fmt.Sprintf("%s-%d", anchor, repeats[anchor]-1)
			}
			p.anchors = append(p.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func plainText(node ast.Node, source []byte) (plain string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		plain += plainText(child, source)
	}
	return plain
}

// brokenLinks leaves links to other sites alone.
func brokenLinks(pages, files map[string]string) findings {
	found, names := findings{}, slices.Collect(maps.Keys(files))
	for name, markdown := range pages {
		for _, link := range parsePage(markdown).links {
			to, err := url.Parse(link)
			if err != nil {
				found[name+" "+link] = err.Error()
				continue
			}
			target := name
			if to.Path != "" {
				target = path.Join(path.Dir(name), to.Path)
			}
			switch {
			case to.Scheme != "":
			case !slices.ContainsFunc(names, func(file string) bool { return strings.HasPrefix(file+"/", target+"/") }):
				found[name+" "+link] = "there is no such file"
			case to.Fragment != "" && !slices.Contains(parsePage(files[target]).anchors, to.Fragment):
				found[name+" "+link] = "there is no such heading"
			}
		}
	}
	return found
}

func TestLinksResolve(t *testing.T) { report(t, links, brokenLinks(manual(t), repository(t))) }

func TestABrokenLinkIsFound(t *testing.T) {
	files := map[string]string{"d/a.md": "# `Go`, now!\n[1](#go-now) [2](#stop) [3](../d) [4](A.md) `[5](no.md)`"}
	if got := slices.Sorted(maps.Keys(brokenLinks(files, files))); !slices.Equal(got, []string{"d/a.md #stop", "d/a.md A.md"}) {
		t.Errorf("got %q", got)
	}
}
