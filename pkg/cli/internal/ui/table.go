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
	shown, proseWidth := p.fit(t, rows)
	var alignment []tw.Align
	cells := make([][]string, len(rows))
	for _, c := range shown {
		alignment = append(alignment, tw.AlignLeft)
		if t.Columns[c].Right {
			alignment[len(alignment)-1] = tw.AlignRight
		}
		for r, row := range rows {
			cells[r] = append(cells[r], p.cell(at(row, c), t.Columns[c], proseWidth))
		}
	}
	laidOut, err := layOut(cells, alignment)
	p.out.err = cmp.Or(p.out.err, err)
	for line := range strings.Lines(laidOut) {
		// The library resets the colour after a cell's padding, which would keep the trailing spaces.
		p.write(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "  \x1b[0m"))
	}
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

// fit chooses the columns to show, and the width of prose (zero for any).
func (p *Printer) fit(t *Table, rows [][]Text) (shown []int, proseWidth int) {
	widths := make([]int, len(t.Columns))
	used, reserved := -gutter, 0
	for c, column := range t.Columns {
		if column.Omit {
			continue
		}
		for _, row := range rows {
			widths[c] = max(widths[c], p.Measure(at(row, c)...))
		}
		if column.Wrap {
			widths[c] = min(widths[c], leastProse)
			reserved = widths[c]
		}
		shown, used = append(shown, c), used+widths[c]+gutter
	}
	room := p.Width - len(p.indent)
	if t.InProse {
		room = p.Room()
	} else if p.Width == 0 {
		return shown, 0
	}
	for i := len(shown) - 1; i >= 0 && used > room; i-- {
		if c := shown[i]; t.Columns[c].Optional {
			shown, used = slices.Delete(shown, i, i+1), used-widths[c]-gutter
		}
	}
	return shown, reserved + max(0, room-used)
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
