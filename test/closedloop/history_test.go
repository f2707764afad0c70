package closedloop

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	stepLength = 5 * time.Minute
	hour       = 12
	day        = 24 * hour
	// managedSteps is long enough for a harm to leave the week's window, and come again.
	managedSteps = 16 * day
	nodeCount    = 4
	allNodes     = 1<<nodeCount - 1
	mi           = 1 << 20
)

var epoch = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// timeOf is when a step begins.
func timeOf(step int) time.Time { return epoch.Add(time.Duration(step) * stepLength) }

type pattern string

const (
	steady  pattern = "steady"
	daily   pattern = "daily"
	weekly  pattern = "weekly"
	standby pattern = "standby"
	spiky   pattern = "spiky"
	growing pattern = "growing"
)

var patterns = []pattern{steady, daily, weekly, standby, spiky, growing}

// history is all that happens to a workload whatever its size. It follows from the seed alone.
type history struct {
	seed    uint64
	pattern pattern
	// installed is the step at which the policy is created.
	installed int
	original  resources
	replicas  int
	// startCPU and startMemory are the least that a container wants in its first step.
	startCPU, startMemory float64
	// childKills is set where the kernel kills one process, and the container lives.
	childKills bool
	// suddenKills is set where memory grows too fast for a scrape to show it.
	suddenKills bool
	// waitGain is the pressure that losing all of its CPU would add.
	waitGain   float64
	noPressure bool
	// busyShare is how many times its request a busy node gives a container.
	busyShare float64
	// slowRollouts replace one pod in each step, and others all at once.
	slowRollouts bool
	scaler       *scaler
	moments      []moment
}

// scaler describes an HPA.
type scaler struct {
	resource corev1.ResourceName
	target   int32
	tuned    bool
}

// moment is one step of a history.
type moment struct {
	// cpu and memory are what each of the first replicas wants, in millicores and bytes.
	cpu, memory float64
	// busy and short have a bit for each node that has no CPU, or no memory, to spare.
	busy, short uint8
	// unscraped steps leave no samples, and during an outage queries fail too.
	unscraped, outage bool
	release           bool
	// edit, if set, is what the owner multiplies the size by in this release.
	edit float64
	// With some restarts the record's status is lost, as in a restore from a backup.
	agentRestarts, recordLost bool
}

func (h *history) String() string {
	text := fmt.Sprintf("seed %d: %s, %d x %v", h.seed, h.pattern, h.replicas, h.original)
	if h.scaler != nil {
		text += fmt.Sprintf(", HPA %+v", *h.scaler)
	}
	return text + fmt.Sprintf(", child kills %t, pressure series %t", h.childKills, !h.noPressure)
}

// dice draws a history.
type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) chance(p float64) bool             { return d.Float64() < p }
func (d dice) steps(low, high int) int           { return low + d.IntN(high-low+1) }
func oneOf[T any](d dice, values ...T) T         { return values[d.IntN(len(values))] }

// episodes returns stretches of the moments that begin about every so many steps.
func (d dice) episodes(moments []moment, every, shortest, longest int) (found [][]moment) {
	for at := d.IntN(every); at < len(moments); at += d.steps(every/2, 3*every/2) {
		found = append(found, moments[at:min(len(moments), at+d.steps(shortest, longest))])
	}
	return found
}

func newHistory(seed uint64) *history {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	h := &history{
		seed: seed, pattern: patterns[seed%uint64(len(patterns))], replicas: d.steps(1, 3),
		installed:  oneOf(d, 1, 6*hour, 2*day, 8*day) + d.IntN(day/4),
		childKills: d.chance(0.25), suddenKills: d.chance(0.5), noPressure: d.chance(0.2), slowRollouts: d.chance(0.5),
		waitGain: d.between(0.33, 0.75), busyShare: d.between(1, 2.5),
	}
	cpu, memory := oneOf[int64](d, 250, 500, 1000, 2000, 3000), oneOf[int64](d, 256, 512, 1024, 2048, 8192)*mi
	h.original = resources{cpu, cpu * oneOf[int64](d, 0, 0, 1, 2, 2), memory, memory * oneOf[int64](d, 0, 1, 1, 1, 2, 2)}
	if d.chance(0.3) {
		h.startCPU, h.startMemory = float64(cpu)*d.between(0.5, 2), float64(memory)*d.between(0.3, 0.9)
	}
	if d.chance(0.2) {
		h.scaler = &scaler{oneOf(d, corev1.ResourceCPU, corev1.ResourceCPU, corev1.ResourceCPU, corev1.ResourceMemory), int32(d.steps(50, 80)), d.chance(0.5)}
	}
	h.moments = make([]moment, h.installed+managedSteps)
	h.drawNodes(d)
	h.drawDemand(d)
	h.drawUpkeep(d)
	return h
}

// drawDemand gives most workloads far more than they use, and some too little.
func (h *history) drawDemand(d dice) {
	cpu, memory := float64(h.original.cpuRequest), float64(h.original.memoryRequest)
	cpuLevel, memoryLevel := cpu*d.between(0.03, 0.5), memory*d.between(0.1, 0.55)
	if d.chance(0.1) || h.scaler != nil && d.chance(0.5) {
		cpuLevel = cpu * d.between(0.6, 1.2)
	}
	phase, trough, growth := d.IntN(7*day), d.between(0.05, 0.5), d.between(0.03, 0.12)
	for i := range h.moments {
		load, held := 1.0, 1.0
		switch wave := trough + (1-trough)*(1-math.Cos(2*math.Pi*float64(i+phase)/day))/2; h.pattern {
		case daily:
			load, held = wave, 0.7+0.3*wave
		case weekly:
			// Two quiet days, and one with a large batch.
			weekday := [7]float64{1, 1, 1, 1, 2.2, 0.2, 0.2}[(i+phase)/day%7]
			load, held = wave*weekday, 0.6+0.4*wave*weekday
		case standby:
			load, held = 0.03, 0.5
		case growing:
			load = 0.5 + growth*float64(i)/day
			held = 0.4 + 0.6*load
		case steady, spiky:
		}
		h.moments[i].cpu, h.moments[i].memory = cpuLevel*load*d.between(0.92, 1.08), memoryLevel*held*d.between(0.98, 1.02)
	}
	surge := func(every, shortest, longest int, toCPU, toMemory float64) {
		for _, episode := range d.episodes(h.moments, every, shortest, longest) {
			// What wakes this workload often wakes its neighbours.
			strength, busy, short := d.between(0.85, 1.05), d.chance(0.5), d.chance(0.3)
			for i := range episode {
				m := &episode[i]
				m.cpu, m.memory = max(m.cpu, toCPU*strength*d.between(0.95, 1.05)), max(m.memory, toMemory*strength)
				if busy {
					m.busy = allNodes
				}
				if short {
					m.short |= 2
				}
			}
		}
	}
	switch h.pattern { //nolint:exhaustive // the others have no surges
	case standby:
		surge(9*day, 2*hour, 12*hour, cpu*d.between(0.5, 0.9), memory*d.between(0.5, 0.9))
	case spiky:
		surge(d.steps(day, 9*day), 1, hour, cpu*d.between(0.5, 1.5), 0)
		surge(d.steps(3*day, 10*day), 1, 6, 0, memory*d.between(0.6, 1.1))
	}
}

func (h *history) drawNodes(d dice) {
	if d.chance(0.7) {
		for _, episode := range d.episodes(h.moments, d.steps(day, 4*day), hour, day) {
			nodes := uint8(d.steps(1, allNodes))
			for i := range episode {
				episode[i].busy = nodes
			}
		}
	}
	if d.chance(0.5) {
		for _, episode := range d.episodes(h.moments, d.steps(day, 3*day), hour/2, 8*hour) {
			node := uint8(1) << d.IntN(nodeCount)
			for i := range episode {
				episode[i].short = node
			}
		}
	}
}

func (h *history) drawUpkeep(d dice) {
	if d.chance(0.5) {
		for _, episode := range d.episodes(h.moments, 5*day, 1, oneOf(d, 3, 2*hour, 12*hour)) {
			outage := d.chance(0.5)
			for i := range episode {
				episode[i].unscraped, episode[i].outage = true, outage
			}
		}
	}
	if d.chance(0.7) {
		h.drawReleases(d)
	}
	for _, episode := range d.episodes(h.moments, 8*day, 1, 1) {
		episode[0].agentRestarts, episode[0].recordLost = true, d.chance(0.25)
	}
}

// drawReleases lets some versions need more than the last, for a day or more.
func (h *history) drawReleases(d dice) {
	heavyUntil := 0
	every := oneOf(d, 2*day, 5*day, 10*day)
	for at := d.IntN(every); at < len(h.moments); at += d.steps(every/2, 3*every/2) {
		// An edit of the size would be the owner's own way to move an HPA's scaling point.
		if h.moments[at].release = true; h.pattern != steady && h.scaler == nil && d.chance(0.1) {
			h.moments[at].edit = oneOf(d, 0.75, 1.5)
		}
		if h.pattern == steady || at < heavyUntil || !d.chance(0.2) {
			continue
		}
		cpu, memory := d.between(1, 5), d.between(1, 2)
		heavyUntil = min(len(h.moments), at+d.steps(day, 8*day))
		for i := at; i < heavyUntil; i++ {
			m := &h.moments[i]
			// Its owner has tested it at the original size.
			m.cpu = max(m.cpu, min(m.cpu*cpu, float64(h.original.cpuRequest)))
			m.memory = max(m.memory, min(m.memory*memory, 0.9*float64(h.original.memoryRequest)))
		}
	}
}
