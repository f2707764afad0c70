package architecture_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.*)`)
	// GitHub makes an anchor by dropping these, and joining words with hyphens.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a page without its code blocks, where # starts a comment.
func prose(t *testing.T, root fs.FS, page string) string {
	t.Helper()
	content, err := fs.ReadFile(root, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(content), "")
}

// reference is a relative link, with its file's path from the root.
type reference struct{ written, file, anchor string }

func referencesOf(t *testing.T, root fs.FS, page string) (references []reference) {
	t.Helper()
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, root, page), ""), -1) {
		if strings.Contains(match[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(match[1], "#")
		if file == "" {
			file = path.Base(page)
		}
		references = append(references, reference{match[1], path.Join(path.Dir(page), file), anchor})
	}
	return references
}

func hasAnchor(text, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor
	})
}

func brokenLinks(t *testing.T, root fs.FS, page string) (broken []string) {
	t.Helper()
	for _, r := range referencesOf(t, root, page) {
		if _, err := fs.Stat(root, r.file); err != nil || r.anchor != "" && !hasAnchor(prose(t, root, r.file), r.anchor) {
			broken = append(broken, r.written)
		}
	}
	return broken
}

func pages(t *testing.T, root fs.FS, pattern string) []string {
	t.Helper()
	found, err := fs.Glob(root, pattern)
	if err != nil || len(found) == 0 {
		t.Fatalf("no page matches %s: %v", pattern, err)
	}
	return found
}

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	root := os.DirFS("../..")
	for _, page := range slices.Concat(pages(t, root, "*.md"), pages(t, root, "docs/*.md"), pages(t, root, "docs/*/*.md")) {
		for _, written := range brokenLinks(t, root, page) {
			t.Errorf("%s: the link to %s leads nowhere", page, written)
		}
	}
}

func TestTheReadmeLinksEveryPage(t *testing.T) {
	root := os.DirFS("../..")
	linked := referencesOf(t, root, "README.md")
	for _, page := range pages(t, root, "docs/*") {
		if !slices.ContainsFunc(linked, func(r reference) bool { return r.file == page }) {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}

func TestEachKindOfBrokenLinkIsCaught(t *testing.T) {
	root := fstest.MapFS{
		"README.md": {Data: []byte("## The agent's `flags`\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# Top\n[1](../README.md#the-agents-flags) [2](#top) [3](../docs) [4](https://example.com) `a[0](b)`\n" +
			"[5](README.md) [6](#bottom) [7](../README.md#comment) [8](../../README.md)")},
	}
	want := []string{"README.md", "#bottom", "../README.md#comment", "../../README.md"}
	if got := brokenLinks(t, root, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
