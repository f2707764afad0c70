package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// liveQuery is a workload of the report whose usage is to be queried.
type liveQuery struct {
	index int
	*preview.Decision

	subject usage.Subject
	result  open.Result
}

// measure reads usage up to now, and returns the queries that could be asked for.
func (e *explainer) measure(ctx context.Context, queries []*liveQuery) []*liveQuery {
	queries = slices.DeleteFunc(slices.Clone(queries), func(p *liveQuery) bool {
		unknown := p.Settings.Value == nil || p.Workload.Value == nil
		if unknown {
			e.failure = session.Problemf("cannot query the usage of %s: %s", summary.ShortName(p.Record.Spec.Kind, p.Record.Spec.Name),
				cmp.Or(p.Settings.Why(), p.Workload.Why(), "it is gone"))
		}
		return unknown
	})
	if len(queries) == 0 {
		return nil
	}
	podNames := e.PodNamer(ctx, queries[0].Record.Namespace)
	subjects, largest := make([]usage.Subject, len(queries)), e.Gatherer.LargestNode(ctx)
	for i, p := range queries {
		p.subject = gather.InPool(usage.Subject{
			Settings: p.Settings.Value, Workload: p.Workload.Value, PodNames: podNames(p.Workload.Value),
			Pods: p.Pods.Value, Raises: p.Record.Status.State.Raises, LargestNode: largest,
		}, p.Snapshot)
		subjects[i] = p.subject
	}
	for i, result := range open.Measure(ctx, e.Now, subjects, e.Metrics) {
		if queries[i].result = result; result.Err != nil {
			e.failure = preview.Unreachable(subjects[i].Settings, result.Err)
		}
	}
	return queries
}

func (p *liveQuery) remeasured() *preview.Decision {
	return p.Remeasure(snapshot.Measured{Measurement: p.result.Measurement, Evidence: p.result.Evidence})
}

// addLive sets the backend's answer of now beside each stored result.
func (e *explainer) addLive(ctx context.Context, queries []*liveQuery) {
	queries = e.measure(ctx, queries)
	byEnd := map[int64][]*liveQuery{}
	for _, p := range queries {
		w := &e.report.Workloads[p.index]
		w.Live = p.live()
		if p.result.Err != nil {
			continue
		}
		w.Live.Containers = p.remeasured().Plan.Status.Containers
		if w.Receipt != nil {
			end := w.Receipt.Evidence.Query.End.Unix()
			byEnd[end] = append(byEnd[end], p)
		}
	}
	for end, group := range byEnd {
		for i, result := range e.measureAt(ctx, time.Unix(end, 0), group) {
			if w := &e.report.Workloads[group[i].index]; result.Err != nil {
				e.failure = preview.Unreachable(group[i].subject.Settings, result.Err)
			} else {
				w.Live.Compared, w.Live.Differences = true, compareEvidence(&w.Receipt.Evidence, result.Evidence)
			}
		}
	}
}

func (e *explainer) measureAt(ctx context.Context, end time.Time, group []*liveQuery) []open.Result {
	subjects, results := make([]usage.Subject, len(group)), make([]open.Result, len(group))
	for i, p := range group {
		subjects[i], results[i] = p.subject, p.result
	}
	if r := results[0].Range(); r.Time(r.Last).Equal(end) {
		return results
	}
	return open.Measure(ctx, end, subjects, e.Metrics)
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

func (p *liveQuery) live() *explain.Live {
	live := &explain.Live{Measurement: p.result.Measurement}
	if p.result.Evidence == nil {
		return live
	}
	window := p.result.Range()
	live.Series = preview.AllSeries(p.result, p.subject.Settings)
	for _, entry := range p.Record.Status.History {
		if !entry.At.Time.Before(window.Time(window.First)) {
			live.Changes = append(live.Changes, entry)
		}
	}
	return live
}
