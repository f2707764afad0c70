package review

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Version is a workload with what bears on its pods, as it is or as it would be.
type Version struct {
	// Workload is nil for one that the cluster does not have.
	*workload.Workload

	LimitRanges []corev1.LimitRange
	HPAs        []hpa.Autoscaler
}

// Change sets a workload in the files beside the one in the cluster.
type Change struct {
	Live, Proposed Version
	Pods           []*workload.Pod
	Settings       *settings.Settings
	Cluster        workload.Cluster
}

// Replicas is how many pods a manifest would run. written is nil where it leaves that to
// the cluster. An HPA has the last word, unless the manifest stops the workload.
func Replicas(written *int32, live *workload.Workload, autoscalers []hpa.Autoscaler) int32 {
	replicas := ptr.Deref(written, 1)
	if replicas != 0 && live != nil && (written == nil || len(autoscalers) > 0 && live.Replicas > 0) {
		replicas = live.Replicas
	}
	if replicas > 0 && len(autoscalers) > 0 {
		bounds := &autoscalers[0].Spec
		replicas = max(min(replicas, bounds.MaxReplicas), ptr.Deref(bounds.MinReplicas, 1))
	}
	return replicas
}

// pod is a new pod of a version as admission would leave it: with the containers that
// webhooks add, and with the defaults of LimitRanges.
type pod struct {
	spec *corev1.PodSpec
	// sizes holds init containers too.
	sizes v1alpha1.Sizes
}

func (c *Change) podOf(v Version) pod {
	spec := v.Template.Spec
	injected, from := c.injected()
	for _, added := range injected {
		switch {
		case workload.Container(&v.Template.Spec, added.Name) != nil:
		case workload.IsSidecar(from, added.Name):
			spec.InitContainers = append(slices.Clip(spec.InitContainers), *added)
		default:
			spec.Containers = append(slices.Clip(spec.Containers), *added)
		}
	}
	return pod{&spec, shape.WithDefaults(&spec, nil, v.LimitRanges)}
}

// injected returns the containers that every live pod has, and its template lacks,
// with the spec that they are from.
func (c *Change) injected() (added []*corev1.Container, from *corev1.PodSpec) {
	live := slices.DeleteFunc(slices.Clone(c.Pods), func(p *workload.Pod) bool { return !p.Live() })
	if len(live) == 0 || c.Live.Workload == nil {
		return nil, nil
	}
	for container := range workload.Containers(&live[0].Spec) {
		lacks := func(p *workload.Pod) bool { return workload.Container(&p.Spec, container.Name) == nil }
		if workload.Container(&c.Live.Template.Spec, container.Name) == nil && !slices.ContainsFunc(live, lacks) {
			added = append(added, container)
		}
	}
	return added, &live[0].Spec
}

func (p pod) footprint() v1alpha1.Size { return workload.Footprint(p.spec, p.sizes) }

// Cost is what the requests cost a month, in the cluster and in the files. A Job
// or a CronJob holds its requests only while it runs, and has no such figure.
func (c *Change) Cost() (before, after int64) {
	return c.monthly(c.Live), c.monthly(c.Proposed)
}

func (c *Change) monthly(v Version) int64 {
	if v.Workload == nil {
		return 0
	}
	return c.price(v, c.podOf(v).footprint())
}

func (c *Change) price(v Version, each v1alpha1.Size) (micros int64) {
	if v.Batch {
		return 0
	}
	each = savings.Billed(v.Workload, c.Pods, each)
	for _, r := range size.Resources {
		micros += c.Settings.Prices.MonthlyMicros(r, size.MulDivDown(each.Request(r), int64(v.Replicas), 1))
	}
	return micros
}

// edited returns the first value of these resources that the files change or,
// failing that, the first container's.
func (c *Change) edited(limitsFirst bool, resources ...size.Resource) Field {
	spec := &c.Proposed.Template.Spec
	var before v1alpha1.Sizes
	if c.Live.Workload != nil {
		before = c.Live.TemplateSizes()
	}
	for _, limit := range []bool{limitsFirst, !limitsFirst} {
		for container := range workload.Containers(spec) {
			for _, r := range resources {
				if f := (Field{container.Name, r, limit}); f.in(workload.ContainerSize(container)) != f.in(before[container.Name]) {
					return f
				}
			}
		}
	}
	if len(resources) == 0 || len(spec.Containers) == 0 {
		return Field{}
	}
	return Field{spec.Containers[0].Name, resources[0], limitsFirst}
}

func (f Field) in(s v1alpha1.Size) int64 {
	if f.Limit {
		return s.Limit(f.Resource)
	}
	return s.Request(f.Resource)
}
