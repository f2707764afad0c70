package prometheus

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"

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

// Read implements usage.Source.
func (s *Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	answers := make([]usage.Answer, len(q.Workloads))
	for _, signal := range []usage.Signal{usage.CPU, usage.Memory, usage.Scrapes, usage.BusiestCPU, usage.BusiestMemory} {
		var chosen []int
		for i, w := range q.Workloads {
			if answers[i].Err == nil && q.Wants(signal, w) {
				chosen = append(chosen, i)
			}
		}
		r := reading{s, q, signal.String(), []usage.Signal{signal}, answers}
		for first := q.Range.First; first <= q.Range.Last; first += maxPoints {
			if err := r.fetch(ctx, chosen, q.Range.From(first).Through(first+maxPoints-1)); err != nil {
				return nil, err
			}
		}
	}
	return answers, nil
}

// ReadRecent implements usage.RecentReader.
func (s *Source) ReadRecent(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	q.Aggregation = v1alpha1.AggregationNone
	r := reading{s, q, "recent", []usage.Signal{usage.CPU, usage.Memory, usage.Throttle}, make([]usage.Answer, len(q.Workloads))}
	all := make([]int, len(q.Workloads))
	for i := range all {
		all[i] = i
	}
	if err := r.fetch(ctx, all, q.Range.From(q.Range.Last)); err != nil {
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

// fetch reads some workloads over a range. What is too large is halved, first
// by workload and then by time, so that one huge workload slows only itself.
func (r reading) fetch(ctx context.Context, chosen []int, ticks usage.Range) error {
	if len(chosen) == 0 || len(chosen) == 1 && r.answers[chosen[0]].Err != nil {
		return nil
	}
	b := r.source.batchOf(r.query, r.signals, chosen)
	if len(b.query) <= maxQueryBytes || len(chosen) == 1 {
		err := r.ask(ctx, b, chosen, ticks)
		if err == nil || usage.AsError(err).Cause != usage.CauseTooLarge {
			return err
		}
		if len(chosen) == 1 && ticks.Len() == 1 {
			r.answers[chosen[0]].Err = usage.AsError(err)
			return nil
		}
	}
	left, right, early, late := chosen[:len(chosen)/2], chosen[len(chosen)/2:], ticks, ticks
	if len(chosen) == 1 {
		middle := ticks.First + usage.Tick(ticks.Len()/2)
		left, early, late = chosen, ticks.Through(middle-1), ticks.From(middle)
	}
	if err := r.fetch(ctx, left, early); err != nil {
		return err
	}
	return r.fetch(ctx, right, late)
}

// ask runs one query, and adds to the answers only if all of it was read.
func (r reading) ask(ctx context.Context, b batch, chosen []int, ticks usage.Range) error {
	type found struct {
		usage.Series
		owner     owner
		nonFinite bool
	}
	var result []found
	values := 0
	warnings, err := r.source.query(ctx, r.kind, "/api/v1/query_range", rangeForm(b.query, ticks), func(labels map[string]string, points []point) error {
		owner, ok := b.owners[labels[ownerLabel]]
		if !ok {
			return nil
		}
		series, nonFinite := onGrid(r.source.seriesID(labels, owner.signal), points, ticks)
		result = append(result, found{series, owner, nonFinite})
		values += len(series.Values)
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
		r.answers[i].Warnings = fewWarnings(append(r.answers[i].Warnings, warnings...))
	}
	return nil
}

func rangeForm(query string, ticks usage.Range) url.Values {
	return url.Values{
		"query": {query},
		"start": {seconds(ticks.Time(ticks.First))},
		"end":   {seconds(ticks.Time(ticks.Last))},
		"step":  {strconv.FormatFloat(float64(ticks.Step.Milliseconds())/1000, 'f', -1, 64)},
	}
}

func (s *Source) seriesID(labels map[string]string, signal usage.Signal) usage.SeriesID {
	id := usage.SeriesID{Container: labels[s.config.ContainerLabel], Signal: signal, Pod: labels[s.config.PodLabel]}
	if at := slices.IndexFunc(clusterLabels, func(label string) bool { return labels[label] != "" }); at >= 0 {
		id.Cluster = usage.Cluster{Label: clusterLabels[at], Value: labels[clusterLabels[at]]}
	}
	return id
}

// onGrid puts each point at its nearest tick, and drops those outside the range.
func onGrid(id usage.SeriesID, points []point, ticks usage.Range) (series usage.Series, nonFinite bool) {
	perSecond := 1000 / float64(ticks.Step.Milliseconds())
	first, last := ticks.Last+1, ticks.First-1
	kept := points[:0]
	for _, p := range points {
		tick := math.Round(p.at * perSecond)
		switch {
		case tick < float64(ticks.First) || tick > float64(ticks.Last):
		case math.IsNaN(p.value) || math.IsInf(p.value, 0):
			nonFinite = true
		default:
			first, last = min(first, usage.Tick(tick)), max(last, usage.Tick(tick))
			kept = append(kept, point{tick, p.value})
		}
	}
	series = usage.Series{SeriesID: id, First: first, Values: slices.Repeat([]int64{usage.Gap}, int(max(0, last-first+1)))}
	for _, p := range kept {
		value := &series.Values[usage.Tick(p.at)-first]
		*value = max(*value, id.Signal.Amount(p.value))
	}
	return series, nonFinite
}
