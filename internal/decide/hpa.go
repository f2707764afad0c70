package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// HPAWrite is an HPA as it was read, and as it should be.
type HPAWrite struct {
	From, To *hpa.Autoscaler
}

// tuning is one utilization target in this pass.
type tuning struct {
	v1alpha1.HPATarget

	autoscaler *hpa.Autoscaler
	base       hpa.Base
	share      hpa.Share
	clamp      hpa.Clamp
}

// tuneHPAs keeps each opted-in utilization target in step with the requests in
// the pods' specs, whatever moved them: a change, a revert or a new pod. No gate
// guards it, since a target that lags behind scales at the wrong usage.
func (p *pass) tuneHPAs() {
	if !p.HPAs.Known() {
		return
	}
	autoscalers := slices.SortedFunc(slices.Values(p.HPAs.Value), func(a, b hpa.Autoscaler) int { return cmp.Compare(a.Name, b.Name) })
	remembered := p.state.HPATargets
	p.state.HPATargets = nil
	for i := range autoscalers {
		h := &autoscalers[i]
		if owner, owned := workload.Controller(h); owned {
			p.holdForOwner(h, owner)
		} else if hpa.OptedIn(h) {
			p.tuneHPA(h, remembered)
		} else {
			p.restoreHPA(h)
		}
	}
	p.contestHPAs()
	if len(autoscalers) > 0 {
		// The warning also stands while a change is under way and no gate is asked.
		p.note(nil, slices.DeleteFunc(p.judge.Workload(gate.Open), func(v v1alpha1.Verdict) bool { return v.Reason != v1alpha1.ReasonHPAConflict })...)
	}
}

func (p *pass) tuneHPA(h *hpa.Autoscaler, remembered []v1alpha1.HPATarget) {
	tuned := h.DeepCopy()
	for _, target := range hpa.Targets(h) {
		var was v1alpha1.HPATarget
		if i := slices.IndexFunc(remembered, func(t v1alpha1.HPATarget) bool { return t.HPAMetric == target.HPAMetric }); i >= 0 {
			was = remembered[i]
		}
		t := p.readTuning(h, target, was)
		if t == nil {
			if was.HPA != "" {
				p.state.HPATargets = append(p.state.HPATargets, was)
			}
			continue
		}
		p.noteClamp(t)
		if p.mayRetune(t) {
			hpa.Tune(tuned, hpa.Target{HPAMetric: t.HPAMetric, Percent: t.Wanted}, t.base)
		}
		p.tunings, p.state.HPATargets = append(p.tunings, t), append(p.state.HPATargets, t.HPATarget)
	}
	if !equality.Semantic.DeepEqual(h, tuned) {
		p.plan.HPAs = append(p.plan.HPAs, HPAWrite{From: h, To: tuned})
	}
}

// readTuning returns nil for a target that cannot be tuned now, or need not be.
func (p *pass) readTuning(h *hpa.Autoscaler, target hpa.Target, was v1alpha1.HPATarget) *tuning {
	base, stored, err := hpa.ReadBase(h, target)
	if err != nil {
		p.holdForUnreadableBase(target.HPAMetric, err)
		return nil
	}
	share, measurable := hpa.ShareOf(target.HPAMetric, p.scaledPods(), p.Cluster)
	if !measurable || !stored && was.HPA == "" && !p.mayWrite() {
		return nil
	}
	switch {
	case stored:
	case target.Percent == was.OriginalPercent && (!was.Stored || was.Percent != target.Percent):
		// The base is yet to be stored, or a sync has replaced the whole HPA.
		base = hpa.NewBase(target.Percent, share)
		base.Request = was.OriginalRequest
	default:
		base, was = hpa.NewBase(target.Percent, share), v1alpha1.HPATarget{}
	}
	t := &tuning{HPATarget: was, autoscaler: h, share: share}
	t.HPAMetric, t.Stored, t.Percent, t.Request = target.HPAMetric, stored, target.Percent, share.Request
	t.Settled = cmp.Or(was.Settled, target.Percent)
	covering, added := base.Covering(share)
	p.noticeRepair(t, base, added)
	p.rebase(t, covering)
	p.noticeOtherWriter(t, was)
	return t
}

func (p *pass) rebase(t *tuning, base hpa.Base) {
	t.base, t.OriginalPercent, t.OriginalRequest = base, base.Percent, base.Request
	t.Wanted, t.clamp = base.Retune(t.share, p.safety().HPATargetBounds.Of(t.Resource))
}

// scaledPods returns the pods that an HPA counts. A boost is left out: it is over
// before a target could follow it.
func (p *pass) scaledPods() []hpa.Pod {
	var pods []hpa.Pod
	for pod := range p.livePods() {
		if pod.Status.Phase != corev1.PodPending {
			pods = append(pods, hpa.Pod{Spec: &pod.Spec, Sizes: pod.base})
		}
	}
	return pods
}

// mayWrite reports whether the policy is at work on this workload.
func (p *pass) mayWrite() bool {
	return p.settings != nil && p.workload != nil && !p.settings.Paused && p.acts()
}

func (p *pass) restoreHPA(h *hpa.Autoscaler) {
	if restored := hpa.Restored(h); restored != nil {
		p.plan.HPAs = append(p.plan.HPAs, HPAWrite{From: h, To: restored})
	}
}

// settleHPAs gives a target's move one row and one event once the pods are at
// rest, though it has followed them pod by pod.
func (p *pass) settleHPAs() {
	resting := p.state.Open == nil && p.state.Revert == nil && !p.anyLive(func(pod *pod) bool { return pod.lacking || pod.trial.Active() })
	for _, t := range p.tunings {
		if t.Percent != t.Wanted || t.Percent == t.Settled || !resting && !t.share.Uniform {
			continue
		}
		p.log(v1alpha1.HistoryEntry{
			ID: p.nextID(), At: p.now(), EndedAt: new(p.now()),
			Cause: v1alpha1.CauseRequestMoved, Method: v1alpha1.MethodHPATarget, Result: v1alpha1.ResultSuccess,
			HPA: &v1alpha1.HPAMove{HPAMetric: t.HPAMetric, From: t.Settled, To: t.Percent},
		})
		p.announce(v1alpha1.ReasonHPATargetUpdated, "%s: %d%% to %d%%, for a request of %s", t, t.Settled, t.Percent, size.Format(t.Resource, t.Request))
		stored := &p.state.HPATargets[slices.IndexFunc(p.state.HPATargets, func(s v1alpha1.HPATarget) bool { return s.HPAMetric == t.HPAMetric })]
		stored.Previous, stored.Settled = t.Settled, t.Percent
	}
}

func (t *tuning) String() string { return "the " + t.Label() + " target of HPA " + t.HPA }

// noticeRepair tells of containers that were added to a base, once the HPA
// shows it.
func (p *pass) noticeRepair(t *tuning, stored hpa.Base, added []string) {
	if len(t.Adding) > 0 && len(added) == 0 && stored.Request == t.OriginalRequest {
		p.alarm(v1alpha1.ReasonHPABaseRepaired, "", "HPA %s: %s is now %s, with the new container %s",
			t.HPA, hpa.RequestKey(t.Resource), size.Format(t.Resource, stored.Request), strings.Join(t.Adding, ", "))
	}
	t.Adding = added
}

func (p *pass) noteClamp(t *tuning) {
	if t.clamp == hpa.Unclamped {
		return
	}
	bound := "updateStrategy.hpaTargetBounds." + string(t.Resource)
	cause, fix := "what the limit lets usage reach", "Raise the "+string(t.Resource)+" limit or minAllowed, or scale on an averageValue."
	switch t.clamp { //nolint:exhaustive // the limit is the default
	case hpa.AtMin:
		cause, fix = bound+".min", "Lower that bound, or "+string(t.Resource)+".maxAllowed."
	case hpa.AtMax:
		cause, fix = bound+".max", "Raise that bound, or "+string(t.Resource)+".minAllowed."
	}
	spell := func(percent int32, request int64) string {
		return size.Format(t.Resource, size.RoundUp(t.Resource, hpa.Usage(percent, request)))
	}
	p.note(nil, aboutHPA(t.HPA, warn(v1alpha1.ReasonHPATargetClamped,
		fmt.Sprintf("The %s target of HPA %s stops at %d%%, which is %s. It scales at %s per pod, and was set to scale at %s.",
			t.Label(), t.HPA, t.Wanted, cause, spell(t.Wanted, t.Request), spell(t.OriginalPercent, t.OriginalRequest)), fix)))
}

// aboutHPA makes a verdict one about an HPA.
func aboutHPA(name string, verdict v1alpha1.Verdict) v1alpha1.Verdict {
	verdict.Object = hpa.Object(name)
	return verdict
}
