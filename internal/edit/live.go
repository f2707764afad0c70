package edit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// This file reads what a workload in the cluster says of where it came from.

// tag is a label, or else an annotation.
func (t Target) tag(key string) string {
	if t.Live == nil {
		return ""
	}
	return cmp.Or(t.Live.Labels[key], t.Live.Annotations[key])
}

func (t Target) fluxRelease() identity {
	return identity{t.tag("helm.toolkit.fluxcd.io/name"), t.tag("helm.toolkit.fluxcd.io/namespace")}
}

func (t Target) fluxKustomization() identity {
	return identity{t.tag("kustomize.toolkit.fluxcd.io/name"), t.tag("kustomize.toolkit.fluxcd.io/namespace")}
}

// application is the Argo CD Application that tracks the workload. One outside
// Argo CD's own namespace is written NAMESPACE_NAME.
func (t Target) application() identity {
	tracked, _, _ := strings.Cut(t.tag("argocd.argoproj.io/tracking-id"), ":")
	name := cmp.Or(tracked, t.tag("argocd.argoproj.io/instance"))
	if namespace, name, qualified := strings.Cut(name, "_"); qualified {
		return identity{name, namespace}
	}
	return identity{name: name}
}

// instance is Helm's release, or an Application, or whatever else its author meant.
func (t Target) instance() string {
	return cmp.Or(t.tag("app.kubernetes.io/instance"), t.tag("release"))
}

func (t Target) helmRelease() string { return t.tag("meta.helm.sh/release-name") }

// releaseTags are the same for the workloads of one release, and empty if none is named.
func (t Target) releaseTags() string {
	return cmp.Or(t.fluxRelease().name, t.application().name, t.helmRelease(), t.instance())
}

// chartLabel is the name of the chart or subchart that holds the workload's template.
func (t Target) chartLabel() string {
	return chartVersion.ReplaceAllString(cmp.Or(t.tag("helm.sh/chart"), t.tag("chart")), "")
}

// operator is the custom resource that controls the workload.
func (t Target) operator() (workload.Ref, bool) {
	if t.Live == nil {
		return workload.Ref{}, false
	}
	if t.Live.Inferred() {
		return t.Live.Members.Owner, t.Kind != v1alpha1.KindLabelled
	}
	owner, owned := workload.Controller(t.Live)
	return owner, owned && owner.WorkloadKind() == nil
}

// liveResources is nil if the container is not known.
func (t Target) liveResources(container string) *corev1.ResourceRequirements {
	if t.Live == nil {
		return nil
	}
	for c := range workload.Containers(&t.Live.Template.Spec) {
		if c.Name == container {
			return &c.Resources
		}
	}
	return nil
}

// agreement compares a resources block with a container in the cluster. A value that
// is already the wanted one agrees too, as an edit may be merged and not yet applied.
type agreement struct{ equal, different, missing int }

func (a agreement) exact() bool { return a.different+a.missing == 0 }

func (t Target) agreement(container string, block *yamltext.Node) (a agreement) {
	resources := t.liveResources(container)
	if resources == nil {
		return a
	}
	live := v1alpha1.SizeOf(*resources)
	for _, f := range Fields {
		for _, r := range size.Resources {
			switch written, readable := amountIn(block.Find(valuePath(f, r)), r); {
			case !readable:
			case written == 0 && f.Of(live, r) > 0:
				a.missing++
			case written == 0:
			case written == f.Of(live, r) || written == f.Of(t.Sizes[container], r):
				a.equal++
			default:
				a.different++
			}
		}
	}
	return a
}

// liveBlock is a container's resources in the cluster, as a file would have them.
func (t Target) liveBlock(container string) (block *yamltext.Node) {
	resources := t.liveResources(container)
	for i, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			quantity := list[name]
			block = block.With(yamltext.Keys(string(Fields[i]), string(name)), yamltext.String(quantity.String()))
		}
	}
	return block
}

var chartVersion = regexp.MustCompile(`-v?\d+\.\d+.*$`)
