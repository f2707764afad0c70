package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// The reasons of notes, besides those of Fit's adjustments.
const (
	NoteShortOfTarget  v1alpha1.Reason = "ShortOfTarget"
	NoteTargetFitted   v1alpha1.Reason = "TargetFitted"
	NotePeakNotCovered v1alpha1.Reason = "PeakNotCovered"
	NoteSkew           v1alpha1.Reason = "Skew"
	NoteThrottled      v1alpha1.Reason = "Throttled"
	NoteStartup        v1alpha1.Reason = "StartupExcluded"
	NoteOOMFloor       v1alpha1.Reason = "OOMFloor"
	NotePending        v1alpha1.Reason = "Pending"
	NoteExcluded       v1alpha1.Reason = "Excluded"
	NoteCanary         v1alpha1.Reason = "Canary"
	NoteBoost          v1alpha1.Reason = "StartupBoost"
	NoteBackoff        v1alpha1.Reason = "Backoff"
	NoteOutranked      v1alpha1.Reason = "Outranked"
)

// notesOf remarks on what the numbers alone do not say. d may be nil.
func notesOf(status *v1alpha1.AttuneWorkloadStatus, d *decision, now time.Time) []explain.Note {
	notes := slices.Concat(stateNotes(&status.State, now), receiptNotes(status.Receipt))
	for _, c := range status.Containers {
		for _, adjustment := range c.Adjustments {
			notes = append(notes, explain.Note{
				Container: c.Name, Resource: adjustment.Resource, Reason: adjustment.Reason, Warning: true, Message: adjustment.Message,
			})
		}
		for _, r := range size.Resources {
			if message := fittedTarget(&c, r, status.Receipt.Derivation(c.Name, r)); message != "" {
				notes = append(notes, explain.Note{Container: c.Name, Resource: r, Reason: NoteTargetFitted, Warning: true, Message: message})
			}
			if c.Pending != nil && c.Pending.Request(r) != c.Current.Request(r) {
				notes = append(notes, explain.Note{Container: c.Name, Resource: r, Reason: NotePending, Warning: true, Message: fmt.Sprintf(
					"A resize to %s is pending: the kubelet has not applied it.", text.Size(r, c.Pending.Request(r)))})
			}
		}
	}
	if d != nil && d.Settings.Value != nil && d.Workload.Value != nil {
		notes = slices.Concat(notes, boostNotes(d, now), exclusionNotes(d), sourceNotes(d.Settings.Value))
	}
	return notes
}

// fittedTarget speaks for a target that Fit moved, where no adjustment of the next size does.
func fittedTarget(c *v1alpha1.ContainerSizes, r size.Resource, d *v1alpha1.Derivation) string {
	told := slices.ContainsFunc(c.Adjustments, func(a v1alpha1.Adjustment) bool { return a.Resource == r })
	switch {
	case told || d == nil || c.Target == nil || c.Target.Request(r) == d.Target:
		return ""
	case c.Target.Request(r) < d.Target && c.Target.Request(r) == c.Target.Limit(r):
		return fmt.Sprintf("Usage calls for %s, but the request stops at the limit of %s. Raise the limit, or let Attune do it with `%s.controlledValues: RequestsAndLimits`.",
			text.Size(r, d.Target), text.Size(r, c.Target.Limit(r)), r)
	}
	return fmt.Sprintf("Usage calls for %s. The nearest request that the pod and its namespace allow is %s.",
		text.Size(r, d.Target), text.Size(r, c.Target.Request(r)))
}

func receiptNotes(receipt *v1alpha1.Receipt) []explain.Note {
	if receipt == nil {
		return nil
	}
	var notes []explain.Note
	for _, c := range receipt.Containers {
		for _, r := range size.Resources {
			note := func(reason v1alpha1.Reason, warning bool, format string, args ...any) {
				notes = append(notes, explain.Note{Container: c.Name, Resource: r, Reason: reason, Warning: warning, Message: fmt.Sprintf(format, args...)})
			}
			if d := c.Of(r); d != nil && d.Restraint != "" {
				note(NoteShortOfTarget, d.Restraint == v1alpha1.RestraintHold, "Next is not the target: %s.", recommend.Gap(r, d))
			}
			usage := recommend.UsageOf(&receipt.Evidence, c.Name, r)
			if usage == nil {
				continue
			}
			if receipt.Algorithm == recommend.Algorithm {
				if peak := recommend.PeakNotCovered(receipt, c.Name, r); peak != nil {
					note(NotePeakNotCovered, true, "The target does not cover the peak of %s. To cover it, set %s.", text.Size(r, peak.Peak), remedies(peak))
				}
			}
			if skew := usage.Skew; skew != nil {
				note(NoteSkew, true, "Usage is uneven: %s uses %s, and the median of %s is %s. All pods get one size.",
					skew.Pod, text.Size(r, skew.Busiest), text.Plural(skew.Pods, "pod"), text.Size(r, skew.Typical))
			}
			if recommend.Throttled(usage) {
				note(NoteThrottled, true, "The limit caps usage: %s of CPU periods are throttled.", text.Percent(size.Ratio(usage.Throttled)))
			}
			if usage.StartupExcluded > 0 {
				note(NoteStartup, false, "Left out as startup: %s.", text.Plural(usage.StartupExcluded, "sample"))
			}
		}
	}
	return notes
}

func remedies(peak *recommend.UncoveredPeak) string {
	options := make([]string, len(peak.Fixes))
	for i, remedy := range peak.Fixes {
		options[i] = "`" + remedy.String() + "`"
	}
	switch either := strings.Join(options, " or "); {
	case peak.Ceiling == nil:
		return either
	case either == "":
		return "`" + peak.Ceiling.String() + "`"
	default:
		return "`" + peak.Ceiling.String() + "`, and " + either
	}
}

func stateNotes(state *v1alpha1.State, now time.Time) []explain.Note {
	var notes []explain.Note
	if open := state.Open; open != nil && open.Canary != nil {
		message := fmt.Sprintf("The canary of change %d began %s on %s; %d passed observation.",
			open.ID, text.Relative(open.Canary.StartedAt.Time, now), text.List(open.Canary.Pods, 3), open.Passed)
		if open.Canary.Promoted {
			message = fmt.Sprintf("The canary of change %d is promoted, and the other pods follow.", open.ID)
		}
		notes = append(notes, explain.Note{Reason: NoteCanary, Message: message})
	}
	if reverts := state.ConsecutiveReverts; reverts > 0 {
		notes = append(notes, explain.Note{Reason: NoteBackoff, Warning: true, Message: fmt.Sprintf(
			"The cooldown is %d times as long after %s, until a change passes.", settings.Backoff(reverts), text.Plural(reverts, "revert"))})
	}
	for _, floor := range state.OOMBumps {
		if floor.HoldUntil.After(now) {
			notes = append(notes, explain.Note{Container: floor.Container, Resource: size.Memory, Reason: NoteOOMFloor, Warning: true, Message: fmt.Sprintf(
				"OOM-killed %s. After %s from %s, the request stays at %s or more until %s.", text.Relative(floor.KilledAt.Time, now),
				text.Plural(floor.Count, "bump"), floor.Origin, floor.Request, text.Clock(floor.HoldUntil.Time, now))})
		}
	}
	return notes
}

func boostNotes(d *decision, now time.Time) []explain.Note {
	boost := d.Settings.Value.StartupBoost
	if boost == nil {
		return nil
	}
	message := fmt.Sprintf("A starting pod gets %s times its CPU for %s.", boost.Multiplier, text.Duration(boost.Duration))
	var boosted []string
	var last time.Time
	for _, pod := range d.Pods.Value {
		if pod.Boost != nil && !pod.Boost.Ended && pod.Live() {
			if boosted = append(boosted, pod.Name); pod.Boost.Until.After(last) {
				last = pod.Boost.Until
			}
		}
	}
	if len(boosted) > 0 {
		message += fmt.Sprintf(" Boosted now: %s, until %s.", text.List(boosted, 3), text.Clock(last, now))
	}
	return []explain.Note{{Reason: NoteBoost, Message: message}}
}

// exclusionNotes looks at the pods too: a sidecar is often injected.
func exclusionNotes(d *decision) []explain.Note {
	var names []string
	for container := range workload.Containers(&d.Workload.Value.Template.Spec) {
		names = append(names, container.Name)
	}
	for _, pod := range d.Pods.Value {
		for container := range workload.Containers(&pod.Spec) {
			names = append(names, container.Name)
		}
	}
	slices.Sort(names)
	var notes []explain.Note
	for _, name := range slices.Compact(names) {
		if why, excluded := d.Settings.Value.Excluded(name); excluded {
			notes = append(notes, explain.Note{Container: name, Reason: NoteExcluded, Message: string(why)})
		}
	}
	return notes
}
