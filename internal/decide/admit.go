package decide

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Birth is what to do about a pod that is being created.
type Birth struct {
	// Sizes covers every resizable container. It is nil if the pod stays as it is.
	Sizes v1alpha1.Sizes
	// Marks hand the pod to Decide, which observes it and ends its boost.
	Marks   workload.Marks
	Boosted bool
	// Verdicts holds every objection and warning.
	Verdicts []v1alpha1.Verdict
	// Adjustments say how Sizes was made legal.
	Adjustments []v1alpha1.Adjustment
}

// Held reports whether a gate keeps the pod at its template's size.
func (b *Birth) Held() bool { return !gate.Allows(b.Verdicts) }

// Admit returns the size that a new pod of the workload starts with. It reads
// the stored record and not Measured, so any replica can answer. Pods are
// needed only where a quota counts them.
func Admit(snapshot *gate.Snapshot, newborn *corev1.Pod) Birth {
	stored := *snapshot
	stored.Measured = &gate.Measured{Measurement: snapshot.Record.Status.Measurement}
	p := newPass(&stored)
	birth := Birth{Verdicts: p.judge.Workload(gate.Admit)}
	if p.settings == nil || p.workload == nil {
		return birth
	}
	// The first pod of a rollout can come before the pass that notices the edit.
	p.noticeTemplate()
	pod := newPod(workload.NewPod(newborn))
	dest := p.templateDestination()
	dest.Spec, dest.Present = &newborn.Spec, pod.base

	g := p.birthGoal(&birth, pod, dest)
	fitted := p.fitGoalTo(dest, g)
	if !maps.Equal(fitted.Sizes, pod.base) {
		birth.Verdicts = append(birth.Verdicts, p.judgeNewborn(pod.Pod, fitted.Sizes)...)
	}
	if i := slices.IndexFunc(birth.Verdicts, objects); i >= 0 {
		birth.Marks.SetNotSized(birth.Verdicts[i].Reason, bounded(birth.Verdicts[i].Message))
		return birth
	}
	to := p.boostNewborn(&birth, pod.Pod, fitted.Sizes, dest)
	if maps.Equal(to, pod.Asked) {
		birth.Marks.SetNotSized(v1alpha1.ReasonAlreadySized, "it already had the wanted size, or as near as its limits allow")
		return birth
	}
	birth.Sizes, birth.Adjustments = to, adjustmentsOf(fitted)
	birth.Marks.SetSized(pod.Asked, to)
	if !maps.Equal(fitted.Sizes, pod.base) {
		birth.Marks.SetTrial(p.birthTrial(g, pod, fitted.Sizes), p.Record.Spec.Policy)
	}
	return birth
}

// ApplyTo gives the pod its size and marks.
func (b *Birth) ApplyTo(pod *corev1.Pod) {
	shape.Apply(&pod.Spec, b.Sizes)
	b.Marks.ApplyTo(&pod.ObjectMeta)
}

// Unadmit takes an earlier Birth off a pod, and reports whether it had one. The
// API server asks again when another webhook has changed the pod, and the gates
// must then judge all of it.
func Unadmit(pod *corev1.Pod) bool {
	seen := &workload.Pod{Pod: pod}
	sized := seen.InitialSize()
	if reason, _ := seen.NotSized(); sized == nil && reason == "" {
		return false
	}
	if sized != nil {
		shape.Apply(&pod.Spec, sized.From)
	}
	marks := workload.Unmark(&pod.ObjectMeta)
	marks.ApplyTo(&pod.ObjectMeta)
	return true
}

func objects(v v1alpha1.Verdict) bool { return v.Effect != v1alpha1.EffectWarn }

// doubts are the objections to a recommended size that leave an OOM floor standing.
var doubts = []v1alpha1.Reason{
	v1alpha1.ReasonInsufficientData, v1alpha1.ReasonLowConfidence, v1alpha1.ReasonMetricsUnavailable, v1alpha1.ReasonStaleRecommendation,
	v1alpha1.ReasonAmbiguousMetrics, v1alpha1.ReasonCanaryInProgress, v1alpha1.ReasonReverted,
}

// birthGoal returns the wanted size, or none where only an OOM floor applies.
func (p *pass) birthGoal(birth *Birth, pod *pod, dest shape.Destination) goal {
	g, objections := p.wantedAtBirth(pod.Name)
	birth.Verdicts = append(birth.Verdicts, objections...)
	if gate.Allows(birth.Verdicts) || maps.Equal(p.floored(pod.base, dest), pod.base) {
		return g
	}
	for i, v := range birth.Verdicts {
		if slices.Contains(doubts, v.Reason) {
			birth.Verdicts[i].Effect = v1alpha1.EffectWarn
		}
	}
	return goal{change: p.latestFloor().Change, cause: v1alpha1.CauseOOMBump}
}

// wantedAtBirth takes an empty name for a pod whose name is yet to be generated.
func (p *pass) wantedAtBirth(name string) (goal, []v1alpha1.Verdict) {
	open, canary := p.state.Open, p.canary()
	switch {
	case p.state.Undo != "":
		return p.acceptedGoal(), nil
	// A finished run cannot be enlisted, so a batch workload's next pod is the canary.
	case open != nil && (canary == nil || slices.Contains(canary.Pods, name) || p.workload.Batch && len(canary.Pods) == 0):
		return p.openGoal(), nil
	case p.state.Accepted != nil:
		return p.acceptedGoal(), nil
	case p.settings.Update.Type == v1alpha1.UpdateCanary:
		return goal{}, []v1alpha1.Verdict{wait(v1alpha1.ReasonCanaryInProgress, "New pods keep the template's size until a canary is promoted.", time.Time{})}
	case p.state.ConsecutiveReverts > 0:
		return goal{}, []v1alpha1.Verdict{wait(v1alpha1.ReasonReverted, "The last change was reverted, so new pods keep the template's size until the next.", time.Time{})}
	}
	next := v1alpha1.Sizes{}
	for _, c := range p.status.Containers {
		if c.Next != nil {
			next[c.Name] = *c.Next
		}
	}
	return goal{sizes: p.controlled(next, p.results(nextOf))}, nil
}

// sizesReplacement reports whether admission would give a new pod these values.
func (p *pass) sizesReplacement(needed v1alpha1.Sizes) bool {
	if !p.settings.Update.InitialSizing {
		return false
	}
	birth := Birth{Verdicts: p.judge.Workload(gate.Admit)}
	pod := newPod(workload.NewPod(&corev1.Pod{Spec: p.workload.Template.Spec}))
	dest := p.templateDestination()
	born := p.fitGoalTo(dest, p.birthGoal(&birth, pod, dest)).Sizes
	return !birth.Held() && covers(born, needed)
}

func (p *pass) judgeNewborn(pod *workload.Pod, to v1alpha1.Sizes) []v1alpha1.Verdict {
	return p.judge.Pod(gate.Proposal{Action: gate.Admit, Pod: pod, From: pod.Asked, To: to})
}

// birthTrial has the pod observed from its start.
func (p *pass) birthTrial(g goal, pod *pod, to v1alpha1.Sizes) *workload.Trial {
	t := &workload.Trial{Change: g.change, Cause: v1alpha1.CauseInitialSizing, Phase: workload.PhaseObserving, From: pod.base, To: to, At: p.Now}
	if g.cause == v1alpha1.CauseUndo || g.cause == v1alpha1.CauseOOMBump {
		t.Cause = g.cause
	}
	if open := p.state.Open; open != nil && open.ID == g.change {
		t.From = overlay(pod.base, open.From)
	}
	return t
}

// noticeHarmAtBirth counts the revert of a size that new pods got before any
// change had carried it. That stops later pods from getting it.
func (p *pass) noticeHarmAtBirth() {
	for _, pod := range p.pods {
		if !pod.of(0) || pod.trial.Harm == "" || pod.Trial.Harm != "" || p.state.ConsecutiveReverts > 0 {
			continue
		}
		harm := pod.trial.Harm
		p.reject(pod, pod.trial.From, pod.trial.To)
		p.state.ConsecutiveReverts++
		p.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: harm})
		p.startCooldown()
		p.alarm(v1alpha1.ReasonReverted, string(harm), "reverting the initial size: pod %s shows harm (%s)", pod.Name, harm)
	}
}

// boostNewborn lays the startup boost on top. A boost that a gate refuses is
// left out, and the pod still gets its size.
func (p *pass) boostNewborn(birth *Birth, pod *workload.Pod, base v1alpha1.Sizes, dest shape.Destination) v1alpha1.Sizes {
	if p.settings.StartupBoost == nil || !p.resizes() || !p.Cluster.Resize {
		return base
	}
	starting := maps.Clone(base)
	maps.DeleteFunc(starting, func(name string, _ v1alpha1.Size) bool { return !p.manages(name) })
	// Only a resize can end it, so it must be one that a running pod could have had.
	dest.Present, dest.Live = base, true
	raised := p.fitBoost(starting, dest).Sizes
	from, to := changed(base, raised)
	if len(to) == 0 {
		birth.Verdicts = append(birth.Verdicts, noRoomForBoost)
		return base
	}
	objections := append(p.judgeNewborn(pod, raised), p.judge.Irreversible(pod, base, raised)...)
	if !gate.Allows(objections) {
		for _, v := range objections {
			birth.Verdicts = append(birth.Verdicts, warn(v1alpha1.ReasonBoostSkipped, "No startup boost: "+sentence(v.Message), v.Fix))
		}
		return base
	}
	birth.Boosted = true
	birth.Marks.SetBoost(&workload.Boost{From: from, To: to, At: p.Now, Until: p.Now.Add(p.settings.StartupBoost.Duration)})
	return raised
}

func adjustmentsOf(fitted shape.Fitted) []v1alpha1.Adjustment {
	var all []v1alpha1.Adjustment
	for _, name := range slices.Sorted(maps.Keys(fitted.Adjustments)) {
		all = append(all, fitted.Adjustments[name]...)
	}
	return all
}

// AdmitNext is Admit for the pod that the workload's template would make.
func AdmitNext(snapshot *gate.Snapshot) Birth {
	pod := &corev1.Pod{}
	if w := snapshot.Workload.Value; w != nil {
		pod.Spec = *w.Template.Spec.DeepCopy()
		// The API server fills these in before it asks.
		shape.Apply(&pod.Spec, shape.WithDefaults(&pod.Spec, w.TemplateSizes(), snapshot.LimitRanges.Value))
	}
	return Admit(snapshot, pod)
}
