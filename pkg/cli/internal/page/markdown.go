package page

import (
	"fmt"
	"io"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
)

// WriteMarkdown writes the page without its charts, in GitHub's dialect.
func (p *Page) WriteMarkdown(w io.Writer) error {
	title := "# " + escape(p.Title)
	if p.Subtitle != "" {
		title += "\n\n" + escape(p.Subtitle)
	}
	_, err := io.WriteString(w, paragraphs(title, p.Blocks)+"\n")
	return err
}

func paragraphs(title string, blocks []Block) string {
	parts := []string{title}
	for _, block := range blocks {
		if part := block.markdown(); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n\n")
}

// escape also covers a forge's additions: mentions, references and formulas.
func escape(s string) string {
	var escaped strings.Builder
	for _, r := range text.Clean(s) {
		if strings.ContainsRune("\\`*_[]<>|&~#@$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func inline(spans ui.Text) string {
	var line strings.Builder
	for _, span := range spans {
		// These two would end a code span, or the table cell around it.
		if span.Unbroken && !strings.ContainsAny(code(span.Text), "`|") {
			line.WriteString("`" + code(span.Text) + "`")
		} else {
			line.WriteString(escape(span.Text))
		}
	}
	return line.String()
}

func (h Heading) markdown() string   { return "## " + escape(string(h)) }
func (p Paragraph) markdown() string { return inline(ui.Text(p)) }
func (c Card) markdown() string      { return paragraphs("### "+escape(c.Title), c.Blocks) }
func (TimeChart) markdown() string   { return "" }
func (BarChart) markdown() string    { return "" }

func (l List) markdown() string {
	items := make([]string, len(l))
	for i, item := range l {
		items[i] = "- " + inline(item)
	}
	return strings.Join(items, "\n")
}

func (f Figures) markdown() string {
	items := make([]string, len(f))
	for i, figure := range f {
		items[i] = fmt.Sprintf("- %s: **%s**", escape(figure.Label), escape(figure.Value.Text))
		if figure.Note != "" {
			items[i] += " (" + escape(figure.Note) + ")"
		}
	}
	return strings.Join(items, "\n")
}

func (t Table) markdown() string {
	header, rows := t.cells()
	lines := make([]string, 2+len(rows))
	for c, column := range header {
		rule := "---"
		if column.Right {
			rule = "--:"
		}
		lines[0] += "| " + escape(column.Title) + " "
		lines[1] += "| " + rule + " "
		for r, row := range rows {
			lines[2+r] += "| " + inline(row[c].Text) + " "
		}
	}
	return strings.Join(lines, "|\n") + "|"
}
