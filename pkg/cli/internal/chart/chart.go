// Package chart draws usage with the characters of a terminal.
package chart

import (
	"cmp"
	"slices"
	"strings"

	"attune.io/attune/pkg/cli/internal/ui"
)

// Gap is a value that is missing. Any negative value is one.
const Gap int64 = -1

// Chart is bars that rise from zero, with levels across them.
type Chart struct {
	// Values are spread over the width. Where several share a column, it shows the
	// largest, so that no peak is lost.
	Values []int64
	// Levels that are far above the bars are named above the chart, and not drawn.
	Levels []Level
	// Traces are levels that vary, with a value for each of Values.
	Traces []Trace
	// Marks are indexes of Values to point at on the axis.
	Marks []int
	// Labels go under the axis. Where they would touch, only every second or third is shown.
	Labels []Label
	// Format writes a value as text.
	Format func(int64) string
	// Height is in lines, without the axis and its labels.
	Height int
}

// Level is a horizontal line, named at its right end.
type Level struct {
	Name  string
	Value int64
	Style ui.Style
}

// Trace is a line through the chart, named at its last value.
type Trace struct {
	Name   string
	Values []int64
	Style  ui.Style
}

// Label names the position of one of the Values.
type Label struct {
	Index int
	Text  string
}

type glyphs struct {
	// bars holds a cell filled by eighths, from none to all.
	bars                                       []rune
	level, trace, side, corner, axis, mark, up rune
}

var (
	blocks = glyphs{[]rune(" ▁▂▃▄▅▆▇█"), '╌', '─', '│', '└', '─', '▲', '↖'}
	ascii  = glyphs{[]rune(" __..::##"), '-', '=', '|', '+', '-', '^', '^'}
)

// Mark returns the character with which Marks are drawn, for a legend.
func Mark(p *ui.Printer) string { return string(glyphsOf(p).mark) }

func glyphsOf(p *ui.Printer) glyphs {
	if p.ASCII {
		return ascii
	}
	return blocks
}

const (
	eighths = 8
	// farAbove is the multiple of the highest bar beyond which a level would flatten the bars.
	farAbove = 6
	// The room for the scale on the left and the names on the right.
	scaleWidth, nameWidth = 8, 16
)

// drawing is a chart fitted to a printer.
type drawing struct {
	*Chart
	glyphs

	width int
	top   int64
}

// Draw writes the chart, no wider than the printer's room.
func (c *Chart) Draw(p *ui.Printer) {
	if len(c.Values) == 0 || c.Height < 1 {
		return
	}
	d := &drawing{Chart: c, glyphs: glyphsOf(p), width: max(p.Room()-scaleWidth-nameWidth-2, 12)}
	if len(c.Values) < d.width {
		d.width -= d.width % len(c.Values)
	}
	if beyond := d.scale(); len(beyond) > 0 {
		p.Indented(scaleWidth).Wrap(append(ui.Text{ui.Dim.Of("off the scale:")}, beyond...)...)
	}
	bars, traces := d.columns(c.Values, slices.Max[[]int64]), make([][]int64, len(c.Traces))
	for i, trace := range c.Traces {
		traces[i] = d.columns(trace.Values, func(values []int64) int64 { return values[len(values)-1] })
	}
	for row := c.Height - 1; row >= 0; row-- {
		line := ui.Text{ui.Dim.F("%*s%c", scaleWidth, d.scaleLabel(row), d.side)}
		for x := range bars {
			line = append(line, d.cell(row, x, bars[x], traces))
		}
		p.Line(append(line, d.names(row)...)...)
	}
	d.drawAxis(p)
}

// lines returns the levels, and each trace as a level at its last value.
func (d *drawing) lines() []Level {
	lines := slices.Clone(d.Levels)
	for _, trace := range d.Traces {
		if len(trace.Values) > 0 {
			lines = append(lines, Level{trace.Name, trace.Values[len(trace.Values)-1], trace.Style})
		}
	}
	return slices.DeleteFunc(lines, func(line Level) bool { return line.Value <= 0 })
}

// scale sets the top, and names the lines that lie beyond it.
func (d *drawing) scale() (beyond ui.Text) {
	highest := max(slices.Max(d.Values), 1)
	d.top = highest
	reach := func(value int64) {
		if value/farAbove <= highest {
			d.top = max(d.top, value)
		}
	}
	for _, trace := range d.Traces {
		for _, value := range trace.Values {
			reach(value)
		}
	}
	for _, line := range d.lines() {
		if reach(line.Value); line.Value > d.top {
			beyond = append(beyond, line.Style.F("  %s %s", line.Name, d.Format(line.Value)))
		}
	}
	return beyond
}

func (d *drawing) columns(values []int64, choose func([]int64) int64) []int64 {
	columns := slices.Repeat([]int64{Gap}, d.width)
	for x := 0; x < d.width && len(values) > 0; x++ {
		from := x * len(values) / d.width
		columns[x] = choose(values[from:max(from+1, (x+1)*len(values)/d.width)])
	}
	return columns
}

// height is in eighths of a line. Any sample shows, so that idle differs from missing.
func (d *drawing) height(value int64) int {
	if value < 0 {
		return 0
	}
	return max(1, int(float64(value)/float64(d.top)*float64(d.Height*eighths)+0.5))
}

func (d *drawing) crosses(row int, value int64) bool {
	return value > 0 && value <= d.top && (d.height(value)-1)/eighths == row
}

// cell lets a bar hide a line, except where the bar barely enters the cell.
func (d *drawing) cell(row, x int, bar int64, traces [][]int64) ui.Span {
	filled := min(max(d.height(bar)-row*eighths, 0), eighths)
	if filled == 0 || filled < eighths/4 && row > 0 {
		var lines ui.Text
		for i, trace := range traces {
			if d.crosses(row, trace[x]) {
				lines = append(lines, d.Traces[i].Style.Of(string(d.trace)))
			}
		}
		for _, level := range d.Levels {
			if d.crosses(row, level.Value) {
				lines = append(lines, level.Style.Of(string(d.level)))
			}
		}
		// Lines in one row take turns, so that none hides another.
		if len(lines) > 0 {
			return lines[x%len(lines)]
		}
	}
	return ui.Accent.Of(string(d.bars[filled]))
}

func (d *drawing) scaleLabel(row int) string {
	if row == d.Height-1 {
		return d.Format(d.top)
	}
	return ""
}

// names gives each line's name a row of its own, as near to the line as is free.
// A name that had to move down points back up.
func (d *drawing) names(row int) ui.Text {
	lines := slices.DeleteFunc(d.lines(), func(line Level) bool { return line.Value > d.top })
	slices.SortStableFunc(lines, func(a, b Level) int { return cmp.Compare(b.Value, a.Value) })
	free := d.Height - 1
	for i, line := range lines {
		own := (d.height(line.Value) - 1) / eighths
		at := max(min(own, free), len(lines)-1-i)
		if free = at - 1; at != row {
			continue
		}
		pointer := ' '
		if at < own {
			pointer = d.up
		}
		return ui.Text{line.Style.F("%c%s %s", pointer, line.Name, d.Format(line.Value))}
	}
	return nil
}

func (d *drawing) drawAxis(p *ui.Printer) {
	column := func(index int) int { return min(max(index, 0)*d.width/len(d.Values), d.width-1) }
	axis := slices.Repeat(ui.Text{ui.Dim.Of(string(d.axis))}, d.width)
	for _, index := range d.Marks {
		axis[column(index)] = ui.Warn.Of(string(d.mark))
	}
	p.Line(append(ui.Text{ui.Dim.F("%*s%c", scaleWidth, "0", d.corner)}, axis...)...)
	for stride := 1; ; stride++ {
		if labels, fits := d.labels(column, stride); fits {
			p.Indented(scaleWidth + 1).Line(ui.Dim.Of(labels))
			return
		}
	}
}

// labels lays out every stride-th label, unless two would touch.
func (d *drawing) labels(column func(int) int, stride int) (line string, fits bool) {
	for i := 0; i < len(d.Labels); i += stride {
		gap := column(d.Labels[i].Index) - len(line)
		if i > 0 && gap < 1 {
			return "", false
		}
		line += strings.Repeat(" ", gap) + d.Labels[i].Text
	}
	return line, true
}
