package explain

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/explain"
)

func replayOf(receipt *v1alpha1.Receipt, mismatches []string) *explain.Replay {
	outcome := recommend.Replay(receipt)
	replay := &explain.Replay{Algorithm: receipt.Algorithm}
	if !outcome.Reproduced {
		replay.Problems = []string{outcome.Message}
	} else {
		replay.Problems = mismatches
	}
	replay.Reproduced = len(replay.Problems) == 0
	return replay
}

// results pairs each size that a record shows with the receipt's request behind it.
var results = []struct {
	name    string
	shown   func(*v1alpha1.ContainerSizes) *v1alpha1.Size
	derived func(*v1alpha1.Derivation) int64
}{
	{"next", func(c *v1alpha1.ContainerSizes) *v1alpha1.Size { return c.Next }, func(d *v1alpha1.Derivation) int64 { return d.Next }},
	{"target", func(c *v1alpha1.ContainerSizes) *v1alpha1.Size { return c.Target }, func(d *v1alpha1.Derivation) int64 { return d.Target }},
	{"suggested", unheld, func(d *v1alpha1.Derivation) int64 { return d.Uncapped }},
}

// unheld is the suggested size before the gates, whose holds no receipt gives.
func unheld(c *v1alpha1.ContainerSizes) *v1alpha1.Size {
	if c.Suggested == nil {
		return nil
	}
	return new(advice.Wanted(c))
}

// sizeMismatches lists the requests that a record shows and its receipt does not
// give. Fit may move a request, to a limit or into a LimitRange, so one that
// differs is a mismatch only if deciding again does not give it either. With no
// decision, every difference is listed, as a reason to make one.
func sizeMismatches(status *v1alpha1.AttuneWorkloadStatus, now *preview.Decision) []string {
	var mismatches []string
	for i := range status.Containers {
		c := &status.Containers[i]
		for _, r := range size.Resources {
			derivation := status.Receipt.Derivation(c.Name, r)
			for k, result := range results {
				if derivation == nil || result.shown(c) == nil {
					continue
				}
				shown, derived := result.shown(c).Request(r), result.derived(derivation)
				if shown != derived && (now == nil || !accountsFor(now, c, r, k, derivation)) {
					mismatches = append(mismatches, fmt.Sprintf("%s %s %s: the record shows %s, and its receipt gives %s",
						c.Name, r, result.name, size.Format(r, shown), size.Format(r, derived)))
				}
			}
		}
	}
	return mismatches
}

// accountsFor reports whether Fit explains a shown request. Where the cluster has
// moved on, or cannot be read, an adjustment on record has to do.
func accountsFor(d *preview.Decision, c *v1alpha1.ContainerSizes, r size.Resource, k int, stored *v1alpha1.Derivation) bool {
	result, fresh := results[k], &d.Plan.Status
	shown := result.shown(c)
	i := slices.IndexFunc(fresh.Containers, func(other v1alpha1.ContainerSizes) bool { return other.Name == c.Name })
	derivation := fresh.Receipt.Derivation(c.Name, r)
	if d.Settings.Known() && d.Workload.Value != nil && d.Pods.Known() && d.LimitRanges.Known() &&
		i >= 0 && derivation != nil && result.derived(derivation) == result.derived(stored) {
		again := result.shown(&fresh.Containers[i])
		return again != nil && again.Request(r) == shown.Request(r)
	}
	return len(c.Adjustments) > 0 || shown.Request(r) == shown.Limit(r) || result.name != "next" && !d.LimitRanges.Known() ||
		result.name == "suggested" && (stored.Parameters.Risk != "" || len(c.Held) > 0)
}
