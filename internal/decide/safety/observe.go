package safety

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	harmfulRestarts = 2
	harmfulThrottle = 50 * size.Percent
	// checkTimeout bounds the wait for a metric check that is never answered.
	checkTimeout = 10 * time.Minute
	unanswered   = "the metrics backend did not answer."
)

// Observe looks for harm in every pod that tries a size, and passes those whose time is up.
func Observe(in Input) plan.Result {
	s := step{Input: in}
	for _, pod := range s.Pods {
		switch {
		case pod.DeletionTimestamp != nil && !pod.Finished():
		case pod.Finished() && pod.Trial.Active():
			s.observeFinished(pod)
		case pod.In(trial.Passed):
			s.observePassed(pod)
		case pod.Trial != nil && pod.Trial.Harm != "":
		case pod.In(trial.Observing), pod.In(trial.Applying) && pod.Sent() && !pod.Stalled():
			s.observeRunning(pod)
		}
		if pod.Live() && pod.In(trial.Observing) && s.awaitsGuardrails(pod) {
			for _, why := range pod.Trial.Unchecked {
				s.Note(pod, verdict.Block(v1alpha1.ReasonCheckUnavailable, "The decrease stays under observation until its guardrails can be checked. "+why).
					Advise("Mend the query or the metrics backend, or remove the guardrail."))
			}
		} else if pod.Live() && pod.In(trial.Passed) {
			for _, why := range pod.Trial.Unchecked {
				s.Note(pod, verdict.Warn(v1alpha1.ReasonCheckUnavailable, "The last change passed without one check: "+why).Advise("Check the query and the metrics backend."))
			}
		}
	}
	return s.Result
}

// observeFinished ends the trial of a Job's pod.
func (s *step) observeFinished(pod *plan.Pod) {
	tried := pod.In(trial.Observing) || pod.In(trial.Applying) && maps.Equal(pod.StatusResources, pod.Trial.To)
	if tried && s.revertible(pod) && s.AutoRevert {
		pod.Edit().Harm = suddenHarm(pod)
	}
	switch {
	case pod.Trial.Harm != "":
		pod.Advance(trial.RunHarmed)
	case tried && pod.Status.Phase == corev1.PodSucceeded:
		pod.Advance(trial.RunSucceeded)
	default:
		pod.Advance(trial.RunEnded)
	}
}

// observePassed watches a pod beyond the period, for as long as its size has yet
// to spread: while the change is open, and to the end of a Job's run. A run that
// needs its memory late would otherwise be killed every time.
func (s *step) observePassed(pod *plan.Pod) {
	spreading, batch := s.InOpen(pod), s.Workload != nil && s.Workload.Batch
	if !spreading && !batch || !pod.Sent() || !s.revertible(pod) || !s.AutoRevert {
		return
	}
	// Restarts add up over time for other reasons, so they count only against a canary.
	harm := suddenHarm(pod)
	if harm == "" || harm != v1alpha1.HarmOOMKill && (!spreading || s.Canary() == nil) {
		return
	}
	if pod.Edit().Harm = harm; pod.Finished() {
		pod.Advance(trial.RunHarmed)
	} else {
		pod.Advance(trial.LateHarmFound)
	}
}

func (s *step) observeRunning(pod *plan.Pod) {
	observing := pod.In(trial.Observing) && !pod.Trial.Since.IsZero()
	if !s.revertible(pod) {
		if observing {
			pod.Advance(trial.NoHarmFound)
		}
		return
	}
	harm, done := suddenHarm(pod), false
	if name := unrelatedKill(pod); name != "" {
		s.Note(pod, verdict.Warn(v1alpha1.ReasonHarmNotReverted, "Container "+name+" was OOM-killed, but the change did not lower its memory, so a revert would not help.").
			Advise("Raise the memory limit, or set memory.oomBump."))
	}
	if observing && (harm == "" || !s.AutoRevert) {
		var late v1alpha1.Harm
		if late, done = s.evaluate(pod); harm == "" {
			harm = late
		}
	}
	switch {
	case harm != "" && s.AutoRevert:
		pod.Edit().Harm = harm
	case harm != "" && !done:
		s.Note(pod, verdict.Warn(v1alpha1.ReasonHarmNotReverted, fmt.Sprintf("The pod shows harm (%s), but autoRevert is off.", harm)).Fix(s.Attune("", "undo")))
	case done:
		if harm != "" {
			s.Alarm(v1alpha1.ReasonHarmNotReverted, string(harm), "pod %s shows harm (%s), but autoRevert is off", pod.Name, harm)
			s.Change.CountHarm(s.Now)
		}
		pod.Advance(trial.NoHarmFound)
	}
}

// suddenHarm finds what is reverted at once.
func suddenHarm(pod *plan.Pod) (harm v1alpha1.Harm) {
	for name, to := range pod.Trial.To {
		switch killed := pod.KilledInTrial(name); {
		case killed && sparse.Lowers(pod.Trial.From[name], to, size.Memory):
			return v1alpha1.HarmOOMKill
		case pod.EvictedForMemory() && to.MemoryRequest < pod.Trial.From[name].MemoryRequest:
			return v1alpha1.HarmNotReady
		case !killed && pod.Restarts(name) >= pod.Trial.Restarts[name]+harmfulRestarts:
			harm = v1alpha1.HarmRestart
		}
	}
	return harm
}

// unrelatedKill names a container that was OOM-killed although the change did not lower its memory.
func unrelatedKill(pod *plan.Pod) string {
	for _, name := range slices.Sorted(maps.Keys(pod.Trial.To)) {
		if pod.KilledInTrial(name) && !sparse.Lowers(pod.Trial.From[name], pod.Trial.To[name], size.Memory) {
			return name
		}
	}
	return ""
}

// evaluate makes the checks at the end of the period. Done is set once all of them have been made.
func (s *step) evaluate(pod *plan.Pod) (harm v1alpha1.Harm, done bool) {
	t := pod.Trial
	if end := t.Since.Add(s.Period); end.After(s.Now) {
		s.Note(pod, verdict.Wait(v1alpha1.ReasonObserving, "The new size is under observation.").Until(end))
		return "", false
	}
	if !pod.Ready() && unrelatedKill(pod) == "" {
		return v1alpha1.HarmNotReady, true
	}
	check, window := snapshot.MetricCheck{Pod: pod.Name, Since: t.Since, SLOs: s.SLOs}, max(s.Period, s.SLOWindow)
	for _, name := range slices.Sorted(maps.Keys(t.To)) {
		if s.ThrottleWindow > 0 && sparse.LowersLimit(t.From[name], t.To[name], size.CPU) {
			check.Throttle, window = append(check.Throttle, name), max(window, s.ThrottleWindow)
		}
	}
	due := t.Since.Add(window)
	switch result, answered := s.CheckResults[pod.Name]; {
	case len(check.Throttle) == 0 && !check.SLOs:
		return "", true
	case due.After(s.Now):
		s.Note(pod, verdict.Wait(v1alpha1.ReasonObserving, "The throttling and SLO checks need a whole window after the resize.").Until(due))
		return "", false
	case answered && result.Since.Equal(t.Since):
		harm, pod.Edit().Unchecked = readCheck(result)
		if harm == "" && s.awaitsGuardrails(pod) && !allKnown(result.Breached) {
			// The period starts again, and ends with a new check.
			pod.Trial.Since = s.Now
			s.WakeAt(s.Now.Add(window))
			return "", false
		}
		return harm, true
	case slices.Contains(t.Unchecked, unanswered):
		if !s.await(t.At.Add(checkTimeout)) && !s.awaitsGuardrails(pod) {
			return "", true
		}
	case !s.await(due.Add(checkTimeout)):
		// A pass that comes late, as after a restart, still asks once.
		pod.Edit().Unchecked = []string{unanswered}
		pod.Trial.At = s.Now
	}
	s.Checks = append(s.Checks, check)
	s.Note(pod, verdict.Wait(v1alpha1.ReasonObserving, "The throttling and SLO checks are being made."))
	return "", false
}

// awaitsGuardrails reports whether a trial may not pass unchecked.
func (s *step) awaitsGuardrails(pod *plan.Pod) bool {
	for name, r := range sparse.Values(pod.Trial.To) {
		if s.SLOs && sparse.Lowers(pod.Trial.From[name], pod.Trial.To[name], r) {
			return true
		}
	}
	return false
}

func allKnown(facts map[string]snapshot.Fact[bool]) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(facts)), func(f snapshot.Fact[bool]) bool { return !f.Known() })
}

func readCheck(result snapshot.CheckResult) (harm v1alpha1.Harm, unchecked []string) {
	for _, name := range slices.Sorted(maps.Keys(result.Breached)) {
		if breached := result.Breached[name]; !breached.Known() {
			unchecked = append(unchecked, "SLO "+name+": "+plan.Sentence(breached.Why()))
		} else if breached.Value && harm == "" {
			harm = v1alpha1.Harm("slo:" + name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(result.Throttled)) {
		if throttled := result.Throttled[name]; !throttled.Known() {
			unchecked = append(unchecked, "throttling of "+name+": "+plan.Sentence(throttled.Why()))
		} else if throttled.Value > harmfulThrottle {
			harm = v1alpha1.HarmThrottle
		}
	}
	return harm, unchecked
}
