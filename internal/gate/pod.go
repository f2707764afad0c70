package gate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func podGone(_ *Judge, w *write) verdict.List {
	switch {
	case w.Pod.DeletionTimestamp != nil:
		return verdict.Wait(v1alpha1.ReasonPodTerminating, "the pod is terminating")
	case w.Pod.Finished():
		return verdict.Wait(v1alpha1.ReasonPodNotRunning, "the pod has finished")
	case w.spec.NodeName == "" && w.Action != plan.Undo:
		return verdict.Wait(v1alpha1.ReasonPodNotRunning, "the pod has no node yet")
	default:
		return nil
	}
}

func podNotReady(_ *Judge, w *write) verdict.List {
	if w.Pod.Ready() || !w.Pod.Live() || w.spec.NodeName == "" {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonPodNotReady, "the pod is not ready")
}

func podOutdated(j *Judge, w *write) verdict.List {
	if w.Pod.Outdated == "" || j.workload == nil {
		return nil
	}
	fix := j.rolloutStatus()
	if j.workload.Kind == v1alpha1.KindStatefulSet {
		fix = verdict.Fix{Text: "let the rollout finish, or lower spec.updateStrategy.rollingUpdate.partition"}
	}
	return verdict.Wait(v1alpha1.ReasonRolloutInProgress, w.Pod.Outdated).On(j.workload.String()).Fix(fix)
}

// onWindows takes a nil node for a pod that has none.
func onWindows(spec *corev1.PodSpec, node *corev1.Node) bool {
	const windows = string(corev1.Windows)
	return spec.OS != nil && spec.OS.Name == corev1.Windows || spec.NodeSelector[corev1.LabelOSStable] == windows || node != nil && node.Labels[corev1.LabelOSStable] == windows
}

func platformUnsupported(j *Judge, w *write) verdict.List {
	name := w.spec.NodeName
	node := j.s.Nodes[name].Value.Node
	if onWindows(w.spec, node) {
		return verdict.Block(v1alpha1.ReasonPlatformUnsupported, "Windows pods cannot be resized in place").Fix(useTemplate(""))
	}
	if cluster := j.s.Cluster.On(node); cluster.KubeletTooOld() {
		return verdict.Block(v1alpha1.ReasonPlatformUnsupported, fmt.Sprintf("node %s has %s, which cannot resize a pod", name, cluster.Name())).
			On("Node/" + name).Advise("upgrade its kubelet")
	}
	if slices.ContainsFunc(w.Pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil && c.Resources == nil }) {
		return verdict.Block(v1alpha1.ReasonPlatformUnsupported,
			fmt.Sprintf("node %s does not report its containers' resources, so it cannot resize them", name)).On("Node/" + name).
			Advise("upgrade its kubelet, or turn on its feature gate InPlacePodVerticalScaling")
	}
	return nil
}

// podLevelFeature is what a node declares if it can resize spec.resources.
const podLevelFeature = "InPlacePodLevelResourcesVerticalScaling"

func podLevelResourcesBind(j *Judge, w *write) verdict.List {
	if !workload.HasPodLevelResources(w.spec) {
		return nil
	}
	if cluster := j.s.Nodes.ClusterFor(j.s.Cluster, w.spec); w.Action.Is(plan.InPlace) && !cluster.ResizesPodLevelResources() {
		return verdict.Block(v1alpha1.ReasonEnvelopeConstraint,
			cluster.Name()+" cannot resize a pod that has a pod-level resource envelope (spec.resources)").
			Fix(useTemplate("upgrade to Kubernetes 1.36, or "))
	}
	from, to := workload.PodLevelResources(w.spec, w.From), workload.PodLevelResources(w.spec, w.To)
	const raise = "raise spec.resources in the pod template"
	for _, r := range size.Resources {
		// A Burstable pod's limit is its owner's cap, unless the policy controls limits.
		if to.Limit(r) > from.Limit(r) && workload.QoS(w.spec, w.From) != corev1.PodQOSGuaranteed && !controlsGrowth(j, w, r) {
			return verdict.Block(v1alpha1.ReasonEnvelopeConstraint,
				fmt.Sprintf("the pod-level resource envelope would be exceeded: the containers need %s %s, and its limit is %s",
					size.Format(r, to.Limit(r)), r, size.Format(r, from.Limit(r)))).
				Advise(fmt.Sprintf("%s, or set %s.controlledValues: RequestsAndLimits", raise, r))
		}
	}
	if node := j.s.Nodes[w.spec.NodeName].Value.Node; w.Action.Is(plan.InPlace) && from != to && node != nil && !slices.Contains(node.Status.DeclaredFeatures, podLevelFeature) {
		return verdict.Block(v1alpha1.ReasonEnvelopeConstraint,
			fmt.Sprintf("the pod-level resource envelope would be exceeded, and node %s does not declare %s", node.Name, podLevelFeature)).On("Node/" + node.Name).Advise(raise)
	}
	return nil
}

// controlsGrowth reports whether the policy controls the limit of each
// container that grows.
func controlsGrowth(j *Judge, w *write, r size.Resource) bool {
	for name, to := range w.To {
		from := w.From[name]
		if (to.Request(r) > from.Request(r) || to.Limit(r) > from.Limit(r)) && (j.settings == nil || !j.settings.For(name).Of(r).ControlsLimit) {
			return false
		}
	}
	return true
}
