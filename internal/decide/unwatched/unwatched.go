// Package unwatched gives back the cuts that nothing watches. It owns State.BlindSince.
package unwatched

import (
	"maps"
	"slices"
	"sync"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// blindTimeout outlasts a restart of the metrics backend. It is for a workload that no policy
	// resizes: a policy's credentials go with it, and nobody is then likely to mend the source.
	blindTimeout = time.Hour
	// outageTimeout leaves time to mend it. It is as far back as the watch reads afterwards.
	outageTimeout = 24 * time.Hour
)

// GiveBack ends the cuts that can no longer be watched.
func GiveBack(s *goal.Scope) (out plan.Result) {
	var lowered []*plan.Pod
	for pod := range s.Pods.Live() {
		// A size that another writer gave is not the agent's to take back.
		if s.Answerable(pod) && s.AnyBelow(pod.StatusResources) && (pod.Trial == nil || pod.Sent() || pod.Trial.Active()) {
			lowered = append(lowered, pod)
		}
	}
	managed, measured := !s.Snapshot.Orphaned && (!s.Valid || s.Acts()), s.Snapshot.Measured
	switch blind, told := isBlind(s, lowered); {
	// A policy that has usage would make the cut again.
	case told && !blind, managed && s.Valid && measured != nil && measured.State == v1alpha1.MeasurementFresh:
		s.State.BlindSince = nil
	case blind && s.State.BlindSince == nil:
		s.State.BlindSince = new(s.Time())
	}
	if s.State.BlindSince == nil || s.State.Undo != "" {
		return out
	}
	timeout, why := blindTimeout, "No policy resizes the workload, and the watch has no metrics for it. After an hour of that,"
	if managed {
		timeout, why = outageTimeout, "The watch has had no metrics for the workload for over an hour. After a day of that,"
	}
	// At first, the outage's own verdict says enough.
	if warnAt := s.State.BlindSince.Add(blindTimeout); managed && warnAt.After(s.Now) {
		out.WakeAt(warnAt)
		return out
	}
	out.Note(nil, verdict.Warn(verdict.ReasonUnwatched, why+" its pods go back to their original size.").
		Advise("To keep their size, name a metrics source that has these pods, in a policy or in the defaults."))
	if due := s.State.BlindSince.Add(timeout); due.After(s.Now) {
		out.WakeAt(due)
		return out
	}
	id := sync.OnceValue(s.Change.NextID)
	for _, pod := range lowered {
		switch to := original(s, pod); {
		case pod.Taken:
		case pod.In(trial.Applying) && pod.Trial.Cause == v1alpha1.CauseUnwatched:
			s.Send(pod, plan.GiveBack, pod.Trial.To)
		case pod.Trial.Active() || maps.Equal(to, pod.Base):
		default:
			if p := gate.Propose(plan.GiveBack, pod, to); s.Report(p, &out).Allows() {
				s.Judge.Commit(p)
				s.Begin(pod, id(), v1alpha1.CauseUnwatched, plan.GiveBack, to)
			}
		}
	}
	return out
}

// isBlind cannot tell before the watch's first read, or from containers that have only just started.
func isBlind(s *goal.Scope, lowered []*plan.Pod) (blind, told bool) {
	if readings := s.Snapshot.Strain; len(lowered) == 0 || readings.Failed() {
		return len(lowered) > 0, true
	}
	for _, pod := range lowered {
		for name, reading := range s.Snapshot.Strain.Value[pod.Name] {
			unseen, known := strain.Unseen(reading, pod.StatusResources[name], pod.StartedAt(name))
			if known && !slices.Contains(unseen, v1alpha1.SignalUsage) {
				return false, true
			}
			told = told || known
		}
	}
	return told, told
}

// original raises each of a pod's values that is below its original.
func original(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	want, dest := maps.Clone(pod.Base), s.Exact(pod)
	for name, r := range sparse.Values(pod.Base) {
		want[name] = plan.AtLeast(want[name], s.State.Original[name], r)
	}
	return shape.KeepClass(shape.Fit(want, dest).Sizes, dest)
}
