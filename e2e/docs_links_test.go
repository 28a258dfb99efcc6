package e2e

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
	// sourceInMarkdown is a path of the repository in backquotes.
	sourceInMarkdown = regexp.MustCompile(
		"`((?:chaos|cmd|compat|deploy|docs|e2e|examples|internal|reports|scenarios|schemas|scripts|server)/[\\w./-]+)`")
	// pageInCode is a path into the manual that is no part of a URL.
	pageInCode = regexp.MustCompile(`(?:^|[^\w/]|\.\./)(docs/[\w./#-]*\w)`)
)

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	for _, link := range brokenDocLinks(t, repositoryFiles) {
		t.Errorf("%s, which does not exist", link)
	}
}

func TestDocsLinksThatAreBrokenAreFound(t *testing.T) {
	t.Parallel()
	got := brokenDocLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#1-the-run-step) [b](docs/b.md) [c](docs/a.md#comment) " +
			"[d](https://example.com/d) `cmd/main.go` `cmd/gone.go`")},
		"docs/a.md":   {Data: []byte("## 1. The `run` step\n```sh\n# comment\n```\n[up](../README.md) [here](#gone)")},
		"cmd/main.go": {Data: []byte("// See docs/a.md, docs/c.md and https://example.com/docs/d.md.")},
	})
	want := []string{
		"README.md names docs/b.md", "README.md names docs/a.md#comment", "README.md names cmd/gone.go",
		"cmd/main.go names docs/c.md", "docs/a.md names docs/a.md#gone",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func brokenDocLinks(t *testing.T, files fs.FS) (broken []string) {
	for _, name := range docSources(t, files) {
		// This file's broken links are on purpose, and the files of earlier releases name the manual as it was then.
		if name == "e2e/docs_links_test.go" || strings.Contains(name, "/testdata/") && path.Ext(name) != ".md" {
			continue
		}
		for _, link := range docLinks(name, readDoc(t, files, name)) {
			file, anchor, hasAnchor := strings.Cut(link, "#")
			_, err := fs.Stat(files, path.Clean(file))
			if err != nil || hasAnchor && !slices.Contains(docAnchors(readDoc(t, files, file)), anchor) {
				broken = append(broken, name+" names "+link)
			}
		}
	}
	return broken
}

// docLinks lists what a file refers to, as paths from the root of the repository.
func docLinks(name, text string) (links []string) {
	paths := pageInCode
	if strings.ContainsRune(text, 0) { // an image or a binary
		return nil
	}
	if path.Ext(name) == ".md" {
		paths, text = sourceInMarkdown, fencedBlock.ReplaceAllString(text, "")
		for _, match := range markdownLink.FindAllStringSubmatch(text, -1) {
			if link := match[1]; strings.HasPrefix(link, "#") {
				links = append(links, name+link)
			} else if !strings.Contains(link, ":") {
				links = append(links, path.Join(path.Dir(name), link))
			}
		}
	}
	for _, match := range paths.FindAllStringSubmatch(text, -1) {
		links = append(links, match[1])
	}
	return links
}

// docAnchors turns a page's headings into anchors, as GitHub does.
func docAnchors(markdown string) (anchors []string) {
	for _, heading := range markdownHeading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(markdown, ""), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
