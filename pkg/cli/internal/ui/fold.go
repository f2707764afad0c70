package ui

import (
	"bytes"
	"io"
	"strings"
)

// fold breaks a word that is wider than the terminal. A command stays fit to paste, and
// code that has no place for a break is left for the terminal to wrap.
func (p *Printer) fold(w word, width int) []Text {
	style, whole := w.text[0].Style, ""
	for _, span := range w.text {
		whole += p.clean(span.Text)
	}
	var pieces []string
	switch {
	case w.command:
		pieces = commandLines(whole, width)
	case w.unbroken:
		pieces = pack(CutAfter(whole, " "), width)
	default:
		pieces = strings.Split(columns.Wrap(whole, max(width, leastProse)), "\n")
	}
	lines := make([]Text, len(pieces))
	for i, piece := range pieces {
		lines[i] = Text{style.Of(piece)}
	}
	return lines
}

func pack(pieces []string, width int) (lines []string) {
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && columns.StringWidth(lines[last]+piece) <= width {
			lines[last] += piece
		} else {
			lines = append(lines, piece)
		}
	}
	return lines
}

// commandLines breaks a shell command between arguments, with a backslash. Quoted JSON that
// is too long is broken outside its strings, where a line break is only white space.
func commandLines(command string, width int) (lines []string) {
	const continued = ` \`
	room, line := width-len(continued), ""
	for _, argument := range arguments(command) {
		if line != "" && columns.StringWidth(line+" "+argument) <= room {
			line += " " + argument
			continue
		} else if line != "" {
			lines = append(lines, line+continued)
		}
		if line = argument; strings.HasPrefix(argument, `'{"`) || strings.HasPrefix(argument, `'[{"`) {
			parts := pack(CutAfter(argument, ",:{["), room)
			lines, line = append(lines, parts[:len(parts)-1]...), parts[len(parts)-1]
		}
	}
	return append(lines, line)
}

// arguments cuts a command at the spaces outside single quotes.
func arguments(command string) (all []string) {
	quoted, start := false, 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && !quoted:
			i++
		case c == '\'':
			quoted = !quoted
		case c == ' ' && !quoted:
			all, start = append(all, command[start:i]), i+1
		}
	}
	return append(all, command[start:])
}

// AtMost prints what draw writes, in at most some lines. If that cuts it, the last line is more.
func (p *Printer) AtMost(lines int, more Span, draw func(*Printer)) {
	var drawn bytes.Buffer
	draw(p.To(&drawn))
	all := strings.SplitAfter(drawn.String(), "\n")
	if len(all)-1 > lines {
		all = append(all[:lines-1], p.render(Text{more})+"\n")
	}
	if p.out.started = true; p.out.err == nil {
		_, p.out.err = io.WriteString(p.out, strings.Join(all, ""))
	}
}
