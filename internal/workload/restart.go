package workload

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// RestartsFor reports whether a container's resizePolicy restarts it for a change.
func RestartsFor(c *corev1.Container, from, to v1alpha1.Size) bool {
	for _, r := range size.Resources {
		if to.Request(r) > 0 && (from.Request(r) != to.Request(r) || from.Limit(r) != to.Limit(r)) && RestartsOnResize(c, r) {
			return true
		}
	}
	return false
}

// RestartedBy names a container that a change would restart, if there is one.
func RestartedBy(spec *corev1.PodSpec, from, to v1alpha1.Sizes) string {
	for c := range Containers(spec) {
		if RestartsFor(c, from[c.Name], to[c.Name]) {
			return c.Name
		}
	}
	return ""
}

// Restarting reports whether the pod is not yet back from a restart that a
// trial's size asks for. The status can show the size before the restart.
func (p *Pod) Restarting(t *trial.Trial) bool {
	name := RestartedBy(&p.Spec, t.Before(), t.To)
	if name == "" {
		return false
	}
	answer, _ := p.Answer()
	underWay := !maps.Equal(p.SpecResources, t.Before()) && answer != Deferred && answer != Infeasible
	return !p.Ready() || underWay && (answer != Applied || p.Restarts(name) < t.Restarts[name])
}
