package yamltext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type stepKind int

const (
	byKey stepKind = iota
	byIndex
	byName
	atEnd
	inside
)

// Step leads from a Node to one within it.
type Step struct {
	kind  stepKind
	text  string
	index int
}

// Key is a map's value.
func Key(key string) Step { return Step{kind: byKey, text: key} }

// Index is a list's item.
func Index(i int) Step { return Step{kind: byIndex, index: i} }

// Named is the item of a list whose "name" is the given one.
func Named(name string) Step { return Step{kind: byName, text: name} }

// End is a new last item of a list.
func End() Step { return Step{kind: atEnd} }

// Inside is a document of the YAML that a string holds.
func Inside(document int) Step { return Step{kind: inside, index: document} }

// Key returns the key of a step that was made by Key.
func (s Step) Key() (key string, ok bool) { return s.text, s.kind == byKey }

// Name returns the name of a step that was made by Named.
func (s Step) Name() (name string, ok bool) { return s.text, s.kind == byName }

// Path leads from a Node to one anywhere below it.
type Path []Step

// Keys is a path through maps.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Key(key)
	}
	return path
}

// Then returns a longer copy.
func (p Path) Then(steps ...Step) Path { return slices.Concat(p, steps) }

// String writes a path as ParsePath reads it.
func (p Path) String() string {
	var b strings.Builder
	for _, s := range p {
		switch s.kind {
		case byKey:
			b.WriteString("." + strings.ReplaceAll(s.text, ".", `\.`))
		case byIndex:
			fmt.Fprintf(&b, "[%d]", s.index)
		case byName:
			fmt.Fprintf(&b, "[name=%s]", s.text)
		case atEnd, inside:
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

var stepSyntax = regexp.MustCompile(`^(?:\.((?:\\\.|[^.\[\]\s])+)|\[(\d{1,6})\]|\[name=([^\]]+)\])`)

// ParsePath reads a path as helm --set writes it, such as a.b[0].c or a\.b, and
// also list[name=x]. A leading "." or ".Values." is ignored.
func ParsePath(text string) (Path, error) {
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), ".Values."), ".")
	if !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var path Path
	for rest != "" {
		match := stepSyntax.FindStringSubmatch(rest)
		switch {
		case match == nil:
			return nil, fmt.Errorf("%q is not a path; write one such as worker.resources or sidecars[name=proxy].resources", text)
		case match[1] != "":
			path = append(path, Key(strings.ReplaceAll(match[1], `\.`, ".")))
		case match[2] != "":
			i, _ := strconv.Atoi(match[2]) // at most six digits
			path = append(path, Index(i))
		default:
			path = append(path, Named(match[3]))
		}
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// Position returns the index in Items that a step leads to, or -1.
func (n *Node) Position(s Step) int {
	switch {
	case s.kind == byKey:
		return slices.Index(n.Keys(), s.text)
	case n.Kind() != List:
		return -1
	case s.kind == byIndex && s.index >= 0 && s.index < len(n.items):
		return s.index
	case s.kind == byName:
		return slices.IndexFunc(n.items, func(item *Node) bool { return item.Get("name").Text() == s.text })
	}
	return -1
}

func (n *Node) child(s Step) *Node {
	if s.kind == inside && n.Kind() == Scalar {
		if roots, _ := n.Embedded(); s.index < len(roots) {
			return roots[s.index]
		}
	}
	if i := n.Position(s); i >= 0 {
		return n.items[i]
	}
	return nil
}

// Deepest follows a path as far as it exists, and returns what is left of it.
func (n *Node) Deepest(path Path) (*Node, Path) {
	for i, s := range path {
		next := n.child(s)
		if next == nil {
			return n, path[i:]
		}
		n = next
	}
	return n, nil
}

// Find returns the Node at a path, or nil.
func (n *Node) Find(path Path) *Node {
	if found, rest := n.Deepest(path); len(rest) == 0 {
		return found
	}
	return nil
}

// With returns a copy that has the value at the path, and the maps and named
// items on the way. It returns nil if the path does not fit the tree.
func (n *Node) With(path Path, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	s, i := path[0], n.Position(path[0])
	child := n.child(s)
	if child == nil && s.kind == byName {
		child = NewMap().Set("name", String(s.text))
	}
	switch child = child.With(path[1:], value); {
	case child == nil || s.kind == inside:
		return nil
	case s.kind == byKey && (n.Kind() == Map || n.Kind() == Null):
		return n.Set(s.text, child)
	case s.kind == byKey:
		return nil
	case i >= 0:
		return NewList(slices.Replace(slices.Clone(n.items), i, i+1, child)...)
	case s.kind != byIndex && (n.Kind() == List || n.Kind() == Null):
		return NewList(append(slices.Clone(n.Items()), child)...)
	}
	return nil
}
