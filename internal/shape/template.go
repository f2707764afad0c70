package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// TemplatePatch returns the JSON patch that gives a workload's template a size,
// as Apply would, or nil if it has that size. The patch holds only the CPU and
// memory values that change, so the others keep their text and their owners.
// The annotation that keeps the original size goes in the same patch.
// It suits a CRD too, and fails on any version but the one that was read.
func TemplatePatch(w *workload.Workload, original, to v1alpha1.Sizes) []byte {
	old, sized := &w.Template.Spec, w.Template.Spec.DeepCopy()
	Apply(sized, to)
	root := "/" + strings.Join(workload.KindOf(w.Kind).TemplatePath, "/") + "/spec"
	var operations []jsonpatch.Operation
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
	operations = append(operations, annotationEdits(w, workload.OriginalAnnotation(original, workload.SpecSizes(sized)))...)
	patch, _ := json.Marshal(append(operations, jsonpatch.NewOperation("add", "/metadata/resourceVersion", w.ResourceVersion))) //nolint:errchkjson // plain data
	return patch
}

func annotationEdits(w *workload.Workload, text string) []jsonpatch.Operation {
	const key = v1alpha1.AnnotationOriginalSize
	path := "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1")
	switch old, had := w.Annotations[key]; {
	case text == "" && had:
		return []jsonpatch.Operation{jsonpatch.NewOperation("remove", path, nil)}
	case text == old:
		return nil
	case w.Annotations == nil:
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/annotations", map[string]string{key: text})}
	default:
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, text)}
	}
}

func requirementEdits(path string, old, sized *corev1.ResourceRequirements) []jsonpatch.Operation {
	edits := slices.Concat(listEdits(path+"/requests", old.Requests, sized.Requests), listEdits(path+"/limits", old.Limits, sized.Limits))
	if len(edits) > 0 && len(old.Requests)+len(old.Limits)+len(old.Claims) == 0 {
		// An empty parent may be absent.
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, sized)}
	}
	return edits
}

func listEdits(path string, old, sized corev1.ResourceList) []jsonpatch.Operation {
	if len(old) == 0 && len(sized) > 0 {
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, sized)}
	}
	var edits []jsonpatch.Operation
	for _, name := range slices.Sorted(maps.Keys(sized)) {
		if was, had := old[name]; !had || !was.Equal(sized[name]) {
			edits = append(edits, jsonpatch.NewOperation("add", path+"/"+string(name), sized[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, stays := sized[name]; !stays {
			edits = append(edits, jsonpatch.NewOperation("remove", path+"/"+string(name), nil))
		}
	}
	return edits
}
