package summary

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// The reasons of notes, besides those of Fit's adjustments.
const (
	NoteShortOfTarget  v1alpha1.Reason = "ShortOfTarget"
	NoteTargetFitted   v1alpha1.Reason = "TargetFitted"
	NotePeakNotCovered v1alpha1.Reason = "PeakNotCovered"
	noteSkew           v1alpha1.Reason = "Skew"
	noteThrottled      v1alpha1.Reason = "Throttled"
	noteStartup        v1alpha1.Reason = "StartupExcluded"
	noteImpossible     v1alpha1.Reason = "ImpossibleSamples"
	NoteHeavyStart     v1alpha1.Reason = "HeavyStart"
	NoteBackUp         v1alpha1.Reason = "BackUp"
	NoteOOMFloor       v1alpha1.Reason = "OOMFloor"
	NotePending        v1alpha1.Reason = "Pending"
	NoteExcluded       v1alpha1.Reason = "Excluded"
	NoteUncontrolled   v1alpha1.Reason = "Uncontrolled"
	NoteCanary         v1alpha1.Reason = "Canary"
	NoteBoost          v1alpha1.Reason = "StartupBoost"
	NoteBackoff        v1alpha1.Reason = "Backoff"
	NotePodLevelWaste  v1alpha1.Reason = "PodLevelWaste"
	NoteFreesNoNode    v1alpha1.Reason = "FreesNoNode"
	NoteOutranked      v1alpha1.Reason = "Outranked"
)

// FittedTarget explains a target that Fit moved, unless an adjustment of the next size does.
func FittedTarget(c *v1alpha1.ContainerSizes, r size.Resource, d *v1alpha1.Derivation) string {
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

// ReceiptNotes remarks on the usage and the steps in a receipt.
func ReceiptNotes(receipt *v1alpha1.Receipt) []explain.Note {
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
			if recommend.Knows(receipt) {
				if peak := recommend.PeakNotCovered(receipt, c.Name, r); peak != nil {
					note(NotePeakNotCovered, true, "The target does not cover the peak of %s. To cover it, set %s.", text.Size(r, peak.Peak), remedies(peak))
				}
			}
			if skew := usage.Skew; skew != nil {
				note(noteSkew, true, "Usage is uneven: %s uses %s, and the median of %s is %s. All pods get one size.",
					skew.Pod, text.Size(r, skew.Busiest), text.Plural(skew.Pods, "pod"), text.Size(r, skew.Typical))
			}
			if recommend.Throttled(usage) {
				note(noteThrottled, true, "The limit caps usage: %s of CPU periods are throttled.", text.Percent(size.Ratio(usage.Throttled)))
			}
			if usage.Impossible > 0 {
				note(noteImpossible, true, "Left out as larger than any node: %s.", text.Plural(usage.Impossible, "sample"))
			}
			if usage.StartupExcluded > 0 {
				note(noteStartup, false, "Left out as startup: %s.", text.Plural(usage.StartupExcluded, "sample"))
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

// HeldNotes says what a record keeps out of its suggested size and its saving.
func HeldNotes(status *v1alpha1.AttuneWorkloadStatus) (notes []explain.Note) {
	for _, h := range advice.StoredHolds(status.Containers) {
		v := h.Verdicts[0]
		message := fmt.Sprintf("%s is kept out of Git and of the saving", text.Size(h.Resource, h.To.Request(h.Resource)))
		if len(verdict.Find(status, v.Reason)) == 0 {
			message += ": " + v.Message
		} else {
			message += " (" + string(v.Reason) + ")"
		}
		notes = append(notes, explain.Note{Container: h.Container, Resource: h.Resource, Reason: v.Reason, Warning: true, Message: text.Sentence(message)})
	}
	return notes
}
