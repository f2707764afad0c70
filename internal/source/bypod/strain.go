package bypod

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// TailQuery asks for each pod's last few whole buckets.
func TailQuery(q usage.StrainQuery, buckets usage.Tick) usage.Query {
	tail := usage.Query{Sampling: q.Sampling, Range: usage.Window(q.End, q.Step, q.Step)}
	tail.Aggregation, tail.Range.First = v1alpha1.AggregationNone, tail.Range.Last-buckets+1
	for _, w := range q.Workloads {
		// The length of a run is of no use here, and would cost another query.
		w.Batch = false
		tail.Workloads = append(tail.Workloads, w.Workload)
	}
	return tail
}

// Strain turns the answers to a TailQuery into readings of usage and throttling.
func Strain(q usage.StrainQuery, ticks usage.Range, answers []usage.Answer) []usage.StrainAnswer {
	all := make([]usage.StrainAnswer, len(answers))
	for i, answer := range answers {
		if all[i].Err = answer.Err; answer.Err == nil {
			all[i].Readings, all[i].Err = readingsOf(q.Workloads[i].Sizes, ticks, answer.Series)
		}
	}
	return all
}

func readingsOf(sizes map[string]v1alpha1.Sizes, ticks usage.Range, all []usage.Series) (strain.Readings, *usage.Error) {
	var steps []strain.Step
	for t := ticks.First; t <= ticks.Last; t++ {
		steps = append(steps, strain.Step{Start: ticks.Time(t - 1), End: ticks.Time(t)})
	}
	readings, clusters := strain.Blank(sizes, steps), map[string]string{}
	for _, series := range usage.Join(all, ticks) {
		reading, wanted := readings[series.Pod][series.Container]
		if !wanted {
			continue
		}
		if cluster := series.Cluster.Value; cluster != "" {
			if other := clusters[series.Pod]; other != "" && other != cluster {
				return nil, usage.SharedPodName()
			}
			clusters[series.Pod] = cluster
		}
		for n, value := range series.Values {
			switch step := &reading.Steps[int(series.First-ticks.First)+n]; {
			case value == usage.Gap:
			case series.Signal == usage.CPU:
				step.Usage = new(v1alpha1.Millicores(value))
			case series.Signal == usage.Throttle:
				step.Throttled = new(size.Ratio(value))
			}
		}
	}
	return readings, nil
}
