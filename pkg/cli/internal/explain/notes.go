package explain

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// notesOf remarks on what the numbers alone do not say. d may be nil.
func notesOf(status *v1alpha1.AttuneWorkloadStatus, d *preview.Decision, now time.Time) []explain.Note {
	notes := slices.Concat(stateNotes(&status.State, now), summary.ReceiptNotes(status.Receipt), summary.HeldNotes(status))
	for _, c := range status.Containers {
		if c.Uncontrolled != "" {
			notes = append(notes, explain.Note{
				Container: c.Name, Resource: c.Uncontrolled, Reason: summary.NoteUncontrolled, Message: "It is left alone: controlledResources does not name it.",
			})
		}
		for _, adjustment := range c.Adjustments {
			notes = append(notes, explain.Note{
				Container: c.Name, Resource: adjustment.Resource, Reason: adjustment.Reason, Warning: true, Message: adjustment.Message,
			})
		}
		for _, r := range size.Resources {
			if message := summary.FittedTarget(&c, r, status.Receipt.Derivation(c.Name, r)); message != "" {
				notes = append(notes, explain.Note{Container: c.Name, Resource: r, Reason: summary.NoteTargetFitted, Warning: true, Message: message})
			}
			if c.Pending != nil && c.Pending.Request(r) != c.Current.Request(r) {
				notes = append(notes, explain.Note{Container: c.Name, Resource: r, Reason: summary.NotePending, Warning: true, Message: fmt.Sprintf(
					"A resize to %s is pending: the kubelet has not applied it.", text.Size(r, c.Pending.Request(r)))})
			}
		}
	}
	if d != nil && d.Settings.Value != nil && d.Workload.Value != nil {
		notes = slices.Concat(notes, boostNotes(d, now), exclusionNotes(d), sourceNotes(d.Settings.Value))
	}
	return notes
}

func stateNotes(state *v1alpha1.State, now time.Time) []explain.Note {
	var notes []explain.Note
	if open := state.Open; open != nil && open.Canary != nil {
		message := fmt.Sprintf("The canary of change %d began %s on %s; %d passed observation.",
			open.ID, text.Relative(open.Canary.StartedAt.Time, now), text.List(open.Canary.Pods, 3), open.Passed)
		if open.Canary.Promoted {
			message = fmt.Sprintf("The canary of change %d is promoted, and the other pods follow.", open.ID)
		}
		notes = append(notes, explain.Note{Reason: summary.NoteCanary, Message: message})
	}
	if reverts := state.ConsecutiveReverts; reverts > 0 {
		notes = append(notes, explain.Note{Reason: summary.NoteBackoff, Warning: true, Message: fmt.Sprintf(
			"The cooldown is %d times as long after %s, until a change passes.", settings.Backoff(reverts), text.Plural(reverts, "revert"))})
	}
	for _, b := range state.BackUps {
		notes = append(notes, explain.Note{Container: b.Container, Resource: b.Resource, Reason: summary.NoteBackUp, Warning: true, Message: fmt.Sprintf(
			"Usage outgrew the lowered request, which went back up to %s %s.", text.Size(b.Resource, b.Request), text.Relative(b.At.Time, now))})
	}
	for _, floor := range state.OOMBumps {
		if floor.HoldUntil.After(now) {
			notes = append(notes, explain.Note{Container: floor.Container, Resource: size.Memory, Reason: summary.NoteOOMFloor, Warning: true, Message: fmt.Sprintf(
				"OOM-killed %s. After %s from %s, the request stays at %s or more until %s.", text.Relative(floor.KilledAt.Time, now),
				text.Plural(floor.Count, "bump"), floor.Origin, floor.Request, text.Clock(floor.HoldUntil.Time, now))})
		}
	}
	return notes
}

func boostNotes(d *preview.Decision, now time.Time) []explain.Note {
	boost := d.Settings.Value.StartupBoost
	if boost == nil {
		return heavyStartNotes(d.Plan.Status.Receipt)
	}
	message := fmt.Sprintf("A starting pod gets %s times its CPU for %s.", boost.Multiplier, text.Duration(boost.Duration))
	var boosted []string
	var last time.Time
	own, _ := d.OwnPods()
	for _, pod := range own {
		if pod.Boost != nil && !pod.Boost.Ended && pod.Live() {
			if boosted = append(boosted, pod.Name); pod.Boost.Until.After(last) {
				last = pod.Boost.Until
			}
		}
	}
	if len(boosted) > 0 {
		message += fmt.Sprintf(" Boosted now: %s, until %s.", text.List(boosted, 3), text.Clock(last, now))
	}
	return []explain.Note{{Reason: summary.NoteBoost, Message: message}}
}

func heavyStartNotes(receipt *v1alpha1.Receipt) (notes []explain.Note) {
	for _, start := range recommend.HeavyStarts(receipt) {
		notes = append(notes, explain.Note{Container: start.Container, Resource: size.CPU, Reason: summary.NoteHeavyStart, Warning: true, Message: fmt.Sprintf(
			"Its first minutes use %s, which does not raise the request. A new pod keeps its template's CPU for them, where there is room. To reserve what they use, set `cpu.startupBoost: {multiplier: \"%d\", duration: 5m}`.",
			text.Size(size.CPU, start.Peak), start.Multiplier)})
	}
	return notes
}

// exclusionNotes looks at the pods too: a sidecar is often injected.
func exclusionNotes(d *preview.Decision) []explain.Note {
	var names []string
	for container := range workload.Containers(&d.Workload.Value.Template.Spec) {
		names = append(names, container.Name)
	}
	own, _ := d.OwnPods()
	for _, pod := range own {
		for container := range workload.Containers(&pod.Spec) {
			names = append(names, container.Name)
		}
	}
	slices.Sort(names)
	var notes []explain.Note
	for _, name := range slices.Compact(names) {
		if why, excluded := d.Settings.Value.Excluded(name); excluded {
			notes = append(notes, explain.Note{Container: name, Reason: summary.NoteExcluded, Message: string(why)})
		}
	}
	return notes
}

// noteUnchecked is for a check after a resize that the backend cannot serve.
const noteUnchecked v1alpha1.Reason = "Unchecked"

func sourceNotes(s *settings.Settings) (notes []explain.Note) {
	unchecked := func(data, check string) {
		notes = append(notes, explain.Note{Reason: noteUnchecked, Warning: true, Message: fmt.Sprintf(
			"The %s source cannot supply %s data, so %s not checked after a resize.", s.Metrics.Backend, data, check)})
	}
	able := open.AbilitiesOf(s.Metrics.Backend)
	if !able.Throttling {
		unchecked("throttling", "throttling is")
	}
	if !able.SLOs && len(s.Update.SLOGuardrails) > 0 {
		unchecked("SLO", "the guardrails are")
	}
	return notes
}
