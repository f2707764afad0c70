package apply

import (
	"context"
	"slices"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/measure"
	"attune.io/attune/pkg/api/v1alpha1"
)

// maxFailureLength bounds the errors of invalid defaults.
const maxFailureLength = 512

// Strained queues a record whose metrics may show harm.
func (l *Loop) Strained(key Key) { l.wake(key, harmed) }

// strainFact is unknown until the watch's first read has ended.
func (p *pass) strainFact() snapshot.Fact[strain.Readings] {
	readings, err := p.Measure.Strain(p.key)
	if readings == nil && err == nil {
		return snapshot.Fact[strain.Readings]{}
	}
	return snapshot.Read(readings, err)
}

// followWatch starts or ends the record's watch as the plan asks, and puts how it
// is going into the plan's status.
func (p *pass) followWatch(ctx context.Context) {
	s, last := p.snapshot, p.snapshot.Record.Status.Watch
	switch {
	case !s.Pods.Known():
		// Nobody can tell whether it is still needed, and the stored source must not be lost.
		p.plan.Status.Watch = last
	case !p.plan.Watch:
		p.Measure.Unwatch(p.key)
		p.plan.Status.Watch = nil
	default:
		source, err := gather.Watch(ctx, p.Gatherer, s.Record)
		request := measure.WatchRequest{Watched: p.watched(ctx), Source: source, SourceErr: err, Inherited: last != nil}
		if since := s.Record.Status.State.BlindSince; since != nil {
			request.BlindSince = since.Time
		}
		p.Measure.Watch(p.key, request)
		readings, err := p.Measure.Strain(p.key)
		p.plan.Status.Watch = watchStatus(last, s.Pods.Value, readings, err)
		p.plan.Status.Watch.Source = source.Copy
	}
}

func (p *pass) watched(ctx context.Context) usage.Watched {
	record := p.snapshot.Record
	watched := usage.Watched{
		Workload: usage.Workload{Namespace: record.Namespace, Kind: record.Spec.Kind, Name: record.Spec.Name},
		Sizes:    map[string]v1alpha1.Sizes{},
	}
	if w := p.snapshot.Workload.Value; w != nil {
		watched.Pods = p.Gatherer.PodNames(ctx, w).PodPattern
	}
	own, _ := p.snapshot.OwnPods()
	for _, pod := range own {
		watched.Sizes[pod.Name] = pod.WatchedSizes(p.snapshot.Now)
	}
	return watched
}

// watchStatus keeps what the last status said until a read can tell better, so that
// a restart or a rollout does not make a missing series look present.
func watchStatus(last *v1alpha1.Watch, pods []*workload.Pod, readings strain.Readings, err error) *v1alpha1.Watch {
	var status v1alpha1.Watch
	if last != nil {
		status = *last
	}
	if err != nil {
		status.Failure = text.Shorten(err.Error(), maxFailureLength)
	}
	if readings == nil {
		return &status
	}
	var unseen []v1alpha1.WatchSignal
	anyTold := false
	for _, pod := range pods {
		for name, reading := range readings[pod.Name] {
			if pod.Running(name) {
				lacks, told := strain.Unseen(reading, pod.StatusResources[name], pod.StartedAt(name))
				unseen, anyTold = append(unseen, lacks...), anyTold || told
			}
		}
	}
	if status.Failure = ""; anyTold {
		slices.Sort(unseen)
		status.Unseen = slices.Compact(unseen)
	}
	return &status
}
