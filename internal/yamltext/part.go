package yamltext

import (
	"slices"
	"strings"
)

// A document over maxPartSize is changed in parts of up to that size, so that a change
// costs what its own part does, and not what the whole text does.
const (
	maxPartSize  = 4 << 10
	maxPartLines = 200
)

// part is a stretch of a document's text that means the same when it stands alone.
type part struct {
	from, to int
	document Document
	// entry leads from the part's root to the Node that it stands for. An entry of a
	// block collection, when cut out, is a collection of one.
	entry Path
}

// whole is what a large document's parts are cut from.
type whole struct {
	source
	style style
}

// putInPart reports false if no small stretch of the text holds the place.
func (d *Document) putInPart(root *Node, path Path, value *Node) (bool, error) {
	if d.whole == nil {
		s := newSplicer(d, root)
		d.whole = &whole{s.source, s.style}
	}
	spine := []*Node{root}
	for i, s := range path {
		above := spine[i]
		position := above.Position(s)
		// What an anchor marks may also be seen elsewhere.
		if position < 0 || above.readOnly != nil || above.source.Anchor != "" {
			break
		}
		n := above.items[position]
		p := n.part
		if p == nil && !n.holdsParts {
			p = d.whole.cut(n)
		}
		if p == nil {
			spine = append(spine, n)
			continue
		}
		edited := *p
		if err := edited.document.Put(edited.entry.Then(path[i+1:]...), value); err != nil {
			return true, err
		}
		d.root = graft(spine, path, n, &edited)
		return true, nil
	}
	return false, nil
}

// cut returns nil for a Node that is large, or leans on the text around it.
func (w *whole) cut(n *Node) *part {
	if n.readOnly != nil || len(n.items) == 0 && isFlow(n.parent) {
		return nil
	}
	p := &part{}
	switch {
	case isFlow(n.parent):
		p.from, p.to = w.start(n.source), w.end(n.source)
	case n.key != nil && w.startsLine(n.key):
		p.entry = Path{n.step}
		p.from, p.to = w.entryLines(n.key.Line, n.key.Column-1, true)
	case n.key == nil:
		p.entry = Path{Index(0)}
		p.from, p.to = w.itemLines(n)
	}
	if p.to <= p.from || p.to-p.from > maxPartSize {
		return nil
	}
	p.document = Document{text: w.text[p.from:p.to], newline: w.style.newline, style: &w.style}
	root, err := p.document.Root()
	if alone := root.Find(p.entry); err != nil || !alone.Equal(n) || len(p.entry) > 0 && len(root.items) != 1 || hasAnchor(root) {
		return nil
	}
	return p
}

// itemLines is entryLines for a list's item, whose dash may stand on the line above.
func (w *whole) itemLines(n *Node) (from, to int) {
	indent := len(w.lead(w.body(n.parent.source)))
	for line := n.source.Line; line >= max(n.source.Line-1, 1); line-- {
		if strings.HasPrefix(w.text[w.lines[line-1]:], strings.Repeat(" ", indent)+"-") {
			return w.entryLines(line, indent, false)
		}
	}
	return 0, 0
}

// entryLines spans an entry's whole lines. It looks no further than a part may reach.
func (w *whole) entryLines(line, indent int, ownsDashes bool) (from, to int) {
	near := source{text: w.text, lines: w.lines[:min(line+maxPartLines, len(w.lines))]}
	if to = near.blockEnd(line, indent, ownsDashes); to < len(w.text) {
		to += breakAt(w.text, to)
	}
	return w.lines[line-1], to
}

func hasAnchor(n *Node) bool {
	return n.source != nil && n.source.Anchor != "" || n.key != nil && n.key.Anchor != "" || slices.ContainsFunc(n.items, hasAnchor)
}

// graft returns a new root, in which a part's present content stands in for a Node.
func graft(spine []*Node, path Path, old *Node, p *part) *Node {
	n := p.document.root.Find(p.entry)
	n.parent, n.step = old.parent, old.step
	n.part = p
	// The part is parsed again at its next change, so only its meaning is kept.
	p.document.root = nil
	dropSource(n)
	for i, above := range slices.Backward(spine) {
		copied := *above
		copied.items, copied.holdsParts = slices.Clone(above.items), true
		copied.items[above.Position(path[i])] = n
		n = &copied
	}
	return n
}

func dropSource(n *Node) {
	n.source, n.key = nil, nil
	for _, item := range n.items {
		dropSource(item)
	}
}

// joined returns the text with its changed parts in it.
func (d *Document) joined() string {
	var parts []*part
	var collect func(n *Node)
	collect = func(n *Node) {
		if n.part != nil {
			parts = append(parts, n.part)
		} else if n.holdsParts {
			for _, item := range n.items {
				collect(item)
			}
		}
	}
	collect(d.root)
	slices.SortFunc(parts, func(a, b *part) int { return a.from - b.from })
	var b strings.Builder
	end := 0
	for _, p := range parts {
		b.WriteString(d.text[end:p.from])
		b.WriteString(p.document.Text())
		end = p.to
	}
	b.WriteString(d.text[end:])
	return b.String()
}

func (d *Document) hasParts() bool { return d.root != nil && d.root.holdsParts }

// Settle parses a document that was changed in parts, and fails unless the whole
// means what the parts did.
func (d *Document) Settle() error {
	if !d.hasParts() {
		return nil
	}
	// Two trees at once would double the memory.
	want := d.root.Flow()
	d.Forget()
	if root, err := d.Root(); err != nil || root.Flow() != want {
		return ErrLayout
	}
	return nil
}
