package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

func add[T any](path string, value T) operation {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // plain data
	return operation{Op: "add", Path: path, Value: encoded}
}

// TemplatePatch returns the JSON patch that gives a workload's template a size,
// as Apply would, or nil if it has that size. The patch holds only the CPU and
// memory values that change, so the others keep their text and their owners.
// It suits a CRD too, and fails on any version but the one that was read.
func TemplatePatch(w *workload.Workload, to v1alpha1.Sizes) []byte {
	old, sized := &w.Template.Spec, w.Template.Spec.DeepCopy()
	Apply(sized, to)
	root := "/" + strings.Join(workload.KindOf(w.Kind).TemplatePath, "/") + "/spec"
	var operations []operation
	for i := range old.Containers {
		path := fmt.Sprintf("%s/containers/%d/resources", root, i)
		operations = append(operations, requirementEdits(path, &old.Containers[i].Resources, &sized.Containers[i].Resources)...)
	}
	for i := range old.InitContainers {
		path := fmt.Sprintf("%s/initContainers/%d/resources", root, i)
		operations = append(operations, requirementEdits(path, &old.InitContainers[i].Resources, &sized.InitContainers[i].Resources)...)
	}
	if old.Resources != nil {
		operations = append(operations, requirementEdits(root+"/resources", old.Resources, sized.Resources)...)
	}
	if len(operations) == 0 {
		return nil
	}
	patch, _ := json.Marshal(append(operations, add("/metadata/resourceVersion", w.ResourceVersion))) //nolint:errchkjson // plain data
	return patch
}

func requirementEdits(path string, old, sized *corev1.ResourceRequirements) []operation {
	edits := slices.Concat(listEdits(path+"/requests", old.Requests, sized.Requests), listEdits(path+"/limits", old.Limits, sized.Limits))
	if len(edits) > 0 && len(old.Requests)+len(old.Limits)+len(old.Claims) == 0 {
		// An empty parent may be absent.
		return []operation{add(path, sized)}
	}
	return edits
}

func listEdits(path string, old, sized corev1.ResourceList) []operation {
	if len(old) == 0 && len(sized) > 0 {
		return []operation{add(path, sized)}
	}
	var edits []operation
	for _, name := range slices.Sorted(maps.Keys(sized)) {
		if was, had := old[name]; !had || !was.Equal(sized[name]) {
			edits = append(edits, add(path+"/"+string(name), sized[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, stays := sized[name]; !stays {
			edits = append(edits, operation{Op: "remove", Path: path + "/" + string(name)})
		}
	}
	return edits
}
