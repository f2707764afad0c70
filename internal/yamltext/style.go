package yamltext

import (
	"encoding/json"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// style is how a document is laid out, so that new lines look like the old.
type style struct {
	newline string
	json    bool
	// mapIndent and listIndent are what a value adds to the indent of its key.
	mapIndent, listIndent string
}

func styleOf(src source, root *Node, newline string) style {
	s := style{newline: newline, mapIndent: "  "}
	if isFlow(root) {
		s.json = json.Valid([]byte(strings.TrimPrefix(src.text, "---")))
		if len(root.source.Content) > 0 && src.startsLine(root.source.Content[0]) {
			s.mapIndent = src.lead(src.start(root.source.Content[0]))
		}
		return s
	}
	if n := firstBlock(root, Map); n != nil {
		s.mapIndent = strings.Repeat(" ", max(n.source.Content[0].Column-n.key.Column, 1))
	}
	if n := firstBlock(root, List); n != nil {
		s.listIndent = strings.Repeat(" ", max(len(src.lead(src.body(n.source)))-n.key.Column+1, 0))
	}
	return s
}

// firstBlock finds a block collection of some kind that is the value of a key.
func firstBlock(n *Node, kind Kind) *Node {
	if n.readOnly != nil || isFlow(n) {
		return nil
	}
	if n.kind == kind && n.key != nil {
		return n
	}
	for _, item := range n.items {
		if found := firstBlock(item, kind); found != nil {
			return found
		}
	}
	return nil
}

// Flow writes a Node on one line, in which each scalar keeps its type for any reader.
func (n *Node) Flow() string {
	entries := make([]string, len(n.Items()))
	for i, item := range n.Items() {
		if entries[i] = item.Flow(); n.kind == Map {
			entries[i] = quote(n.keys[i]) + ": " + entries[i]
		}
	}
	switch {
	case n.Kind() == Null:
		return "null"
	case n.kind == Map:
		return "{" + strings.Join(entries, ", ") + "}"
	case n.kind == List:
		return "[" + strings.Join(entries, ", ") + "]"
	case n.plain && typedSyntax.MatchString(n.text):
		return n.text
	}
	return quote(n.text)
}

// typedSyntax covers the plain scalars that may be numbers or booleans.
var typedSyntax = regexp.MustCompile(`^[+-]?[\w.][\w.+-]*$`)

var plainSyntax = regexp.MustCompile(`^[\w/][\w./-]*$`)

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

// scalar writes a string so that no reader takes it for a number or a boolean.
func (s style) scalar(text string) string {
	if s.json || !plainSyntax.MatchString(text) || yaml.IsValueNonString(text) {
		return quote(text)
	}
	return text
}

// block writes a collection as lines with no indent.
func (s style) block(n *Node) []string {
	var lines []string
	for i, item := range n.items {
		switch {
		case n.kind == Map && len(item.items) == 0:
			lines = append(lines, s.scalar(n.keys[i])+": "+s.flow(item, "", false))
		case n.kind == Map:
			lines = append(append(lines, s.scalar(n.keys[i])+":"), s.nested(item)...)
		case len(item.items) == 0:
			lines = append(lines, "- "+s.flow(item, "", false))
		default:
			inner := s.block(item)
			lines = append(append(lines, "- "+inner[0]), prefixed("  ", inner[1:])...)
		}
	}
	return lines
}

// nested writes a collection as the value of a key that has no indent.
func (s style) nested(n *Node) []string {
	if n.kind == List {
		return prefixed(s.listIndent, s.block(n))
	}
	return prefixed(s.mapIndent, s.block(n))
}

func prefixed(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}

// flow writes a value with brackets. A pretty one has a line for each entry.
func (s style) flow(n *Node, indent string, pretty bool) string {
	open, closing := "{", "}"
	switch n.kind {
	case Null:
		return "null"
	case Scalar:
		if n.number {
			return n.text
		}
		return s.scalar(n.text)
	case List:
		open, closing = "[", "]"
	case Map:
	}
	if !pretty || len(n.items) == 0 {
		return open + s.flowEntries(n, "", false) + closing
	}
	inner := indent + s.mapIndent
	return open + s.newline + inner + s.flowEntries(n, inner, true) + s.newline + indent + closing
}

func (s style) flowEntries(n *Node, indent string, pretty bool) string {
	entries := make([]string, len(n.items))
	for i, item := range n.items {
		if n.kind == Map {
			entries[i] = s.scalar(n.keys[i]) + ": "
		}
		entries[i] += s.flow(item, indent, pretty)
	}
	if pretty {
		return strings.Join(entries, ","+s.newline+indent)
	}
	return strings.Join(entries, ", ")
}
