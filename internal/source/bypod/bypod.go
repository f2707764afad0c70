// Package bypod builds answers for the backends that cannot match pod names by
// pattern, and that report each pod in buckets of time.
package bypod

import (
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/usage"
)

// Sorter hands each pod's series to the workloads whose pod it is.
type Sorter struct {
	// Answers is in the order of the query's workloads. Call Finish before using its series.
	Answers []usage.Answer

	query usage.Query
	names []podNames
}

type podNames struct{ match, except *regexp.Regexp }

// New returns a Sorter with an empty answer for each workload.
func New(q usage.Query) (*Sorter, error) {
	s := &Sorter{query: q, Answers: make([]usage.Answer, len(q.Workloads))}
	for _, w := range q.Workloads {
		match, err := regexp.Compile("^" + regexp.QuoteMeta(w.Pods.Prefix) + "(?:" + w.Pods.Suffix + ")$")
		if err != nil {
			return nil, err
		}
		except, err := regexp.Compile("^(?:" + w.Pods.Except + ")$")
		if err != nil {
			return nil, err
		}
		s.names = append(s.names, podNames{match, except})
	}
	return s, nil
}

// Owners returns those of the chosen workloads that a pod belongs to.
func (s *Sorter) Owners(chosen []int, namespace, pod string) (owners []int) {
	for _, i := range chosen {
		w := &s.query.Workloads[i]
		if w.Namespace == namespace && strings.HasPrefix(pod, w.Pods.Prefix) && s.names[i].match.MatchString(pod) && !s.names[i].except.MatchString(pod) {
			owners = append(owners, i)
		}
	}
	return owners
}

// Range is what must be read of a signal. Scrapes are read as each bucket's count
// of raw samples, from far enough back to sum them over usage.RunLookback.
// Memory is read from as far back, to tell a pod's first sample from the others.
func (s *Sorter) Range(signal usage.Signal) usage.Range {
	r := s.query.Range
	if signal == usage.Scrapes || signal == usage.Memory {
		r.First -= max(r.Ticks(usage.RunLookback)-1, 1)
	}
	return r
}

// Add takes one pod's points, each dated at the start of its bucket.
func (s *Sorter) Add(owners []int, id usage.SeriesID, buckets []usage.Point) {
	r := s.Range(id.Signal)
	for i := range buckets {
		buckets[i].At += r.Step.Seconds()
	}
	series, nonFinite := usage.OnGrid(id, buckets, r)
	for _, i := range owners {
		if !s.query.Workloads[i].Containers.Has(id.Container) {
			continue
		}
		answer := &s.Answers[i]
		answer.Series = append(answer.Series, series)
		// A null among values is only how these backends write a gap.
		if nonFinite && len(series.Values) == 0 {
			answer.NonFinite = append(answer.NonFinite, id)
		}
	}
}

// Warn records a reason to think that the workloads' data is incomplete.
func (s *Sorter) Warn(owners []int, warning string) {
	for _, i := range owners {
		if answer := &s.Answers[i]; !slices.Contains(answer.Warnings, warning) {
			answer.Warnings = append(answer.Warnings, warning)
			slices.Sort(answer.Warnings)
		}
	}
}

// Finish joins the pods wherever their maximum is all that is needed, so that
// what the cache holds does not grow with past pods.
func (s *Sorter) Finish() []usage.Answer {
	for i := range s.Answers {
		all := usage.Join(s.Answers[i].Series, s.Range(usage.Memory))
		all = append(all, s.startsIn(all)...)
		if s.query.Wants(usage.Pods, s.query.Workloads[i]) {
			all = append(all, s.podsIn(all)...)
		}
		for n, series := range all {
			if series.Signal == usage.Scrapes {
				all[n] = summedOver(series, int(s.query.Range.Ticks(usage.RunLookback)))
			}
			if !s.query.ByPod(series.Signal) && !s.query.Averages(series.Signal) {
				all[n].Pod = ""
			}
		}
		s.Answers[i].Series = usage.Join(all, s.query.Range)
	}
	return s.Answers
}

// startsIn marks where each pod's memory samples begin.
func (s *Sorter) startsIn(all []usage.Series) (starts []usage.Series) {
	lookback := s.query.Range.First - s.Range(usage.Memory).First
	for _, series := range all {
		if series.Signal != usage.Memory || s.query.NoMarks {
			continue
		}
		id, sampled := series.SeriesID, series.First-lookback-1
		id.Signal = usage.Began
		for i, v := range series.Values {
			if t := series.First + usage.Tick(i); v != usage.Gap {
				if t-sampled > lookback {
					starts = append(starts, usage.Series{SeriesID: id, First: t, Values: []int64{0}})
				}
				sampled = t
			}
		}
	}
	return starts
}

// podsIn counts the pods that have a memory sample at the end of each period.
func (s *Sorter) podsIn(all []usage.Series) (counts []usage.Series) {
	r := s.query.Range
	stride := r.Ticks(usage.StrainPeriod)
	every := r.Every(stride)
	read := map[usage.SeriesID][]int64{}
	for _, series := range all {
		id := usage.SeriesID{Container: series.Container, Cluster: series.Cluster}
		for t := every.First; t <= every.Last && series.Signal == usage.Memory; t++ {
			if series.At(t*stride) == usage.Gap {
				continue
			}
			if read[id] == nil {
				read[id] = slices.Repeat([]int64{usage.Gap}, every.Len())
			}
			read[id][t-every.First] = max(read[id][t-every.First], 0) + 1
		}
	}
	for id, values := range read {
		pods := usage.Series{SeriesID: id, First: every.First, Values: values}
		counts = append(counts, usage.Marks(pods, usage.Pods, r, stride, pods.At))
	}
	return counts
}

// summedOver gives each tick the sum of the last few counts.
func summedOver(counts usage.Series, ticks int) usage.Series {
	sums := slices.Repeat([]int64{usage.Gap}, len(counts.Values)+ticks-1)
	for at, count := range counts.Values {
		for later := at; count > 0 && later < at+ticks; later++ {
			sums[later] = max(sums[later], 0) + count
		}
	}
	counts.Values = sums
	return counts
}
