package page

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/ui"
)

// filledWith puts one string in every place that takes text.
func filledWith(s string) *Page {
	spans := ui.Text{ui.Plain.Of(s), ui.Bad.Of(s), ui.Code(s)}
	table := ui.Table{Columns: []ui.Column{{Title: s}, {Title: "omitted", Omit: true}, {Title: s, Right: true}}}
	table.AddText(spans, spans, spans)
	table.AddText(spans)
	return &Page{Title: s, Subtitle: s, Blocks: []Block{
		Heading(s), Paragraph(spans), List{spans}, Figures{{s, ui.Good.Of(s), s}}, Table{Table: table, Links: []string{s}},
		Card{ID: s, Title: s, Blocks: []Block{
			BarChart{s, []Bar{{s, 3, ui.Good.Of(s)}, {s, -1, ui.Bad.Of(s)}}},
			TimeChart{
				Title: s, Resource: size.CPU, Step: time.Hour, Usage: []int64{1, 2},
				Traces: []chart.Trace{{Name: s, Values: []int64{3, 3}}}, Levels: []chart.Level{{Name: s, Value: 2}},
			},
		}},
	}}
}

func asHTML(t *testing.T, p *Page) string {
	t.Helper()
	var out strings.Builder
	if err := p.WriteHTML(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// skeleton lists the elements and the names of their attributes, as a browser parses them.
func skeleton(t *testing.T, document string) (names []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(document))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			names = append(names, node.Data)
			for _, attribute := range node.Attr {
				names = append(names, "@"+attribute.Key)
			}
		}
	}
	return names
}

func TestTextCannotAddMarkup(t *testing.T) {
	want := skeleton(t, asHTML(t, filledWith("api")))
	for _, loads := range []string{"script", "link", "img", "@src"} {
		if slices.Contains(want, loads) {
			t.Errorf("the page has a %s", loads)
		}
	}
	for _, hostile := range []string{`<script>alert(1)</script>`, `" onload="x`, `</title></svg><img src=x>`, "\x1b[2J\u202e"} {
		document := asHTML(t, filledWith(hostile))
		if got := skeleton(t, document); !slices.Equal(got, want) {
			t.Errorf("%q changed the markup:\n%s", hostile, document)
		}
		if strings.ContainsFunc(document, func(r rune) bool { return r != '\n' && text.Unsafe(r) }) {
			t.Errorf("%q left a control character", hostile)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	table := ui.Table{Columns: []ui.Column{{Title: "NAME"}, {Title: "omitted", Omit: true}, {Title: "COST", Right: true}}}
	table.Add(ui.Plain.Of("a|b\n<i>"), ui.Plain.Of("x"), ui.Good.Of("$1"))
	table.Add(ui.Code("x`[y](z)"))
	p := Page{Title: "Report", Blocks: []Block{Paragraph{ui.Plain.Of("@all: run "), ui.Code("`ls *`")}, TimeChart{}, Table{Table: table}}}
	var got strings.Builder
	if err := p.WriteMarkdown(&got); err != nil {
		t.Fatal(err)
	}
	want := "# Report\n\n\\@all: run `ls *`\n\n| NAME | COST |\n| --- | --: |\n| a\\|b \\<i\\> | \\$1 |\n| x\\`\\[y\\](z) |  |\n"
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", got.String(), want)
	}
}

func TestPathsBreakAtGapsAndKeepPeaks(t *testing.T) {
	p := &plot{Left: 0, Right: 4, top: 160}
	for name, c := range map[string]struct {
		values []int64
		filled bool
		want   string
	}{
		"nothing":          {nil, true, ""},
		"a gap in an area": {[]int64{10, 10, -1, 20}, true, "M0 168V158H2V168ZM3 168V148H4V168Z"},
		"a gap in a line":  {[]int64{10, 20, -1, 20}, false, "M0 158H1V148H2M3 148H4"},
		"idle":             {[]int64{0}, true, "M0 168V167H4V168Z"},
		"one short spike":  {slices.Concat(make([]int64, 999), []int64{160}), false, "M0 167H3V8H4"},
	} {
		if got := p.path(c.values, c.filled); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALevelFarAboveUsageIsNamedAndNotDrawn(t *testing.T) {
	document := asHTML(t, &Page{Blocks: []Block{TimeChart{
		Resource: size.Memory, Step: time.Minute, Usage: []int64{100 * size.Mi},
		Levels: []chart.Level{{Name: "request", Value: 256 * size.Mi}, {Name: "limit", Value: 8 * size.Gi}, {Name: "unset"}},
	}}})
	if strings.Count(document, `<path class="line`) != 1 || !strings.Contains(document, "limit 8Gi (off the scale)") ||
		!strings.Contains(document, ">256Mi</text>") || strings.Contains(document, "unset") {
		t.Error(document)
	}
}
