package yamltext

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Aliases may add two values for each byte of their document, up to a total.
const (
	aliasNodesPerByte = 2
	maxAliasNodes     = 100_000
	maxDepth          = 200
	maxValues         = 200_000
)

// Reasons not to read a document, or not to change a place in it.
var (
	ErrAliasExpansion = errors.New("its aliases expand to too many values")
	ErrTooManyValues  = fmt.Errorf("one document holds more than %d values", maxValues)
	ErrTooDeep        = fmt.Errorf("it is nested more than %d levels deep", maxDepth)
	ErrTemplated      = errors.New("it is a template")
	ErrShared         = errors.New("the place is shared through a YAML alias")
	ErrDuplicateKey   = errors.New("a key on the way to the place is written twice")
	ErrShape          = errors.New("something of another shape is in the place")
	ErrLayout         = errors.New("the place is written in a way that cannot be changed safely")
)

// expander turns kyaml's tree into Nodes.
type expander struct {
	owner  *Document
	budget int
}

func (e *expander) expand(source *yaml.Node, depth int, aliased bool) (*Node, error) {
	if source.Kind == yaml.AliasNode {
		source, aliased = source.Alias, true
	}
	n := &Node{document: e.owner, source: source}
	if aliased {
		n.readOnly = ErrShared
		if e.budget--; e.budget < 0 {
			return nil, ErrAliasExpansion
		}
	}
	if depth > maxDepth {
		return nil, ErrTooDeep
	}
	switch {
	case source.Kind == yaml.MappingNode:
		n.kind = Map
		return n, e.expandMap(n, depth, aliased)
	case source.Kind == yaml.SequenceNode:
		n.kind = List
		for i, item := range source.Content {
			child, err := e.expand(item, depth+1, aliased)
			if err != nil {
				return nil, err
			}
			child.parent, child.step = n, Index(i)
			n.items = append(n.items, child)
		}
	case source.ShortTag() != yaml.NodeTagNull:
		n.kind, n.text, n.plain = Scalar, source.Value, source.Style == 0
	}
	return n, nil
}

func (e *expander) expandMap(n *Node, depth int, aliased bool) error {
	position := map[string]int{}
	add := func(key string, child *Node) {
		position[key] = len(n.keys)
		child.parent, child.step = n, Key(key)
		n.keys, n.items = append(n.keys, key), append(n.items, child)
	}
	var merged []*Node
	for i := 0; i+1 < len(n.source.Content); i += 2 {
		key := n.source.Content[i]
		merge := key.Tag == yaml.MergeTag
		child, err := e.expand(n.source.Content[i+1], depth+1, aliased || merge)
		if err != nil {
			return err
		}
		child.key = key
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		switch earlier, repeated := position[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			// {{ .Values.x }} parses as a map whose key is a map.
			n.readOnly = ErrTemplated
		case merge && child.kind == List:
			merged = append(merged, child.items...)
		case merge:
			merged = append(merged, child)
		case repeated:
			child.parent, child.step, child.readOnly = n, Key(key.Value), ErrDuplicateKey
			n.items[earlier] = child
		default:
			add(key.Value, child)
		}
	}
	for _, from := range merged {
		for i, key := range from.keys {
			if _, own := position[key]; !own {
				add(key, from.items[i])
			}
		}
	}
	return nil
}
