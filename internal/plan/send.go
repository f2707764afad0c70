package plan

import (
	"maps"
	"slices"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Begin gives a pod a new trial, and sends its size.
func (d *Draft) Begin(pod *Pod, change int64, cause v1alpha1.ChangeCause, action Action, to v1alpha1.Sizes) {
	if repeat := pod.Of(change) && pod.In(trial.Applying) && maps.Equal(pod.Trial.To, to); !repeat {
		pod.Trial = &trial.Trial{Change: change, Cause: cause, From: pod.Size(), Earlier: pod.Trial.Refusals()}
		pod.Advance(trial.SizeChosen)
	}
	d.Send(pod, action, to)
}

// Send writes a size into the pod's trial, and then into its spec. It writes the
// trial again only if that differs.
func (d *Draft) Send(pod *Pod, action Action, to v1alpha1.Sizes) {
	pod.Taken = true
	if pod.Boosted() && !sparse.ContainsAll(to, pod.Boost.From) {
		// The trial changes the CPU, so it takes over the boosted values.
		boost := *pod.Boost
		boost.Ended, pod.Base = true, pod.SpecResources
		pod.Action.Metadata.SetBoost(&boost)
	}
	restarts, stopped := pod.Expectations(pod.Base, to)
	if old := pod.Trial; !maps.Equal(old.To, to) || !maps.Equal(old.Before(), pod.Base) ||
		!maps.Equal(old.Restarts, restarts) || !slices.Equal(old.Unconfirmed, stopped) {
		t := pod.Edit()
		t.To, t.At, t.Via, t.Overdue = to, d.Now, nil, false
		t.Restarts, t.Unconfirmed = restarts, stopped
		if !maps.Equal(t.From, pod.Base) {
			t.Via = pod.Base
		}
	}
	if !maps.Equal(pod.Base, to) {
		d.Resize(pod, action, pod.WithBoost(to))
	}
	// An outage before the size went out must not use up the kubelet's time.
	if pod.Action.Resize != nil && d.Now.Sub(pod.Trial.At) > StuckTimeout/2 {
		pod.Edit().At = d.Now
	}
}

// Resize asks for a write to the spec, unless the last one failed too recently.
func (d *Draft) Resize(pod *Pod, action Action, to v1alpha1.Sizes) {
	pod.Taken, pod.Action.Action = true, action
	failure := d.Failures[pod.Name]
	if isNewRevert := action == Revert && !maps.Equal(failure.Sizes, to); failure.RetryAt.After(d.Now) && !isNewRevert {
		pod.retryAt = failure.RetryAt
	} else {
		pod.Action.Resize = to
	}
}

// Evict asks for an eviction, unless the last one failed too recently.
func (d *Draft) Evict(pod *Pod) {
	pod.Taken, pod.Action.Action = true, Evict
	if failure := d.Failures[pod.Name]; failure.Kind == snapshot.EvictionRefused && failure.RetryAt.After(d.Now) {
		pod.retryAt = failure.RetryAt
	} else {
		pod.Action.Evict = true
	}
}

// Withdraw takes a size that was never applied out of the spec. The kubelet would
// leave an infeasible one there for good. The refusal is nil if nobody wants the size.
func (d *Draft) Withdraw(pod *Pod, refusal *trial.Refusal) {
	pod.Advance(trial.WithdrawChosen)
	pod.Edit().Refusal = refusal
	d.Send(pod, Revert, d.Withdrawn(pod))
	if pod.Edit().Unconfirmed = nil; pod.Sent() {
		pod.FinishWithdrawal()
	}
}

// Withdrawn returns the size from before the trial's, as far as the API server lets the spec go back to it.
func (d *Draft) Withdrawn(pod *Pod) v1alpha1.Sizes {
	dest := d.Exact(pod)
	dest.Present = pod.Base
	return shape.KeepClass(shape.Fit(pod.SizeBefore(), dest).Sizes, dest)
}

// FinishWithdrawal ends a trial whose size is out of the spec.
func (pod *Pod) FinishWithdrawal() {
	if pod.Trial.Refusal != nil {
		pod.Advance(trial.RefusalRemoved)
	} else {
		pod.Advance(trial.UnwantedRemoved)
	}
}

// Expectations returns the restart count from which each container's runs count
// against a change, and the stopped containers that a memory limit may not reach.
func (pod *Pod) Expectations(from, to v1alpha1.Sizes) (restarts map[string]int32, stopped []string) {
	for c := range workload.Containers(&pod.Spec) {
		from, to := from[c.Name], to[c.Name]
		count, running := pod.Restarts(c.Name), pod.Running(c.Name)
		if workload.RestartsFor(c, from, to) || !running {
			count++
		}
		if count > 0 {
			if restarts == nil {
				restarts = map[string]int32{}
			}
			restarts[c.Name] = count
		}
		if !running && to.MemoryLimit > from.MemoryLimit {
			stopped = append(stopped, c.Name)
		}
	}
	return restarts, stopped
}
