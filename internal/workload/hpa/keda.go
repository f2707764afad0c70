package hpa

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// KEDA rewrites its HPA, annotations included, from a ScaledObject. So a target is tuned there.

var scaledObjectKind = schema.GroupVersionKind{Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"}

// NewScaledObject returns an empty one.
func NewScaledObject() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(scaledObjectKind)
	return object
}

// ScaledObjectOf names the ScaledObject that owns an HPA, or is empty.
func ScaledObjectOf(h *Autoscaler) string {
	owner, _ := workload.Controller(h)
	if schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() != scaledObjectKind.GroupKind() {
		return ""
	}
	return owner.Name
}

// trigger is one entry of spec.triggers, which it shares.
type trigger struct{ fields, metadata map[string]any }

// utilizationTriggers returns those that give a metric a utilization target.
func utilizationTriggers(scaledObject *unstructured.Unstructured, metric v1alpha1.HPAMetric) (found []trigger) {
	value, _, _ := unstructured.NestedFieldNoCopy(scaledObject.Object, "spec", "triggers")
	list, _ := value.([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		metadata, _ := fields["metadata"].(map[string]any)
		container, _ := metadata["containerName"].(string)
		// Older ScaledObjects have the type in the metadata.
		utilization := slices.Contains([]any{fields["metricType"], metadata["type"]}, any(string(autoscalingv2.UtilizationMetricType)))
		if fields["type"] == string(metric.Resource) && container == metric.Container && utilization && metadata != nil {
			found = append(found, trigger{fields, metadata})
		}
	}
	return found
}

// Tunes reports whether each of an HPA's utilization targets has its trigger in a ScaledObject
// that no controller would write back.
func Tunes(scaledObject *unstructured.Unstructured, h *Autoscaler) bool {
	_, owned := workload.Controller(scaledObject)
	return !owned && !slices.ContainsFunc(Targets(h), func(t Target) bool { return len(utilizationTriggers(scaledObject, t.HPAMetric)) == 0 })
}

// Mirrored returns a copy of a ScaledObject with the targets and annotations that a write gives
// its HPA. It fails rather than replace an edit that has yet to reach the HPA.
func Mirrored(scaledObject *unstructured.Unstructured, from, to *Autoscaler) (*unstructured.Unstructured, error) {
	mirrored, ours := scaledObject.DeepCopy(), entries(scaledObject.GetAnnotations()[tunedKey])
	for i := range to.Spec.Metrics {
		metric, is := resourceTarget(to, i)
		_, was := utilization(from, i)
		if was == nil || is.AverageUtilization != nil && *is.AverageUtilization == *was {
			continue
		}
		for _, t := range utilizationTriggers(mirrored, metric) {
			value, _ := t.metadata["value"].(string)
			if has := parsePercent(value); has != *was && has != parsePercent(ours[tunedName(metric)]) {
				return nil, fmt.Errorf("its %s trigger has %.20q, which KEDA has not given to the HPA yet", metric.Resource, value)
			}
			t.set(is)
		}
	}
	annotations := map[string]string{}
	maps.Copy(annotations, mirrored.GetAnnotations())
	for _, r := range size.Resources {
		k := keysOf(r)
		for _, key := range []string{k.percent, k.request, k.containers, k.perContainer, tunedKey} {
			if annotations[key] = to.Annotations[key]; annotations[key] == "" {
				delete(annotations, key)
			}
		}
	}
	if !maps.Equal(annotations, mirrored.GetAnnotations()) {
		mirrored.SetAnnotations(annotations)
	}
	return mirrored, nil
}

func (t trigger) set(target *autoscalingv2.MetricTarget) {
	if target.AverageUtilization != nil {
		t.metadata["value"] = strconv.Itoa(int(*target.AverageUtilization))
		return
	}
	delete(t.metadata, "type")
	t.fields["metricType"], t.metadata["value"] = string(target.Type), target.AverageValue.String()
}
