package ui

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// Column describes one column of a Table.
type Column struct {
	Title string
	Right bool
	// Omit leaves the column out, so that rows can be built one way.
	Omit bool
	// Optional columns go, the last first, when the terminal is too narrow.
	Optional bool
	// Name marks a column that says what a row is about. If the terminal is still
	// too narrow, those move to a line above their rows.
	Name bool
	// Wrap marks the one column of prose, which takes the width that is left.
	Wrap bool
}

// Table is rows without borders, as kubectl prints them. A table whose columns
// have no titles has no header.
type Table struct {
	Columns []Column
	Rows    [][]Text
	// InProse wraps the table in a pipe too. Otherwise a piped row stays one
	// line, for grep.
	InProse bool
}

// Add appends a row of cells that each have one style.
func (t *Table) Add(cells ...Span) {
	row := make([]Text, len(cells))
	for i, cell := range cells {
		row[i] = Text{cell}
	}
	t.Rows = append(t.Rows, row)
}

// AddText appends a row of cells that mix styles.
func (t *Table) AddText(cells ...Text) { t.Rows = append(t.Rows, cells) }

const (
	gutter     = 2
	leastProse = 20
)

// Table writes a table.
func (p *Printer) Table(t *Table) {
	rows := t.Rows
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title != "" }) {
		header := make([]Text, len(t.Columns))
		for i, column := range t.Columns {
			header[i] = Text{Dim.Of(column.Title)}
		}
		rows = append([][]Text{header}, rows...)
	}
	body, f := p, p.fit(t, rows, false)
	if f.tooWide {
		if stacked := p.Indented(gutter).fit(t, rows, true); !stacked.tooWide && len(stacked.above) > 0 {
			body, f = p.Indented(gutter), stacked
		}
	}
	lines, err := p.lines(t, rows, f)
	p.out.err = cmp.Or(p.out.err, err)
	previous := ""
	for r, row := range rows {
		if names := p.render(namesOf(row, f.above)); r >= len(rows)-len(t.Rows) && names != "" && names != previous {
			p.write(names)
			previous = names
		}
		for _, line := range lines[r] {
			// The library resets the colour after a cell's padding, which would keep the trailing spaces.
			body.write(strings.TrimSuffix(line, "  \x1b[0m"))
		}
	}
}

func namesOf(row []Text, columns []int) (names Text) {
	for _, c := range columns {
		if cell := at(row, c); slices.ContainsFunc(cell, func(span Span) bool { return span.Text != "" }) {
			names = slices.Concat(names, Text{Plain.Of(" ")}, cell)
		}
	}
	return names[min(1, len(names)):]
}

// lines returns each row's lines.
func (p *Printer) lines(t *Table, rows [][]Text, f fitted) ([][]string, error) {
	var alignment []tw.Align
	cells, heights := make([][]string, len(rows)), make([]int, len(rows))
	for _, c := range f.shown {
		alignment = append(alignment, tw.AlignLeft)
		if t.Columns[c].Right {
			alignment[len(alignment)-1] = tw.AlignRight
		}
		for r, row := range rows {
			cell := p.cell(at(row, c), t.Columns[c], f.proseWidth)
			cells[r], heights[r] = append(cells[r], cell), max(heights[r], 1+strings.Count(cell, "\n"))
		}
	}
	laidOut, err := layOut(cells, alignment)
	rest, lines := strings.Split(strings.TrimSuffix(laidOut, "\n"), "\n"), make([][]string, len(rows))
	for r, height := range heights {
		height = min(height, len(rest))
		lines[r], rest = rest[:height], rest[height:]
	}
	return lines, err
}

func at(row []Text, column int) Text {
	if column >= len(row) {
		return nil
	}
	return row[column]
}

func (p *Printer) cell(content Text, column Column, proseWidth int) string {
	if !column.Wrap || proseWidth == 0 {
		return p.render(content)
	}
	var lines []string
	for _, line := range p.wrap(content, proseWidth) {
		lines = append(lines, p.render(line))
	}
	return strings.Join(lines, "\n")
}

// fitted is a table's layout. Its lists hold indexes of columns.
type fitted struct {
	shown, above []int
	// proseWidth is zero for any.
	proseWidth int
	tooWide    bool
}

// fit chooses the columns to show. If stacked, the names stand above their rows.
func (p *Printer) fit(t *Table, rows [][]Text, stacked bool) (f fitted) {
	widths := make([]int, len(t.Columns))
	used, reserved := -gutter, 0
	for c, column := range t.Columns {
		switch {
		case column.Omit:
			continue
		case column.Name && stacked:
			f.above = append(f.above, c)
			continue
		}
		for _, row := range rows {
			widths[c] = max(widths[c], p.Measure(at(row, c)...))
		}
		if column.Wrap {
			widths[c] = min(widths[c], leastProse)
			reserved = widths[c]
		}
		f.shown, used = append(f.shown, c), used+widths[c]+gutter
	}
	room := p.Width - len(p.indent)
	if t.InProse {
		room = p.Room()
	} else if p.Width == 0 {
		return f
	}
	for i := len(f.shown) - 1; i >= 0 && used > room; i-- {
		if c := f.shown[i]; t.Columns[c].Optional {
			f.shown, used = slices.Delete(f.shown, i, i+1), used-widths[c]-gutter
		}
	}
	f.proseWidth, f.tooWide = reserved+max(0, room-used), used > room
	return f
}

func layOut(cells [][]string, alignment []tw.Align) (string, error) {
	var out bytes.Buffer
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gutter), Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
	)
	if err := table.Bulk(cells); err != nil {
		return "", err
	}
	err := table.Render()
	return out.String(), err
}
