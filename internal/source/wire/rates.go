package wire

import (
	"cmp"
	"maps"
	"sync"
	"weak"

	"golang.org/x/time/rate"
)

// Rates gives all sources at one address the same rate limit, so that varying a
// header does not multiply the load on a server. The zero value is ready.
type Rates struct {
	mu       sync.Mutex
	limiters map[string]weak.Pointer[rate.Limiter]
}

// At returns the limits for an address. A nil Rates shares nothing.
func (r *Rates) At(address string, limits Limits) Limits {
	if limits = limits.WithDefaults(); r == nil {
		return limits
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if limits.shared = r.limiters[address].Value(); limits.shared != nil {
		return limits
	}
	if r.limiters == nil {
		r.limiters = map[string]weak.Pointer[rate.Limiter]{}
	}
	maps.DeleteFunc(r.limiters, func(_ string, held weak.Pointer[rate.Limiter]) bool { return held.Value() == nil })
	limits.shared = limits.limiter()
	r.limiters[address] = weak.Make(limits.shared)
	return limits
}

func (l Limits) limiter() *rate.Limiter {
	return cmp.Or(l.shared, rate.NewLimiter(rate.Limit(l.QPS), l.Burst))
}
