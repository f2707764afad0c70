package render

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// maxNamed bounds the workloads and the commands of one item. JSON has them all.
const maxNamed = 3

var unlabelled = ui.Plain.Of("     ")

// PrintToDo gives each reason its money, its workloads, its edit and that edit's risk.
func PrintToDo(p *ui.Printer, held []explain.HeldTotal, namespaces bool) {
	for i := range held {
		h, body := &held[i], p.Indented(2)
		p.Wrap(heldLine(h)...)
		body.Item(ui.Dim.Of("In:  "), ui.Plain.Of(subjectsOf(h, namespaces)))
		label := ui.Dim.Of("Edit:")
		if edit := editOf(h); edit != "" {
			body.Item(label, ui.Prose(edit)...)
			label = unlabelled
		}
		for _, command := range commandsOf(h) {
			body.Item(label, command)
			label = unlabelled
		}
		if h.Risk != "" {
			body.Item(ui.Dim.Of("Risk:"), ui.Prose(h.Risk)...)
		}
	}
}

// ToDo is PrintToDo for a page, with one paragraph for each reason.
func ToDo(held []explain.HeldTotal) (items []ui.Text) {
	for i := range held {
		h := &held[i]
		item := slices.Concat(heldLine(h), ui.Text{ui.Plain.Of(" In " + subjectsOf(h, true) + ". ")}, ui.Prose(editOf(h)))
		for _, command := range commandsOf(h) {
			item = append(item, ui.Plain.Of(" "), command)
		}
		if h.Risk != "" {
			item = append(item, ui.Plain.Of(" Risk: "+h.Risk))
		}
		items = append(items, item)
	}
	return items
}

// ToDoNotes words one workload's settings to change, for a cell of a sheet. Its other holds are among its caveats.
func ToDoNotes(w *explain.Recommendation) (notes []string) {
	for i := range w.ToDo {
		if h := &w.ToDo[i]; h.Edit.Setting != "" {
			notes = append(notes, fmt.Sprintf("to do (%s), for %s a month. %s Risk: %s", h.Reason, text.Dollars(summary.Net(h.WorkloadSavings)), editOf(h), h.Risk))
		}
	}
	return notes
}

func heldLine(h *explain.HeldTotal) ui.Text {
	line := ui.Text{ui.Plain.Of("Held by "), ui.Warn.Of(string(h.Reason)), ui.Plain.Of(": " + text.Plural(h.Workloads, "workload"))}
	if worth := Worth(h.WorkloadSavings); worth != "" {
		line = append(line, ui.Plain.Of(", where the change "+worth))
	}
	return append(line, ui.Plain.Of("."))
}

func subjectsOf(h *explain.HeldTotal, namespaces bool) string {
	names := make([]string, len(h.Subjects))
	for i, subject := range h.Subjects {
		names[i] = PlacedName(subject, namespaces)
	}
	return text.List(names, maxNamed)
}

func editOf(h *explain.HeldTotal) string {
	edit := &h.Edit
	if edit.Setting == "" {
		if edit.Text == "" {
			return ""
		}
		return ui.Capital(text.Sentence(edit.Text))
	}
	sentence := "`--set " + edit.Setting + "`, or that field in a policy, frees "
	if len(edit.Commands) > 0 {
		sentence = "`" + edit.Setting + "`, for every workload of the policy, frees "
	}
	const cent = 10_000
	switch rest := h.MonthlySavingsMicros - h.MonthlyIncreaseMicros - edit.FreesMicros; {
	case max(rest, -rest) < cent:
		return sentence + "all of it."
	case edit.FreesMicros == 0:
		return sentence + "it once its other holds are lifted."
	default:
		return sentence + text.Dollars(edit.FreesMicros) + " a month. The rest has another hold too."
	}
}

func commandsOf(h *explain.HeldTotal) (spans []ui.Span) {
	commands := h.Edit.Commands
	for _, command := range commands[:min(len(commands), maxNamed)] {
		spans = append(spans, ui.Code(verdict.Shell(command, nil)))
	}
	if more := len(commands) - maxNamed; more > 0 {
		spans = append(spans, ui.Dim.F("and %s more; -o json lists them", text.Count(more)))
	}
	return spans
}

// AwaitingRollout says how much of a total only new pods can have, or returns nil.
func AwaitingRollout(total explain.Total) ui.Text {
	waits := total.AwaitingRollout
	if waits.Workloads == 0 {
		return nil
	}
	return ui.Text{ui.Plain.F("%s a month waits for the next rollout of %s, whose Guaranteed pods are not restarted for it.",
		text.Dollars(waits.MonthlySavingsMicros), text.Plural(waits.Workloads, "workload"))}
}
