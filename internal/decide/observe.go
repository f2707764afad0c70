package decide

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	harmfulRestarts = 2
	harmfulThrottle = 50 * size.Percent
	// probePatience bounds the wait for a probe that never answers.
	probePatience = 10 * time.Minute
)

// observe looks for harm in every pod that tries a size, and passes those whose
// time is up.
func (p *pass) observe() {
	for _, pod := range p.pods {
		if pod.DeletionTimestamp != nil && !pod.Finished() {
			continue
		}
		switch {
		case pod.Finished() && pod.trial.Active():
			p.observeFinished(pod)
		case pod.in(workload.PhasePassed):
			p.observePassed(pod)
		case pod.trial != nil && pod.trial.Harm != "":
		case pod.in(workload.PhaseObserving), pod.in(workload.PhaseApplying) && pod.sent() && !pod.stalled():
			p.observeRunning(pod)
		}
		if pod.Live() && pod.in(workload.PhasePassed) {
			for _, why := range pod.trial.Unchecked {
				p.note(pod, warn(v1alpha1.ReasonCheckUnavailable, "The last change passed without one check: "+why,
					"Check the query and the metrics backend."))
			}
		}
	}
}

// observeFinished ends the trial of a Job's pod.
func (p *pass) observeFinished(pod *pod) {
	tried := pod.in(workload.PhaseObserving) || pod.in(workload.PhaseApplying) && maps.Equal(pod.Actual, pod.trial.To)
	t := pod.edit()
	if tried && revertible(t) && p.autoRevert() {
		t.Harm = suddenHarm(pod)
	}
	switch {
	case t.Harm != "":
		t.Phase = workload.PhaseReverted
	case tried && pod.Status.Phase == corev1.PodSucceeded:
		t.Phase = workload.PhasePassed
	default:
		t.Phase = workload.PhaseAbandoned
	}
}

// observePassed watches a pod beyond the period, for as long as its size has yet
// to spread: while the change is open, and to the end of a Job's run. A run that
// needs its memory late would otherwise be killed every time.
func (p *pass) observePassed(pod *pod) {
	spreading := p.state.Open != nil && pod.of(p.state.Open.ID)
	batch := p.workload != nil && p.workload.Batch
	if !spreading && !batch || !pod.sent() || !revertible(pod.trial) || !p.autoRevert() {
		return
	}
	// Restarts add up over time for other reasons, so only a canary answers for them.
	harm := suddenHarm(pod)
	if harm == "" || harm != v1alpha1.HarmOOMKill && (!spreading || p.canary() == nil) {
		return
	}
	t := pod.edit()
	t.Harm, t.Phase = harm, workload.PhaseObserving
	if pod.Finished() {
		t.Phase = workload.PhaseReverted
	}
}

// revertible leaves out the sizes that were a remedy or a person's wish.
func revertible(t *workload.Trial) bool {
	return t.Cause != v1alpha1.CauseOOMBump && t.Cause != v1alpha1.CauseUndo
}

func (p *pass) observeRunning(pod *pod) {
	observing := pod.in(workload.PhaseObserving) && !pod.trial.Since.IsZero()
	if !revertible(pod.trial) {
		if observing {
			pod.edit().Phase = workload.PhasePassed
		}
		return
	}
	harm, done := suddenHarm(pod), false
	if name := strayKill(pod); name != "" {
		p.note(pod, warn(v1alpha1.ReasonHarmNotReverted,
			"Container "+name+" was OOM-killed, but the change did not lower its memory, so a revert would not help.",
			"Raise the memory limit, or set memory.oomBump."))
	}
	if observing && (harm == "" || !p.autoRevert()) {
		var late v1alpha1.Harm
		if late, done = p.lateHarm(pod); harm == "" {
			harm = late
		}
	}
	switch {
	case harm != "" && p.autoRevert():
		pod.edit().Harm = harm
	case harm != "" && !done:
		p.note(pod, warn(v1alpha1.ReasonHarmNotReverted, fmt.Sprintf("The pod shows harm (%s), but autoRevert is off.", harm), p.command("undo")))
	case done:
		if harm != "" {
			p.alarm(v1alpha1.ReasonHarmNotReverted, string(harm), "pod %s shows harm (%s), but autoRevert is off", pod.Name, harm)
		}
		pod.edit().Phase = workload.PhasePassed
	}
}

// suddenHarm finds what is reverted at once.
func suddenHarm(pod *pod) v1alpha1.Harm {
	var harm v1alpha1.Harm
	for name, to := range pod.trial.To {
		switch killed := pod.killedInTrial(name); {
		case killed && lowers(pod.trial.From[name], to, size.Memory):
			return v1alpha1.HarmOOMKill
		case pod.EvictedForMemory() && to.MemoryRequest < pod.trial.From[name].MemoryRequest:
			return v1alpha1.HarmNotReady
		case !killed && pod.Restarts(name) >= pod.trial.Restarts[name]+harmfulRestarts:
			harm = v1alpha1.HarmRestart
		}
	}
	return harm
}

// strayKill names a container that ran out of memory through no fault of the change.
func strayKill(pod *pod) string {
	for _, name := range slices.Sorted(maps.Keys(pod.trial.To)) {
		if pod.killedInTrial(name) && !lowers(pod.trial.From[name], pod.trial.To[name], size.Memory) {
			return name
		}
	}
	return ""
}

// lateHarm makes the checks at the end of the period. Done is set once all of
// them have been made.
func (p *pass) lateHarm(pod *pod) (harm v1alpha1.Harm, done bool) {
	t := pod.trial
	end := t.Since.Add(p.observationPeriod())
	if !p.reached(end) {
		p.note(pod, wait(v1alpha1.ReasonObserving, "The new size is under observation.", end))
		return "", false
	}
	if !pod.Ready() && strayKill(pod) == "" {
		return v1alpha1.HarmNotReady, true
	}
	probe, window := p.probeFor(pod)
	if len(probe.Throttle) == 0 && !probe.SLOs {
		return "", true
	}
	due := t.Since.Add(max(window, p.observationPeriod()))
	if !p.reached(due) {
		p.note(pod, wait(v1alpha1.ReasonObserving, "The throttling and SLO checks need a whole window after the resize.", due))
		return "", false
	}
	if probed, answered := p.Probes[pod.Name]; answered && probed.Since.Equal(t.Since) {
		return p.readProbe(pod, probed), true
	}
	// A pass that comes late, as after a restart, still asks once.
	if slices.Contains(t.Unchecked, unanswered) && p.reached(t.At.Add(probePatience)) {
		return "", true
	}
	if !slices.Contains(t.Unchecked, unanswered) && p.reached(due.Add(probePatience)) {
		edited := pod.edit()
		edited.Unchecked, edited.At = []string{unanswered}, p.Now
	}
	p.plan.Probes = append(p.plan.Probes, probe)
	p.note(pod, wait(v1alpha1.ReasonObserving, "The throttling and SLO checks are being made.", time.Time{}))
	return "", false
}

const unanswered = "the metrics backend did not answer."

// probeFor returns what to ask the backend, and the window that it needs.
func (p *pass) probeFor(pod *pod) (probe gate.Probe, window time.Duration) {
	probe = gate.Probe{Pod: pod.Name, Since: pod.trial.Since}
	if p.settings == nil {
		return probe, 0
	}
	for _, name := range slices.Sorted(maps.Keys(pod.trial.To)) {
		if lowersLimit(pod.trial.From[name], pod.trial.To[name], size.CPU) {
			probe.Throttle, window = append(probe.Throttle, name), p.settings.Metrics.RateWindow
		}
	}
	for _, slo := range p.settings.Update.SLOGuardrails {
		probe.SLOs, window = true, max(window, slo.EvaluationWindow)
	}
	return probe, window
}

func (p *pass) readProbe(pod *pod, probed gate.Probed) v1alpha1.Harm {
	var harm v1alpha1.Harm
	var unchecked []string
	for _, name := range slices.Sorted(maps.Keys(probed.Breached)) {
		if breached := probed.Breached[name]; !breached.Known() {
			unchecked = append(unchecked, "SLO "+name+": "+sentence(breached.Unknown))
		} else if breached.Value && harm == "" {
			harm = v1alpha1.Harm("slo:" + name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(probed.Throttled)) {
		if throttled := probed.Throttled[name]; !throttled.Known() {
			unchecked = append(unchecked, "throttling of "+name+": "+sentence(throttled.Unknown))
		} else if throttled.Value > harmfulThrottle {
			harm = v1alpha1.HarmThrottle
		}
	}
	pod.edit().Unchecked = unchecked
	return harm
}

func (p *pass) observationPeriod() time.Duration { return p.safety().SafetyObservationPeriod }

func (p *pass) autoRevert() bool { return p.safety().AutoRevert }

// safety returns the update settings, or what can be salvaged of them when the
// policy no longer resolves.
func (p *pass) safety() *settings.Update {
	switch {
	case p.settings != nil:
		return &p.settings.Update
	case p.salvaged != nil:
	case p.Policy != nil:
		p.salvaged = settings.Salvage(settings.Inputs{Policy: p.Policy})
	default:
		p.salvaged = settings.BuiltIn()
	}
	return &p.salvaged.Update
}
