package shape

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// fitting is one resource of one container on its way to a legal size.
type fitting struct {
	dest      *Destination
	container *corev1.Container
	r         size.Resource
	// rule is zero without settings.
	rule   settings.Resource
	bounds bounds
	// guaranteed is set when the container's own values make the pod Guaranteed.
	guaranteed bool

	oldRequest, oldLimit int64
	// controlled is set when there is a limit that may move, and derived when
	// it is for Fit to choose.
	controlled, derived bool

	request, limit int64
	// paired is set when the limit was meant to equal the request.
	paired bool
	notes  []v1alpha1.Adjustment
}

// limitSteps run in order, so a later one overrules an earlier one.
var limitSteps = []func(*fitting){
	(*fitting).deriveLimit,
	(*fitting).holdFilledLimit,
	(*fitting).liftThrottledLimit,
	(*fitting).floorWhileHeld,
	(*fitting).floorWithoutStart,
	(*fitting).floorAtCPUPeak,
	(*fitting).floorAtStartingRequest,
	(*fitting).boundLimitByPolicy,
	(*fitting).leaveRoomToScale,
	(*fitting).boundLimitByRange,
	(*fitting).floorAtMemoryPeak,
	(*fitting).floorAtHeap,
	(*fitting).floorAtRuntime,
	(*fitting).floorAtPlatform,
}

// newFitting returns nil where there is nothing to fit.
func newFitting(want v1alpha1.Size, dest *Destination, c *corev1.Container, r size.Resource) *fitting {
	present, exists := dest.Present[c.Name]
	f := &fitting{
		dest: dest, container: c, r: r,
		oldRequest: present.Request(r), oldLimit: present.Limit(r),
		request: want.Request(r), limit: want.Limit(r),
	}
	if !exists || f.request == 0 || (f.request == f.oldRequest && f.limit == f.oldLimit) {
		return nil
	}
	if dest.Settings == nil {
		f.controlled = f.limit > 0 && (f.oldLimit > 0 || !dest.Live)
	} else {
		if !dest.Settings.Controls(c.Name, r) {
			return nil
		}
		f.rule = dest.Settings.For(c.Name).Of(r)
		f.controlled = f.rule.ControlsLimit && f.oldLimit > 0
	}
	f.derived = f.controlled && f.limit == 0
	if !f.controlled {
		f.limit = f.oldLimit
	}
	return f
}

func (f *fitting) run() {
	if f.cannotResize() {
		f.request, f.limit = f.oldRequest, f.oldLimit
		return
	}
	f.keepRequestInEnvironment()
	f.boundRequestByRange()
	if f.controlled {
		for _, step := range limitSteps {
			step(f)
		}
	} else {
		f.noteThrottlingLimit()
	}
	f.keepEqual()
	f.keepWholeCores()
	f.keepRangeRatio()
	f.clampRequest()
}

// cannotResize reports whether a running container cannot take this change at all.
func (f *fitting) cannotResize() bool {
	switch {
	case !f.dest.Live:
		return false
	case f.oldRequest == 0:
		f.note(v1alpha1.ReasonRequestMissing, "the container has no %s request, and one added in place could not be taken back; "+
			"put %s in the pod template, as the plugin's diff command does", f.r, f.format(f.request))
	case workload.IsSidecar(f.dest.Spec, f.container.Name) && !f.dest.Cluster.ResizesSidecars():
		f.note(v1alpha1.ReasonSidecarNotResizable, "%s cannot resize a native sidecar in place", f.dest.Cluster.Name())
	default:
		return false
	}
	return true
}

func (f *fitting) deriveLimit() {
	multiplier := f.rule.LimitMultiplier
	raisesRequest := f.guaranteed && f.r == size.Memory
	switch {
	case !f.derived:
	case multiplier > 0 && raisesRequest:
		f.limit = f.multiplyGuaranteed(multiplier)
	case multiplier > 0:
		f.limit = f.scale(int64(multiplier), int64(size.One))
	case f.guaranteed:
		f.limit = f.request
	case f.request == f.oldRequest:
		f.limit = f.oldLimit
	default:
		f.limit = f.limitAtRatio()
	}
	f.paired = f.limit == f.request || (f.derived && raisesRequest)
}

// multiplyGuaranteed keeps the multiplier from compounding: the wanted request
// steps from the present one, which was multiplied already.
func (f *fitting) multiplyGuaranteed(multiplier size.Ratio) int64 {
	if target := f.dest.Target[f.container.Name].Request(f.r); target > 0 {
		return max(f.request, size.RoundUp(f.r, multiplier.Of(min(f.request, target))))
	}
	limit := f.scale(int64(multiplier), int64(size.One))
	if f.request <= f.oldRequest {
		return min(limit, f.oldLimit)
	}
	return limit
}

func (f *fitting) limitAtRatio() int64 {
	template := f.dest.Template[f.container.Name]
	request, limit := template.Request(f.r), template.Limit(f.r)
	if request == 0 || limit == 0 {
		request, limit = f.oldRequest, f.oldLimit
	}
	switch request {
	case 0:
		return max(limit, f.request)
	case f.request:
		return limit
	default:
		return f.scale(limit, request)
	}
}

// scale leaves a ratio of one exact, so that a request which is not a whole Mi
// still equals its limit.
func (f *fitting) scale(numerator, denominator int64) int64 {
	if numerator == denominator {
		return f.request
	}
	return size.RoundUp(f.r, size.MulDivUp(f.request, numerator, denominator))
}

func (f *fitting) boundLimitByPolicy() {
	if minimum := f.rule.MinLimit; f.limit < minimum {
		f.setLimit(minimum, v1alpha1.ReasonLimitBounded, string(f.r)+".minLimit")
	}
	if maximum := f.rule.MaxLimit; maximum > 0 && f.limit > maximum {
		f.setLimit(maximum, v1alpha1.ReasonLimitBounded, string(f.r)+".maxLimit")
	}
}

// keepEqual lets the request follow a limit that was raised. Memory's does so in
// any class: its owner chose that the container is never evicted for using it.
func (f *fitting) keepEqual() {
	template := f.dest.Template[f.container.Name]
	switch {
	case !f.paired || f.request >= f.limit:
	case f.guaranteed:
		f.setRequest(f.limit, v1alpha1.ReasonGuaranteedKept, "a Guaranteed pod's request must equal its limit")
	case f.tuning(size.Memory) && f.oldRequest == f.oldLimit && template.MemoryRequest == template.MemoryLimit:
		f.setRequest(f.limit, verdict.ReasonEqualMemoryKept, "the request equals the limit, and stays so")
	}
}

// keepWholeCores stops at two, since the next step from one core would be a fraction.
func (f *fitting) keepWholeCores() {
	const least = 2 * size.Core
	if !f.dest.WholeCores || f.r != size.CPU || !f.guaranteed || f.request != f.limit || f.oldRequest < least || f.oldRequest%size.Core != 0 {
		return
	}
	whole := size.MulDivUp(f.request, 1, size.Core) * size.Core
	for _, most := range []int64{f.rule.MaxAllowed, f.rule.MaxLimit} {
		if most > 0 && whole > max(most, f.oldRequest) {
			whole -= size.Core
			break
		}
	}
	if whole = max(whole, least); whole != f.request {
		f.setRequest(whole, verdict.ReasonWholeCoresKept, "a Guaranteed container keeps whole cores, which the kubelet may pin")
		f.limit = whole
	}
}

func (f *fitting) clampRequest() {
	switch limit := f.effectiveLimit(); {
	case limit == 0 || f.request <= limit:
	case f.limit == 0:
		f.setRequest(limit, v1alpha1.ReasonRequestClamped, "new pods get that limit from LimitRange "+f.bounds.defaultLimit.source)
	case f.controlled || f.dest.Settings == nil:
		f.setRequest(limit, v1alpha1.ReasonRequestClamped, "a request cannot exceed its limit")
	default:
		f.setRequest(limit, v1alpha1.ReasonRequestClamped,
			fmt.Sprintf("a request cannot exceed its limit; raise the limit, or set %s.controlledValues: RequestsAndLimits", f.r))
	}
}

// effectiveLimit includes the default that a pod made from a template will get.
func (f *fitting) effectiveLimit() int64 {
	if f.dest.Live {
		return f.limit
	}
	return cmp.Or(f.limit, f.bounds.defaultLimit.amount)
}

func (f *fitting) setRequest(request int64, reason v1alpha1.Reason, why string) {
	f.note(reason, "request %s, not %s: %s", f.format(request), f.format(f.request), why)
	f.request = request
}

func (f *fitting) setLimit(limit int64, reason v1alpha1.Reason, why string) {
	f.note(reason, "limit %s, not %s: %s", f.format(limit), f.format(f.limit), why)
	f.limit = limit
}

func (f *fitting) note(reason v1alpha1.Reason, format string, args ...any) {
	f.notes = append(f.notes, v1alpha1.Adjustment{Resource: f.r, Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func (f *fitting) format(amount int64) string { return size.Format(f.r, amount) }
