package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// view is the text form of an explanation: the verdict, then the proof.
type view struct {
	*explain.Report

	// today is the total of the stored results, in a preview.
	today explain.Total
	now   time.Time
	// agentDown is empty while the agent runs.
	agentDown []ui.Text
	// past is set under --change.
	wide, short, past bool
	brevity           brevity
}

func (v *view) render(p *ui.Printer) {
	switch {
	case len(v.Workloads) != 1 && v.short:
		v.printShort(p, v.printSummary)
	case len(v.Workloads) != 1:
		v.printSummary(p)
		v.printSettings(p)
	case v.short:
		v.printShort(p, func(p *ui.Printer) {
			if w := &v.Workloads[0]; w.Replay != nil && !w.Replay.Reproduced {
				v.printReplay(p, w)
			}
			v.printOpening(p, &v.Workloads[0])
			v.printSkipped(p)
		})
	default:
		v.printOpening(p, &v.Workloads[0])
		v.printProof(p, &v.Workloads[0])
	}
}

// printProof follows the opening with the sizes, the chain and the settings.
func (v *view) printProof(p *ui.Printer, w *explain.Workload) {
	if v.past {
		if w.Receipt == nil {
			p.Item(ui.MarkSkip, ui.Plain.Of("It has no receipt to replay: only the last ten changes that the chain called for keep theirs."))
			return
		}
	} else {
		v.printSizes(p, w)
		v.printTemplateAndHPAs(p, w)
		v.printPod(p)
	}
	p.Gap()
	v.printReplay(p, w)
	v.printLive(p, w)
	v.printWatch(p, w)
	printRealized(p, w.Realized)
	v.printPullRequest(p)
	v.printSkipped(p)
	v.printData(p, w)
	v.printContainers(p, w)
	v.printSettings(p)
	v.printQueries(p, w)
}

func (v *view) printTitle(p *ui.Printer, w *explain.Workload) {
	title := ui.Text{ui.Bold.F("%s %s/%s", w.Kind, w.Namespace, w.Name), ui.Dim.Of(" · policy " + w.Policy)}
	if w.Pool != "" {
		title[0].Text += ", pool " + w.Pool
	}
	if w.Policy == "" {
		title = append(title[:1], ui.Dim.Of(" · no policy"))
	} else if !v.past {
		title = append(title, ui.Dim.F(" · %s · %s", cmp.Or(w.Mode, "new"), text.Plural(w.Pods, "pod")))
	}
	p.Wrap(title...)
	if len(w.Outweighed) > 0 {
		p.Item(ui.MarkWarn, ui.Plain.F("Policy %s wins over %s, by weight or else by name. Only its settings count.", w.Policy, text.List(w.Outweighed, 3)))
	}
	p.Gap()
}

const labelWidth = 7

func (v *view) printReplay(p *ui.Printer, w *explain.Workload) {
	switch {
	case w.Replay == nil && w.State.Orphan != nil:
	case w.Replay == nil && v.WhatIf == nil:
		p.Item(ui.MarkSkip, ui.Plain.Of("There is no receipt to replay yet."))
	case w.Replay == nil || w.Replay.Reproduced && v.WhatIf != nil:
	case w.Replay.Reproduced:
		p.Item(ui.MarkGood, ui.Good.Of("Reproduced:"), ui.Plain.Of(" the stored receipt gives the agent's numbers, to the byte."))
	default:
		p.Item(ui.MarkBad, ui.Bad.Of("Not reproduced:"), ui.Plain.Of(" "+text.Sentence(strings.Join(w.Replay.Problems, "; "))))
	}
}

// printSkipped names what was left out, with each cause once.
func (v *view) printSkipped(p *ui.Printer) {
	if len(v.Skipped) == 0 {
		return
	}
	var things, causes []string
	for _, skipped := range v.Skipped {
		action, cause, _ := strings.Cut(skipped, ": ")
		things = append(things, strings.TrimPrefix(strings.TrimPrefix(action, "cannot list "), "cannot read "))
		if cause != "" && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	line := "Skipped " + text.List(things, 6)
	if len(causes) > 0 {
		line += " (" + strings.Join(causes, "; ") + ")"
	}
	if v.WhatIf == nil && len(v.Workloads) == 1 && !v.past && !v.Workloads[0].Outlook.Recomputed {
		line += ", so the verdict is the agent's last"
	}
	p.Item(ui.MarkSkip, ui.Plain.Of(line+"."))
}

func (v *view) printWhatIf(p *ui.Printer) {
	switch {
	case v.WhatIf == nil:
		return
	case v.WhatIf.New:
		p.Heading("What if", ui.Plain.Of(" this new policy were applied? Nothing is written."))
	case len(v.WhatIf.Settings) == 0:
		p.Heading("What if:", ui.Plain.Of(" no setting differs from today's."))
	default:
		body := p.Heading("What if", ui.Plain.Of(" these settings changed? Nothing is written."))
		for _, change := range v.WhatIf.Settings {
			body.Item(ui.Plain.Of(settingName(change.Setting)+":"),
				ui.Plain.Of(cmp.Or(change.Today, "unset")+" → "), ui.Accent.Of(cmp.Or(change.Value, "unset")))
		}
	}
	p.Gap()
}

func settingName(setting explain.Setting) string {
	return settings.Path(setting.Container, setting.Field)
}

// keySettings are shown even at their built-in values: they decide the most.
var keySettings = []string{
	"metricsSource.historyWindow", "cpu.percentile", "cpu.overhead", "memory.percentile", "memory.overhead", "memory.allowDecrease",
	"updateStrategy.type", "updateStrategy.cooldown",
}

func (v *view) printSettings(p *ui.Printer) {
	if v.Policy == nil {
		return
	}
	table, hidden := ui.Table{Columns: []ui.Column{{}, {}, {Wrap: true}}, InProse: true}, 0
	var long []explain.Setting
	for _, setting := range v.Policy.Settings {
		builtIn := setting.Origin == originBuiltIn || setting.Origin == preview.OriginUnknown
		const widestValue = 16
		switch {
		case !v.wide && strings.HasPrefix(setting.Field, "targetRef."):
		case !v.wide && builtIn && (setting.Origin == preview.OriginUnknown || !slices.Contains(keySettings, setting.Field)):
			hidden++
		case len(setting.Value) > widestValue:
			long = append(long, setting)
		default:
			table.Add(ui.Plain.Of(setting.Field), ui.Plain.Of(setting.Value), origin(setting))
		}
	}
	body := p.Heading("Settings")
	if len(table.Rows) > 0 {
		body.Table(&table)
	}
	for _, setting := range long {
		body.Wrap(ui.Plain.Of(setting.Field+"  "), origin(setting))
		body.Indented(2).Wrap(ui.Plain.Of(setting.Value))
	}
	if v.wide && len(v.Policy.Excluded) > 0 {
		body.Wrap(ui.Dim.Of("Excluded containers: "), ui.Plain.Of(strings.Join(v.Policy.Excluded, ", ")))
	}
	if hidden > 0 {
		body.Wrap(ui.Dim.F("-o wide shows %d more.", hidden))
	}
	for _, warning := range v.Policy.Warnings {
		body.Item(ui.MarkWarn, ui.Plain.Of(text.Sentence(warning)))
	}
}

func origin(setting explain.Setting) ui.Span {
	if setting.Origin == originBuiltIn || setting.Origin == preview.OriginUnknown {
		return ui.Dim.Of(setting.Origin)
	}
	return ui.Accent.Of(setting.Origin)
}

func printNotes(p *ui.Printer, notes []explain.Note, container string, r string) {
	for _, note := range notes {
		if note.Container != container || string(note.Resource) != r || note.Reason == summary.NoteExcluded {
			continue
		}
		mark := ui.MarkSkip
		if note.Warning {
			mark = ui.MarkWarn
		}
		p.Item(mark, ui.Prose(ui.Capital(text.Sentence(note.Message)))...)
	}
}
