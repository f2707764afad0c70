package cache

import (
	"context"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxPatternBytes keeps a query that names pods within what any backend takes.
	maxPatternBytes = 1500
	// maxDescribedPods keeps a receipt from growing with a pool.
	maxDescribedPods = 50
	// locateStep finds any pod that ran that long. Shorter ones count for no pool.
	locateStep = time.Hour
	// maxLocateTicks is under Prometheus's limit for one series.
	maxLocateTicks = 10_000
)

// roster holds the pods whose samples are a pool's. It remembers those that have gone, so that
// a window keeps the usage of nodes which no longer say what pool they were in.
type roster struct {
	*usage.Members

	stays map[string]stay
}

// stay is a pod's time in the pool. From is zero unless its name had an earlier owner.
type stay struct {
	from, until time.Time
	present     bool
}

// WantPods tells the window of a pool which pods it has now.
func (w *Window) WantPods(request *usage.Request, now time.Time) {
	if request.Members == nil {
		return
	}
	if w.roster.stays == nil {
		w.roster.stays = map[string]stay{}
	}
	w.roster.Members = request.Members
	for name, s := range w.roster.stays {
		s.present = false
		if w.roster.stays[name] = s; now.Sub(s.until) > w.spec.History || request.Members.Elsewhere[name] && !w.roster.NamesReturn {
			delete(w.roster.stays, name)
			w.keepHeld()
		}
	}
	for name, created := range request.Members.Pods {
		s, known := w.roster.stays[name]
		if w.roster.NamesReturn && (!known || s.until.Before(created)) {
			// A rate or a peak reaches back, into the last owner's samples.
			s.from = created.Add(max(w.spec.RateWindow, w.spec.Step))
			w.keepHeld()
		}
		s.until, s.present = now, true
		w.roster.stays[name] = s
	}
}

// locate adds the past pods that the backend can place in the pool. A failure only leaves them out.
func (w *Window) locate(ctx context.Context, source usage.Source, now time.Time) {
	locator, able := source.(usage.Locator)
	if !able || w.roster.Members == nil {
		return
	}
	step := locateStep
	if w.roster.NamesReturn {
		step = max(w.spec.Step, (w.spec.History/maxLocateTicks).Truncate(time.Second)+time.Second)
	}
	r := usage.Window(now, max(w.spec.History, step), step)
	sightings, _ := locator.Locate(ctx, w.spec.Workload, w.roster.Label, r)
	inPool := map[string][]usage.Tick{}
	for _, seen := range sightings {
		if ticks := w.roster.InPool(seen, w.spec.Partition.Pool, r); len(ticks) > 0 {
			inPool[seen.Pod] = append(inPool[seen.Pod], ticks...)
		}
	}
	for name, ticks := range inPool {
		slices.Sort(ticks)
		ticks = slices.Compact(ticks)
		s, known := w.roster.stays[name]
		first, last := len(ticks)-1, r.Time(ticks[len(ticks)-1])
		for first > 0 && ticks[first-1] == ticks[first]-1 {
			first--
		}
		// Only the last unbroken run counts, and a series lingers for a while after its pod.
		from := r.Time(ticks[first]).Add(max(w.spec.RateWindow, w.spec.Step))
		switch {
		case !w.roster.NamesReturn && !known && !w.roster.Elsewhere[name]:
			w.roster.stays[name] = stay{until: last.Add(step)}
		case !w.roster.NamesReturn:
		case !known:
			w.roster.stays[name] = stay{from: from, until: last.Add(-lookback)}
		case from.Before(s.from) && !last.Add(step).Before(w.roster.Pods[name]) && s.present:
			s.from = from
			w.roster.stays[name] = s
		}
	}
}

// lookback is how long Prometheus goes on answering with a series that has ended.
const lookback = 5 * time.Minute

// piece is some pods that are asked for together, and the ticks at which their samples count.
type piece struct {
	usage.Workload

	ticks usage.Range
}

// pieces returns what to ask for a window's samples. A pool asks for its pods by name.
func (w *Window) pieces(ticks usage.Range) (pieces []piece) {
	if w.roster.Members == nil {
		return []piece{{w.spec.Workload, ticks}}
	}
	byTicks := map[usage.Range][]string{}
	var order []usage.Range
	for _, name := range slices.Sorted(maps.Keys(w.roster.stays)) {
		counted := w.countedIn(w.roster.stays[name], ticks)
		if counted.Len() > 0 && byTicks[counted] == nil {
			order = append(order, counted)
		}
		byTicks[counted] = append(byTicks[counted], name)
	}
	for _, counted := range order {
		names := byTicks[counted]
		longest := len(slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
		for some := range slices.Chunk(names, max(1, maxPatternBytes/max(1, longest-len(w.spec.Pods.Prefix)+1))) {
			p := piece{w.spec.Workload, counted}
			p.Pods = p.Pods.Only(some)
			pieces = append(pieces, p)
		}
	}
	return pieces
}

func (w *Window) countedIn(s stay, ticks usage.Range) usage.Range {
	switch {
	case s.present:
	case w.roster.NamesReturn:
		ticks = ticks.Through(ticks.TickAt(s.until))
	case s.until.Add(2*w.spec.Step + w.spec.RateWindow).Before(ticks.Time(ticks.First)):
		// It was gone by the next read after it was last seen.
		return usage.Range{Step: ticks.Step, First: 1}
	}
	if !s.from.IsZero() {
		ticks = ticks.From(ticks.TickAt(s.from) + 1)
	}
	return ticks
}

// describe names a large pool's pods by the workload's pattern, and keeps them apart in the result.
func (w *Window) describe(source usage.Source) v1alpha1.Query {
	workload, sampling := w.spec.Workload, w.spec.Sampling
	if len(w.roster.stays) > maxDescribedPods {
		sampling.Aggregation = v1alpha1.AggregationNone
	} else if w.roster.Members != nil {
		workload.Pods = workload.Pods.Only(slices.Sorted(maps.Keys(w.roster.stays)))
	}
	return source.Describe(workload, sampling)
}

// readAll asks for several windows' samples in one query, and returns an answer for each.
func readAll(ctx context.Context, read func(context.Context, usage.Query) ([]usage.Answer, error), q usage.Query, windows []*Window) ([]usage.Answer, error) {
	var owners []int
	var counted []usage.Range
	for i, w := range windows {
		for _, p := range w.pieces(q.Range) {
			q.Workloads, owners, counted = append(q.Workloads, p.Workload), append(owners, i), append(counted, p.ticks)
		}
	}
	answers := make([]usage.Answer, len(windows))
	if len(owners) == 0 {
		return answers, nil
	}
	parts, err := read(ctx, q)
	if err != nil {
		return nil, err
	}
	for n, part := range parts {
		for i := 0; counted[n] != q.Range && i < len(part.Series); i++ {
			part.Series[i] = part.Series[i].Within(counted[n])
		}
		answers[owners[n]].Add(part)
	}
	return answers, nil
}
