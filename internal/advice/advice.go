// Package advice gives the size for a destination that nobody observes or reverts: a
// report, a file, a pull request or a ConfigMap. It passes the same Fit and the same
// gates as a new pod.
package advice

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Options describe the edit that advice is for. The zero value suits a report.
type Options struct {
	// Force gives what a gate holds too. Held still lists it.
	Force bool
	// HPAs are those in the files that target the workload. Each replaces the cluster's of its name.
	HPAs []hpa.Autoscaler
	// Moves reports whether the edit can move an HPA's targets. If it is nil, all can move.
	Moves func(hpa string) bool
	// Skips, if set, picks the moves of one resource that are too small to write. The gates judge the rest without them.
	Skips func(from, to v1alpha1.Size) bool
	// Quotas, if set, counts the raises of the edit's other workloads, and gains this one's.
	Quotas Quotas
}

// Quotas holds what an edit takes from each ResourceQuota, by namespace and name.
type Quotas map[string]map[string]v1alpha1.Size

// Advice is what a workload's template should say.
type Advice struct {
	// From is what a pod gets from the template now, and To what it should get. A
	// container that only the pods have is as they have it.
	From, To v1alpha1.Sizes
	Held     []Hold
	Warnings verdict.List
	// Adjustments say, by container, why a value is not the wanted one.
	Adjustments map[string][]v1alpha1.Adjustment
	// Savings is what To would change in the pods that run.
	Savings v1alpha1.WorkloadSavings
	// AwaitingRollout is the part of it in pods that would leave Guaranteed, and so must be replaced. Its totals are zero.
	AwaitingRollout v1alpha1.WorkloadSavings

	scope *goal.Scope
}

// Hold is one resource of one container that may not move.
type Hold struct {
	Container string
	Resource  size.Resource
	// From and To have only that resource.
	From, To v1alpha1.Size
	// Verdicts has at least one, and no warning.
	Verdicts verdict.List
	// Worth is what the move would change. Its totals are zero.
	Worth v1alpha1.WorkloadSavings
}

// Of judges a wanted size. The scope must have a workload, and is left as it is.
func Of(given *goal.Scope, want v1alpha1.Sizes, o Options) *Advice {
	s := scopeFor(given, o)
	present := s.Typical().Present
	a := &Advice{scope: s, From: maps.Clone(present)}
	maps.Copy(a.From, s.State.Template)
	a.To = a.fit(want)
	for _, v := range a.moved() {
		if from := a.From[v.container]; o.Skips != nil && o.Skips(only(from, v.resource), only(a.To[v.container], v.resource)) {
			a.To = with(a.To, v.container, v.resource, from)
		}
	}
	a.holdValues(s.Pods.Current().Largest(present, (*plan.Pod).Size))
	// The template itself may have a size that did harm.
	a.To, _ = s.PutBack(a.To, s.ExactTemplate())
	a.holdWhatNoPodMayHave()
	if o.Force {
		for _, h := range a.Held {
			a.To = with(a.To, h.Container, h.Resource, h.To)
		}
	}
	if o.Quotas != nil {
		s.Judge.Commit(a.proposal(a.To))
	}
	a.price(want, o.Force)
	a.warnOfBoundedTargets()
	return a
}

// scopeFor returns a scope with a judge of its own, which sees none of the writes of a pass.
func scopeFor(given *goal.Scope, o Options) *goal.Scope {
	s, facts := *given, *given.Snapshot
	// The agent has none until its first read ends, and the record's stands until then.
	facts.Measured = &snapshot.Measured{Measurement: s.Measurement}
	facts.HPAs.Value = withFiles(facts.HPAs.Value, o.HPAs)
	for _, h := range facts.HPAs.Value {
		if o.Moves != nil && !o.Moves(h.Name) {
			facts.Advising.FixedHPAs = append(facts.Advising.FixedHPAs, h.Name)
		}
	}
	if s.Divided() {
		// The template serves every pool.
		draft := *s.Draft
		s.Draft, draft.Pods, draft.Others = &draft, s.Whole().Pods(), nil
	}
	s.Snapshot, s.Judge = &facts, gate.For(&facts, s.Draft)
	if o.Quotas != nil {
		if o.Quotas[s.Namespace] == nil {
			o.Quotas[s.Namespace] = map[string]v1alpha1.Size{}
		}
		s.Judge.ShareQuotas(o.Quotas[s.Namespace])
	}
	return &s
}

// fit makes the values that would change legal for the template.
func (a *Advice) fit(want v1alpha1.Sizes) v1alpha1.Sizes {
	s, wanted := a.scope, sparse.Overlay(a.From, want)
	dest := s.Template()
	if dest.WholeCores = true; s.Snapshot.Advising.Partial {
		// The agent has fitted them to settings that are not all known here.
		dest.Settings = nil
	}
	_, moved := sparse.Changed(dest.Present, wanted)
	for name, r := range sparse.Values(moved) {
		sparse.Set(moved, name, r, wanted[name].Request(r), wanted[name].Limit(r))
	}
	fitted := shape.Fit(moved, dest)
	maps.Copy(wanted, fitted.Sizes)
	a.Adjustments = fitted.Adjustments
	return wanted
}

// price counts from the pods, which may have been resized in place already.
func (a *Advice) price(want v1alpha1.Sizes, forced bool) {
	s := a.scope
	var pods []*workload.Pod
	sizes := map[*workload.Pod]v1alpha1.Sizes{}
	for pod := range s.Pods.Live() {
		pods, sizes[pod.Pod] = append(pods, pod.Pod), pod.Size()
	}
	worth := func(to v1alpha1.Sizes) v1alpha1.WorkloadSavings {
		return savings.Of(s.Workload, pods, func(pod *workload.Pod) v1alpha1.Sizes { return sizes[pod] }, to, savings.RatesOf(s.Settings.Prices, s.Receipt))
	}
	given := sparse.Pick(a.To, want)
	for i := range a.Held {
		h := &a.Held[i]
		h.Worth = worth(v1alpha1.Sizes{h.Container: h.To})
		h.Worth.CPUTotal, h.Worth.MemoryTotal, h.Worth.MeanCostMicros, h.Worth.Note = 0, 0, 0, ""
		if !forced {
			sparse.Set(given, h.Container, h.Resource, 0, 0)
		}
	}
	a.Savings = worth(given)

	leaving := func(pod *workload.Pod) bool {
		return workload.QoS(&pod.Spec, sizes[pod]) == corev1.PodQOSGuaranteed && workload.QoS(&pod.Spec, sparse.Overlay(sizes[pod], given)) != corev1.PodQOSGuaranteed
	}
	if !s.Workload.Batch && slices.ContainsFunc(pods, leaving) {
		for _, pod := range pods {
			if !leaving(pod) {
				sizes[pod] = sparse.Overlay(sizes[pod], given)
			}
		}
		w := worth(given)
		a.AwaitingRollout = v1alpha1.WorkloadSavings{CPUReduction: w.CPUReduction, MemoryReduction: w.MemoryReduction, MonthlySavingsMicros: w.MonthlySavingsMicros}
	}
}
