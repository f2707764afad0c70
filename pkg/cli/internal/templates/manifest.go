package templates

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/explain"
)

// Manifest returns the least object that gives a template its new sizes, as a
// Kustomize patch or by server-side apply.
//
// It repeats the sizes that stay. Both tools would take back whatever an earlier
// manifest set and this one left out.
func (t Template) Manifest(diff explain.WorkloadDiff) (*unstructured.Unstructured, error) {
	kind := workload.KindOf(t.Kind)
	if kind.Immutable != "" {
		return nil, errors.New("change it where it is made")
	}
	specPath := append(slices.Clone(kind.TemplatePath), "spec")
	spec := map[string]any{}
	for _, container := range diff.Containers {
		list, all := "containers", t.Template.Spec.Containers
		if container.Sidecar {
			list, all = "initContainers", t.Template.Spec.InitContainers
		}
		if spec[list] == nil {
			spec[list] = t.unmergeable(append(slices.Clone(specPath), list))
		}
		entries, _ := spec[list].([]any)
		// Kustomize moves the containers that a patch names to the front, so those
		// before this one are named too. Init containers start in their order.
		i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == container.Name })
		for len(entries) <= i {
			entries = append(entries, map[string]any{"name": all[len(entries)].Name})
		}
		entry, _ := entries[i].(map[string]any)
		if err := setSizes(entry, all[i].Resources, container.SizeDiff); err != nil {
			return nil, err
		}
		spec[list] = entries
	}
	if diff.Pod != nil {
		if err := setSizes(spec, *t.Template.Spec.Resources, *diff.Pod); err != nil {
			return nil, err
		}
	}
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(kind.GVK)
	manifest.SetNamespace(t.Namespace)
	manifest.SetName(t.Name)
	return manifest, unstructured.SetNestedMap(manifest.Object, spec, specPath...)
}

// Whole reports whether the manifest must carry whole containers: a custom
// resource's lists are replaced, not merged by name.
func (t Template) Whole() bool { return workload.KindOf(t.Kind).Optional }

func (t Template) unmergeable(path []string) []any {
	if custom, ok := t.Object.(*unstructured.Unstructured); ok && t.Whole() {
		entries, _, _ := unstructured.NestedSlice(custom.Object, path...)
		return entries
	}
	return nil
}

// setSizes keeps the spelling of each value that does not change.
func setSizes(holder map[string]any, written corev1.ResourceRequirements, diff explain.SizeDiff) error {
	var errs []error
	for field, list := range map[edit.Field]corev1.ResourceList{edit.Request: written.Requests, edit.Limit: written.Limits} {
		for _, r := range size.Resources {
			value, present := list[r]
			if to := field.Of(diff.To, r); to != field.Of(diff.From, r) {
				value, present = size.ToQuantity(r, to), true
			}
			if present {
				errs = append(errs, unstructured.SetNestedField(holder, value.String(), "resources", string(field), string(r)))
			}
		}
	}
	return errors.Join(errs...)
}
