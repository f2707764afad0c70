// Package proposal turns records into what is published: the values that a
// repository should get, a pull request's text, and a ConfigMap's data.
package proposal

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Subject is a record with the workload that it is about.
type Subject struct {
	Record *v1alpha1.AttuneWorkload
	// Workload is nil if it could not be read.
	Workload *workload.Workload
}

// ID identifies the workload.
func (s Subject) ID() edit.Workload {
	return edit.Workload{Kind: s.Record.Spec.Kind, Namespace: s.Record.Namespace, Name: s.Record.Spec.Name}
}

// Current reports whether the record has a suggestion that rests on fresh data
// and on the policy as it is now. Nothing is published from any other.
func (s Subject) Current(policy *v1alpha1.AttunePolicy) bool {
	status := &s.Record.Status
	return s.Workload != nil && status.Measurement.State == v1alpha1.MeasurementFresh && status.PolicyGeneration == policy.Generation &&
		slices.ContainsFunc(status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Suggested != nil })
}

// Suggested applies a suggestion to a template's size as it is written now. It takes
// only the values that the agent changed, so that an edit which the agent has not
// seen yet is kept.
func Suggested(written v1alpha1.Size, sizes v1alpha1.ContainerSizes) v1alpha1.Size {
	if sizes.Suggested == nil {
		return written
	}
	for _, r := range size.Resources {
		request, limit := written.Request(r), written.Limit(r)
		if want := sizes.Suggested.Limit(r); want != 0 && want != sizes.Template.Limit(r) {
			limit = want
		}
		// An absent request follows the limit, so it is written out when that moves.
		implied := request == 0 && limit != written.Limit(r)
		if want := sizes.Suggested.Request(r); want != 0 && (want != sizes.Template.Request(r) || implied) {
			request = want
		}
		if limit == 0 || request <= limit {
			written = written.With(r, request, limit)
		}
	}
	return written
}

// SuggestedSizes is what a pod would get from the template with the suggestions in it.
func (s Subject) SuggestedSizes() v1alpha1.Sizes {
	sizes := s.Workload.TemplateSizes()
	for container, c := range s.Containers() {
		to := Suggested(v1alpha1.SizeOf(container.Resources), c)
		sizes[c.Name] = workload.ContainerSize(&corev1.Container{Resources: workload.Requirements(to)})
	}
	return sizes
}

// Containers pairs each of the template's containers with its sizes in the record.
func (s Subject) Containers() iter.Seq2[*corev1.Container, v1alpha1.ContainerSizes] {
	return func(yield func(*corev1.Container, v1alpha1.ContainerSizes) bool) {
		all := s.Record.Status.Containers
		for container := range workload.Containers(&s.Workload.Template.Spec) {
			i := slices.IndexFunc(all, func(c v1alpha1.ContainerSizes) bool { return c.Name == container.Name })
			if i >= 0 && !yield(container, all[i]) {
				return
			}
		}
	}
}

// Warnings says what stands against putting the suggested sizes in the template.
func (s Subject) Warnings(nodes []snapshot.Amounts) []string {
	var warnings []string
	for _, tooLarge := range gate.TooLargeForNodes(&s.Workload.Template.Spec, s.SuggestedSizes(), nodes) {
		warnings = append(warnings, tooLarge.Message)
	}
	if _, message := s.Workload.TemplateLock(); message != "" {
		warnings = append(warnings, message)
	}
	return warnings
}

// Changed keeps the values of to that are worth writing over from, and zeroes
// the rest. A limit that moves takes its request along, which the template may
// have left to follow it.
func Changed(from, to v1alpha1.Size, minChange size.Ratio) v1alpha1.Size {
	var changed v1alpha1.Size
	for _, r := range size.Resources {
		moved := func(f edit.Field, share size.Ratio) bool {
			return f.Of(to, r) > 0 && edit.Differs(f.Of(from, r), f.Of(to, r), share)
		}
		switch {
		case !moved(edit.Request, minChange) && !moved(edit.Limit, minChange):
		case moved(edit.Limit, 0):
			changed = changed.With(r, to.Request(r), to.Limit(r))
		default:
			changed = changed.With(r, to.Request(r), 0)
		}
	}
	return changed
}

// Drift is how a policy's templates differ from their suggested sizes.
type Drift struct {
	Targets []edit.Target
	// Unknown lists the workloads that have no current suggestion.
	Unknown []edit.Workload
	// Compared counts the others.
	Compared int
}

// DriftOf compares the templates of a policy that has pull requests on.
func DriftOf(policy *v1alpha1.AttunePolicy, export settings.Export, subjects []Subject) Drift {
	var drift Drift
	for _, s := range subjects {
		if !s.Current(policy) {
			drift.Unknown = append(drift.Unknown, s.ID())
			continue
		}
		drift.Compared++
		target := edit.Target{Workload: s.ID(), Sizes: v1alpha1.Sizes{}, Helm: export.HelmValues, MinChange: export.PullRequest.MinChange}
		add := func(name string, from, to v1alpha1.Size, minChange size.Ratio) {
			if changed := Changed(from, to, minChange); changed != (v1alpha1.Size{}) {
				target.Sizes[name] = changed
			}
		}
		for container, c := range s.Containers() {
			add(c.Name, workload.ContainerSize(container), Suggested(v1alpha1.SizeOf(container.Resources), c), target.MinChange)
		}
		if len(target.Sizes) == 0 {
			continue
		}
		if spec := &s.Workload.Template.Spec; workload.HasPodLevelResources(spec) {
			add(edit.PodLevel, v1alpha1.SizeOf(*spec.Resources), workload.PodLevelResources(spec, s.SuggestedSizes()), 0)
		}
		drift.Targets = append(drift.Targets, target)
	}
	return drift
}
