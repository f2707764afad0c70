package prometheus

import (
	"context"
	"net/url"
	"slices"

	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const rangeEndpoint = "/api/v1/query_range"

// windowQueries lists the signals that share a query. The first sets its step.
// Usage comes before Began, which depends on it.
var windowQueries = [][]usage.Signal{
	{usage.CPU}, {usage.Memory, usage.Kills}, {usage.Scrapes}, {usage.BusiestCPU}, {usage.BusiestMemory},
	{usage.Began}, {usage.Waiting, usage.ThrottledTime, usage.Pods},
}

// tailQueries ask for Kills apart, as their reading of the tick before would double the samples of Memory.
var tailQueries = slices.Concat(windowQueries[:1], [][]usage.Signal{{usage.Memory}, {usage.Kills}}, windowQueries[2:])

// Read implements usage.Source.
func (s *Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	answers := make([]usage.Answer, len(q.Workloads))
	strays, err := findStrays(ctx, s, q)
	if err != nil {
		return nil, err
	}
	queries := tailQueries
	if q.Whole {
		queries = windowQueries
	}
	for _, signals := range queries {
		if q.NoMarks {
			signals = signals[:1]
		}
		r := reading{source: s, query: q, kind: signals[0].String(), signals: signals, answers: answers, strays: strays}
		if signals[0] == usage.Began {
			r.ceilings = map[int]int64{}
			for _, i := range q.Wanting(usage.Began, answers) {
				r.ceilings[i] = q.StartCeiling(answers[i].Series)
			}
		}
		if err := r.fetch(ctx, q.Wanting(signals[0], answers)); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// ReadRecent implements usage.RecentReader.
func (s *Source) ReadRecent(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	q.Aggregation, q.Range = v1alpha1.AggregationNone, q.Range.From(q.Range.Last)
	r := reading{
		source: s, query: q, kind: "recent", signals: append(q.PodUsage(), usage.Throttle),
		answers: make([]usage.Answer, len(q.Workloads)),
	}
	if err := r.fetch(ctx, q.Wanting(usage.Throttle, r.answers)); err != nil {
		return nil, err
	}
	return r.answers, nil
}

// Locate implements usage.Locator.
func (s *Source) Locate(ctx context.Context, w usage.Workload, nodeLabel string, r usage.Range) ([]usage.Sighting, error) {
	return locate(ctx, s, w, nodeLabel, r)
}

// reading fills in the answers to a query, for some of its signals.
type reading struct {
	source  *Source
	query   usage.Query
	kind    string
	signals []usage.Signal
	answers []usage.Answer
	// ceilings holds each workload's usage.Query.StartCeiling while Began is read.
	// It leaves out the old containers, which are most, before the server joins pods.
	ceilings map[int]int64
	// strays holds each workload's podSelection.strays. Every pod that runs now has a name that fits.
	strays map[int]string
}

// ask runs one query, and adds to the answers only if all of it was read.
func (r reading) ask(ctx context.Context, b batch, chosen []int, ticks usage.Range) error {
	type found struct {
		usage.Series
		workloads []int
		nonFinite bool
	}
	var result []found
	asked := r.asked(ticks)
	if asked.Len() == 0 {
		return nil
	}
	visit := func(labels map[string]string, points []point) (kept int, err error) {
		owner := b.owners[labels[ownerLabel]]
		id := r.source.seriesID(labels, owner.signal)
		workloads := slices.DeleteFunc(slices.Clone(owner.workloads), func(i int) bool { return !r.query.Workloads[i].Containers.Has(id.Container) })
		keep := func(series usage.Series, nonFinite bool) {
			result = append(result, found{series, workloads, nonFinite})
			kept += seriesBytes + len(id.Container) + len(id.Pod) + len(id.Cluster.Value) + valueBytes*len(series.Values)
		}
		switch {
		case len(workloads) == 0:
		case id.Signal.IsMark():
			for _, marks := range marksOf(id, points, asked, ticks, r.ceilings[workloads[0]]) {
				keep(marks, false)
			}
		default:
			keep(usage.OnGrid(id, points, ticks))
		}
		if len(chosen) > 1 && len(result) > r.source.config.Limits.MaxSeries*len(r.signals) {
			return 0, errTooManySeries
		}
		return kept, nil
	}
	warnings, err := r.source.query(ctx, r.kind, rangeEndpoint, rangeForm(b.query, asked), visit)
	if err != nil {
		return err
	}
	for _, f := range result {
		for _, i := range f.workloads {
			r.answers[i].Series = append(r.answers[i].Series, f.Series)
			if f.nonFinite {
				r.answers[i].NonFinite = append(r.answers[i].NonFinite, f.SeriesID)
			}
		}
	}
	for _, i := range chosen {
		r.answers[i].Warnings = capWarnings(append(r.answers[i].Warnings, warnings...))
	}
	return nil
}

func rangeForm(query string, ticks usage.Range) url.Values {
	return url.Values{
		"query": {query},
		"start": {seconds(ticks.Time(ticks.First).UnixMilli())},
		"end":   {seconds(ticks.Time(ticks.Last).UnixMilli())},
		"step":  {seconds(ticks.Step.Milliseconds())},
	}
}

func (s *Source) seriesID(labels map[string]string, signal usage.Signal) usage.SeriesID {
	id := usage.SeriesID{Container: labels[s.config.ContainerLabel], Signal: signal, Pod: labels[s.config.PodLabel]}
	clusterLabels := s.clusterLabels()
	if at := slices.IndexFunc(clusterLabels, func(label string) bool { return labels[label] != "" }); at >= 0 {
		id.Cluster = usage.Cluster{Label: clusterLabels[at], Value: labels[clusterLabels[at]]}
	}
	return id
}
