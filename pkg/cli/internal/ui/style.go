package ui

import (
	"fmt"

	"github.com/fatih/color"
)

// Style says what a piece of text means. It only ever adds colour, so no
// meaning may rest on it alone.
type Style int

// The styles.
const (
	Plain Style = iota
	Bold
	Dim
	Good
	Warn
	Bad
	// Accent marks commands and names to type.
	Accent
)

var colours = map[Style]*color.Color{
	Bold:   forced(color.Bold),
	Dim:    forced(color.Faint),
	Good:   forced(color.FgGreen),
	Warn:   forced(color.FgYellow),
	Bad:    forced(color.FgRed),
	Accent: forced(color.FgCyan),
}

// forced ignores the library's own guess about the terminal, which looks at the
// process and not at the injected stream.
func forced(attribute color.Attribute) *color.Color {
	c := color.New(attribute)
	c.EnableColor()
	return c
}

// Span is text in one style. A Printer cleans every span, so that text from a
// cluster can go into one as it is.
type Span struct {
	Text  string
	Style Style
	// Unbroken keeps the text on one line, so that it can be pasted.
	Unbroken bool
}

// Text is a run of spans.
type Text []Span

// Of styles a string.
func (s Style) Of(text string) Span { return Span{Text: text, Style: s} }

// F styles a formatted string.
func (s Style) F(format string, args ...any) Span { return s.Of(fmt.Sprintf(format, args...)) }

// Code is text to paste. It is never wrapped.
func Code(line string) Span { return Span{Text: line, Style: Accent, Unbroken: true} }

// The marks that open a line of good news, a warning, a failure or a skip.
var (
	MarkGood = Good.Of("✓")
	MarkWarn = Warn.Of("!")
	MarkBad  = Bad.Of("✗")
	MarkSkip = Dim.Of("-")
)
