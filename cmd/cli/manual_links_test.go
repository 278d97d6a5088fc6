package cli_test

import (
	"fmt"
	"io/fs"
	"os"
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

// A manualPage has the targets of a page's links, and the anchors of its headings.
type manualPage struct {
	links   []string
	anchors []string
}

func TestLinksInTheManualResolve(t *testing.T) {
	root := os.DirFS("../..")
	pages := readManual(t, root)
	for name, page := range pages {
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			} else if anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", name, link, target)
			}
		}
		if path.Dir(name) == "docs" && !slices.Contains(pages["README.md"].links, name) {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}

// readManual returns the pages by their paths from the repository's root.
func readManual(t *testing.T, root fs.FS) map[string]manualPage {
	t.Helper()
	names, err := fs.Glob(root, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	pages := map[string]manualPage{}
	for _, name := range append(names, "README.md", "examples/README.md", "testbed/README.md") {
		source, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		var page manualPage
		parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
		page.collect(parser.Parse(text.NewReader(source)), source)
		pages[name] = page
	}
	return pages
}

func (p *manualPage) collect(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Heading:
		p.addAnchor(string(node.Lines().Value(source)))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.collect(child, source)
	}
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor follows GitHub: "In `.tf` files" is in-tf-files, and a second such heading in-tf-files-1.
func (p *manualPage) addAnchor(heading string) {
	base := notInAnchors.ReplaceAllString(strings.ToLower(heading), "")
	base = strings.ReplaceAll(base, " ", "-")
	anchor := base
	for i := 1; slices.Contains(p.anchors, anchor); i++ {
		anchor = fmt.Sprintf("%s-%d", base, i)
	}
	p.anchors = append(p.anchors, anchor)
}
