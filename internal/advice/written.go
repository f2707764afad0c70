package advice

import (
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Change sets a size as the template spells it beside the one to write.
type Change struct {
	// Container is empty for the pod's own resources.
	Container string
	Sidecar   bool
	From, To  v1alpha1.Size
}

// Changes has an entry for each container of the template, in its order.
func (a *Advice) Changes() (changes []Change) {
	spec := &a.scope.Workload.Template.Spec
	for c := range workload.Containers(spec) {
		written := v1alpha1.SizeOf(c.Resources)
		change := Change{Container: c.Name, Sidecar: workload.IsSidecar(spec, c.Name), From: written, To: written}
		for _, r := range size.Resources {
			// An absent request follows the limit, so both are written out when either moves.
			if from, to := a.From[c.Name], a.To[c.Name]; from.Request(r) != to.Request(r) || from.Limit(r) != to.Limit(r) {
				change.To = change.To.With(r, to.Request(r), to.Limit(r))
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// PodChange returns the change to the pod's own resources, if they must grow to fit its containers.
func (a *Advice) PodChange() (change Change, grows bool) {
	spec := &a.scope.Workload.Template.Spec
	if workload.HasPodLevelResources(spec) {
		change = Change{From: v1alpha1.SizeOf(*spec.Resources), To: workload.PodLevelResources(spec, a.To)}
	}
	return change, change.From != change.To
}

// TemplateSavings prices a size against the template, since pods may have been resized in place already.
func (a *Advice) TemplateSavings(to v1alpha1.Sizes) v1alpha1.WorkloadSavings {
	return savings.OfTemplate(a.scope.Workload, a.Savings.Billing, to, savings.RatesOf(a.scope.Settings.Prices, a.scope.Receipt))
}
