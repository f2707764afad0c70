// Package orphan says how long a record outlives its policy. It owns State.Orphan.
package orphan

import (
	"cmp"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// retention is how long a record stays once the pods are back at their original size.
const retention = 30 * 24 * time.Hour

// betweenRuns is how long it stays for a workload that is known only by its pods, and has none.
const betweenRuns = 8 * 24 * time.Hour

// Track works out when the record goes, and forgets that once a policy has it again.
func Track(s *goal.Scope) (out plan.Result) {
	if !s.Snapshot.Orphaned {
		s.State.Orphan = nil
		return out
	}
	o := cmp.Or(s.State.Orphan, &v1alpha1.Orphan{Since: s.Time()})
	s.State.Orphan, s.State.Proposed, o.Until = o, nil, nil
	if !s.Snapshot.Workload.Known() || !s.Snapshot.Pods.Known() {
		return out
	}
	restored := s.Workload != nil && atOriginal(s)
	o.Changed = o.Changed || everChanged(s) || s.Workload != nil && !restored
	poolsUntil, poolsEnd := followPools(s, o)
	o.AbsentSince, o.RestoredAt = since(s, o.AbsentSince, s.Workload == nil), since(s, o.RestoredAt, o.Changed && restored)
	var until time.Time
	switch {
	case !poolsEnd:
		return out
	case !o.Changed && s.State.Seen == nil:
		// The policy only gave advice, so no cooldown or hold would be lost.
		until = o.Since.Time
	case o.AbsentSince != nil && o.Changed && !s.Ref.Kind.Known():
		// Its owner may be there still, between two runs.
		until = o.AbsentSince.Add(betweenRuns)
	case o.AbsentSince != nil:
		until = o.AbsentSince.Add(plan.ReturnTimeout)
	case !o.Changed:
		until = o.Since.Add(plan.ReturnTimeout)
	case o.RestoredAt != nil:
		until = o.RestoredAt.Add(retention)
	default:
		return out
	}
	if poolsUntil.After(until) {
		until = poolsUntil
	}
	o.Until = new(metav1.NewTime(until))
	out.WakeAt(until)
	return out
}

// followPools notes whether any pool was changed, and returns when the last of their records goes,
// if all have an end. They go with the main record, so it must not promise an earlier one.
func followPools(s *goal.Scope, o *v1alpha1.Orphan) (last time.Time, end bool) {
	end = true
	for _, pool := range s.Pools {
		if pool.Status == nil {
			continue
		}
		theirs := cmp.Or(pool.Status.State.Orphan, &v1alpha1.Orphan{})
		if o.Changed = o.Changed || theirs.Changed; theirs.Until == nil {
			end = false
		} else if theirs.Until.After(last) {
			last = theirs.Until.Time
		}
	}
	return last, end
}

// Expired reports whether the record's time is up. It waits for the record's spec to
// agree, since a policy that is gone may have a successor. A main record waits for its pools.
func Expired(s *goal.Scope) bool {
	o := s.State.Orphan
	return o != nil && o.Until != nil && !o.Until.After(s.Now) && s.Snapshot.Record.Orphaned() && !s.Divided()
}

func since(s *goal.Scope, was *metav1.Time, holds bool) *metav1.Time {
	if !holds {
		return nil
	}
	return cmp.Or(was, new(s.Time()))
}

func everChanged(s *goal.Scope) bool {
	state := s.State
	return len(state.Outcomes)+len(state.OOMBumps)+len(state.HarmedSizes) > 0 ||
		state.TemplateWrite != nil || state.Undo != "" || s.CoveredPods().Count(touched) > 0
}

func touched(pod *plan.Pod) bool {
	return pod.Trial != nil || pod.Boost != nil || trial.ReadInitialSize(pod.Annotations) != nil
}

// atOriginal looks only at what the agent has touched. Other pods may differ for
// reasons of their own, such as an older revision.
func atOriginal(s *goal.Scope) bool {
	original := s.State.Original
	if original == nil {
		original = s.Workload.OriginalSizes()
	}
	differs := func(pod *plan.Pod) bool {
		return pod.Trial.Active() || pod.Boosting() || touched(pod) && !pod.Has(sparse.Overlay(pod.Base, original))
	}
	template := shape.WithDefaults(&s.Workload.Template.Spec, s.Workload.TemplateSizes(), s.LimitRanges)
	return maps.Equal(s.Workload.TemplateSizes(), s.Workload.OriginalSizes()) && sparse.ContainsAll(template, original) && !s.CoveredPods().Any(differs)
}
