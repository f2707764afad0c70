package cache

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"attune.io/attune/internal/usage"
)

const (
	// A read holds at most this many workloads, and about this many ticks over
	// all of them: a week at 5m for 128, which is some 8 MB of JSON a signal.
	maxWorkloadsPerRead = 256
	maxTicksPerRead     = 128 * 2016
	// Each timeout halves the next read, up to this many times.
	maxHalvings = 5
	// parallelReads keeps a backend busy while an answer is being summarized.
	parallelReads = 2
)

// Delivery receives one window's outcome, by its index. The error is a
// *usage.Error. Calls for different windows may be concurrent. Unless the window
// was empty, the values of the samples' Series are lent only for the call.
type Delivery func(index int, samples usage.Samples, err error)

// Refresh brings windows of one backend up to date, many to a query, and
// delivers each as soon as it is read. A window whose read fails keeps what it
// held. No window keeps more than maxSeries series of a signal.
func Refresh(ctx context.Context, source usage.Source, now time.Time, windows []*Window, maxSeries int, deliver Delivery) {
	r := refresh{source: source, now: now, windows: windows, maxSeries: maxSeries, deliver: deliver}
	r.pinning = sync.OnceValue(func() usage.PinningNodes { return r.readPinning(ctx) })
	for _, w := range windows {
		w.Follow(source)
	}
	r.runAll(ctx, r.plan(func(w *Window) usage.Range { return w.missing(now) }), r.run)
	r.runAll(ctx, r.plan((*Window).dueAgain), r.readAgain)
}

func (*refresh) runAll(ctx context.Context, reads []read, run func(context.Context, read)) {
	var running errgroup.Group
	running.SetLimit(parallelReads)
	for _, next := range reads {
		running.Go(func() error {
			run(ctx, next)
			return nil
		})
	}
	_ = running.Wait()
}

type refresh struct {
	source    usage.Source
	now       time.Time
	windows   []*Window
	maxSeries int
	deliver   Delivery
	// outage is a failure that further reads would only wait for, or worsen.
	outage atomic.Pointer[usage.Error]
	// pinning is read once for all windows, if any needs it.
	pinning func() usage.PinningNodes
}

func (r *refresh) readPinning(ctx context.Context) usage.PinningNodes {
	reader, able := r.source.(usage.PinningReader)
	if !able {
		return usage.PinningNodes{}
	}
	names, err := reader.PinningNodes(ctx, r.now)
	return usage.PinningNodes{Names: names, Failed: err != nil}
}

// read is some windows that need the same ticks.
type read struct {
	readKind

	indexes  []int
	failedAt time.Time
}

type readKind struct {
	sampling usage.Sampling
	ticks    usage.Range
	whole    bool
	podUsage bool
	halvings int
}

// plan orders reads so that one which keeps failing starves no other, and so
// that tails do not wait for whole windows.
func (r *refresh) plan(wanted func(*Window) usage.Range) []read {
	byKind := map[readKind][]int{}
	for i, w := range r.windows {
		if ticks := wanted(w); ticks.Len() > 0 {
			whole := ticks == w.whole(r.now)
			kind := readKind{w.spec.Sampling, ticks, whole, whole || w.wantsPodUsage(ticks), min(w.timeouts, maxHalvings)}
			byKind[kind] = append(byKind[kind], i)
		}
	}
	var reads []read
	for kind, indexes := range byKind {
		slices.SortFunc(indexes, func(i, j int) int {
			a, b := r.windows[i].spec, r.windows[j].spec
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(i, j))
		})
		maxSize := max(1, min(maxWorkloadsPerRead, maxTicksPerRead/kind.ticks.Len())>>kind.halvings)
		for _, some := range batches(indexes, maxSize, func(i int) string { return r.windows[i].spec.Namespace }) {
			latest := slices.MaxFunc(some, func(i, j int) int { return r.windows[i].failedAt.Compare(r.windows[j].failedAt) })
			reads = append(reads, read{kind, some, r.windows[latest].failedAt})
		}
	}
	slices.SortFunc(reads, func(a, b read) int {
		return cmp.Or(a.failedAt.Compare(b.failedAt), cmp.Compare(a.ticks.Len(), b.ticks.Len()), cmp.Compare(a.indexes[0], b.indexes[0]))
	})
	return reads
}

func (r *refresh) run(ctx context.Context, one read) {
	if outage := r.outage.Load(); outage != nil {
		for _, i := range one.indexes {
			r.deliver(i, usage.Samples{}, outage)
		}
		return
	}
	answers, recent, err := r.ask(ctx, one)
	if err == nil {
		r.readEarlier(ctx, one)
	}
	var lent scratch
	for at, i := range one.indexes {
		lent.reset()
		if err != nil {
			r.fail(i, usage.AsError(err))
			continue
		}
		answer, w := answers[at], r.windows[i]
		if failure := cmp.Or(answer.Err, recent[at].Err); failure != nil {
			r.fail(i, failure)
			continue
		}
		if len(answer.Warnings) == 0 {
			answer.Warnings = recent[at].Warnings
		}
		if w.pinning = (usage.PinningNodes{}); w.pinnable {
			w.pinning = r.pinning()
		}
		perPod := slices.Clone(recent[at].Series)
		if !one.podUsage {
			perPod = w.withPodUsage(perPod, one.ticks.Last)
		}
		r.deliver(i, w.samples(r.source, w.update(r.now, one.ticks, answer, perPod, r.maxSeries, &lent)), nil)
	}
}

func (r *refresh) windowsOf(one read) []*Window {
	windows := make([]*Window, len(one.indexes))
	for n, i := range one.indexes {
		windows[n] = r.windows[i]
	}
	return windows
}

func (r *refresh) ask(ctx context.Context, one read) (answers, recent []usage.Answer, err error) {
	q, windows := usage.Query{Sampling: one.sampling, Range: one.ticks, Whole: one.whole, OnlyThrottle: !one.podUsage}, r.windowsOf(one)
	for _, w := range windows {
		if one.whole {
			w.locate(ctx, r.source, r.now)
		}
	}
	if answers, err = readAll(ctx, r.source.Read, q, windows); err != nil {
		return nil, nil, err
	}
	reader, ok := r.source.(usage.RecentReader)
	if !ok || !slices.ContainsFunc(answers, func(a usage.Answer) bool { return len(a.Series) > 0 }) {
		return answers, make([]usage.Answer, len(answers)), nil
	}
	recent, err = readAll(ctx, reader.ReadRecent, q, windows)
	return answers, recent, err
}

func (r *refresh) fail(index int, failure *usage.Error) {
	w := r.windows[index]
	w.failedAt = r.now
	if failure.Cause == usage.CauseTimeout {
		w.timeouts++
	}
	r.noteOutage(failure)
	r.deliver(index, usage.Samples{}, failure)
}

func (r *refresh) noteOutage(failure *usage.Error) {
	if failure.Outage() {
		r.outage.CompareAndSwap(nil, failure)
	}
}
