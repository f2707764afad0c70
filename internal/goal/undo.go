package goal

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Undo answers for the undo in force.
type Undo struct{ s *Scope }

// Undo returns it. If there is none, it has no size.
func (s *Scope) Undo() Undo { return Undo{s} }

// HasSize reports whether an undo is in force that has a size to go back to.
func (u Undo) HasSize() bool { return u.s.State.Undo != "" && u.s.State.Accepted != nil }

// AwaitsPools reports whether a main record has yet to learn the undo's size, which is the largest
// of its pools'. The original size and the template's are the same for all.
func (u Undo) AwaitsPools() bool {
	to := v1alpha1.ParseUndo(u.s.State.Undo).To
	return u.s.State.Undo != "" && to != v1alpha1.UndoOriginal && to != v1alpha1.UndoTemplate && u.s.PoolsLag()
}

// Recreates reports whether the undo in force may evict pods.
func (u Undo) Recreates() bool {
	asked := u.s.Snapshot.Request.Value.Undo
	return asked != nil && asked.Recreate && asked.String() == u.s.State.Undo
}

// Of returns the whole size that the undo calls for in a pod, whether or not a resize can
// give it. What someone has raised since the undo was asked for stays for its hold.
func (u Undo) Of(pod *plan.Pod) v1alpha1.Sizes {
	want := pod.Base
	if trial.ReadInitialSize(pod.Annotations) != nil || u.s.Whole().LastWrite() != nil {
		want = u.withoutAdded(want)
	}
	want = sparse.Overlay(want, u.s.Accepted().Sizes)
	request := v1alpha1.ParseUndo(u.s.State.Undo)
	if owners := request.To == v1alpha1.UndoOriginal || request.To == v1alpha1.UndoTemplate; owners && u.s.Workload != nil && u.s.Workload.Inferred() {
		// Its pods may have been given different sizes, and it has no template but the largest of them.
		for name, created := range pod.CreatedSizes() {
			if _, undone := u.s.Accepted().Sizes[name]; undone {
				want[name] = created
			}
		}
	}
	asked := request.At
	for _, raise := range pod.Raises {
		if name, r := raise.Container, raise.Resource; !asked.IsZero() && raise.At.After(asked.Time) && !u.s.Judge.HoldEnd(raise).IsZero() {
			want[name] = plan.AtLeast(want[name], pod.Base[name], r)
		}
	}
	dest := u.s.Exact(pod)
	dest.Live = false
	want, _ = u.s.PutBack(want, dest)
	return want
}

// Reached reports whether a pod's containers have the size that the undo calls for.
func (u Undo) Reached(pod *plan.Pod) bool {
	answer, _ := pod.Answer()
	return answer == workload.Applied && !pod.Boosted() && pod.Has(u.Of(pod))
}

// withoutAdded takes out the requests and limits that the owner never gave.
func (u Undo) withoutAdded(sizes v1alpha1.Sizes) v1alpha1.Sizes {
	sizes = maps.Clone(sizes)
	for name := range u.s.Accepted().Sizes {
		original, known := u.s.State.Original[name]
		if has, present := sizes[name]; known && present {
			sizes[name] = eachValue(has, original, func(has, original int64) int64 {
				if original == 0 {
					return 0
				}
				return has
			})
		}
	}
	return sizes
}

func eachValue(a, b v1alpha1.Size, pick func(a, b int64) int64) v1alpha1.Size {
	for _, r := range size.Resources {
		a = a.With(r, pick(a.Request(r), b.Request(r)), pick(a.Limit(r), b.Limit(r)))
	}
	return a
}

// inPlace returns as much of the undo as a resize can give. A pod that was created Burstable
// goes as near to Guaranteed as it can, since that is what protects it meanwhile.
func (u Undo) inPlace(g Goal, pod *plan.Pod) shape.Fitted {
	g.Sizes = u.Of(pod)
	dest := u.s.Destination(pod)
	fitted := u.s.Fit(g, dest)
	if workload.QoS(dest.Spec, dest.Present) == corev1.PodQOSBurstable {
		fitted.Sizes = shape.KeepClass(fitted.Sizes, dest)
	}
	return fitted
}

// OfTemplate returns the size that the undo calls for in the pod template. One that
// the agent has written goes back whatever the settings now say. A pool has no say in it.
func (u Undo) OfTemplate() v1alpha1.Sizes {
	has := u.s.State.Template
	if u.s.Workload == nil || !u.HasSize() || u.s.OfPool() || u.AwaitsPools() {
		return has
	}
	if lock, _ := u.s.Workload.TemplateLock(); lock != "" {
		return has
	}
	filled := shape.WithDefaults(&u.s.Workload.Template.Spec, has, u.s.LimitRanges)
	written := false
	for name := range has {
		written = written || filled[name] != u.s.State.Original[name]
	}
	if !written && !(u.s.Persists() && u.s.Acts()) {
		return has
	}
	dest := u.s.ExactTemplate()
	dest.Present = u.withoutAdded(has)
	want := u.s.Fit(Goal{Action: plan.PersistUndo, Sizes: u.s.Accepted().Sizes}, dest).Sizes
	// What a LimitRange fills in is left to it.
	for name := range has {
		for _, r := range size.Resources {
			request, limit := want[name].Request(r), want[name].Limit(r)
			if request == filled[name].Request(r) {
				request = has[name].Request(r)
			}
			if limit == filled[name].Limit(r) {
				limit = has[name].Limit(r)
			}
			want[name] = want[name].With(r, request, limit)
		}
	}
	return want
}
