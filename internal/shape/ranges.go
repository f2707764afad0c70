package shape

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// bound is a value from a LimitRange, with that range's name. Zero is no bound.
type bound struct {
	amount int64
	source string
}

// bounds is the strictest of all LimitRanges, for one resource.
type bounds struct {
	minimum, maximum bound
	// ratio is maxLimitRequestRatio in thousandths.
	ratio                        bound
	defaultRequest, defaultLimit bound
}

func containerBounds(ranges []corev1.LimitRange, r size.Resource) bounds {
	return combine(ranges, corev1.LimitTypeContainer, r)
}

func combine(ranges []corev1.LimitRange, kind corev1.LimitType, r size.Resource) bounds {
	var b bounds
	for i := range ranges {
		name := ranges[i].Name
		for _, item := range ranges[i].Spec.Limits {
			if item.Type != kind {
				continue
			}
			if minimum := size.In(item.Min, r); minimum > b.minimum.amount {
				b.minimum = bound{minimum, name}
			}
			ratio := item.MaxLimitRequestRatio[r]
			b.ratio.lower(ratio.MilliValue(), name)
			b.maximum.lower(size.In(item.Max, r), name)
			// Kubernetes does not say which of several defaults wins.
			b.defaultLimit.lower(size.In(item.Default, r), name)
			b.defaultRequest.lower(size.In(item.DefaultRequest, r), name)
		}
	}
	return b
}

func (b *bound) lower(amount int64, source string) {
	if amount > 0 && (b.amount == 0 || amount < b.amount) {
		*b = bound{amount, source}
	}
}

// breaksRatio uses the API server's floating-point comparison, which refuses
// some sizes that are exactly at the ratio.
func (b *bounds) breaksRatio(request, limit int64) bool {
	return b.ratio.amount > 0 && (request == 0 || limit == 0 || float64(limit)/float64(request)*1000 > float64(b.ratio.amount))
}

func (b *bounds) formatRatio() string {
	return fmt.Sprintf("maxLimitRequestRatio of %s", size.RatioOf(b.ratio.amount, 1000))
}

func (f *fitting) boundRequestByRange() {
	// A wanted limit that equalled the request moves with it.
	follows := f.controlled && f.limit == f.request
	f.bounds.clamp(&f.request, f.setRequest)
	if follows {
		f.limit = f.request
	}
}

func (f *fitting) boundLimitByRange() {
	b := &f.bounds
	if f.derived && !f.paired && b.breaksRatio(f.request, f.limit) {
		limit := size.RoundDown(f.r, size.MulDivDown(f.request, b.ratio.amount, 1000))
		// A CPU limit that is held above the peak stays; the request rises instead.
		if limit = max(limit, f.request); f.r == size.Memory || limit > f.peak() {
			f.setLimit(limit, v1alpha1.ReasonLimitRangeApplied, fmt.Sprintf("LimitRange %s has a %s", b.ratio.source, b.formatRatio()))
		}
	}
	b.clamp(&f.limit, f.setLimit)
}

// clamp keeps an amount within the minimum and the maximum. set must write it.
func (b *bounds) clamp(amount *int64, set func(amount int64, reason v1alpha1.Reason, why string)) {
	if *amount < b.minimum.amount {
		set(b.minimum.amount, v1alpha1.ReasonLimitRangeApplied, "the minimum of LimitRange "+b.minimum.source)
	}
	if b.maximum.amount > 0 && *amount > b.maximum.amount {
		set(b.maximum.amount, v1alpha1.ReasonLimitRangeApplied, "the maximum of LimitRange "+b.maximum.source)
	}
}

func (f *fitting) keepRangeRatio() {
	b, limit := &f.bounds, f.effectiveLimit()
	if limit == 0 || !b.breaksRatio(f.request, limit) {
		return
	}
	request := size.RoundUp(f.r, size.MulDivUp(limit, 1000, b.ratio.amount))
	if b.breaksRatio(request, limit) {
		request += size.Unit(f.r)
	}
	f.setRequest(min(request, limit), v1alpha1.ReasonLimitRangeApplied,
		fmt.Sprintf("the limit is %s, and LimitRange %s has a %s", f.format(limit), b.ratio.source, b.formatRatio()))
}
