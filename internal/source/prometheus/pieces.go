package prometheus

import (
	"context"
	"errors"
	"time"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

const (
	// maxPoints is Prometheus's limit for one series of one query.
	maxPoints = 11_000
	// maxQueryBytes is under VictoriaMetrics' limit of 16 KiB.
	maxQueryBytes = 16_000
	// shortRange is one that no server refuses for its length.
	shortRange = time.Hour
	// noPod matches no pod's name, which has no capitals.
	noPod = "NONE"
)

// rangeError is the refusal of a range that is too long, whatever is asked over it.
type rangeError struct{ ticks usage.Range }

func (*rangeError) Error() string { return "the range is too long" }

// fetch reads some workloads over the query's range, in pieces that the server takes.
func (r reading) fetch(ctx context.Context, chosen []int) error {
	ask := wire.Ask(func(chosen []int, ticks usage.Range) error {
		b := r.batchOf(chosen)
		if len(b.query) > maxQueryBytes && len(chosen) > 1 {
			return wire.TooLarge(backend, nil)
		}
		err := r.ask(ctx, b, chosen, ticks)
		if errors.Is(err, errRefused) {
			return r.diagnose(ctx, err, r.query.Workloads[chosen[0]], ticks)
		}
		return err
	})
	left, points := r.query.Range, usage.Tick(maxPoints-usage.FollowingReadings-1)
	if longest := r.source.longestRange.Load(); longest > 0 {
		points = min(points, left.Ticks(time.Duration(longest)))
	}
	for shortened := false; ; shortened = true {
		err := ask.InPieces(chosen, left, points, r.answers)
		tooLong, ok := errors.AsType[*rangeError](err)
		if !ok {
			if err == nil && shortened {
				r.source.longestRange.Store(int64(time.Duration(points) * left.Step))
			}
			return err
		}
		left, points = left.From(tooLong.ticks.First), usage.Tick(tooLong.ticks.Len()+1)/2
	}
}

// diagnose finds why a query was refused, by asking the same about no pod. If that
// is answered, there was too much data. If it is answered only over a short range,
// the range was too long. Otherwise no piece would fare better.
func (r reading) diagnose(ctx context.Context, refusal error, like usage.Workload, ticks usage.Range) error {
	like.Pods = usage.PodPattern{Prefix: noPod}
	r.query.Workloads = []usage.Workload{like}
	answered := func(ticks usage.Range) bool {
		form := rangeForm(r.batchOf([]int{0}).query, ticks)
		_, err := r.source.query(ctx, r.kind, rangeEndpoint, form, ignoreSeries)
		return err == nil
	}
	switch short := ticks.Through(ticks.First + ticks.Ticks(shortRange) - 1); {
	case answered(r.asked(ticks)):
		return wire.TooLarge(backend, usage.AsError(refusal).Detail)
	case short != ticks && answered(short):
		return &rangeError{ticks}
	}
	return refusal
}
