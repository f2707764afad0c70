package manifest

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"
)

// list says where the items of a List are in its text.
type list struct {
	// from and to bound them all, and none stands for no items there.
	from, to int
	none     string
	items    iter.Seq2[int, int]
	// wrap makes a List of one item, an apiVersion and a kind. It puts one line before the item.
	wrap string
}

// listOf is nil for a document that is small, or whose items cannot be told apart without parsing it.
func listOf(d *document) *list {
	switch body := bytes.TrimPrefix(d.text, []byte("---")); {
	case d.small():
		return nil
	case startsAsJSON(body) && json.Valid(body):
		return jsonList(d.text)
	}
	return blockList(d.text)
}

func jsonList(text []byte) *list {
	l := &list{wrap: "{\"items\":[\n%s],\"apiVersion\":%q,\"kind\":%q}"}
	for at, depth := range brackets(text) {
		if l.from > 0 && depth == 1 {
			l.to = at
			break
		}
		if depth == 2 && text[at] == '[' && bytes.HasSuffix(bytes.TrimRight(text[:at], ": \t\r\n"), []byte(`"items"`)) {
			l.from = at + 1
		}
	}
	if l.to == 0 {
		return nil
	}
	l.items = func(yield func(from, to int) bool) {
		start := l.from
		for at, depth := range brackets(text[l.from:l.to]) {
			if depth > 0 {
				continue
			}
			// Whatever else stands between two objects goes with the second, for the reader to refuse.
			end := l.from + at + 1
			if !yield(end-len(bytes.TrimLeft(text[start:end], ", \t\r\n")), end) {
				return
			}
			start = end
		}
	}
	return l
}

var itemsKey = regexp.MustCompile(`^["']?items["']? *:\s*(#.*\s*)?$`)

// blockList finds the items by their indent. Nothing inside one may stand as far left as its dash.
func blockList(text []byte) *list {
	l, at := &list{none: " []\n", wrap: "items:\n%s\napiVersion: %q\nkind: %q\n"}, 0
	var dash []byte
	startsItem := func(line []byte) bool {
		rest, found := bytes.CutPrefix(line, dash)
		return found && (len(rest) == 0 || rest[0] <= ' ')
	}
	first := 0
	for line := range bytes.Lines(text) {
		start := at
		switch at += len(line); {
		case isBlank(line):
		case l.from == 0:
			if line[0] != ' ' && itemsKey.Match(line) {
				l.from = at
			}
		case dash == nil:
			if dash, first = line[:len(line)-len(bytes.TrimLeft(line, " "))+1], start; dash[len(dash)-1] != '-' {
				return nil
			}
		case l.to == 0 && line[0] != ' ' && line[0] != '\t' && !startsItem(line):
			l.to = start
		}
	}
	if dash == nil {
		return nil
	}
	if l.to == 0 {
		l.to = len(text)
	}
	l.items = func(yield func(from, to int) bool) {
		from, at := first, first
		for line := range bytes.Lines(text[first:l.to]) {
			if at > from && startsItem(line) {
				if !yield(from, at) {
					return
				}
				from = at
			}
			at += len(line)
		}
		yield(from, l.to)
	}
	return l
}
