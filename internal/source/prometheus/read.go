package prometheus

import (
	"context"
	"net/url"
	"slices"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxPoints is Prometheus's limit for one series of one query.
	maxPoints = 11_000
	// maxQueryBytes is under VictoriaMetrics' limit of 16 KiB.
	maxQueryBytes = 16_000
	// maxValues bounds a decoded result, whose gaps cost memory but no bytes.
	maxValues = 4 << 20
)

// windowQueries lists the signals that share a query. The first sets its step.
var windowQueries = [][]usage.Signal{
	{usage.CPU}, {usage.Memory, usage.Kills}, {usage.Scrapes}, {usage.BusiestCPU}, {usage.BusiestMemory},
	{usage.Began}, {usage.Waiting, usage.ThrottledTime},
}

// Read implements usage.Source.
func (s *Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	answers := make([]usage.Answer, len(q.Workloads))
	for _, signals := range windowQueries {
		if q.NoMarks {
			signals = signals[:1]
		}
		r := reading{s, q, signals[0].String(), signals, answers}
		if err := r.fetch(ctx, q.Wanting(signals[0], answers)); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// ReadRecent implements usage.RecentReader.
func (s *Source) ReadRecent(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	q.Aggregation, q.Range = v1alpha1.AggregationNone, q.Range.From(q.Range.Last)
	r := reading{s, q, "recent", []usage.Signal{usage.CPU, usage.Memory, usage.Throttle}, make([]usage.Answer, len(q.Workloads))}
	if err := r.fetch(ctx, q.Wanting(usage.Throttle, r.answers)); err != nil {
		return nil, err
	}
	return r.answers, nil
}

// reading fills in the answers to a query, for some of its signals.
type reading struct {
	source  *Source
	query   usage.Query
	kind    string
	signals []usage.Signal
	answers []usage.Answer
}

// fetch reads some workloads over the query's range, in pieces that the server takes.
func (r reading) fetch(ctx context.Context, chosen []int) error {
	return wire.Ask(func(chosen []int, ticks usage.Range) error {
		b := batchOf(r.source, r.query, r.signals, chosen)
		if len(b.query) > maxQueryBytes && len(chosen) > 1 {
			return wire.TooLarge(backend, nil)
		}
		return r.ask(ctx, b, chosen, ticks)
	}).InPieces(chosen, r.query.Range, maxPoints-followingReadings-1, r.answers)
}

// ask runs one query, and adds to the answers only if all of it was read.
func (r reading) ask(ctx context.Context, b batch, chosen []int, ticks usage.Range) error {
	type found struct {
		usage.Series
		owner     owner
		nonFinite bool
	}
	var result []found
	values, asked := 0, r.asked(ticks)
	if asked.Len() == 0 {
		return nil
	}
	warnings, err := r.source.query(ctx, r.kind, "/api/v1/query_range", rangeForm(b.query, asked), func(labels map[string]string, points []point) error {
		owner, ok := b.owners[labels[ownerLabel]]
		if !ok {
			return nil
		}
		id := r.source.seriesID(labels, owner.signal)
		if id.Signal.IsMark() {
			for _, marks := range marksOf(id, points, asked, ticks) {
				result, values = append(result, found{marks, owner, false}), values+len(marks.Values)
			}
		} else {
			series, nonFinite := usage.OnGrid(id, points, ticks)
			result, values = append(result, found{series, owner, nonFinite}), values+len(series.Values)
		}
		if values > maxValues || len(chosen) > 1 && len(result) > r.source.config.Limits.MaxSeries*len(r.signals) {
			return errTooManySeries
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range result {
		for _, i := range f.owner.workloads {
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
	if at := slices.IndexFunc(clusterLabels, func(label string) bool { return labels[label] != "" }); at >= 0 {
		id.Cluster = usage.Cluster{Label: clusterLabels[at], Value: labels[clusterLabels[at]]}
	}
	return id
}
