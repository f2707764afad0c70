package yamltext

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPartsGiveTheTextThatTheWholeWould(t *testing.T) {
	items := []string{
		"- name: n%d\n  r:\n    c: 1 # one\n", "- {name: n%d, r: {}}\n", "-\n  name: n%d\n  s: |+\n    text\n\n", "- name: n%d\n  l: *shared\n  r:\n  # none\n",
		"- name: n%[1]d\n  r: &own%[1]d {c: 1}\n  again: *own%[1]d\n", "- <<: *shared\n  name: n%d\n# é\n", "- name: n%d\n  r: {c: '1',\n    m: 2}\n",
	}
	rapid.Check(t, func(r *rapid.T) {
		parts := []string{"top: &shared\n    r: {c: 1}\npadding: " + strings.Repeat("x", maxPartSize) + "\nitems:\n"}
		for i := range 4 {
			parts = append(parts, fmt.Sprintf(rapid.SampledFrom(items).Draw(r, "item"), i))
		}
		text := strings.Join(parts, "")
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "newline")
		inParts := &Document{text: strings.ReplaceAll(text, "\n", newline), newline: newline}
		// A document with a style of its own is never cut.
		asWhole := &Document{text: inParts.text, newline: newline}
		root, _ := asWhole.Root()
		asWhole.style = new(newSplicer(asWhole, root).style)
		for i := range 6 {
			path := Keys("items").Then(Named(fmt.Sprint("n", rapid.IntRange(0, 4).Draw(r, "name")))).
				Then(Keys(rapid.SampledFrom([]string{"r", "l"}).Draw(r, "block"), rapid.SampledFrom([]string{"c", "m"}).Draw(r, "key"))...)
			got, want := inParts.Put(path, String(fmt.Sprint(i, "m"))), asWhole.Put(path, String(fmt.Sprint(i, "m")))
			if (got == nil) != (want == nil) || inParts.Text() != asWhole.Text() {
				r.Fatalf("%s gave %v and\n%s\nwant %v and\n%s", path, got, inParts.Text()[maxPartSize:], want, asWhole.Text()[maxPartSize:])
			}
			if root, _ := inParts.Root(); got == nil {
				if document, at := root.Find(path).Origin(); document != inParts || root.Find(at) != root.Find(path) {
					r.Fatalf("%s says that it is at %s", path, at)
				}
			}
		}
		if err := inParts.Settle(); err != nil {
			r.Fatal(err)
		}
	})
}
