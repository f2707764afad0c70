package usage

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// staleSteps is how many steps a running service may go without a sample.
	staleSteps = 3
	// minScrapesPerRun is the fewest raw samples that show a run's usage. The
	// first often catches the process before it has started work.
	minScrapesPerRun = 3
	// minPointsForCoverage exempts a new container, whose first CPU rate comes after its first memory sample.
	minPointsForCoverage = 4
	// skewFactor is how many times the median pod's usage makes a pod stand out.
	skewFactor = 3
)

// skewFloor is the least difference between pods that is worth reporting.
var skewFloor = map[Signal]int64{CPU: 50, Memory: 64 * size.Mi}

// summarizer gives what Summarize gives for a track's series.
type summarizer func(track Track, r Range, surge time.Duration) *v1alpha1.Usage

func summarizeTrack(track Track, r Range, surge time.Duration) *v1alpha1.Usage {
	return Summarize(track.Series, r, surge)
}

func evidenceOf(samples Samples, request Request, summarize summarizer) *v1alpha1.Evidence {
	r := samples.Range
	evidence := &v1alpha1.Evidence{
		Query:    samples.Query,
		Partial:  len(samples.Warnings) > 0,
		Capped:   samples.Capped,
		Warnings: slices.Clone(samples.Warnings),
	}
	evidence.Query.Start, evidence.Query.End = metav1.NewTime(r.Time(r.First)), metav1.NewTime(r.Time(r.Last))
	evidence.Query.StepSeconds = int64(r.Step.Seconds())

	recent := Tracks(Samples{Range: r.From(r.Last), Series: samples.Recent},
		Request{Spec: Spec{Sampling: Sampling{Aggregation: v1alpha1.AggregationNone}}, LargestNode: request.LargestNode})
	earlier := Tracks(Samples{Range: r.withTicks(0, r.Last), Series: samples.Earlier}, request)
	var replicas replicaCount
	for own := range Groups(Tracks(samples, request), func(a, b Track) bool { return a.Container == b.Container }) {
		c := container{name: own[0].Container, own: own, recent: recent, earlier: earlier, r: r, request: &request}
		life := c.life()
		if found := c.evidence(life, summarize); found.CPU != nil || found.Memory != nil {
			evidence.Containers, replicas = append(evidence.Containers, found), replicas.longer(c.replicas(life))
		}
	}
	evidence.MeanPods, evidence.PeakPods = replicas.mean(), replicas.most
	return evidence
}

// container holds all that was read about the containers of one name.
type container struct {
	name string
	// own holds the window, recent each pod's last tick, and earlier the starts
	// before the window.
	own, recent, earlier []Track
	r                    Range
	request              *Request
}

// series returns the largest value of a signal at each tick.
func (c *container) series(signal Signal) Series { return find(c.own, c.name, signal).Highest() }

func (c *container) evidence(life life, summarize summarizer) v1alpha1.ContainerEvidence {
	measured, memory := find(c.own, c.name, CPU), find(c.own, c.name, Memory)
	cpu := withoutZeros(measured)
	found := v1alpha1.ContainerEvidence{
		Name: c.name, CPU: c.usage(size.CPU, cpu, life, summarize), Memory: c.usage(size.Memory, memory, life, summarize),
	}
	// The count is spared where most steps have a sample above zero.
	if used := cmp.Or(found.CPU, &v1alpha1.Usage{}).Points; 2*used < int64(len(life.cpu.Values)) {
		found.ZeroCPU = 2*used < pointsIn([]Series{life.cpu}, c.r)
	}
	found.SparseCPU = !c.request.Batch && !found.ZeroCPU && sparseCPU(found, cpu)
	if u := found.CPU; u != nil {
		if throttle := find(c.recent, c.name, Throttle); len(throttle.Series) > 0 {
			u.Throttled = throttle.Highest().Values[0]
		}
		u.StarvedAt, u.ThrottledAt = c.lastStarved(life.cpu), c.lastThrottled()
	}
	if u := found.Memory; u != nil {
		u.KilledAt = c.lastMark(Kills, func(Tick, int64) bool { return true })
	}
	return found
}

func (c *container) usage(resource size.Resource, track Track, life life, summarize summarizer) *v1alpha1.Usage {
	request, r := c.request, c.r
	surge, risks := request.MemorySurge, request.MemoryRisks
	if resource == size.CPU {
		surge, risks = request.CPUSurge, request.CPURisks
	}
	whole := track.Highest()
	track = c.withoutStarts(track, life.starts)
	u := summarize(track, r, surge)
	if u == nil {
		return nil
	}
	u.TooShort = runsTooShort(find(c.own, c.name, Scrapes).Series)
	u.StartupExcluded, u.PodPeak, u.Impossible = track.Excluded, track.podPeak(), track.Impossible
	u.Forecasts = forecastsOf(track, resource, r, risks)
	u.Skew = skewOf(find(c.recent, c.name, track.Signal))
	u.Coverage, u.Latest = c.coverage(whole, life), latestOf(track.Highest(), r)
	u.StartPeak = max(c.startPeak(whole, life.starts), 0)
	u.NoStart = u.StartPeak == 0 && track.Excluded == 0
	for _, raise := range request.Raises {
		if raise.Container == c.name && raise.Resource == resource {
			u.PointsSinceEdit = pointsIn(track.Series, r.From(r.TickAt(raise.At.Time)+1))
		}
	}
	return u
}

// withoutZeros drops the samples of a counter that stood still, as it does when
// its exporter is stuck.
func withoutZeros(track Track) Track {
	all := track.Series
	track.Series = make([]Series, 0, len(all))
	for _, s := range all {
		if s, _ = s.bounded(1, size.Max); len(s.Values) > 0 {
			track.Series = append(track.Series, s)
		}
	}
	return track
}

// latestOf allows the newest sample to be one step late.
func latestOf(s Series, r Range) *v1alpha1.LatestUsage {
	newest, before := s.At(s.Last()), s.At(s.Last()-1)
	if s.Last() < r.Last-1 || before == Gap {
		return nil
	}
	return &v1alpha1.LatestUsage{Low: min(newest, before), High: max(newest, before)}
}

func find(tracks []Track, container string, signal Signal) Track {
	if i := indexOf(tracks, container, signal); i >= 0 {
		return tracks[i]
	}
	return Track{Container: container, Signal: signal}
}

// sparseCPU reports whether CPU misses most of memory's steps while it has any.
// Startups that were left out on purpose are no sign of that.
func sparseCPU(c v1alpha1.ContainerEvidence, cpu Track) bool {
	switch {
	case c.Memory == nil || c.Memory.Points < minPointsForCoverage || cpu.Excluded > 0:
		return false
	case c.CPU == nil:
		return true
	}
	own := cpu.Highest()
	return 2*c.CPU.Points < min(c.Memory.Points, int64(len(own.Values))) || c.CPU.Points < minPointsForCoverage && 2*c.CPU.Points < c.Memory.Points
}

// runsTooShort reports whether most runs ended with too few raw samples. A
// stretch without gaps counts as one run.
func runsTooShort(scrapes []Series) bool {
	short, long := 0, 0
	for _, s := range scrapes {
		for run := range Groups(s.Values, func(a, b int64) bool { return (a == Gap) == (b == Gap) }) {
			switch peak := slices.Max(run); {
			case peak >= minScrapesPerRun:
				long++
			case peak != Gap:
				short++
			}
		}
	}
	return short > long
}

func skewOf(pods Track) *v1alpha1.PodSkew {
	if len(pods.Series) < 2 {
		return nil
	}
	byUse := slices.Clone(pods.Series)
	slices.SortStableFunc(byUse, func(a, b Series) int { return cmp.Compare(b.Values[0], a.Values[0]) })
	busiest, typical := byUse[0].Values[0], byUse[len(byUse)/2].Values[0]
	if busiest < skewFactor*typical || busiest-typical < skewFloor[pods.Signal] {
		return nil
	}
	return &v1alpha1.PodSkew{Pods: int64(len(byUse)), Pod: byUse[0].Pod, Busiest: busiest, Typical: typical}
}
