package yamltext

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// source finds the bytes behind kyaml's nodes, which know only their first line
// and column.
type source struct {
	text  string
	lines []int
	// ascii is set if a column is a byte.
	ascii bool
}

// breakAt returns the length of the line break at an offset, as YAML counts them.
func breakAt(text string, i int) int {
	if c := text[i]; c != '\r' && c != '\n' && c < utf8.RuneSelf {
		return 0
	}
	for _, lineBreak := range [...]string{"\r\n", "\n", "\r", "\u0085", "\u2028", "\u2029"} {
		if strings.HasPrefix(text[i:], lineBreak) {
			return len(lineBreak)
		}
	}
	return 0
}

// nextLine is the offset after the next line break, or one past the end of the text.
func nextLine(text string, i int) int {
	for ; i < len(text); i++ {
		if n := breakAt(text, i); n > 0 {
			return i + n
		}
	}
	return len(text) + 1
}

func lineStarts(text string) (starts []int) {
	for i := 0; i <= len(text); i = nextLine(text, i) {
		starts = append(starts, i)
	}
	return starts
}

// start is where a node begins, with its anchor and tag.
func (s source) start(n *yaml.Node) int {
	if n.Line < 1 || n.Line > len(s.lines) {
		return len(s.text)
	}
	i := s.lines[n.Line-1]
	if s.ascii {
		return min(i+n.Column-1, len(s.text))
	}
	for range n.Column - 1 {
		_, width := utf8.DecodeRuneInString(s.text[i:])
		i += width
	}
	return i
}

// body is where a node's value begins, after its anchor and tag.
func (s source) body(n *yaml.Node) int {
	i := s.start(n)
	for i < len(s.text) && (s.text[i] == '&' || s.text[i] == '!') {
		i = s.skip(s.until(i, " \t\r\n"), "")
	}
	return i
}

func (s source) until(i int, stops string) int {
	if n := strings.IndexAny(s.text[i:], stops); n >= 0 {
		return i + n
	}
	return len(s.text)
}

// lineEnd is the offset of the next line break, or the end of the text.
func (s source) lineEnd(i int) int { return s.until(i, "\r\n") }

// skip passes white space, comments and the given characters.
func (s source) skip(i int, also string) int {
	for i < len(s.text) {
		switch c := s.text[i]; {
		case c == '#':
			i = s.lineEnd(i)
		case strings.IndexByte(" \t\r\n"+also, c) >= 0:
			i++
		default:
			return i
		}
	}
	return i
}

// lead is what stands in front of an offset on its line.
func (s source) lead(i int) string {
	return s.text[strings.LastIndexAny(s.text[:i], "\r\n")+1 : i]
}

// startsLine reports whether only an indent stands in front of a node.
func (s source) startsLine(n *yaml.Node) bool {
	return strings.TrimLeft(s.lead(s.start(n)), " \t") == ""
}

// end is where a scalar, an alias or a flow collection ends. It may be wrong for
// a scalar that spans lines unquoted; the check after a splice catches that.
func (s source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return min(s.start(n)+len("*")+len(n.Value), len(s.text))
	case n.Kind != yaml.ScalarNode:
		i := min(s.body(n)+1, len(s.text))
		if len(n.Content) > 0 {
			i = s.end(n.Content[len(n.Content)-1])
		}
		return min(s.skip(i, ",")+1, len(s.text))
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return s.quoteEnd(s.body(n))
	case n.Value == "":
		return s.start(n)
	}
	return min(s.body(n)+len(n.Value), len(s.text))
}

func (s source) quoteEnd(open int) int {
	for i := open + 1; i < len(s.text); i++ {
		switch quote := s.text[open]; {
		case quote == '"' && s.text[i] == '\\', quote == '\'' && strings.HasPrefix(s.text[i:], "''"):
			i++
		case s.text[i] == quote:
			return i + 1
		}
	}
	return len(s.text)
}

// blockEnd is the end of the last line that belongs to the entry which begins
// on a line, at an indent. A map's entry owns a list written at its own indent.
func (s source) blockEnd(line, indent int, ownsDashes bool) int {
	line = min(max(line, 1), len(s.lines))
	end := s.lineEnd(s.lines[line-1])
	for _, start := range s.lines[line:] {
		text := s.text[start:s.lineEnd(start)]
		content := strings.TrimLeft(text, " \t")
		depth := len(text) - len(content)
		switch {
		case content == "", content[0] == '#' && depth <= indent:
		case depth > indent, depth == indent && ownsDashes && strings.HasPrefix(content+" ", "- "):
			end = start + len(text)
		default:
			return end
		}
	}
	return end
}
