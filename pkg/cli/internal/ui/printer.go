// Package ui lays text out for a terminal: colour, wrapping and tables.
package ui

import (
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"attune.io/attune/internal/text"
)

// Terminal describes where output goes.
type Terminal struct {
	// Width is in columns. It is zero for a pipe or a file.
	Width int
	Color bool
	// ASCII replaces arrows, marks and chart symbols.
	ASCII bool
	// Interactive is set when the cursor can be moved.
	Interactive bool
}

// Prose is wrapped to the terminal, within these widths.
const (
	narrowest  = 40
	pipedWidth = 80
	widest     = 110
)

// Printer writes lines to a terminal. After a failed write it drops the rest,
// and Err says why.
type Printer struct {
	Terminal
	Connection
	out    *output
	indent string
}

type output struct {
	io.Writer

	err error
	// gap is set when an empty line is due before the next one.
	gap, started bool
}

// NewPrinter returns a printer for a stream.
func NewPrinter(w io.Writer, terminal Terminal) *Printer {
	return &Printer{Terminal: terminal, out: &output{Writer: w}}
}

// To returns a printer with the same settings for another stream.
func (p *Printer) To(w io.Writer) *Printer {
	return &Printer{Terminal: p.Terminal, Connection: p.Connection, out: &output{Writer: w}}
}

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.out.err }

// Indented returns a printer whose lines start further in.
func (p *Printer) Indented(columns int) *Printer {
	return &Printer{Terminal: p.Terminal, Connection: p.Connection, out: p.out, indent: p.indent + strings.Repeat(" ", columns)}
}

// Room is the number of columns that prose may fill, after the indent.
func (p *Printer) Room() int {
	width := pipedWidth
	if p.Width > 0 {
		width = min(max(p.Width, narrowest), widest)
	}
	return width - len(p.indent)
}

// Gap asks for one empty line between what came before and what comes next.
func (p *Printer) Gap() { p.out.gap = p.out.started }

// Heading opens a section, and returns the printer for its body.
func (p *Printer) Heading(title string, notes ...Span) *Printer {
	p.Gap()
	p.Wrap(append(Text{Bold.Of(title)}, notes...)...)
	return p.Indented(2)
}

// Line writes one line, however long.
func (p *Printer) Line(spans ...Span) { p.write(p.render(spans)) }

// Wrap writes a paragraph, or nothing if there are no spans.
func (p *Printer) Wrap(spans ...Span) {
	if len(spans) == 0 {
		return
	}
	for _, line := range p.wrap(spans, p.Room()) {
		p.Line(line...)
	}
}

// Wrapf writes a paragraph that may hold commands, as Sprintf takes them.
func (p *Printer) Wrapf(format string, args ...any) { p.Wrap(Prose(p.Sprintf(format, args...))...) }

// Item writes a paragraph that hangs beside a mark or a label.
func (p *Printer) Item(mark Span, spans ...Span) {
	mark.Text += " "
	width := p.Measure(mark)
	for _, line := range p.wrap(spans, p.Room()-width) {
		p.Line(append(Text{mark}, line...)...)
		mark = Plain.Of(strings.Repeat(" ", width))
	}
}

// Field is Item with a dim label, padded to a width.
func (p *Printer) Field(label string, width int, spans ...Span) {
	p.Item(Dim.Of(label+strings.Repeat(" ", max(0, width-p.Measure(Plain.Of(label))))), spans...)
}

// Measure returns the number of columns that spans fill.
func (p *Printer) Measure(spans ...Span) int {
	width := 0
	for _, span := range spans {
		width += columns.StringWidth(p.clean(span.Text))
	}
	return width
}

// columns counts arrows and box symbols as narrow in every locale.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

var toASCII = strings.NewReplacer("→", "->", "✓", "+", "✗", "x", "·", "|", "…", "...", "×", "x", "●", "*", "≥", ">=", "─", "-")

func (p *Printer) clean(s string) string {
	if p.ASCII {
		s = toASCII.Replace(s)
	}
	return text.Clean(s)
}

func (p *Printer) render(spans Text) string {
	var line strings.Builder
	for i := 0; i < len(spans); {
		style, run := spans[i].Style, ""
		for ; i < len(spans) && spans[i].Style == style; i++ {
			run += p.clean(spans[i].Text)
		}
		if colour := colours[style]; p.Color && colour != nil && strings.TrimSpace(run) != "" {
			run = colour.Sprint(run)
		}
		line.WriteString(run)
	}
	return line.String()
}

func (p *Printer) write(line string) {
	line = strings.TrimRight(p.indent+line, " ") + "\n"
	if p.out.gap {
		line = "\n" + line
	}
	p.out.gap, p.out.started = false, true
	if p.out.err == nil {
		_, p.out.err = io.WriteString(p.out, line)
	}
}
