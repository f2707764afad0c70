package page

import (
	"fmt"
	"html/template"

	"attune.io/attune/pkg/cli/internal/ui"
)

// BarChart compares amounts as horizontal bars.
type BarChart struct {
	Title string
	Bars  []Bar
}

// Bar is one amount. A negative one has no length.
type Bar struct {
	Label string
	Value int64
	// Text is the formatted value, and its style colours the bar.
	Text ui.Span
}

func (c BarChart) html() (template.HTML, error) {
	type drawn struct {
		Bar
		Length string
	}
	longest := int64(1)
	for _, bar := range c.Bars {
		longest = max(longest, bar.Value)
	}
	bars := make([]drawn, len(c.Bars))
	for i, bar := range c.Bars {
		bars[i] = drawn{bar, fmt.Sprintf("%.1f%%", 100*float64(max(bar.Value, 0))/float64(longest))}
	}
	return execute("barchart", struct {
		Title string
		Bars  []drawn
	}{c.Title, bars})
}
