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
		Request{Spec: Spec{Sampling: Sampling{Aggregation: v1alpha1.AggregationNone}}})
	for own := range Groups(Tracks(samples, request), func(a, b Track) bool { return a.Container == b.Container }) {
		if c := containerEvidence(own, recent, r, request, summarize); c.CPU != nil || c.Memory != nil {
			evidence.Containers = append(evidence.Containers, c)
		}
	}
	return evidence
}

func containerEvidence(own, recent []Track, r Range, request Request, summarize summarizer) v1alpha1.ContainerEvidence {
	name := own[0].Container
	tooShort := runsTooShort(find(own, name, Scrapes).Series)
	usageOf := func(resource size.Resource) *v1alpha1.Usage {
		track, surge, risks := find(own, name, SignalOf(resource)), request.MemorySurge, request.MemoryRisks
		if resource == size.CPU {
			surge, risks = request.CPUSurge, request.CPURisks
		}
		u := summarize(track, r, surge)
		if u == nil {
			return nil
		}
		u.TooShort, u.StartupExcluded, u.PodPeak = tooShort, track.Excluded, track.PodPeak
		u.Forecasts = forecastsOf(track, resource, r, risks)
		u.Skew = skewOf(find(recent, name, track.Signal))
		for _, raise := range request.Raises {
			if raise.Container == name && raise.Resource == resource {
				u.PointsSinceEdit = pointsIn(track.Series, r.From(r.TickAt(raise.At.Time)+1))
			}
		}
		return u
	}
	c := v1alpha1.ContainerEvidence{Name: name, CPU: usageOf(size.CPU), Memory: usageOf(size.Memory)}
	if throttle := find(recent, name, Throttle); c.CPU != nil && len(throttle.Series) > 0 {
		c.CPU.Throttled = throttle.Highest().Values[0]
	}
	c.SparseCPU = !request.Batch && sparseCPU(c, find(own, name, CPU), r)
	return c
}

func find(tracks []Track, container string, signal Signal) Track {
	if i := indexOf(tracks, container, signal); i >= 0 {
		return tracks[i]
	}
	return Track{Container: container, Signal: signal}
}

// sparseCPU reports whether CPU misses most of memory's steps, or has stopped.
// Startups that were left out on purpose are no sign of either.
func sparseCPU(c v1alpha1.ContainerEvidence, cpu Track, r Range) bool {
	switch {
	case c.Memory == nil || c.Memory.Points < minPointsForCoverage || cpu.Excluded > 0:
		return false
	case c.CPU == nil:
		return true
	}
	return 2*c.CPU.Points < c.Memory.Points || c.Memory.Newest.Sub(c.CPU.Newest.Time) > staleSteps*r.Step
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
