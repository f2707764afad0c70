package ui

import "strings"

// wrap breaks text at spaces. A word that is too long, like an unbroken span, gets a
// line of its own. It is folded only if the terminal is too narrow for it.
func (p *Printer) wrap(spans Text, width int) []Text {
	var lines []Text
	var line Text
	used := 0
	for _, w := range p.words(spans) {
		gap, length := p.Measure(w.gap...), p.Measure(w.text...)
		if used > 0 && used+gap+length > width {
			lines, line, used = append(lines, line), nil, 0
		} else {
			line, used = append(line, w.gap...), used+gap
		}
		// Prose stops short of a wide terminal's edge.
		if room := width + max(0, p.Width-widest); p.Width > 0 && length > room {
			folded := p.fold(w, room)
			folded[0] = append(line, folded[0]...)
			lines, line = append(lines, folded[:len(folded)-1]...), folded[len(folded)-1]
			used = p.Measure(line...)
			continue
		}
		line, used = append(line, w.text...), used+length
	}
	return append(lines, line)
}

// word is text that stays together, with the spaces before it.
type word struct {
	gap, text Text
	// unbroken is set if it holds such a span, and command if that is Code with several words.
	unbroken, command bool
}

func (p *Printer) words(spans Text) []word {
	words := []word{{}}
	for _, span := range spans {
		parts := []string{span.Text}
		if !span.Unbroken {
			parts = strings.Split(p.clean(span.Text), " ")
		}
		for i, part := range parts {
			if i > 0 && len(words[len(words)-1].text) > 0 {
				words = append(words, word{})
			}
			last := &words[len(words)-1]
			if i > 0 {
				last.gap = append(last.gap, span.Style.Of(" "))
			}
			if part != "" {
				last.text = append(last.text, span.Style.Of(part))
				last.unbroken = last.unbroken || span.Unbroken
				last.command = last.command || span.Unbroken && span.Style == Accent && strings.Contains(part, " ")
			}
		}
	}
	if last := len(words) - 1; len(words[last].text) == 0 {
		return words[:last]
	}
	return words
}

// CutAfter cuts code after each of the characters that stands outside a string in
// double quotes. A line break is only white space there.
func CutAfter(code, characters string) (pieces []string) {
	quoted, start := false, 0
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && strings.IndexByte(characters, c) >= 0:
			pieces, start = append(pieces, code[start:i+1]), i+1
		}
	}
	return append(pieces, code[start:])
}
