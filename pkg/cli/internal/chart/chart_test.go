package chart

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"attune.io/attune/pkg/cli/internal/ui"
)

func draw(c *Chart, terminal ui.Terminal) string {
	var out strings.Builder
	c.Format = func(value int64) string { return strconv.FormatInt(value, 10) }
	c.Draw(ui.NewPrinter(&out, terminal))
	return out.String()
}

func TestAChartShowsBarsLinesGapsAndMarks(t *testing.T) {
	c := &Chart{
		Values: []int64{0, 100, 150, Gap, 200, 100, 100}, Height: 4, Marks: []int{4}, Labels: []Label{{0, "Mon"}, {1, "Tue"}, {4, "Fri"}},
		Levels: []Level{{Name: "target", Value: 240}, {Name: "limit", Value: 9000}, {Name: "unset"}},
		Traces: []Trace{{Name: "request", Values: []int64{400, 400, 400, 400, 260, 260, 260}}},
	}
	const want = `
        off the scale:  limit 9000
     400│────────
        │╌╌╌╌╌╌╌╌─╌─╌─╌ request 260
        │    ▄▄  ██    ↖target 240
        │▁▁████  ██████
       0└────────▲─────
         Mon     Fri
`
	if diff := cmp.Diff(want[1:], draw(c, ui.Terminal{Width: 40})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAChartFitsAndKeepsItsPeak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := slices.Repeat([]int64{10}, rapid.IntRange(1, 3000).Draw(t, "count"))
		values[rapid.IntRange(0, len(values)-1).Draw(t, "peak")] = 1000
		terminal := ui.Terminal{Width: rapid.IntRange(40, 200).Draw(t, "width"), ASCII: true}
		out := draw(&Chart{
			Values: values, Height: 8, Levels: []Level{{Name: "request", Value: rapid.Int64Range(0, 1000).Draw(t, "level")}},
			Labels: TimeLabels(time.Date(2026, 3, 4, 12, 5, 0, 0, time.UTC), 5*time.Minute, len(values)),
		}, terminal)
		lines := strings.Split(out, "\n")
		if !strings.Contains(lines[0], "#") || strings.ContainsFunc(out, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Fatalf("the peak is lost, or it is not ASCII:\n%s", out)
		}
		for _, line := range lines {
			if len(line) > terminal.Width {
				t.Fatalf("%q is wider than %d", line, terminal.Width)
			}
		}
	})
}

func TestTimeLabelsFallOnRoundTimes(t *testing.T) {
	start := time.Date(2026, 3, 4, 12, 5, 0, 0, time.UTC)
	got := slices.Concat(TimeLabels(start, 5*time.Minute, 7*288)[:2], TimeLabels(start, time.Minute, 60)[:1])
	if diff := cmp.Diff([]Label{{143, "5 Mar"}, {431, "6 Mar"}, {5, "12:10"}}, got); diff != "" {
		t.Error(diff)
	}
}
