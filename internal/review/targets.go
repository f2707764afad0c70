package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
)

// alongside names what must move with a request, so that a fix does not bring on the next finding.
func (c *Change) alongside(container string, r size.Resource, request int64) string {
	after, also := c.podOf(c.Proposed), ""
	if limit := after.sizes[container].Limit(r); limit > 0 && request > limit {
		also = ", with a limit of at least that"
	}
	if workload.QoS(after.spec, after.sizes) == corev1.PodQOSGuaranteed {
		also = ", with an equal limit to stay Guaranteed"
	}
	for i := range c.Proposed.HPAs {
		if slices.ContainsFunc(hpa.Targets(&c.Proposed.HPAs[i]), func(t hpa.Target) bool { return hpa.Counts(t.HPAMetric, container, r) }) {
			return also + ", and move the target of HPA " + c.Proposed.HPAs[i].Name + " with it"
		}
	}
	return also
}

// worthSaying is the monthly cost, in millionths of a dollar, from which an excess is a finding.
const worthSaying = 10_000_000

// oversized gives one finding for a container, at the resource whose excess costs more.
func (c *Change) oversized(h *History, after pod, container string) []Finding {
	var excesses, fixes []string
	var field Field
	var total, most int64
	for _, r := range size.Resources {
		s, d := after.sizes[container], h.derivation(container, r)
		// Under a hold the samples understate the need.
		if d == nil || len(d.Holds) > 0 {
			continue
		}
		target := c.atLeastPeak(h, container, r, d.Target)
		lowered := pod{after.spec, maps.Clone(after.sizes)}
		lowered.sizes[container] = s.With(r, target, s.Limit(r))
		saved := c.price(c.Proposed, after.footprint()) - c.price(c.Proposed, lowered.footprint())
		if s.Request(r) <= 2*target || saved <= 0 {
			continue
		}
		if total += saved; saved > most {
			most, field = saved, Field{container, r, false}
		}
		excesses = append(excesses, fmt.Sprintf("%s of %s for a target of %s", text.Size(r, s.Request(r)), noun(r), size.Format(r, target)))
		fixes = append(fixes, fmt.Sprintf("Request %s of %s%s.", size.Format(r, target), noun(r), c.alongside(container, r, target)))
	}
	if total <= worthSaying {
		return nil
	}
	return []Finding{field.finding(Oversized, Warning, "The container requests %s. The excess costs %s a month over %s.",
		strings.Join(excesses, ", and "), text.Dollars(total), text.Plural(c.Proposed.Replicas, "pod")).fix("%s", strings.Join(fixes, " "))}
}

// atLeastPeak raises a request that is also the limit, as in a Guaranteed pod, clear of the peak.
func (c *Change) atLeastPeak(h *History, container string, r size.Resource, request int64) int64 {
	if after, used := c.podOf(c.Proposed), h.busiest(container, r); len(used.Values) > 0 && workload.QoS(after.spec, after.sizes) == corev1.PodQOSGuaranteed {
		return max(request, c.roomFor(container, r, slices.Max(used.Values)))
	}
	return request
}

// roomFor is a limit that leaves the policy's overhead above a peak.
func (c *Change) roomFor(container string, r size.Resource, peak int64) int64 {
	return size.RoundUp(r, (size.One + c.Settings.For(container).Of(r).Overhead).Of(peak))
}
