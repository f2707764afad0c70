package cloudwatch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/source/bypod"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// How long CloudWatch keeps points finer than five minutes, and than an hour.
const (
	minuteRetention     = 15 * 24 * time.Hour
	fiveMinuteRetention = 63 * 24 * time.Hour
)

// Read implements usage.Source.
func (s *Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	sorter, err := bypod.New(q)
	if err != nil {
		return nil, err
	}
	if err := s.checkStep(q.Range); err != nil {
		return nil, err
	}
	r := reading{Source: s, query: q, sorter: sorter, lacking: map[int]string{}, derived: map[int]bool{}}
	now, byNamespace := s.config.Now(), map[string][]int{}
	for i, w := range q.Workloads {
		if sorter.Answers[i].Err = s.knownMissing(w, now); sorter.Answers[i].Err == nil {
			byNamespace[w.Namespace] = append(byNamespace[w.Namespace], i)
		}
	}
	var pods []ownedPod
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		found, err := r.podsOf(ctx, namespace, byNamespace[namespace])
		if err != nil {
			return nil, err
		}
		pods = append(pods, found...)
	}
	if err := r.fetch(ctx, pods); err != nil {
		return nil, err
	}
	for i, metric := range r.lacking {
		if !r.derived[i] {
			s.missing.Add(q.Workloads[i], missingMetric{metric, now.Add(missingFor)})
			sorter.Answers[i].Err = s.knownMissing(q.Workloads[i], now)
		}
	}
	return sorter.Finish(), nil
}

// checkStep fails for a period to which CloudWatch would answer with nothing.
func (s *Source) checkStep(ticks usage.Range) error {
	unit, why := time.Minute, "CloudWatch keeps a point a minute"
	switch age := s.config.Now().Sub(ticks.Time(ticks.First - 1)); {
	case age > fiveMinuteRetention:
		unit, why = time.Hour, "beyond 63 days CloudWatch keeps a point an hour"
	case age > minuteRetention:
		unit, why = 5*time.Minute, "beyond 15 days CloudWatch keeps a point every five minutes"
	}
	if ticks.Step%unit == 0 {
		return nil
	}
	return &usage.Error{
		Cause: usage.CauseConfig, Problem: fmt.Sprintf("%s, and the queryStep is %s", why, v1alpha1.DurationOf(ticks.Step)),
		Fix: fmt.Sprintf("set metricsSource.queryStep to a multiple of %s", v1alpha1.DurationOf(unit)),
	}
}

// reading fills in the answers to one query.
type reading struct {
	*Source

	query  usage.Query
	sorter *bypod.Sorter
	// lacking holds, by workload, a metric without which some usage could not
	// be derived. derived marks those for which both resources could, for some pod.
	lacking map[int]string
	derived map[int]bool
}

type ownedPod struct {
	*pod

	owners   []int
	requests []request
}

func (r reading) podsOf(ctx context.Context, namespace string, chosen []int) (owned []ownedPod, err error) {
	ticks := r.sorter.Range(usage.Memory)
	pods, capped, err := r.listPods(ctx, namespace, ticks.Time(ticks.First-1))
	var missing *usage.Error
	if err == nil && len(pods) == 0 {
		missing, err = r.whyNoPods(ctx, namespace)
	}
	for _, i := range chosen {
		r.sorter.Answers[i].Capped, r.sorter.Answers[i].Err = capped, missing
	}
	containers := map[int]int{}
	for n := range pods {
		p := &pods[n]
		// Containers are chosen and capped before the data is asked for, since each metric is billed.
		owners := r.sorter.Owners(chosen, namespace, p.name)
		p.containers = slices.DeleteFunc(p.containers, func(name string) bool {
			return !slices.ContainsFunc(owners, func(i int) bool { return r.query.Workloads[i].Containers.Has(name) })
		})
		owners = slices.DeleteFunc(owners, func(i int) bool {
			full := containers[i] >= r.config.Limits.MaxSeries
			containers[i] += len(p.containers)
			r.sorter.Answers[i].Capped = r.sorter.Answers[i].Capped || full
			return full
		})
		if len(owners) > 0 && len(p.containers) > 0 {
			batch := slices.ContainsFunc(owners, func(i int) bool { return r.query.Workloads[i].Batch })
			owned = append(owned, ownedPod{p, owners, requestsFor(p, batch)})
		}
	}
	return owned, err
}

// fetch keeps each pod's metrics in one call, so that they show the same moment.
func (r reading) fetch(ctx context.Context, pods []ownedPod) error {
	for len(pods) > 0 {
		var requests []request
		taken := 0
		for _, p := range pods {
			if taken > 0 && len(requests)+len(p.requests) > maxMetricsPerCall {
				break
			}
			requests, taken = append(requests, p.requests...), taken+1
		}
		results, err := r.getData(ctx, requests, r.sorter.Range(usage.Memory))
		if err != nil {
			return err
		}
		for _, p := range pods[:taken] {
			r.add(p, results)
		}
		pods = pods[taken:]
	}
	return nil
}
