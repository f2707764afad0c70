package decide

import (
	"attune.io/attune/internal/shape"
)

// destination describes a running pod to Fit.
func (p *pass) destination(pod *pod) shape.Destination {
	dest := p.templateDestination()
	dest.Spec, dest.Present, dest.Live = &pod.Spec, pod.held(), true
	return dest
}

func (p *pass) templateDestination() shape.Destination {
	dest := shape.Destination{Settings: p.settings, LimitRanges: p.LimitRanges.Value, Cluster: p.Cluster}
	if p.workload != nil {
		dest.Spec, dest.Template = &p.workload.Template.Spec, p.state.Template
		dest.Present = dest.Template
	}
	if p.status.Receipt != nil {
		dest.Evidence, dest.Target = &p.status.Receipt.Evidence, p.targets()
	}
	if p.state.Accepted != nil {
		dest.Previous = p.state.Accepted.Previous
	}
	return dest
}
