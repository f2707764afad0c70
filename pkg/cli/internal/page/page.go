// Package page writes a report as one HTML file that loads nothing and runs no
// script, or as Markdown. All text is escaped, so names from a cluster can go in
// as they are.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
)

// Page is a report.
type Page struct {
	Title, Subtitle string
	Blocks          []Block
}

// Add appends blocks.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

// Block is a part of a page.
type Block interface {
	html() (template.HTML, error)
	// markdown is empty for a picture.
	markdown() string
}

// Heading opens a section.
type Heading string

// Paragraph is prose. What ui.Code makes is set as code.
type Paragraph ui.Text

// List is a bulleted list.
type List []ui.Text

// Figures are the headline numbers, side by side.
type Figures []Figure

// Figure is a number with its name and a remark.
type Figure struct {
	Label string
	Value ui.Span
	Note  string
}

// Table shows the table of a terminal, with its optional columns.
type Table struct {
	ui.Table

	// Links holds, for each row, the ID of the Card that its LinkColumn leads to, or "".
	Links      []string
	LinkColumn int
}

// Card frames blocks that belong together. Its charts stand two abreast.
type Card struct {
	ID, Title string
	Blocks    []Block
}

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	stylesheet string

	templates = template.Must(template.New("page").Funcs(template.FuncMap{"clean": text.Clean, "class": classOf, "code": code}).Parse(layout))

	classes = map[ui.Style]string{ui.Bold: "bold", ui.Dim: "dim", ui.Good: "good", ui.Warn: "warn", ui.Bad: "bad", ui.Accent: "accent"}
)

// code drops the backquotes that set a command apart on a terminal.
func code(command string) string { return text.Clean(strings.Trim(command, "` ")) }

func classOf(style ui.Style) string { return classes[style] }

// WriteHTML writes the page, or nothing if it cannot be laid out.
func (p *Page) WriteHTML(w io.Writer) error {
	body, err := join(p.Blocks)
	if err != nil {
		return err
	}
	whole, err := execute("page", struct {
		*Page
		Style template.CSS
		Body  template.HTML
	}{p, template.CSS(stylesheet), body})
	if err == nil {
		_, err = io.WriteString(w, string(whole))
	}
	return err
}

func execute[T any](name string, data T) (template.HTML, error) {
	var out strings.Builder
	err := templates.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

func join(blocks []Block) (template.HTML, error) {
	var all strings.Builder
	for _, block := range blocks {
		one, err := block.html()
		if err != nil {
			return "", err
		}
		all.WriteString(string(one) + "\n")
	}
	return template.HTML(all.String()), nil
}

func (h Heading) html() (template.HTML, error)   { return execute("heading", string(h)) }
func (p Paragraph) html() (template.HTML, error) { return execute("paragraph", p) }
func (l List) html() (template.HTML, error)      { return execute("list", l) }
func (f Figures) html() (template.HTML, error)   { return execute("figures", f) }

func (c Card) html() (template.HTML, error) {
	body, err := join(c.Blocks)
	if err != nil {
		return "", err
	}
	return execute("card", struct {
		Card
		Body template.HTML
	}{c, body})
}

type cell struct {
	ui.Column

	Text ui.Text
	Link string
}

// cells leaves out the omitted columns, and fills short rows.
func (t Table) cells() (header []ui.Column, rows [][]cell) {
	rows = make([][]cell, len(t.Rows))
	for c, column := range t.Columns {
		if column.Omit {
			continue
		}
		for r, row := range t.Rows {
			next := cell{Column: column}
			if c < len(row) {
				next.Text = row[c]
			}
			if c == t.LinkColumn && r < len(t.Links) {
				next.Link = t.Links[r]
			}
			rows[r] = append(rows[r], next)
		}
		header = append(header, column)
	}
	return header, rows
}

func (t Table) html() (template.HTML, error) {
	header, rows := t.cells()
	return execute("table", struct {
		Header []ui.Column
		Rows   [][]cell
	}{header, rows})
}
