package page

import (
	"fmt"
	"html/template"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
)

// NodeChart draws nodes as boxes, filled as far as their CPU and memory are requested.
type NodeChart struct {
	Title string
	Nodes []NodeBox
}

// NodeBox is one node. One that is Gone is an outline.
type NodeBox struct {
	Name        string
	CPU, Memory size.Ratio
	Gone        bool
}

func (NodeChart) markdown() string { return "" }

type drawnBox struct {
	NodeBox

	X, Y        int
	Label, Note string
	Bars        []drawnBar
}

type drawnBar struct {
	X, Y, Height int
	Style        ui.Style
}

func (c NodeChart) html() (template.HTML, error) {
	const width, maxLabelled, labelLength = 560, 24, 10
	d := struct {
		Title                                                string
		Width, Height, BoxWidth, BoxHeight, BarWidth, Middle int
		Labelled                                             bool
		Boxes                                                []drawnBox
	}{Title: c.Title, Width: width, BoxWidth: 14, BoxHeight: 24, Labelled: len(c.Nodes) <= maxLabelled}
	margin, below := 1, 4
	if d.Labelled {
		d.BoxWidth, d.BoxHeight, margin, below = 62, 56, 4, 22
	}
	d.BarWidth, d.Middle = d.BoxWidth/2-margin, d.BoxWidth/2
	stride := d.BoxWidth + 2*margin
	for i, node := range c.Nodes {
		box := drawnBox{NodeBox: node, X: 1 + i%(width/stride)*stride, Y: 1 + i/(width/stride)*(d.BoxHeight+below), Label: node.Name, Note: "can go"}
		// Names differ at the end.
		if name := []rune(node.Name); len(name) > labelLength {
			box.Label = "…" + string(name[len(name)-labelLength+1:])
		}
		if !node.Gone {
			box.Note = fmt.Sprintf("CPU %s, memory %s", text.Percent(node.CPU), text.Percent(node.Memory))
		}
		for n, share := range []size.Ratio{node.CPU, node.Memory} {
			height := int(min(share, size.One).Of(int64(d.BoxHeight)))
			box.Bars = append(box.Bars, drawnBar{margin + n*d.BarWidth, d.BoxHeight - height, height, []ui.Style{ui.Accent, ui.Warn}[n]})
		}
		d.Boxes, d.Height = append(d.Boxes, box), box.Y+d.BoxHeight+below
	}
	return execute("nodechart", d)
}
