package command

import (
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
)

// printPod says whether the named pod was sized at its creation, and whether the next will be.
func (v *explainView) printPod(p *ui.Printer) {
	pod := v.Pod
	if pod == nil {
		return
	}
	if pod.Sized {
		p.Item(ui.MarkGood, append(ui.Text{ui.Bold.F("Pod %s was sized at its creation: ", pod.Name)}, joined(moves(pod.From, pod.To))...)...)
	} else {
		p.Item(ui.MarkSkip, ui.Bold.F("Pod %s was not sized at its creation", pod.Name), ui.Dim.F(" · %s", pod.Reason))
		p.Indented(2).Wrap(prose(capital(text.Sentence(pod.Message)))...)
	}
	switch next := pod.Next; {
	case next == nil:
	case next.To != nil:
		p.Item(ui.MarkSkip, append(ui.Text{ui.Plain.Of("A new pod would be sized: ")}, joined(moves(next.From, next.To))...)...)
	default:
		p.Item(ui.MarkSkip, ui.Plain.Of("A new pod would start at the template's size."))
	}
	p.Gap()
	if pod.Next != nil {
		for _, verdict := range pod.Next.Verdicts {
			v.printVerdict(p.Indented(2), v1alpha1.VerdictSummary{Verdict: verdict})
		}
	}
}
