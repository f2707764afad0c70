package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// probe is a workload of the report whose usage is to be queried.
type probe struct {
	index int
	*decision

	subject usage.Subject
	result  open.Result
}

// measure queries the probes' usage up to now, and returns those that could be asked for.
func (e *Explainer) measure(ctx context.Context, probes []*probe) []*probe {
	probes = slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool {
		unknown := p.Settings.Value == nil || p.Workload.Value == nil
		if unknown {
			e.failure = session.Problemf("cannot query the usage of %s: %s", ShortName(p.Record.Spec.Kind, p.Record.Spec.Name),
				cmp.Or(p.Settings.Unknown, p.Workload.Unknown, "it is gone"))
		}
		return unknown
	})
	if len(probes) == 0 {
		return nil
	}
	neighbours := e.neighbours(ctx, probes[0].Record.Namespace)
	subjects := make([]usage.Subject, len(probes))
	for i, p := range probes {
		p.subject = usage.Subject{
			Settings: p.Settings.Value, Workload: p.Workload.Value, PodNames: usage.PodNamesOf(p.Workload.Value, neighbours),
			Pods: p.Pods.Value, Raises: p.Record.Status.State.Raises,
		}
		subjects[i] = p.subject
	}
	for i, result := range open.Measure(ctx, e.now, subjects, e.metrics) {
		if probes[i].result = result; result.Err != nil {
			e.failure = unreachable(subjects[i].Settings, result.Err)
		}
	}
	return probes
}

// neighbours are the workloads whose pod names could be mistaken for another's.
func (e *Explainer) neighbours(ctx context.Context, namespace string) []*workload.Workload {
	var all []*workload.Workload
	for _, kind := range workload.Kinds {
		found, err := (&gather.Gatherer{Reader: e.reader}).Workloads(ctx, namespace, kind.Name, labels.Everything())
		if err != nil && !gather.Gone(err) {
			e.skip(err.Error())
		}
		all = append(all, found...)
	}
	return all
}

func (p *probe) remeasured() *decision {
	return p.remeasure(gate.Measured{Measurement: p.result.Measurement, Evidence: p.result.Evidence})
}

// addLive sets the backend's answer of now beside each stored result.
func (e *Explainer) addLive(ctx context.Context, probes []*probe) {
	probes = e.measure(ctx, probes)
	byEnd := map[int64][]*probe{}
	for _, p := range probes {
		w := &e.report.Workloads[p.index]
		w.Live = p.live()
		if p.result.Err != nil {
			continue
		}
		w.Live.Containers = p.remeasured().plan.Status.Containers
		if w.Receipt != nil {
			end := w.Receipt.Evidence.Query.End.Unix()
			byEnd[end] = append(byEnd[end], p)
		}
	}
	for end, group := range byEnd {
		for i, result := range e.measureAt(ctx, time.Unix(end, 0), group) {
			if w := &e.report.Workloads[group[i].index]; result.Err != nil {
				e.failure = unreachable(group[i].subject.Settings, result.Err)
			} else {
				w.Live.Compared, w.Live.Differences = true, compareEvidence(&w.Receipt.Evidence, result.Evidence)
			}
		}
	}
}

func (e *Explainer) measureAt(ctx context.Context, end time.Time, group []*probe) []open.Result {
	subjects, results := make([]usage.Subject, len(group)), make([]open.Result, len(group))
	for i, p := range group {
		subjects[i], results[i] = p.subject, p.result
	}
	if r := results[0].Range(); r.Time(r.Last).Equal(end) {
		return results
	}
	return open.Measure(ctx, end, subjects, e.metrics)
}

func compareEvidence(stored, queried *v1alpha1.Evidence) []string {
	var differences []string
	for _, c := range stored.Containers {
		for _, r := range size.Resources {
			was, is := recommend.UsageOf(stored, c.Name, r), recommend.UsageOf(queried, c.Name, r)
			if was == nil {
				continue
			}
			if difference := compareUsage(r, was, cmp.Or(is, &v1alpha1.Usage{})); difference != "" {
				differences = append(differences, fmt.Sprintf("%s %s: %s", c.Name, r, difference))
			}
		}
	}
	return differences
}

func compareUsage(r size.Resource, was, is *v1alpha1.Usage) string {
	switch {
	case was.Points != is.Points:
		return fmt.Sprintf("the receipt has %s, and the backend %s", text.Plural(was.Points, "point"), text.Count(is.Points))
	case was.Peak != is.Peak:
		return fmt.Sprintf("the receipt's peak is %s, and the backend's %s", size.Format(r, was.Peak), size.Format(r, is.Peak))
	case was.Window != is.Window || was.BusiestHour != is.BusiestHour:
		return "the percentiles differ"
	case was.Digest != is.Digest:
		return "some samples differ, though no percentile does"
	}
	return ""
}

// live lays the samples out for drawing.
func (p *probe) live() *explain.Live {
	live := &explain.Live{Measurement: p.result.Measurement}
	if p.result.Evidence == nil {
		return live
	}
	window := p.result.Range()
	for _, track := range p.result.Tracks() {
		for _, r := range size.Resources {
			_, excluded := p.subject.Settings.Excluded(track.Container)
			if track.Signal == usage.SignalOf(r) && len(track.Series) > 0 && !excluded {
				live.Series = append(live.Series, seriesOf(track, r, window, p.subject.Settings.For(track.Container).Of(r).Percentile))
			}
		}
	}
	for _, entry := range p.Record.Status.History {
		if !entry.At.Time.Before(window.Time(window.First)) {
			live.Changes = append(live.Changes, entry)
		}
	}
	return live
}

func seriesOf(track usage.Track, r size.Resource, window usage.Range, percentile int32) explain.Series {
	highest := track.Highest()
	series := explain.Series{
		Container: track.Container, Resource: r, Percentile: percentile,
		Start: metav1.NewTime(window.Time(highest.First)), StepSeconds: int64(window.Step / time.Second),
		Values: slices.Concat(highest.Values, slices.Repeat([]int64{usage.Gap}, int(window.Last-highest.Last()))),
	}
	for hour, percentiles := range usage.ByHour(track.Series, window) {
		series.Hours[hour] = usage.Gap
		if percentiles != nil {
			series.Hours[hour] = recommend.PercentileOf(*percentiles, percentile)
		}
	}
	return series
}
