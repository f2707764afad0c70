package page

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/ui"
)

// TimeChart is the SVG form of a chart.Chart of one resource over time.
type TimeChart struct {
	Title    string
	Resource size.Resource
	Start    time.Time
	Step     time.Duration
	// Usage has a value for each step. A negative one is a gap.
	Usage []int64
	// Traces and Levels are as in chart.Chart.
	Traces []chart.Trace
	Levels []chart.Level
	// Wide takes a whole line of a Card.
	Wide bool
}

// The picture's measures, in its own units.
const (
	narrowWidth, wideWidth = 540, 1100
	chartHeight            = 190
	plotLeft, plotTop      = 52, 8
	plotBottom, plotMargin = 168, 18
	// farAbove is the multiple of the peak beyond which a level would flatten the usage.
	farAbove = 12
)

type (
	plot struct {
		Title                              string
		Wide                               bool
		Width, Height, Left, Right, Bottom int
		Area                               string
		Lines                              []line
		Grid, Times                        []tick

		top int64
	}
	line struct {
		Name, Path string
		Style      ui.Style
		Dashed     bool
	}
	tick struct {
		At   int
		Text string
	}
)

func (c TimeChart) html() (template.HTML, error) {
	p := &plot{Title: c.Title, Wide: c.Wide, Width: narrowWidth, Height: chartHeight, Left: plotLeft, Bottom: plotBottom}
	if c.Wide {
		p.Width = wideWidth
	}
	p.Right = p.Width - plotMargin
	step := gridStep(c.Resource, c.highest())
	p.top = (c.highest() + step - 1) / step * step
	for value := int64(0); value <= p.top; value += step {
		p.Grid = append(p.Grid, tick{p.y(value), text.Rough(c.Resource, value)})
	}
	p.Area = p.path(c.Usage, true)
	for _, trace := range c.Traces {
		p.Lines = append(p.Lines, line{Name: trace.Name, Path: p.path(trace.Values, false), Style: trace.Style})
	}
	for _, level := range c.Levels {
		if level.Value > 0 {
			p.Lines = append(p.Lines, p.level(level, c.Resource))
		}
	}
	for _, label := range chart.TimeLabels(c.Start, c.Step, len(c.Usage)) {
		p.Times = append(p.Times, tick{p.x(label.Index, len(c.Usage)), label.Text})
	}

	return execute("timechart", p)
}

// highest is the greatest value that is drawn.
func (c TimeChart) highest() int64 {
	highest := slices.Max(append([]int64{1}, c.Usage...))
	peak := highest
	for _, trace := range c.Traces {
		highest = slices.Max(append([]int64{highest}, trace.Values...))
	}
	for _, level := range c.Levels {
		if level.Value/farAbove <= peak {
			highest = max(highest, level.Value)
		}
	}
	return min(highest, size.Max)
}

// gridStep is the least round amount of which five reach the highest value.
func gridStep(r size.Resource, highest int64) int64 {
	const lines = 5
	factors, base := []int64{1, 2, 5}, int64(10)
	if r == size.Memory {
		factors, base = []int64{1}, 2
	}
	for unit := int64(1); ; unit *= base {
		for _, factor := range factors {
			if unit*factor >= (highest+lines-1)/lines {
				return unit * factor
			}
		}
	}
}

func (p *plot) x(index, count int) int {
	return p.Left + min(max(index, 0), count)*(p.Right-p.Left)/max(count, 1)
}

func (p *plot) y(value int64) int {
	return plotBottom - int(float64(min(value, p.top))/float64(p.top)*(plotBottom-plotTop)+0.5)
}

func (p *plot) level(level chart.Level, r size.Resource) line {
	drawn := line{Name: level.Name + " " + text.Rough(r, level.Value), Style: level.Style, Dashed: true}
	if level.Value > p.top {
		drawn.Name += " (off the scale)"
	} else {
		drawn.Path = fmt.Sprintf("M%d %dH%d", p.Left, p.y(level.Value), p.Right)
	}
	return drawn
}

// path draws steps, and breaks at gaps. Values that share a column show as the
// largest, so that no peak is lost and a long series makes no long file.
func (p *plot) path(values []int64, filled bool) string {
	const lifted = -1
	var d strings.Builder
	columns, at := min(len(values), p.Right-p.Left), lifted
	for column := 0; column <= columns; column++ {
		next := lifted
		if column < columns {
			if value := slices.Max(values[column*len(values)/columns : (column+1)*len(values)/columns]); value >= 0 {
				// Any sample shows, so that idle differs from missing.
				next = min(p.y(value), plotBottom-1)
			}
		}
		switch x := p.x(column, columns); {
		case next == at:
		case at == lifted && filled:
			fmt.Fprintf(&d, "M%d %dV%d", x, plotBottom, next)
		case at == lifted:
			fmt.Fprintf(&d, "M%d %d", x, next)
		case next == lifted && filled:
			fmt.Fprintf(&d, "H%dV%dZ", x, plotBottom)
		case next == lifted:
			fmt.Fprintf(&d, "H%d", x)
		default:
			fmt.Fprintf(&d, "H%dV%d", x, next)
		}
		at = next
	}
	return d.String()
}
