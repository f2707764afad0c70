package scan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// bill keeps waste from being read as a fall in the bill. It is nil where the provider bills by the pod.
func (v *view) bill() ui.Text {
	if !slices.ContainsFunc(v.all, func(w explain.ScannedWorkload) bool { return w.Waste.MonthlySavingsMicros > 0 && w.Waste.Billing == "" }) {
		return nil
	}
	return ui.Prose(v.connection.Sprintf("These figures price requests. The bill falls only when a node goes, and %s says which can.", ui.Attune("nodes")))
}

// deviceNotes says where a device such as a GPU, and no request, sets the number of nodes.
func (one *scanned) deviceNotes() []explain.Note {
	pods := slices.DeleteFunc(slices.Clone(one.Pods.Value), func(pod *workload.Pod) bool { return !pod.Live() || pod.Spec.NodeName == "" })
	if len(pods) == 0 {
		return nil
	}
	requests := resourcehelper.PodRequests(pods[0].Pod, resourcehelper.PodResourcesOptions{})
	for _, device := range slices.Sorted(maps.Keys(requests)) {
		if strings.Contains(string(device), "/") && takeAll(pods, one.AllNodes.Value, device) && summary.Net(one.Waste()) > 0 {
			return []explain.Note{{Reason: summary.NoteFreesNoNode, Warning: true, Message: fmt.Sprintf("its waste frees no node: its pods take every %s of theirs", device)}}
		}
	}
	return nil
}

// takeAll reports whether some pods leave none of a device on their nodes.
func takeAll(pods []*workload.Pod, nodes []*corev1.Node, device corev1.ResourceName) bool {
	taken := map[string]int64{}
	for _, pod := range pods {
		request := resourcehelper.PodRequests(pod.Pod, resourcehelper.PodResourcesOptions{})[device]
		taken[pod.Spec.NodeName] += request.Value()
	}
	for _, node := range nodes {
		if has := node.Status.Allocatable[device]; taken[node.Name] > 0 && taken[node.Name] >= has.Value() {
			delete(taken, node.Name)
		}
	}
	return len(taken) == 0
}
