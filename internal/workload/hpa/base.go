package hpa

import (
	"maps"
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
)

// Base is a target as a person set it, with the request that it was meant for.
// Every later target comes from it, so that rounding never adds up.
type Base struct {
	Percent int32
	Request int64
	// Containers lists, in order, those whose requests are in Request.
	Containers []string
	// Tuned is the target that the agent last left on the HPA.
	Tuned int32
}

// NewBase takes a target as it stands.
func NewBase(percent int32, share Share) Base {
	return Base{Percent: percent, Request: share.Request, Containers: slices.Sorted(maps.Keys(share.Containers)), Tuned: percent}
}

// Covering adds the request of each container that the pods have gained, once,
// and names those. A base with no list is taken to cover them all.
func (b Base) Covering(share Share) (covering Base, added []string) {
	present := slices.Sorted(maps.Keys(share.Containers))
	if len(b.Containers) == 0 {
		b.Containers = present
		return b, nil
	}
	for _, name := range present {
		if !slices.Contains(b.Containers, name) {
			added, b.Request = append(added, name), add(b.Request, share.Containers[name])
		}
	}
	b.Containers = slices.Sorted(slices.Values(slices.Concat(b.Containers, added)))
	return b, added
}

// Clamp is what keeps a target from its exact value.
type Clamp int

// The clamps.
const (
	Unclamped Clamp = iota
	// AtMin and AtMax are the policy's hpaTargetBounds.
	AtMin
	AtMax
	// AtLimit is the most that usage can pass by enough for the HPA to scale out.
	AtLimit
)

// Retune returns the target at which the HPA scales at the base's usage. At the
// base's own request that is the base's target, whatever the bounds.
func (b Base) Retune(share Share, bounds settings.PercentBounds) (int32, Clamp) {
	if share.Request == b.Request {
		return b.Percent, Unclamped
	}
	percent, clamp := size.MulDivDown(int64(b.Percent), b.Request, share.Request), Unclamped
	if least := int64(bounds.Min); percent < least {
		percent, clamp = least, AtMin
	}
	if most := int64(bounds.Max); most > 0 && percent > most {
		percent, clamp = most, AtMax
	}
	// Four fifths of the limit, unless the owner's own target was as tight.
	if reach := size.MulDivDown(share.Limit, int64(min(max(b.Percent, 80), 100)), share.Request); share.Limit > 0 && percent > reach {
		percent, clamp = reach, AtLimit
	}
	return int32(min(max(percent, 1), math.MaxInt32)), clamp //nolint:gosec // bounded here
}

// Usage is the usage per pod at which a target is reached.
func Usage(percent int32, request int64) int64 { return size.MulDivDown(request, int64(percent), 100) }

// AverageValue returns the target that means the same as the base at every size.
func (b Base) AverageValue(r size.Resource) autoscalingv2.MetricTarget {
	return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: new(size.ToQuantity(r, max(1, Usage(b.Percent, b.Request))))}
}
