package usage

import (
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
)

const (
	// waitsPerRun is how many times as long as it runs a starved container waits.
	// It is low, because an hour's mean holds the good minutes too.
	waitsPerRun = 2
	// MostOfTheTime is the share of an hour from which waiting or throttling hides
	// demand, whatever the usage.
	MostOfTheTime = 50 * size.Percent
)

// marks yields the ticks that have a value.
func (s Series) marks() iter.Seq2[Tick, int64] {
	return func(yield func(Tick, int64) bool) {
		for i, v := range s.Values {
			if v != Gap && !yield(s.First+Tick(i), v) {
				return
			}
		}
	}
}

// Marks turns a series that was read at every stride of a range into marks on the
// range's own grid. mark gets each of the series' own ticks, and the one after its
// last, and returns Gap for no mark.
func Marks(read Series, signal Signal, r Range, stride Tick, mark func(Tick) int64) Series {
	every := r.Every(stride)
	marks := Series{SeriesID: read.SeriesID, First: r.First}
	marks.Signal = signal
	for t := max(every.First, read.First); t <= min(every.Last, read.Last()+1); t++ {
		if v := mark(t); v != Gap {
			if marks.Values == nil {
				marks.First = t * stride
			}
			marks.Values = append(append(marks.Values, slices.Repeat([]int64{Gap}, int(t*stride-marks.Last()-1))...), v)
		}
	}
	return marks
}

// lastMark returns the time of a signal's last mark that passes a test, or nil.
func (c *container) lastMark(signal Signal, counts func(Tick, int64) bool) (at *metav1.Time) {
	for t, v := range c.series(signal).marks() {
		if counts(t, v) {
			at = new(metav1.NewTime(c.r.Time(t)))
		}
	}
	return at
}

func (c *container) lastThrottled() *metav1.Time {
	return c.lastMark(ThrottledTime, func(_ Tick, share int64) bool { return size.Ratio(share) > MostOfTheTime })
}

// lastStarved sets each period's waiting against the steps in which the container
// ran. Waiting alone proves little: any container waits on a busy node.
func (c *container) lastStarved(cpu Series) *metav1.Time {
	stride := c.r.Ticks(StrainPeriod)
	return c.lastMark(Waiting, func(end Tick, share int64) bool {
		var steps, used int64
		for _, v := range cpu.Within(c.r.withTicks(end-stride+1, end)).marks() {
			steps, used = steps+1, used+v
		}
		if steps == 0 || end-stride+1 < c.r.First {
			return false
		}
		waiting := size.Ratio(share)
		if !c.request.Batch {
			waiting = size.Ratio(share * int64(stride) / steps)
		}
		return waiting > MostOfTheTime || waiting >= strain.MinWaiting && waiting.Of(size.Core) >= waitsPerRun*used/steps
	})
}
