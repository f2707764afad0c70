package gate

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// count notes what a pod is already in the middle of.
func (j *Judge) count(pod *workload.Pod) {
	if !pod.Live() {
		if e := j.status.State.Eviction; e != nil && e.UID == string(pod.UID) && !pod.Finished() {
			j.disrupted.Insert(pod.Name)
		}
		return
	}
	if pod.Status.Phase != corev1.PodRunning {
		return
	}
	j.running++
	answer, _ := pod.Answer()
	trial := pod.Trial
	// An intent that was never sent holds no place, nor does another writer's resize.
	sent := trial != nil && trial.Phase == workload.PhaseApplying && !maps.Equal(pod.Asked, trial.Before())
	awaiting := sent && (answer == workload.InProgress || answer == workload.Errored)
	if awaiting {
		j.awaiting.Insert(pod.Name)
	}
	if trial.Active() && pod.Restarting(trial) {
		j.disrupted.Insert(pod.Name)
	}
}

func tooManyAtOnce(j *Judge, w *write) []v1alpha1.Verdict {
	if j.settings == nil || j.awaiting.Has(w.Pod.Name) || j.awaiting.Len() < int(j.settings.Update.MaxConcurrentResizes) {
		return nil
	}
	return wait(v1alpha1.ReasonConcurrencyLimit, j.policy(),
		fmt.Sprintf("other pods await their kubelet, and maxConcurrentResizes is %d", j.settings.Update.MaxConcurrentResizes), "")
}

func shotTaken(j *Judge, _ *write) []v1alpha1.Verdict {
	if j.settings == nil || j.settings.Update.Type != v1alpha1.UpdateOneShot || !j.shot {
		return nil
	}
	return wait(v1alpha1.ReasonOneAtATime, j.policy(), "OneShot resizes one pod per cooldown", "")
}

// Increase returns what a write adds to its containers' requests. One
// container's decrease does not pay for another's increase.
func Increase(p Proposal) Amounts {
	var total Amounts
	for name, to := range p.To {
		total = total.plus(requests(combine(to, p.From[name], excess)))
	}
	return total
}

func overBudget(j *Judge, w *write) []v1alpha1.Verdict {
	if j.settings == nil {
		return nil
	}
	var verdicts []v1alpha1.Verdict
	increase := Increase(w.Proposal)
	for _, r := range size.Resources {
		field, capacity := tightestBudget(&j.settings.Update, r)
		need, available := increase.Of(r), capacity
		if capacity == 0 || need == 0 {
			continue
		}
		if j.s.Budget != nil {
			available = j.s.Budget.Available.Of(r)
		}
		switch {
		case need > capacity:
			verdicts = append(verdicts, block(v1alpha1.ReasonIncreaseExceedsBudget, j.policy(),
				fmt.Sprintf("one pod's increase of %s %s is more than %s, %s, so waiting does not help", size.Format(r, need), r, field, size.Format(r, capacity)),
				j.patchStrategy(field, fmt.Sprintf("%q", size.Format(r, need))))...)
		case need > available-j.spent.Of(r):
			verdicts = append(verdicts, wait(v1alpha1.ReasonBudgetExhausted, j.policy(),
				fmt.Sprintf("the policy's budget for %s increases is used up for now (%s is %s)", r, field, size.Format(r, capacity)), "")...)
		}
	}
	return verdicts
}

// tightestBudget returns a capacity of zero where there is no budget.
func tightestBudget(u *settings.Update, r size.Resource) (field string, capacity int64) {
	word := map[size.Resource]string{size.CPU: "Cpu", size.Memory: "Memory"}[r]
	perMinute, perCooldown := u.PerMinute.Of(r), u.PerCooldown.Of(r)
	if perCooldown > 0 && (perMinute == 0 || perCooldown < perMinute) {
		return "maxTotal" + word + "Increase", perCooldown
	}
	return "max" + word + "IncreasePerMinute", perMinute
}
