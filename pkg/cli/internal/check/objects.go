package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
)

// maxKept limits the containers and other objects that one run keeps.
const maxKept = 20_000

const maxSkipped = 1000

// contents is what the files hold that bears on a size, in their order.
type contents struct {
	workloads []*entry
	hpas      []hpa.Autoscaler
	quotas    []corev1.ResourceQuota
	ranges    []corev1.LimitRange
	// objects counts those of every kind.
	objects, weight int
	skipped         []string
}

// entry is a workload in the files.
type entry struct {
	*workload.Workload

	// replicas is nil where the manifest leaves their number to the cluster.
	replicas *int32
	// strategy holds the spec's fields on rollouts, whose meaning depends on the replicas.
	strategy json.RawMessage
	// template is where the pod template is written, which for a Rollout may be another object.
	template site
}

var (
	hpaKind        = autoscalingv2.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler")
	oldHPAKind     = autoscalingv1.SchemeGroupVersion.WithKind(hpaKind.Kind)
	quotaKind      = corev1.SchemeGroupVersion.WithKind("ResourceQuota")
	limitRangeKind = corev1.SchemeGroupVersion.WithKind("LimitRange")
)

// meantKind returns the kind of ours that an object is or, by its name in a built-in group, was meant to be.
func meantKind(written schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	kinds := []schema.GroupVersionKind{hpaKind, oldHPAKind, quotaKind, limitRangeKind}
	for _, kind := range workload.Kinds {
		kinds = append(kinds, kind.GVK)
	}
	if slices.Contains(kinds, written) {
		return written, true
	}
	i := slices.IndexFunc(kinds, func(kind schema.GroupVersionKind) bool {
		return strings.EqualFold(kind.Kind, written.Kind) && (kind.Group == written.Group || !strings.Contains(written.Group, "."))
	})
	return kinds[max(i, 0)], i >= 0
}

func (c *contents) add(o manifest.Object, originOf func(manifest.Object) origin) error {
	c.objects++
	kind, ours := meantKind(o.GroupVersionKind())
	switch {
	case !ours:
		return c.passOver(o)
	case kind != o.GroupVersionKind():
		return o.Fault(fmt.Errorf("a cluster has no kind %q in apiVersion %q; write %s and %s", o.GetKind(), o.GetAPIVersion(), kind.Kind, kind.GroupVersion()), "apiVersion")
	case o.GetName() == "" && o.GetGenerateName() != "":
		c.skip(fmt.Sprintf("the %s with the generateName %.80s", kind.Kind, o.GetGenerateName()))
		return nil
	}
	delete(o.Object, "status")
	if err := cmp.Or(o.CheckName(), checkAmounts(o, o.Object["spec"], []string{"spec"})); err != nil {
		return err
	}
	var err error
	switch kind {
	case hpaKind, oldHPAKind:
		err = c.addHPA(o)
	case quotaKind:
		c.quotas = append(c.quotas, corev1.ResourceQuota{})
		err = o.Decode(&c.quotas[len(c.quotas)-1])
	case limitRangeKind:
		err = c.addLimitRange(o)
	default:
		err = c.addWorkload(o, originOf(o))
	}
	if c.weight++; err == nil && c.weight > maxKept {
		return o.Fault(fmt.Errorf("the files hold more than %s workloads, containers, HPAs and quotas; check them in parts", text.Count(maxKept)))
	}
	return err
}

// passOver lets no pods go by in silence: not those of a mistyped kind, nor those of one that cannot be checked.
func (c *contents) passOver(o manifest.Object) error {
	kind := o.GroupVersionKind()
	if slices.Contains([]string{appsv1.GroupName, batchv1.GroupName, autoscalingv2.GroupName}, kind.Group) && !scheme.Scheme.Recognizes(kind) {
		return o.Fault(fmt.Errorf("a cluster has no kind %q in apiVersion %q", kind.Kind, o.GetAPIVersion()), "kind")
	}
	if _, hasPods, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template", "spec", "containers"); hasPods {
		c.skip(fmt.Sprintf("%.80s/%.80s, which is of another kind", kind.Kind, o.GetName()))
	}
	return nil
}

// skip lists only so many, since a warning is for reading.
func (c *contents) skip(what string) {
	if len(c.skipped) < maxSkipped {
		c.skipped = append(c.skipped, what)
	}
}

// amountLists are the fields of our kinds that map resources to quantities.
var amountLists = []string{"requests", "limits", "overhead", "hard", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}

// checkAmounts finds the amounts that the API server would refuse. A decoder
// would name no line for a bad one, and pass over a misspelled resource.
func checkAmounts(o manifest.Object, value any, path []string) error {
	items, _ := value.([]any)
	for i, item := range items {
		if err := checkAmounts(o, item, append(path, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	fields, _ := value.(map[string]any)
	list := path[len(path)-1]
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		own := append(slices.Clip(path), name)
		if !slices.Contains(amountLists, list) {
			if err := checkAmounts(o, fields[name], own); err != nil {
				return err
			}
		} else if problem := amountProblem(list, name, fields[name]); problem != "" {
			return o.Fault(fmt.Errorf("%s.%s %s", list, name, problem), own...)
		}
	}
	return nil
}

func amountProblem(list, name string, value any) string {
	standard := slices.Contains([]string{"cpu", "memory", "storage", "ephemeral-storage"}, name) || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
	if !standard && list != "hard" && !strings.Contains(name, "/") {
		return "is no resource; write cpu or memory, or a name with a domain"
	}
	if value == nil {
		return ""
	}
	if quantity, err := v1alpha1.Quantity(fmt.Sprint(value)).Parse(); err != nil || quantity.Sign() < 0 {
		return fmt.Sprintf("is %.40q, which is not an amount; write it as in 250m, 2 or 512Mi", fmt.Sprint(value))
	}
	return ""
}

func (c *contents) addWorkload(o manifest.Object, from origin) error {
	kind := workload.KindOf(v1alpha1.WorkloadKind(o.GetKind()))
	object := kind.New()
	if err := o.Decode(object); err != nil {
		return err
	}
	w, err := workload.From(object)
	if err != nil {
		return o.Fault(err)
	}
	if w.Skipped() {
		c.skip(w.String() + ", which has " + v1alpha1.AnnotationSkip)
		return nil
	}
	if err := checkContainers(w); err != nil {
		return o.Fault(err, append(slices.Clone(kind.TemplatePath), "spec", "containers")...)
	}
	// An exported manifest has the UID and the owners of some cluster's object.
	w.ObjectMeta, w.Template = metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name}, corev1.PodTemplateSpec{Spec: sizesOnly(&w.Template.Spec)}
	e := &entry{Workload: w, template: site{from, o.Place, kind, w.Name}}
	spec, _ := o.Object["spec"].(map[string]any)
	if spec["replicas"] != nil || w.Batch {
		e.replicas = new(w.Replicas)
	}
	e.strategy, err = json.Marshal(map[string]any{"strategy": spec["strategy"], "updateStrategy": spec["updateStrategy"]})
	c.workloads, c.weight = append(c.workloads, e), c.weight+len(w.Template.Spec.Containers)+len(w.Template.Spec.InitContainers)
	return err
}

func checkContainers(w *workload.Workload) error {
	spec, names := &w.Template.Spec, map[string]bool{"": true}
	if len(spec.Containers) == 0 && w.TemplateRef == nil {
		return fmt.Errorf("%s has no containers; if it is a patch, check its kustomization", w)
	}
	for _, c := range slices.Concat(spec.Containers, spec.InitContainers) {
		if names[c.Name] {
			return fmt.Errorf("each container of %s needs a name of its own", w)
		}
		names[c.Name] = true
	}
	return nil
}

// sizesOnly keeps what a pod's size, its quotas and its nodes depend on.
func sizesOnly(spec *corev1.PodSpec) corev1.PodSpec {
	sized := func(all []corev1.Container) (kept []corev1.Container) {
		for i := range all {
			kept = append(kept, corev1.Container{Name: all[i].Name, Resources: all[i].Resources, RestartPolicy: all[i].RestartPolicy})
		}
		return kept
	}
	return corev1.PodSpec{
		Containers: sized(spec.Containers), InitContainers: sized(spec.InitContainers), Resources: spec.Resources, Overhead: spec.Overhead,
		ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds, PriorityClassName: spec.PriorityClassName, Affinity: spec.Affinity,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations,
	}
}

// scale sets the number of pods, and reads the strategy again for that many.
func (e *entry) scale(replicas int32) error {
	if e.Batch || e.Replicas == replicas {
		return nil
	}
	kind := workload.KindOf(e.Kind)
	bare := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"desiredNumberScheduled": replicas}}}
	spec := map[string]any{"replicas": replicas}
	bare.SetGroupVersionKind(kind.GVK)
	if err := json.Unmarshal(e.strategy, &spec); err != nil {
		return err
	}
	bare.Object["spec"] = spec
	encoded, err := bare.MarshalJSON()
	object := kind.New()
	if err = cmp.Or(err, json.Unmarshal(encoded, object)); err != nil {
		return err
	}
	scaled, err := workload.From(object)
	if err == nil {
		e.Replicas, e.Strategy = replicas, scaled.Strategy
	}
	return err
}

// addHPA converts and fills in an HPA as the API server would.
func (c *contents) addHPA(o manifest.Object) error {
	var h hpa.Autoscaler
	const defaultPercent = 80
	percent := int32(defaultPercent)
	if o.GroupVersionKind() == oldHPAKind {
		var old autoscalingv1.HorizontalPodAutoscaler
		if err := o.Decode(&old); err != nil {
			return err
		}
		h.ObjectMeta, percent = old.ObjectMeta, *cmp.Or(old.Spec.TargetCPUUtilizationPercentage, &percent)
		h.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference(old.Spec.ScaleTargetRef)
		h.Spec.MinReplicas, h.Spec.MaxReplicas = old.Spec.MinReplicas, old.Spec.MaxReplicas
	} else if err := o.Decode(&h); err != nil {
		return err
	}
	if len(h.Spec.Metrics) == 0 {
		source := &autoscalingv2.ResourceMetricSource{Name: corev1.ResourceCPU, Target: hpa.Utilization(percent)}
		h.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: source}}
	}
	c.hpas, c.weight = append(c.hpas, h), c.weight+len(h.Spec.Metrics)-1
	return nil
}

// addLimitRange fills in a LimitRange as the API server would.
func (c *contents) addLimitRange(o manifest.Object) error {
	var limits corev1.LimitRange
	if err := o.Decode(&limits); err != nil {
		return err
	}
	over := func(lists ...corev1.ResourceList) corev1.ResourceList {
		merged := corev1.ResourceList{}
		for _, list := range lists {
			maps.Copy(merged, list)
		}
		return merged
	}
	for i := range limits.Spec.Limits {
		if item := &limits.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
			item.Default = over(item.Max, item.Default)
			item.DefaultRequest = over(item.Min, item.Default, item.DefaultRequest)
		}
	}
	c.ranges, c.weight = append(c.ranges, limits), c.weight+len(limits.Spec.Limits)
	return nil
}
