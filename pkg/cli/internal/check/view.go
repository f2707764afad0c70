package check

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/internal/review"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

type view struct{ *explain.Check }

const (
	// maxCostRows keeps the largest changes on the screen.
	maxCostRows = 20
	// maxPageBytes keeps a page within GitHub's 65,536 characters for a comment, with room for the rest and for escapes.
	maxPageBytes = 45_000
)

var marks = map[string]ui.Span{review.Error.String(): ui.MarkBad, review.Warning.String(): ui.MarkWarn, review.Note.String(): ui.MarkSkip}

func place(m explain.Manifest) string {
	if m.File == stdin {
		return fmt.Sprintf("line %d", m.Line)
	}
	return fmt.Sprintf("%s:%d", m.File, m.Line)
}

func workloadName(m explain.Manifest) string {
	return summary.ShortName(m.Kind, m.Name) + " in " + m.Namespace
}

func subject(f explain.Finding) string {
	if f.Container == "" {
		return workloadName(f.Manifest)
	}
	return workloadName(f.Manifest) + ", container " + f.Container
}

func (v view) render(p *ui.Printer) {
	for _, f := range v.Findings {
		mark := marks[f.Severity]
		p.Gap()
		p.Item(mark, ui.Bold.Of(place(f.Manifest)), mark.Style.F(" %s %s", f.Severity, f.Reason), ui.Plain.Of(": "+subject(f)))
		p.Indented(2).Wrap(ui.Plain.Of(f.Message))
		if f.Fix != "" {
			p.Indented(2).Wrap(ui.Dim.Of(f.Fix))
		}
	}
	if costs := v.costs(); len(costs.Rows) > 0 {
		p.Gap()
		p.Table(&costs)
	}
	p.Gap()
	p.Wrap(ui.Plain.Of(v.outcome()))
}

func change(w explain.CheckedWorkload) int64 {
	return w.MonthlyCostAfterMicros - w.MonthlyCostBeforeMicros
}

func signed(micros int64) string {
	if micros > 0 {
		return "+" + text.Dollars(micros)
	}
	return text.Dollars(micros)
}

// costs lists the workloads whose cost changes, the largest change first.
func (v view) costs() ui.Table {
	changed := slices.DeleteFunc(slices.Clone(v.Workloads), func(w explain.CheckedWorkload) bool { return change(w) == 0 })
	slices.SortStableFunc(changed, func(a, b explain.CheckedWorkload) int {
		return cmp.Compare(max(change(b), -change(b)), max(change(a), -change(a)))
	})
	table := ui.Table{Columns: []ui.Column{
		{Title: "WORKLOAD", Name: true}, {Title: "PODS", Right: true}, {Title: "CLUSTER", Right: true}, {Title: "FILES", Right: true}, {Title: "A MONTH", Right: true},
	}}
	for _, w := range changed[:min(len(changed), maxCostRows)] {
		before := text.Dollars(w.MonthlyCostBeforeMicros)
		if w.New {
			before = "new"
		}
		table.Add(ui.Plain.Of(workloadName(w.Manifest)), ui.Plain.Of(text.Count(w.Replicas)), ui.Plain.Of(before),
			ui.Plain.Of(text.Dollars(w.MonthlyCostAfterMicros)), ui.Bold.Of(signed(change(w))))
	}
	if rest := changed[len(table.Rows):]; len(rest) > 0 {
		var sum int64
		for _, w := range rest {
			sum += change(w)
		}
		table.Add(ui.Dim.F("%s more", text.Count(len(rest))), ui.Span{}, ui.Span{}, ui.Span{}, ui.Bold.Of(signed(sum)))
	}
	return table
}

// outcome sums the report up in two sentences.
func (v view) outcome() string {
	if len(v.Workloads) == 0 {
		return "The files hold no workload to check."
	}
	var counts []string
	for same := range usage.Groups(v.Findings, func(a, b explain.Finding) bool { return a.Severity == b.Severity }) {
		counts = append(counts, text.Plural(len(same), same[0].Severity))
	}
	cost := "The requests cost what they do in the cluster."
	if micros := v.MonthlyCostChangeMicros; micros > 0 {
		cost = fmt.Sprintf("The requests would cost %s a month more than in the cluster.", text.Dollars(micros))
	} else if micros < 0 {
		cost = fmt.Sprintf("The requests would cost %s a month less than in the cluster.", text.Dollars(-micros))
	}
	return fmt.Sprintf("Checked %s: %s. %s", text.Plural(len(v.Workloads), "workload"), cmp.Or(text.List(counts, len(counts)), "no findings"), cost)
}

func (v view) page() *page.Page {
	p := &page.Page{Title: "Review of sizes", Subtitle: v.outcome()}
	findings := ui.Table{Columns: []ui.Column{{Title: "SEVERITY"}, {Title: "WHERE"}, {Title: "WORKLOAD"}, {Title: "FINDING"}, {Title: "FIX"}}}
	length := 0
	for _, f := range v.Findings {
		row := []ui.Span{ui.Plain.Of(f.Severity), ui.Code(place(f.Manifest)), ui.Plain.Of(subject(f)), ui.Plain.Of(f.Reason + ": " + f.Message), ui.Plain.Of(f.Fix)}
		for _, cell := range row {
			length += len(cell.Text)
		}
		if length > maxPageBytes {
			break
		}
		findings.Add(row...)
	}
	if len(findings.Rows) > 0 {
		p.Add(page.Table{Table: findings})
	}
	if rest := len(v.Findings) - len(findings.Rows); rest > 0 {
		p.Add(page.Paragraph{ui.Plain.F("%s more do not fit a comment. The other formats list them all.", text.Count(rest))})
	}
	if costs := v.costs(); len(costs.Rows) > 0 {
		p.Add(page.Heading("Cost"), page.Table{Table: costs})
	}
	if len(v.Skipped) > 0 {
		p.Add(page.Paragraph{ui.Plain.F("Not checked: %s.", text.List(v.Skipped, 10))})
	}
	return p
}
