package prometheus

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// killLookback is how far back the rise of an OOM counter is looked for.
	killLookback = 24 * time.Hour
	// killQueryPods keeps a day of raw samples to a few megabytes.
	killQueryPods = 16
	// killMemory is how long a date is kept after its counter was last seen.
	killMemory = time.Hour
)

// killDates remembers when each OOM counter last rose, so that its past is read
// once for each kill, and not at every step of the container's life.
type killDates struct {
	mu    sync.Mutex
	dates map[counterKey]killDate
}

// counterKey names the OOM counter of one run of a container.
type counterKey struct {
	containerKey

	cgroup string
}

type killDate struct {
	count float64
	// at is zero if the counter has stood for all of killLookback.
	at, seenAt time.Time
}

// lookUp returns the date of a counter that has not changed since store.
func (k *killDates) lookUp(key counterKey, count float64, now time.Time) (at time.Time, found bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	date, found := k.dates[key]
	if !found || date.count != count {
		delete(k.dates, key)
		return time.Time{}, false
	}
	date.seenAt = now
	k.dates[key] = date
	return date.at, true
}

func (k *killDates) store(key counterKey, date killDate) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dates == nil {
		k.dates = map[counterKey]killDate{}
	}
	k.dates[key] = date
}

func (k *killDates) expire(now time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.dates, func(_ counterKey, date killDate) bool { return now.Sub(date.seenAt) > killMemory })
}

func (c *watched) countKills(cgroup string, count float64) {
	if c.kills == nil {
		c.kills = map[string]float64{}
	}
	c.OOMEvents, c.kills[cgroup] = true, max(c.kills[cgroup], count)
}

func (c *watched) killedAt(at time.Time) {
	if at.After(c.LastOOMKill) {
		c.LastOOMKill = at
	}
}

// readKills dates each OOM counter that is above zero.
func (r *strainRead) readKills(ctx context.Context) error {
	r.kills.expire(r.end())
	undated := r.podsWhere(func(c *watched) (lacksDate bool) {
		for cgroup, count := range c.kills {
			at, found := r.kills.lookUp(counterKey{c.containerKey, cgroup}, count, r.end())
			c.killedAt(at)
			lacksDate = lacksDate || count > 0 && !found
		}
		return lacksDate
	})
	// A range of samples cannot be joined with another, so each query has one namespace.
	for len(undated) > 0 {
		count := 1
		for count < min(len(undated), killQueryPods) && undated[count].namespace == undated[0].namespace {
			count++
		}
		if err := inPieces(undated[:count], func(pods []podKey) error { return r.dateKills(ctx, pods) }); err != nil {
			return err
		}
		undated = undated[count:]
	}
	return nil
}

func (r *strainRead) dateKills(ctx context.Context, pods []podKey) error {
	samples := map[counterKey][]point{}
	query := r.podsQuery(pods, byName, func(matchers []string) string { return rangeOf(selector(oomMetric, matchers), killLookback) })
	err := r.watchQuery(ctx, query, r.end(), func(labels map[string]string, points []point) (int, error) {
		// The copies of a counter are merged, so that a new copy is not a new kill.
		if c := r.containerOf(labels); c != nil {
			key := counterKey{c.containerKey, labels[cgroupLabel]}
			samples[key] = append(samples[key], points...)
		}
		return seriesBytes + pointBytes*len(points), nil
	})
	if err != nil {
		return err
	}
	for key, points := range samples {
		c, at := r.containers[key.containerKey], lastRise(points, r.end().Add(-killLookback))
		c.killedAt(at)
		if count := c.kills[key.cgroup]; count > 0 {
			r.kills.store(key, killDate{count: count, at: at, seenAt: r.end()})
		}
	}
	return nil
}

// lastRise returns the time of the sample that shows a counter's last increase, or
// zero. A counter that begins above zero, at first or after a reset, has risen.
func lastRise(points []point, from time.Time) (at time.Time) {
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Value, b.Value)) })
	before := 0.0
	for i, p := range points {
		if math.IsNaN(p.Value) {
			continue
		}
		sampled := time.UnixMilli(int64(math.Round(p.At * 1000))).UTC()
		cutOff := i == 0 && sampled.Sub(from) <= maxWatchInterval
		if p.Value > 0 && p.Value != before && !cutOff {
			at = sampled
		}
		before = p.Value
	}
	return at
}
