package ui

import (
	"io"
	"strings"

	"attune.io/attune/internal/text"
)

// Progress is a bar that redraws one line. It draws nothing where the cursor
// cannot be moved, so a log stays clean.
type Progress struct {
	p     *Printer
	shown string
}

// Progress starts a bar.
func (p *Printer) Progress() *Progress { return &Progress{p: p} }

const (
	clearLine = "\r\x1b[K"
	barWidth  = 24
)

// Say shows a step whose length is not known.
func (b *Progress) Say(label string) { b.draw(Text{Dim.Of(label + "…")}) }

// Set shows how much is done.
func (b *Progress) Set(label string, done, total int) {
	full, empty := "━", "─"
	if b.p.ASCII {
		full = "#"
	}
	line := Text{Dim.Of(label + " "), {}, {}, Plain.F(" %s/%s", text.Count(done), text.Count(total))}
	// A line that wraps could not be drawn over.
	width := max(0, min(barWidth, b.p.Width-b.p.Measure(line...)-1))
	filled := width * min(done, total) / max(total, 1)
	line[1], line[2] = Accent.Of(strings.Repeat(full, filled)), Dim.Of(strings.Repeat(empty, width-filled))
	b.draw(line)
}

// Done removes the bar.
func (b *Progress) Done() { b.draw(nil) }

func (b *Progress) draw(spans Text) {
	if line := b.p.render(spans); b.p.Interactive && line != b.shown {
		b.shown = line
		_, _ = io.WriteString(b.p.out, clearLine+line) // A bar is not worth an error.
	}
}
