package yamltext

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Put replaces the scalar at a path, or adds whatever part of the path is
// missing. After an error the document is as it was.
func (d *Document) Put(path Path, value *Node) error {
	root, err := d.Root()
	if err != nil {
		return err
	}
	if len(d.text) > maxPartSize && d.style == nil {
		if done, err := d.putInPart(root, path, value); done {
			return err
		}
		if err := d.Settle(); err != nil {
			return err
		}
		root = d.root
	}
	if i := slices.IndexFunc(path, func(s Step) bool { return s.kind == inside }); i >= 0 {
		return d.putInside(root, path[:i], path[i].index, path[i+1:], value)
	}
	at, rest, err := reach(root, path)
	if err != nil {
		return err
	}
	want := root.With(path, value)
	switch {
	case want == nil || len(rest) == 0 && (at.kind == Map || at.kind == List):
		return ErrShape
	case want.Equal(root):
		return nil
	}
	return d.adopt(want, at, newSplicer(d, root).attempts(at, at.With(rest, value)))
}

// reach is Deepest for a writer: it fails where a change would not be local.
func reach(root *Node, path Path) (*Node, Path, error) {
	at, rest := root.Deepest(path)
	for n := at; n != nil; n = n.parent {
		if n.readOnly != nil {
			return nil, nil, n.readOnly
		}
	}
	return at, rest, nil
}

// adopt keeps the first text that means what is wanted.
func (d *Document) adopt(want, at *Node, attempts []string) error {
	for _, text := range attempts {
		if got, err := parse(text, d); err == nil && got.Equal(want) {
			d.text, d.root, d.whole = text, got, nil
			return nil
		}
	}
	for n := at; n != nil; n = n.parent {
		if n.source != nil && n.source.Anchor != "" {
			return ErrShared
		}
	}
	return ErrLayout
}

// putInside edits the YAML in a literal block, whose lines are those of its
// value with an indent in front.
func (d *Document) putInside(root *Node, outer Path, document int, inner Path, value *Node) error {
	block, rest, err := reach(root, outer)
	if err != nil {
		return err
	}
	parts := Split(block.text)
	if len(rest) > 0 || block.kind != Scalar || document >= len(parts) {
		return ErrShape
	}
	embedded := Document{text: parts[document], newline: "\n"}
	if err := embedded.Put(inner, value); err != nil || embedded.Text() == parts[document] {
		return err
	}
	if block.source.Style&yaml.LiteralStyle == 0 {
		return ErrLayout
	}
	parts[document] = embedded.Text()
	edited := strings.Join(parts, "")
	return d.adopt(root.With(outer, String(edited)), block, newSplicer(d, root).rewriteBlock(block, edited))
}
