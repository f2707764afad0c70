package usage

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// scratch is reused between summaries, of which the agent makes thousands a step.
type scratch struct {
	all     []int64
	hours   [24][]int64
	encoded []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Summarize pools the series' samples within a range, and returns nil if there
// are none. A surge of 0 leaves the short window out. It changes no series.
func Summarize(series []Series, r Range, surge time.Duration) *v1alpha1.Usage {
	work, _ := scratches.Get().(*scratch)
	defer scratches.Put(work)

	oldest, newest, peak := work.load(series, r)
	if len(work.all) == 0 {
		return nil
	}
	sum := sha256.Sum256(work.encoded)
	u := &v1alpha1.Usage{
		Points:      pointsIn(series, r),
		Oldest:      metav1.NewTime(r.Time(oldest)),
		Newest:      metav1.NewTime(r.Time(newest)),
		Window:      levelsOf(work.all).percentiles(),
		BusiestHour: busiestHour(&work.hours, levelsOf),
		Peak:        peak,
		Digest:      hex.EncodeToString(sum[:8]),
	}
	u.Surge = work.surge(series, r, surge)
	return u
}

// ByHour returns the percentiles of each hour of the day (UTC), or nil for an
// hour without samples. A summary's BusiestHour holds the highest of them.
func ByHour(series []Series, r Range) (hours [24]*v1alpha1.Percentiles) {
	var work scratch
	work.load(series, r)
	for hour, values := range work.hours {
		if len(values) > 0 {
			hours[hour] = new(levelsOf(values).percentiles())
		}
	}
	return hours
}

// surge summarizes the short window, unless its length is 0.
func (w *scratch) surge(series []Series, r Range, length time.Duration) *v1alpha1.SurgeUsage {
	if length <= 0 {
		return nil
	}
	short := r.From(r.Last - r.Ticks(length) + 1)
	recent := &v1alpha1.SurgeUsage{Points: pointsIn(series, short), Steps: int64(short.Len())}
	if w.load(series, short); len(w.all) > 0 {
		recent.Percentiles = levelsOf(w.all).percentiles()
	}
	return recent
}

const hourMillis = int64(time.Hour / time.Millisecond)

// hourOfDay places a time, in Unix milliseconds, in its hour of the day (UTC).
func hourOfDay(at uint64) uint64 { return at / uint64(hourMillis) % 24 }

// load copies the samples in a range, whole and by hour, and encodes them for
// the digest.
func (w *scratch) load(series []Series, r Range) (oldest, newest Tick, peak int64) {
	for hour := range w.hours {
		w.hours[hour] = w.hours[hour][:0]
	}
	all, encoded := w.all[:0], w.encoded[:0]
	oldest, newest = r.Last, r.First
	step := uint64(r.Step.Milliseconds())
	for _, s := range series {
		if s = s.Within(r); len(s.Values) == 0 {
			continue
		}
		oldest, newest = min(oldest, s.First), max(newest, s.Last())
		at := uint64(s.First) * step
		encoded = binary.BigEndian.AppendUint64(encoded, at)
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(len(s.Values)))
		for _, v := range s.Values {
			encoded = binary.AppendUvarint(encoded, uint64(v-Gap))
			if v != Gap {
				hour := &w.hours[hourOfDay(at)]
				*hour = append(*hour, v)
				all = append(all, v)
				peak = max(peak, v)
			}
			at += step
		}
	}
	w.all, w.encoded = all, encoded
	return oldest, newest, peak
}

func busiestHour(hours *[24][]int64, levelsIn func([]int64) levels) v1alpha1.Percentiles {
	var busiest levels
	for _, values := range hours {
		if len(values) > 0 {
			for i, level := range levelsIn(values) {
				busiest[i] = max(busiest[i], level)
			}
		}
	}
	return busiest.percentiles()
}

func (l levels) percentiles() v1alpha1.Percentiles {
	return v1alpha1.Percentiles{P50: l[0], P90: l[1], P95: l[2], P99: l[3]}
}

// pointsIn counts the ticks at which any series has a sample. So more replicas
// do not count as a longer history.
func pointsIn(series []Series, r Range) (points int64) {
	for _, v := range highest(series).Within(r).Values {
		if v != Gap {
			points++
		}
	}
	return points
}
