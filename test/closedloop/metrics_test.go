package closedloop

import (
	"math"
	"slices"
	"time"
)

const (
	gap = -1
	// The backend's counters are read at these strides, as Prometheus's are.
	startStride, strainStride = 2, hour
	followingReadings         = 3
)

// metrics is what the backend holds about the workload, with its pods joined. The value at
// index i is that of the instant at which step i begins, and so covers the step before.
type metrics struct {
	cpu, memory column
	// began, afterBegan and ended mark changes of the least CPU time that a container has used.
	began, afterBegan, ended column
	kills                    column
	// waiting and throttled are the worst pod's shares of an hour, in millionths.
	waiting, throttled column

	leastCPUTime, killCount int64
	lastBegan               int
}

// column holds values from an index on, and gaps between them.
type column struct {
	first  int
	values []int64
}

func (c *column) set(i int, value int64) {
	if len(c.values) == 0 {
		c.first = i
	}
	for c.first+len(c.values) < i {
		c.values = append(c.values, gap)
	}
	c.values = append(c.values, value)
}

// dropBefore forgets old values, so that a window does not search them for its first.
func (c *column) dropBefore(i int) {
	for len(c.values) > 0 && (c.first < i || c.values[0] == gap) {
		c.first, c.values = c.first+1, c.values[1:]
	}
}

// podSeries is what cAdvisor exports about one run of a container.
type podSeries struct {
	// last holds the two newest steps, oldest first.
	last [2]sample
	// cpuTime is in milliseconds. The next two count steps, within this hour.
	cpuTime, waited, throttled float64
	kills, scrapedKills        int64
	// lastKill is when a scrape last showed that kills had risen.
	lastKill time.Time
}

type sample struct {
	scraped                      bool
	cpu, memory                  int64
	waiting, throttled, nodeLoad float64
}

func newMetrics(steps int) *metrics {
	m := &metrics{leastCPUTime: gap, killCount: gap, lastBegan: math.MinInt32}
	m.cpu.values, m.memory.values = slices.Grow(m.cpu.values, steps), slices.Grow(m.memory.values, steps)
	return m
}

// sampleOf is the step that a pod has just had.
func (c *cluster) sampleOf(p *pod) sample {
	s := sample{
		scraped: !c.moment().unscraped, cpu: int64(math.Ceil(p.met.served(p.has))), memory: int64(min(p.met.memory, orUnlimited(p.has.memoryLimit))),
		waiting: p.met.waiting(p.has, c.waitGain), throttled: p.met.throttled(p.has), nodeLoad: 0.4,
	}
	if p.met.busyShare > 0 {
		s.nodeLoad = 0.98
	}
	if p.met.kills(p.has) && c.suddenKills {
		s.memory = max(p.series.last[1].memory, mi)
	}
	return s
}

// scrape records the step. A kill of the whole container leaves its counter at zero.
func (c *cluster) scrape() {
	m, at := c.metrics, c.step+1
	cpu, memory, least, kills := int64(gap), int64(gap), int64(gap), int64(gap)
	for _, p := range c.pods {
		s, series := c.sampleOf(p), &p.series
		series.last = [2]sample{series.last[1], s}
		series.cpuTime += float64(s.cpu) * stepLength.Seconds()
		series.waited, series.throttled = series.waited+s.waiting, series.throttled+s.throttled
		if c.childKills && p.met.kills(p.has) {
			series.kills++
		}
		if !s.scraped {
			continue
		}
		if cpu, memory = max(cpu, s.cpu), max(memory, s.memory); least == gap || int64(series.cpuTime) < least {
			least = int64(series.cpuTime)
		}
		if series.kills > 0 {
			kills = max(kills, 0) + series.kills
		}
		if series.kills > series.scrapedKills {
			series.scrapedKills, series.lastKill = series.kills, timeOf(at)
		}
	}
	m.cpu.set(at, cpu)
	m.memory.set(at, memory)
	if kills > m.killCount {
		m.kills.set(at, kills)
	}
	if m.killCount = kills; at%startStride == 0 {
		m.markStarts(at, least)
	}
	if at%strainStride == 0 {
		c.markStrain(at)
	}
}

func (m *metrics) markStarts(at int, least int64) {
	if least != gap && at-m.lastBegan <= followingReadings*startStride {
		m.afterBegan.set(at, least)
	}
	switch {
	case least == gap && m.leastCPUTime != gap:
		m.ended.set(at, m.leastCPUTime)
	case least != gap && (m.leastCPUTime == gap || least < m.leastCPUTime):
		m.began.set(at, least)
		m.lastBegan = at
	}
	m.leastCPUTime = least
}

// markStrain needs a counter at both ends of the hour.
func (c *cluster) markStrain(at int) {
	var waited, throttled float64
	for _, p := range c.pods {
		if from := at - strainStride; p.started < from && !c.moment().unscraped && !c.moments[from-1].unscraped {
			waited, throttled = max(waited, p.series.waited/strainStride), max(throttled, p.series.throttled/strainStride)
		}
		p.series.waited, p.series.throttled = 0, 0
	}
	if waited >= 0.1 && !c.noPressure {
		c.metrics.waiting.set(at, millionths(waited))
	}
	if throttled >= 0.5 {
		c.metrics.throttled.set(at, millionths(throttled))
	}
}

func millionths(share float64) int64 { return int64(share * 1e6) }
