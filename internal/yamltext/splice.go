package yamltext

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// splicer proposes texts in which one Node has changed. It may guess wrong, as
// each proposal is parsed and compared before it is kept.
type splicer struct {
	source
	style
}

func newSplicer(d *Document, root *Node) splicer {
	src := source{text: d.text, lines: lineStarts(d.text), ascii: utf8.RuneCountInString(d.text) == len(d.text)}
	if d.style != nil {
		return splicer{src, *d.style}
	}
	return splicer{src, styleOf(src, root, d.newline)}
}

func (s splicer) replace(from, to int, with string) string {
	return s.text[:from] + with + s.text[max(from, to):]
}

// attempts proposes, best first, texts in which old has become changed. A
// collection changes by gaining one last entry.
func (s splicer) attempts(old, changed *Node) []string {
	switch {
	case old.parent == nil && old.kind == Null:
		return s.fillDocument(old, changed)
	case changed.number && old.kind == Scalar:
		return []string{s.replace(s.body(old.source), s.end(old.source), changed.text)}
	case changed.kind == Scalar:
		return []string{s.replaceScalar(old.source, changed.text)}
	case old.kind == Null || old.kind == Scalar || len(old.source.Content) == 0:
		return s.fill(old, changed)
	}
	last := len(changed.items) - 1
	entry := NewList(changed.items[last])
	if changed.kind == Map {
		entry = NewMap().Set(changed.keys[last], changed.items[last])
	}
	if isFlow(old) {
		return s.extendFlow(old.source, entry)
	}
	return s.extendBlock(old.source, entry)
}

func isFlow(n *Node) bool { return n != nil && n.source != nil && n.source.Style&yaml.FlowStyle != 0 }

func (s splicer) replaceScalar(old *yaml.Node, text string) string {
	switch {
	case old.Style&yaml.DoubleQuotedStyle != 0 || s.json:
		text = quote(text)
	case old.Style&yaml.SingleQuotedStyle != 0:
		text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case old.Value == "":
		return s.replace(s.start(old), 0, " "+s.scalar(text))
	case !plainSyntax.MatchString(text):
		text = quote(text)
	}
	return s.replace(s.body(old), s.end(old), text)
}

// fillDocument writes into a document that holds only comments, or a null.
func (s splicer) fillDocument(old, value *Node) []string {
	text := s.text
	if old.source != nil && old.source.Value != "" {
		text = s.replace(s.body(old.source), s.end(old.source), "")
	}
	if text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		text += s.newline
	}
	return []string{text + strings.Join(s.block(value), s.newline) + s.newline}
}

// fill replaces nothing, a null, {} or [].
func (s splicer) fill(old, value *Node) []string {
	from, to := s.start(old.source), s.end(old.source)
	gap := ""
	if from == to {
		gap = " "
	} else {
		from = s.body(old.source)
	}
	if strings.Contains(s.text[from:max(from, to)], "#") {
		return []string{s.replace(from+1, 0, s.flowEntries(value, "", false)+" ")}
	}
	lead := s.lead(from)
	indent := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	inPlace := s.replace(from, to, gap+s.flow(value, indent, s.json && old.key != nil && s.startsLine(old.key)))
	if old.key == nil || isFlow(old.parent) {
		return []string{inPlace}
	}
	// A comment after the old value stays on the key's line.
	head, lineEnd := strings.TrimRight(s.text[:from], " \t"), s.lineEnd(to)
	below := s.indented(s.nested(value), old.key.Column-1)
	return []string{head + s.text[to:lineEnd] + below + s.text[lineEnd:], inPlace}
}

// indented puts each line on a new line of the text.
func (s splicer) indented(lines []string, indent int) string {
	start := s.newline + strings.Repeat(" ", max(indent, 0))
	return start + strings.Join(lines, start)
}

func (s splicer) extendBlock(collection *yaml.Node, entry *Node) []string {
	lines := s.block(entry)
	if entry.kind == List {
		last := collection.Content[len(collection.Content)-1]
		indent := len(s.lead(s.body(collection)))
		return []string{
			s.replace(s.blockEnd(last.Line, indent, false), 0, s.indented(lines, indent)),
			// Blank lines at the end of a "|+" string are part of it.
			s.replace(s.afterBlankLines(s.blockEnd(last.Line, indent, false)), 0, s.indented(lines, indent)),
		}
	}
	key := collection.Content[len(collection.Content)-2]
	indent := key.Column - 1
	// The end of a value can be hard to find, but the start of a key never is.
	inFront := strings.TrimLeft(s.indented(append(lines, ""), indent), "\r\n ")
	return []string{
		s.replace(s.blockEnd(key.Line, indent, true), 0, s.indented(lines, indent)),
		s.replace(s.start(key), 0, inFront),
	}
}

func (s splicer) afterBlankLines(lineEnd int) int {
	for lineEnd < len(s.text) {
		next := lineEnd + breakAt(s.text, lineEnd)
		if next == len(s.text) || strings.TrimSpace(s.text[next:s.lineEnd(next)]) != "" {
			break
		}
		lineEnd = s.lineEnd(next)
	}
	return lineEnd
}

func (s splicer) extendFlow(collection *yaml.Node, entry *Node) []string {
	last := collection.Content[len(collection.Content)-1]
	first := last
	if entry.kind == Map {
		first = collection.Content[len(collection.Content)-2]
	}
	indent, pretty, separator := s.lead(s.start(first)), s.startsLine(first), ", "
	if pretty {
		separator = "," + s.newline + indent
	}
	text, end := s.flowEntries(entry, indent, pretty), s.end(last)
	attempts := []string{s.replace(end, 0, separator+text), s.replace(s.start(first), 0, text+separator)}
	if pretty && strings.Contains(s.text[end:s.lineEnd(end)], "#") {
		// Keep the comment beside its own value.
		slices.Reverse(attempts)
	}
	return attempts
}

// rewriteBlock replaces the lines of a literal block that differ.
func (s splicer) rewriteBlock(block *Node, edited string) []string {
	before, after := strings.Split(block.text, "\n"), strings.Split(edited, "\n")
	first := block.source.Line // the index of the line after the "|"
	written := slices.IndexFunc(before, func(line string) bool { return line != "" })
	if written < 0 || first+len(before)-1 > len(s.lines) || first+written >= len(s.lines) {
		return nil
	}
	start := s.lines[first+written]
	indent := s.lineEnd(start) - start - len(before[written])

	head, tail := 0, 0
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for tail < min(len(before), len(after))-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	endOf := func(lines int) int { return s.lineEnd(s.lines[min(first+lines, len(s.lines))-1]) }
	return []string{s.replace(endOf(head), endOf(len(before)-tail), s.indented(after[head:len(after)-tail], indent))}
}
