package page

import (
	"fmt"
	"html/template"
	"time"

	"attune.io/attune/pkg/cli/internal/ui"
)

// DayChart has a column for each day: a gain above the axis, and a loss below it.
type DayChart struct {
	Title string
	Days  []Day
	// Format writes a value as text.
	Format func(int64) string
}

// Day is one column. An estimated one is drawn faint.
type Day struct {
	Date       time.Time
	Gain, Loss int64
	Estimated  bool
}

type column struct {
	Path, Title string
	Style       ui.Style
	Faint       bool
}

func (DayChart) markdown() string { return "" }

func (c DayChart) html() (template.HTML, error) {
	const left, maxLabels, filled, labelHeight = 80, 10, 0.8, 14
	var gain, loss int64
	for _, d := range c.Days {
		gain, loss = max(gain, d.Gain), max(loss, d.Loss)
	}
	unit := float64(plotBottom-plotTop) / float64(max(gain+loss, 1))
	axis, width := plotBottom-float64(loss)*unit, float64(wideWidth-plotMargin-left)/float64(max(len(c.Days), 1))
	p := struct {
		plot
		Columns []column
	}{plot: plot{Title: c.Title, Width: wideWidth, Height: chartHeight, Left: left, Right: wideWidth - plotMargin, Bottom: plotBottom}}
	p.Grid = []tick{{int(axis), c.Format(0)}}
	for _, end := range []int64{gain, -loss} {
		if height := float64(end) * unit; max(height, -height) > labelHeight {
			p.Grid = append(p.Grid, tick{int(axis - height), c.Format(end)})
		}
	}
	for i, d := range c.Days {
		x := left + float64(i)*width
		if i%(len(c.Days)/maxLabels+1) == 0 {
			p.Times = append(p.Times, tick{int(x + width*filled/2), d.Date.Format("2 Jan")})
		}
		add := func(value int64, style ui.Style) {
			if value != 0 {
				path := fmt.Sprintf("M%.1f %.1fv%.1fh%.1fV%.1fz", x, axis, -float64(value)*unit, width*filled, axis)
				p.Columns = append(p.Columns, column{path, d.Date.Format("2 Jan 2006: ") + c.Format(value), style, d.Estimated})
			}
		}
		add(d.Gain, ui.Good)
		add(-d.Loss, ui.Warn)
	}
	return execute("daychart", p)
}
