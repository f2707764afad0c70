package explain

import (
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// printWatch says what the agent cannot see of a workload that has less than its
// original size.
func (v *view) printWatch(p *ui.Printer, w *explain.Workload) {
	switch {
	case w.Watch == nil || v.WhatIf != nil:
	case w.Watch.Failure != "":
		p.Item(ui.MarkBad, ui.Bad.Of("Watch:"),
			ui.Plain.Of(" starvation, throttling and child processes' OOM kills are not seen: "+text.Sentence(w.Watch.Failure)))
	case len(w.Watch.Unseen) == 0:
		p.Item(ui.MarkGood, ui.Good.Of("Watch:"), ui.Plain.Of(" it has less than its original size, so its metrics are watched for harm."))
	default:
		for _, signal := range w.Watch.Unseen {
			p.Item(ui.MarkWarn, ui.Warn.Of("Watch:"), ui.Plain.Of(" "+strain.Loss(signal)+"."))
		}
	}
}
