package ui

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func printed(terminal Terminal, write func(*Printer)) string {
	var out strings.Builder
	write(NewPrinter(&out, terminal))
	return out.String()
}

func TestWrappingKeepsEveryWordWithinTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-z→日]{1,12}`), 1, 60).Draw(t, "words")
		terminal := Terminal{Width: rapid.IntRange(narrowest, widest).Draw(t, "width")}
		out := printed(terminal, func(p *Printer) { p.Indented(2).Item(MarkWarn, Plain.Of(strings.Join(words, " "))) })
		if diff := cmp.Diff(words, strings.Fields(out)[1:]); diff != "" {
			t.Fatal(diff)
		}
		for line := range strings.SplitSeq(out, "\n") {
			if columns.StringWidth(line) > terminal.Width {
				t.Fatalf("%q is wider than %d", line, terminal.Width)
			}
		}
	})
}

func sample(p *Printer) {
	table := Table{Columns: []Column{{Title: "NAME"}, {Title: "PODS", Right: true, Optional: true}, {Title: "DETAIL", Wrap: true}}}
	table.Add(Bold.Of("deploy/日本-checkout"), Good.Of("3"), Warn.Of("waits for the cooldown, and then for the window"))
	p.Table(&table)
	p.Wrap(Plain.Of("To go on with the rollout, run: "), Code("kubectl attune promote -n shop deploy/checkout"))
}

func TestLayout(t *testing.T) {
	for width, want := range map[int]string{
		0: `
NAME                  PODS  DETAIL
deploy/日本-checkout     3  waits for the cooldown, and then for the window
To go on with the rollout, run: kubectl attune promote -n shop deploy/checkout
`,
		44: `
NAME                  DETAIL
deploy/日本-checkout  waits for the
                      cooldown, and then for
                      the window
To go on with the rollout, run:
kubectl attune promote -n shop \
deploy/checkout
`,
	} {
		if diff := cmp.Diff(want[1:], printed(Terminal{Width: width}, sample)); diff != "" {
			t.Errorf("at width %d (-want +got):\n%s", width, diff)
		}
		coloured := printed(Terminal{Width: width, Color: true}, sample)
		if plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""); plain == coloured || plain != want[1:] {
			t.Errorf("at width %d, colour is missing or moves the text:\n%s", width, coloured)
		}
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want Terminal
	}{
		{nil, Terminal{}},
		{map[string]string{"LANG": "de_DE.UTF-8", "COLUMNS": "132"}, Terminal{Width: 132}},
		{map[string]string{"LANG": "en_US.utf8", "LC_ALL": "C", "COLUMNS": "wide"}, Terminal{ASCII: true}},
		{map[string]string{"TERM": "dumb"}, Terminal{ASCII: true}},
	} {
		if got := Detect(&strings.Builder{}, func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%v gives %+v, want %+v", c.env, got, c.want)
		}
	}
}
