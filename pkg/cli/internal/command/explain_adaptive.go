package command

import (
	"fmt"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
)

// printChoice shows why Adaptive's size beat a smaller and a larger one.
func printChoice(p *ui.Printer, r size.Resource, choice *recommend.Choice) {
	if choice == nil {
		return
	}
	points := func(cost size.Ratio) float64 { return float64(cost) / float64(size.Percent) }
	table := ui.Table{InProse: true, Columns: []ui.Column{
		{}, {Title: "SIZE", Right: true}, {Title: "CHANCE SHORT", Right: true},
		{Title: "PRICE", Right: true}, {Title: "RISK", Right: true}, {Title: "SUM", Right: true},
	}}
	for _, o := range choice.Options {
		style := ui.Plain
		if o.Role == recommend.RoleChosen {
			style = ui.Bold
		}
		table.Add(style.Of(string(o.Role)), style.Of(text.Size(r, o.Request)), style.Of(finePercent(points(o.Chance))),
			style.F("%+.1f", points(o.Price)), style.F("%.1f", points(o.Risk)), style.F("%.1f", points(o.Price+o.Risk)))
	}
	p.Gap()
	p.Table(&table)
	legend := "The least sum wins. Price and risk are in points, of which one is worth about 1% of the size."
	if choice.Needed > 0 {
		legend += fmt.Sprintf(" This resize gains %.1f, and must gain over %.1f.", points(choice.Gain), points(choice.Needed))
	}
	p.Wrap(ui.Dim.Of(legend))
}
