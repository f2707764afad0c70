package cache

import (
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/usage"
)

// earlierStart is a container's first minutes, from before the window.
type earlierStart struct {
	ticks  usage.Range
	read   bool
	series []usage.Series
}

// WantStarts makes the next refresh also read the starts that a request needs from
// before the window. Each is read once. The request may list other pods than the last, if it Continues that.
func (w *Window) WantStarts(request *usage.Request, now time.Time) {
	w.pinnable, w.starting = len(request.Pinnable) > 0, request.Starting(w.whole(now))
	if w.spec.Pods != request.Pods {
		w.spec.Pods = request.Pods
		w.keepHeld()
	}
	held := w.earlier
	w.earlier = nil
	for _, ticks := range request.EarlierStarts(w.whole(now)) {
		start := earlierStart{ticks: ticks}
		if i := slices.IndexFunc(held, func(s earlierStart) bool { return s.ticks == ticks }); i >= 0 {
			start = held[i]
		}
		w.earlier = append(w.earlier, start)
	}
}

// readEarlier reads the starts that some windows lack. A failure leaves the
// evidence without a start, which only holds limits until the next refresh.
func (r *refresh) readEarlier(ctx context.Context, one read) {
	windows, starts := map[usage.Range][]*Window{}, map[usage.Range][]*earlierStart{}
	for _, i := range one.indexes {
		w := r.windows[i]
		for n := range w.earlier {
			if start := &w.earlier[n]; !start.read {
				windows[start.ticks], starts[start.ticks] = append(windows[start.ticks], w), append(starts[start.ticks], start)
			}
		}
	}
	sampling := one.sampling
	sampling.NoMarks = true
	for ticks, own := range starts {
		answers, err := readAll(ctx, r.source.Read, usage.Query{Sampling: sampling, Range: ticks}, windows[ticks])
		if err != nil && usage.AsError(err).Outage() {
			return
		}
		for i, answer := range answers {
			if answer.Err == nil && len(answer.Warnings) == 0 && !answer.Capped {
				own[i].read, own[i].series = true, usage.Join(answer.Series, ticks)
			}
		}
	}
}
