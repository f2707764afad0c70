package templates

import (
	"context"
	"errors"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/explain"
)

// Template is the object that holds a pod template.
type Template struct {
	*workload.Workload

	Object workload.Object
}

// TemplateOf reads the object that has a workload's template.
func TemplateOf(ctx context.Context, reader client.Reader, w *workload.Workload) (t Template, err error) {
	if w.Inferred() {
		return t, errors.New("Attune does not know where its resources field is; set the size by hand in " + w.Source())
	}
	name := w.Name
	if t.Object = workload.KindOf(w.Kind).New(); w.TemplateRef != nil {
		name = w.TemplateRef.Name
		if t.Object, err = w.NewTemplateSource(); err != nil {
			return t, err
		}
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: name}, t.Object); err != nil {
		return t, err
	}
	t.Workload, err = workload.From(t.Object)
	return t, err
}

// HPAManifests returns the least objects that move some targets. Each has all its metrics, since that list is replaced whole.
func HPAManifests(autoscalers []hpa.Autoscaler, moves []explain.TargetMove) (manifests []HPAManifest) {
	for i := range autoscalers {
		h, moved := autoscalers[i].DeepCopy(), false
		for _, move := range moves {
			if move.HPA == h.Name {
				hpa.SetTarget(h, move.HPAMetric, hpa.Utilization(move.To))
				moved = true
			}
		}
		if moved {
			manifest := HPAManifest{TypeMeta: metav1.TypeMeta{APIVersion: autoscalingv2.SchemeGroupVersion.String(), Kind: "HorizontalPodAutoscaler"}}
			manifest.Metadata.Namespace, manifest.Metadata.Name, manifest.Spec.Metrics = h.Namespace, h.Name, h.Spec.Metrics
			manifests = append(manifests, manifest)
		}
	}
	return manifests
}

// HPAManifest is an HPA with nothing but its metrics.
type HPAManifest struct {
	metav1.TypeMeta `json:",inline"`

	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Metrics []autoscalingv2.MetricSpec `json:"metrics"`
	} `json:"spec"`
}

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
