package usage

import (
	"cmp"
	"iter"
	"slices"

	"attune.io/attune/internal/size"
)

// Signal is what a value measures.
type Signal uint8

// The signals.
const (
	// CPU is the rate of use, in millicores.
	CPU Signal = iota
	// Memory is the working set's maximum within the step, in bytes.
	Memory
	// Scrapes is the most raw samples that one pod gave in the last
	// RunLookback. It is read for batch workloads, to find runs that were
	// too short to measure.
	Scrapes
	// Throttle is the share of CPU periods that were throttled, as a size.Ratio.
	Throttle
	// BusiestCPU and BusiestMemory are the busiest pod's values, from a source
	// that averages the pods itself.
	BusiestCPU
	BusiestMemory
	// GivenCPU and GivenMemory are sizes that the backend itself recommends, in
	// place of samples.
	GivenCPU
	GivenMemory
	// Began, AfterBegan and Ended are the least CPU time, in milliseconds, that any container
	// of the name had used. Began has it where that fell or appeared, as when a
	// container starts, and AfterBegan at the next few readings. Ended has the last
	// value at the tick where it was gone.
	Began
	AfterBegan
	Ended
	// Kills has a value at each tick by which the count of OOM kills had risen.
	Kills
	// Waiting and ThrottledTime are the shares of a StrainPeriod, as a size.Ratio,
	// in which the worst pod waited for CPU, and was throttled. They have a value
	// only at a period's last tick, and only if it may matter. A Job's Waiting is a
	// share of the time that its run lasted within the period.
	Waiting
	ThrottledTime
	// Pods is how many pods ran the container, at the last tick of each StrainPeriod.
	Pods
)

// IsMark reports whether a signal marks events, and so has few values.
func (s Signal) IsMark() bool { return s >= Began }

// Base is the signal that a Busiest signal is the maximum of, or else s itself.
func (s Signal) Base() Signal {
	switch s {
	case BusiestCPU:
		return CPU
	case BusiestMemory:
		return Memory
	default:
		return s
	}
}

// SignalOf returns the signal that measures a resource.
func SignalOf(r size.Resource) Signal {
	if r == size.CPU {
		return CPU
	}
	return Memory
}

func (s Signal) String() string {
	return [...]string{
		"cpu", "memory", "scrapes", "throttle", GivenCPU: "cpu", GivenMemory: "memory",
		Began: "starts", AfterBegan: "starts", Ended: "starts", Kills: "kills", Waiting: "pressure", ThrottledTime: "throttle", Pods: "pods",
	}[s.Base()]
}

// Amount converts a finite value in the backend's unit: cores, bytes, a count
// or a fraction.
func (s Signal) Amount(value float64) int64 {
	switch s.Base() {
	case CPU, GivenCPU, Began:
		return size.FromUsage(size.CPU, value)
	case Throttle, Waiting, ThrottledTime:
		return size.FromUsage(size.Memory, min(value, 1)*float64(size.One))
	default:
		return size.FromUsage(size.Memory, value)
	}
}

// Gap is the value at a tick that has no sample. It sorts below every amount.
const Gap int64 = -1

// Cluster is the label by which a shared store tells its clusters apart.
type Cluster struct{ Label, Value string }

// SeriesID says whose samples a series holds.
type SeriesID struct {
	Container string
	Signal    Signal
	// Pod is empty where the backend has already joined the pods.
	Pod     string
	Cluster Cluster
}

// Compare orders by container, signal, pod and cluster.
func (a SeriesID) Compare(b SeriesID) int {
	return cmp.Or(
		cmp.Compare(a.Container, b.Container), cmp.Compare(a.Signal, b.Signal), cmp.Compare(a.Pod, b.Pod),
		cmp.Compare(a.Cluster.Label, b.Cluster.Label), cmp.Compare(a.Cluster.Value, b.Cluster.Value))
}

// Series holds one amount, or Gap, for each tick from First on.
type Series struct {
	SeriesID
	First  Tick
	Values []int64
}

// Last is the tick of the last value.
func (s Series) Last() Tick { return s.First + Tick(len(s.Values)) - 1 }

// At returns the value at any tick.
func (s Series) At(t Tick) int64 {
	if t < s.First || t > s.Last() {
		return Gap
	}
	return s.Values[t-s.First]
}

// peakIn returns the largest value in a range, or Gap.
func (s Series) peakIn(r Range) int64 {
	if s = s.Within(r); len(s.Values) == 0 {
		return Gap
	}
	return slices.Max(s.Values)
}

// bounded returns a series with a gap in place of each value outside some bounds, and
// counts those above them. It copies the values only if there are any to drop.
func (s Series) bounded(least, most int64) (rest Series, above int64) {
	copied := false
	for i, v := range s.Values {
		if v >= least && v <= most || v == Gap {
			continue
		}
		if !copied {
			s.Values, copied = slices.Clone(s.Values), true
		}
		if s.Values[i] = Gap; v > most {
			above++
		}
	}
	return s.Within(Range{First: s.First, Last: s.Last()}), above
}

// Within returns the part inside a range, without gaps at its ends. It shares
// the values, so sliding a window over a long series copies nothing.
func (s Series) Within(r Range) Series {
	from, to := max(0, int(r.First-s.First)), min(len(s.Values), int(r.Last-s.First)+1)
	for from < to && s.Values[from] == Gap {
		from++
	}
	for from < to && s.Values[to-1] == Gap {
		to--
	}
	if from >= to {
		return Series{SeriesID: s.SeriesID}
	}
	return Series{SeriesID: s.SeriesID, First: s.First + Tick(from), Values: s.Values[from:to:to]}
}

// Join returns the series inside a range, in order, with one series for each
// id. Where two overlap, the larger value counts. The input is not changed.
func Join(series []Series, r Range) []Series {
	joined := make([]Series, 0, len(series))
	for _, s := range series {
		if s = s.Within(r); len(s.Values) > 0 {
			joined = append(joined, s)
		}
	}
	slices.SortFunc(joined, func(a, b Series) int { return a.Compare(b.SeriesID) })
	kept := joined[:0]
	for same := range Groups(joined, func(a, b Series) bool { return a.SeriesID == b.SeriesID }) {
		kept = append(kept, highest(same))
	}
	return kept
}

// highest takes the largest value at each tick, under the first series' id.
func highest(series []Series) Series {
	if len(series) == 1 {
		return series[0]
	}
	out := blankOver(series)
	for _, s := range series {
		into := out.Values[s.First-out.First:]
		for i, v := range s.Values {
			into[i] = max(into[i], v)
		}
	}
	return out
}

// mean averages, at each tick, the series that have a sample there.
func mean(series []Series) Series {
	if len(series) == 1 {
		return series[0]
	}
	out := blankOver(series)
	sums, counts := make([]float64, len(out.Values)), make([]float64, len(out.Values))
	for _, s := range series {
		offset := int(s.First - out.First)
		for i, v := range s.Values {
			if v != Gap {
				sums[offset+i] += float64(v)
				counts[offset+i]++
			}
		}
	}
	for i, n := range counts {
		if n > 0 {
			out.Values[i] = int64(sums[i]/n + 0.5)
		}
	}
	return out
}

// blankOver returns a series of gaps that spans all the given ones.
func blankOver(series []Series) Series {
	first, last := series[0].First, series[0].Last()
	for _, s := range series[1:] {
		first, last = min(first, s.First), max(last, s.Last())
	}
	return Series{SeriesID: series[0].SeriesID, First: first, Values: slices.Repeat([]int64{Gap}, int(last-first+1))}
}

// Groups yields each run of neighbours that belong together.
func Groups[T any](items []T, together func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start := 0; start < len(items); {
			end := start + 1
			for end < len(items) && together(items[start], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
			start = end
		}
	}
}

// Cap keeps at most limit series of each signal, and reports whether it dropped
// any. Containers take turns, so that none is left out while another has two,
// and the pods that ran last go first. The input must come from Join.
func Cap(series []Series, limit int) (kept []Series, capped bool) {
	if limit <= 0 || len(series) <= limit {
		return series, false
	}
	type ranked struct {
		Series
		turn int
	}
	queue := make([]ranked, 0, len(series))
	for own := range Groups(slices.Clone(series), sameContainerAndSignal) {
		slices.SortStableFunc(own, func(a, b Series) int { return cmp.Compare(b.Last(), a.Last()) })
		for turn, s := range own {
			queue = append(queue, ranked{s, turn})
		}
	}
	slices.SortStableFunc(queue, func(a, b ranked) int { return cmp.Compare(a.turn, b.turn) })
	taken := map[Signal]int{}
	for _, s := range queue {
		if taken[s.Signal]++; taken[s.Signal] <= limit {
			kept = append(kept, s.Series)
		}
	}
	slices.SortFunc(kept, func(a, b Series) int { return a.Compare(b.SeriesID) })
	return kept, len(kept) < len(series)
}

func sameContainerAndSignal(a, b Series) bool {
	return a.Container == b.Container && a.Signal == b.Signal
}
