package gate

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// count notes what a pod is already in the middle of.
func (j *Judge) count(pod *workload.Pod) {
	if !pod.Live() {
		if !pod.Finished() && slices.ContainsFunc(j.d.Whole().Evictions(), func(e *v1alpha1.Eviction) bool { return e.UID == string(pod.UID) }) {
			j.disrupted.Insert(pod.Name)
		}
		return
	}
	if pod.Status.Phase != corev1.PodRunning {
		return
	}
	j.running++
	answer, _ := pod.Answer()
	t := pod.Trial
	// An intent that was never sent holds no place, nor does another writer's resize.
	sent := t != nil && t.Phase == trial.Applying && !maps.Equal(pod.SpecResources, t.Before())
	awaiting := sent && (answer == workload.InProgress || answer == workload.Errored)
	if awaiting {
		j.awaiting.Insert(pod.Name)
	}
	if t.Active() && pod.Restarting(t) {
		j.disrupted.Insert(pod.Name)
	}
}

// evictingElsewhere reports whether another of the workload's records awaits an evicted pod's replacement.
func evictingElsewhere(j *Judge, w *write) bool {
	return slices.ContainsFunc(j.d.Whole().Evictions(), func(e *v1alpha1.Eviction) bool {
		return e != j.d.State.Eviction && !e.ReplacementUnchanged && e.UID != string(w.Pod.UID)
	})
}

func tooManyAtOnce(j *Judge, w *write) verdict.List {
	if j.settings == nil || j.awaiting.Has(w.Pod.Name) || j.awaiting.Len() < int(j.settings.Update.MaxConcurrentResizes) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonConcurrencyLimit,
		fmt.Sprintf("other pods await their kubelet, and maxConcurrentResizes is %d", j.settings.Update.MaxConcurrentResizes)).On(j.policy())
}

func oneShotUsed(j *Judge, _ *write) verdict.List {
	if j.settings == nil || j.settings.Update.Type != v1alpha1.UpdateOneShot || !j.oneShotUsed {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonOneAtATime, "OneShot resizes one pod per cooldown").On(j.policy())
}

// Increase returns what a write adds to its containers' requests. One
// container's decrease does not pay for another's increase.
func Increase(from, to v1alpha1.Sizes) snapshot.Amounts {
	var total snapshot.Amounts
	for name, s := range to {
		total = total.Plus(requests(combine(s, from[name], excess)))
	}
	return total
}

func beyondBudget(j *Judge, w *write) (verdicts verdict.List) {
	for _, r := range size.Resources {
		if field, capacity := tightestBudget(j.settings, r); capacity > 0 && Increase(w.From, w.To).Of(r) > capacity {
			need := size.Format(r, Increase(w.From, w.To).Of(r))
			verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonIncreaseExceedsBudget,
				fmt.Sprintf("one pod's increase of %s %s is more than %s, %s, so waiting does not help", need, r, field, size.Format(r, capacity))).
				On(j.policy()).Fix(j.patchStrategy(field, fmt.Sprintf("%q", need), "The policy's workloads may grow that much faster."))...)
		}
	}
	return verdicts
}

func budgetExhausted(j *Judge, w *write) (verdicts verdict.List) {
	for _, r := range size.Resources {
		field, capacity := tightestBudget(j.settings, r)
		if capacity == 0 {
			continue
		}
		need, available := Increase(w.From, w.To).Of(r), capacity
		if j.s.Budget != nil {
			available = j.s.Budget.Available.Of(r)
		}
		if need > 0 && need <= capacity && need > available-j.spent.Of(r) {
			verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonBudgetExhausted,
				fmt.Sprintf("the policy's budget for %s increases is used up for now (%s is %s)", r, field, size.Format(r, capacity))).On(j.policy())...)
		}
	}
	return verdicts
}

// tightestBudget returns a capacity of zero where there is no budget.
func tightestBudget(s *settings.Settings, r size.Resource) (field string, capacity int64) {
	if s == nil {
		return "", 0
	}
	u, word := &s.Update, "Memory"
	if r == size.CPU {
		word = "Cpu"
	}
	perMinute, perCooldown := u.PerMinute.Of(r), u.PerCooldown.Of(r)
	if perCooldown > 0 && (perMinute == 0 || perCooldown < perMinute) {
		return "maxTotal" + word + "Increase", perCooldown
	}
	if perMinute == 0 {
		return "", 0
	}
	return "max" + word + "IncreasePerMinute", perMinute
}
