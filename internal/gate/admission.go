package gate

import (
	"fmt"
	"strings"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold the size of a pod that is being created.

// SizesAtCreation reports whether initial sizing is on for the workload: in its policy,
// its namespace and the cluster.
func (j *Judge) SizesAtCreation() bool {
	return j.settings != nil && j.settings.Update.InitialSizing && namespaceLeftOut(j) == nil && !j.s.Cluster.NoSizingWebhook
}

// namespaceLeftOut agrees with the selectors of the chart's webhook. Any value but
// "enabled" counts as off, so that "false" or a typing error does no harm.
func namespaceLeftOut(j *Judge) verdict.List {
	ns := j.s.Namespace.Value
	if ns == nil {
		return nil
	}
	value, labelled := ns.Labels[v1alpha1.LabelInitialSizing]
	if value == "enabled" || !labelled && !strings.HasPrefix(ns.Name, "kube-") {
		return nil
	}
	message := "a kube-* namespace must opt in to initial sizing"
	if labelled {
		message = fmt.Sprintf("the namespace has the label %s=%s", v1alpha1.LabelInitialSizing, value)
	}
	return verdict.Block(v1alpha1.ReasonFeatureOff, message).On("Namespace/" + ns.Name).
		Fix(verdict.Run("", "New pods in the namespace may be sized.", verdict.Kubectl("label", "--overwrite", "namespace", ns.Name, v1alpha1.LabelInitialSizing+"=enabled")))
}

func webhookMissing(j *Judge) verdict.List {
	if !j.s.Cluster.NoSizingWebhook {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonFeatureOff, "the webhook that sizes new pods is not installed").
		Advise("upgrade the chart with webhooks.enabled and initialSizing.enabled, and without recommendOnly")
}

// unproven keeps a size that no change has carried from new pods. Whatever holds that
// change holds it for a reason. Only a raise that may need a larger node goes ahead.
func unproven(j *Judge, m Move) verdict.List {
	if m.To > m.From && j.settings != nil && j.settings.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate {
		return nil
	}
	return verdict.Wait(verdict.ReasonSizeUnproven, fmt.Sprintf("no running pod has been given the next %s size of container %s yet", m.Resource, m.Container))
}

// irreversible holds a size that could not be taken back in place if it did harm.
// Recommend resizes no pod, and sizes a Job's next run only if someone asks for that.
func irreversible(j *Judge, w *write) verdict.List {
	if j.settings == nil || !j.settings.Update.Type.Resizes() {
		return nil
	}
	var why string
	cluster := oldestAllowed(j, w)
	switch from, to := classes(j, w); {
	case !j.s.Cluster.Resize:
		why = "the API server does not serve pods/resize"
	case onWindows(w.spec, nil):
		why = "Windows pods cannot be resized in place"
	case cluster.KubeletMayNotResize():
		why = "the pod may get a node with " + cluster.Name() + ", which by default resizes nothing"
	case workload.HasPodLevelResources(w.spec) && !cluster.ResizesPodLevelResources():
		why = cluster.Name() + " cannot resize a pod that has spec.resources"
	case from != to && !askedForClass(j, w, from):
		why = fmt.Sprintf("the pod would be %s, and no resize can make it %s again", to, from)
	default:
		return nil
	}
	return verdict.Block(verdict.ReasonNotRevertible, "a size given at creation could not be reverted: "+why).Fix(useTemplate(""))
}

// oldestAllowed returns what can be done to a new pod on the oldest node that it may get.
func oldestAllowed(j *Judge, w *write) workload.Cluster {
	oldest, mayRun := j.s.Cluster, workload.MayRunOn(w.spec)
	// Parsing a version is slow, and thousands of nodes share a few.
	judged := map[string]bool{}
	for _, node := range j.s.AllNodes.Value {
		if version := node.Status.NodeInfo.KubeletVersion; !judged[version] && mayRun(node) {
			oldest, judged[version] = oldest.On(node), true
		}
	}
	return oldest
}

// sizedPodsRefused gives way to a rule on new pods, so that the workload can still make some.
func sizedPodsRefused(j *Judge, _ plan.Action) verdict.List {
	if !j.s.SizedPodsRefused {
		return nil
	}
	return verdict.Wait(verdict.ReasonSizedPodsRefused, "the last pods that were sized at creation were not created, so an admission rule may refuse that size").
		Advise("keep minAllowed and maxAllowed within what the cluster's rules allow a new pod")
}

// noRoomNow holds a raise that could leave a new pod Pending where the template's size would
// run. The pod is raised in place once there is room. InPlaceOrRecreate asks for a larger node.
func noRoomNow(j *Judge, w *write) verdict.List {
	if j.s.Requested == nil || j.settings == nil || j.settings.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate || requests(w.growth()) == (snapshot.Amounts{}) {
		return nil
	}
	if hasRoom(j, w, workload.MayRunOnNow(w.spec)) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonNodeNeighbors, "no node that the pod may run on has room for the larger size now")
}
