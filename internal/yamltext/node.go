package yamltext

import (
	"cmp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Kind is the shape of a Node.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Scalar
	Map
	List
)

// Node is a value with its aliases and merge keys resolved. Nodes never change,
// so trees may share them. A nil Node is a missing value, and is safe to read.
type Node struct {
	kind  Kind
	text  string
	keys  []string
	items []*Node
	// number is set for a scalar that must be written bare.
	number bool

	// The rest is set for a Node that was parsed.
	document *Document
	parent   *Node
	step     Step
	source   *yaml.Node
	// key is the text's key of a map's value.
	key *yaml.Node
	// readOnly says why nothing may be put here.
	readOnly error
	// part is set where a changed part begins, and holdsParts above it.
	part       *part
	holdsParts bool
	// plain is set for a scalar with no quotes or tag.
	plain bool
}

// missing is read in place of a nil Node.
var missing = &Node{}

// String makes a scalar.
func String(text string) *Node { return &Node{kind: Scalar, text: text} }

// Int makes a whole number.
func Int(n int) *Node { return &Node{kind: Scalar, text: strconv.Itoa(n), number: true} }

// NewMap makes an empty map.
func NewMap() *Node { return &Node{kind: Map} }

// NewList makes a list.
func NewList(items ...*Node) *Node { return &Node{kind: List, items: items} }

// Kind is Null for a missing value too.
func (n *Node) Kind() Kind { return cmp.Or(n, missing).kind }

// Text is a scalar's value, and empty for any other kind.
func (n *Node) Text() string { return cmp.Or(n, missing).text }

// Keys lists a map's keys in order.
func (n *Node) Keys() []string { return cmp.Or(n, missing).keys }

// Items lists a list's items, or a map's values.
func (n *Node) Items() []*Node { return cmp.Or(n, missing).items }

// Get follows keys.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.child(Key(key))
	}
	return n
}

// Set returns a copy of a map with one key set. It treats any other kind as empty.
func (n *Node) Set(key string, value *Node) *Node {
	out := NewMap()
	if n.Kind() == Map {
		out.keys, out.items = slices.Clone(n.keys), slices.Clone(n.items)
	}
	if i := slices.Index(out.keys, key); i >= 0 {
		out.items[i] = value
	} else {
		out.keys, out.items = append(out.keys, key), append(out.items, value)
	}
	return out
}

// Without returns a copy of a map that lacks the key.
func (n *Node) Without(key string) *Node {
	i := slices.Index(n.Keys(), key)
	if i < 0 {
		return n
	}
	return &Node{kind: Map, keys: slices.Delete(slices.Clone(n.keys), i, i+1), items: slices.Delete(slices.Clone(n.items), i, i+1)}
}

// Equal compares meaning: formatting and the order of keys do not count.
func (n *Node) Equal(other *Node) bool {
	if n == other {
		return true
	}
	if n.Kind() != other.Kind() || n.Text() != other.Text() || len(n.Items()) != len(other.Items()) {
		return false
	}
	for i, item := range n.Items() {
		j := i
		if n.kind == Map && other.keys[i] != n.keys[i] {
			j = slices.Index(other.keys, n.keys[i])
		}
		if j < 0 || !item.Equal(other.items[j]) {
			return false
		}
	}
	return true
}

// Origin says where a parsed Node is written. The document is nil for a Node
// that was made by a function.
func (n *Node) Origin() (*Document, Path) {
	if n == nil {
		return nil, nil
	}
	var path Path
	for ; n.parent != nil; n = n.parent {
		path = append(path, n.step)
	}
	slices.Reverse(path)
	return n.document, path
}

// Embedded parses a string that holds YAML, such as an inline patch, and
// returns the root of each document in it.
func (n *Node) Embedded() ([]*Node, error) {
	var roots []*Node
	for i, part := range Split(n.Text()) {
		root, err := parse(part, nil)
		if err != nil {
			return nil, err
		}
		root.parent, root.step = n, Inside(i)
		roots = append(roots, root)
	}
	return roots, nil
}

// Detached returns a copy that does not keep its parsed text in memory.
func (n *Node) Detached() *Node {
	out := &Node{kind: n.kind, text: n.text, keys: n.keys, items: make([]*Node, len(n.items))}
	for i, item := range n.items {
		out.items[i] = item.Detached()
	}
	return out
}
