package gate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func limitRangeBroken(j *Judge, w *write) []v1alpha1.Verdict {
	ranges := j.s.LimitRanges
	switch {
	case ranges.Known():
	case w.Action == Admit || w.Action == Persist:
		// A resize under a minimum only fails, but here it would keep pods from being created.
		return unreadable(v1alpha1.ReasonQuotaListUnavailable, "LimitRanges, which could refuse a new pod of this size", ranges.Unknown, "limitranges")
	case !raisesAny(w.From, w.To):
		return nil
	default:
		return unreadable(v1alpha1.ReasonQuotaListUnavailable, "LimitRanges, so increases are skipped", ranges.Unknown, "limitranges")
	}
	var verdicts []v1alpha1.Verdict
	for _, v := range shape.Violations(w.spec, w.To, ranges.Value, w.Action.inPlace()) {
		verdicts = append(verdicts, block(v1alpha1.ReasonLimitRangeViolated, "LimitRange/"+v.Range,
			fmt.Sprintf("LimitRange %s: %s", v.Range, v.Message),
			"bring the pod template within it, or "+j.kubectl("edit limitrange %s", v.Range))...)
	}
	return verdicts
}

func raisesAny(from, to v1alpha1.Sizes) bool {
	for name, s := range to {
		if combine(s, from[name], excess) != (v1alpha1.Size{}) {
			return true
		}
	}
	return false
}

// quotaKey is a line of a ResourceQuota that a resize can touch.
type quotaKey struct {
	name   corev1.ResourceName
	r      size.Resource
	amount func(v1alpha1.Size, size.Resource) int64
	limit  bool
}

var quotaKeys = []quotaKey{
	{corev1.ResourceRequestsCPU, size.CPU, v1alpha1.Size.Request, false},
	{corev1.ResourceCPU, size.CPU, v1alpha1.Size.Request, false},
	{corev1.ResourceLimitsCPU, size.CPU, v1alpha1.Size.Limit, true},
	{corev1.ResourceRequestsMemory, size.Memory, v1alpha1.Size.Request, false},
	{corev1.ResourceMemory, size.Memory, v1alpha1.Size.Request, false},
	{corev1.ResourceLimitsMemory, size.Memory, v1alpha1.Size.Limit, true},
}

func quotaExceeded(j *Judge, w *write) []v1alpha1.Verdict {
	quotas := j.s.Quotas
	if !quotas.Known() {
		if !raisesAny(w.From, w.To) {
			return nil
		}
		return unreadable(v1alpha1.ReasonQuotaListUnavailable, "ResourceQuotas, so increases are skipped", quotas.Unknown, "resourcequotas")
	}
	var verdicts []v1alpha1.Verdict
	for i := range quotas.Value {
		if quota := &quotas.Value[i]; inScope(quota, w) {
			verdicts = append(verdicts, entersScope(quota, w)...)
			need := j.quotaNeed(w)
			for _, key := range quotaKeys {
				verdicts = append(verdicts, j.checkQuota(quota, key, w, key.amount(need, key.r))...)
			}
		}
	}
	return verdicts
}

// entersScope objects when a new BestEffort pod would come under a quota that
// may count pods, or require values that the size lacks.
func entersScope(quota *corev1.ResourceQuota, w *write) []v1alpha1.Verdict {
	unsized := *w
	if unsized.To = w.From; w.Action != Admit || inScope(quota, &unsized) {
		return nil
	}
	return block(v1alpha1.ReasonQuotaExceeded, "ResourceQuota/"+quota.Name,
		fmt.Sprintf("with requests, the pod would come under ResourceQuota %s, which exempts it now", quota.Name), useTemplate)
}

// quotaNeed is what a write takes from a quota. A value that does not grow
// needs nothing, as the write is then not what breaks the quota.
func (j *Judge) quotaNeed(w *write) v1alpha1.Size {
	growth := w.growth()
	ifGrowing := func(need, growth int64) int64 { return need * min(growth, 1) }
	switch w.Action {
	case Admit:
		// The missing replicas come at once, before the quota has counted any.
		missing := j.missingReplicas()
		return combine(w.after, growth, func(each, growth int64) int64 { return ifGrowing(size.MulDivUp(each, missing, 1), growth) })
	case Persist:
		need := combine(w.after, w.after, func(each, _ int64) int64 { return size.MulDivUp(each, int64(j.workload.Replicas), 1) })
		for _, pod := range j.s.Pods.Value {
			if pod.Live() {
				need = combine(need, charged(pod), excess)
			}
		}
		return combine(need, growth, ifGrowing)
	case Evict:
		return growth
	default:
		return combine(inTransit(w.Pod, w.To), w.held, excess)
	}
}

func (j *Judge) checkQuota(quota *corev1.ResourceQuota, key quotaKey, w *write, need int64) []v1alpha1.Verdict {
	written, bounded := quota.Spec.Hard[key.name]
	if !bounded {
		return nil
	}
	object := "ResourceQuota/" + quota.Name
	if name := lacking(w, key); name != "" {
		return block(v1alpha1.ReasonQuotaExceeded, object,
			fmt.Sprintf("ResourceQuota %s bounds %s, and refuses to resize a pod whose container %s does not set it", quota.Name, key.name, name),
			"set it in the pod template")
	}
	if need == 0 {
		return nil
	}
	counted, known := quota.Status.Used[key.name]
	if !known {
		return wait(v1alpha1.ReasonQuotaExceeded, object, fmt.Sprintf("ResourceQuota %s has not counted %s yet", quota.Name, key.name), "")
	}
	hard := size.FromQuantity(key.r, written)
	// The API server enforces the status, which lags behind an edit.
	if enforced, set := quota.Status.Hard[key.name]; set {
		hard = min(hard, size.FromQuantity(key.r, enforced))
	}
	used := size.FromQuantity(key.r, counted) + key.amount(j.inQuota[quota.Name], key.r)
	if used+need <= hard {
		return nil
	}
	return block(v1alpha1.ReasonQuotaExceeded, object,
		fmt.Sprintf("the size would exceed ResourceQuota %s: %s needs %s more, and %s of %s is left",
			quota.Name, key.name, size.Format(key.r, need), size.Format(key.r, excess(hard, used)), size.Format(key.r, hard)),
		j.kubectl(`patch resourcequota %s --type merge -p '{"spec":{"hard":{%q:%q}}}'`,
			quota.Name, key.name, size.Format(key.r, size.RoundUp(key.r, used+need))))
}

// lacking names a container that is older than the quota and omits a value that
// it bounds.
func lacking(w *write, key quotaKey) string {
	if !w.Action.inPlace() || workload.HasEnvelope(w.spec) {
		return ""
	}
	for _, list := range [][]corev1.Container{w.spec.Containers, w.spec.InitContainers} {
		for i := range list {
			values := list[i].Resources.Requests
			if key.limit {
				values = list[i].Resources.Limits
			}
			if _, set := values[key.r]; !set {
				return list[i].Name
			}
		}
	}
	return ""
}

func inScope(quota *corev1.ResourceQuota, w *write) bool {
	for _, scope := range quota.Spec.Scopes {
		if !matchesScope(corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}, w) {
			return false
		}
	}
	return quota.Spec.ScopeSelector == nil || !slices.ContainsFunc(quota.Spec.ScopeSelector.MatchExpressions,
		func(scope corev1.ScopedResourceSelectorRequirement) bool { return !matchesScope(scope, w) })
}

func matchesScope(scope corev1.ScopedResourceSelectorRequirement, w *write) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return w.spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return w.spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return workload.QoS(w.spec, w.To) == corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeNotBestEffort:
		return workload.QoS(w.spec, w.To) != corev1.PodQOSBestEffort
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return crossesNamespaces(w.spec.Affinity)
	case corev1.ResourceQuotaScopePriorityClass:
		class := w.spec.PriorityClassName
		switch scope.Operator {
		case corev1.ScopeSelectorOpIn:
			return slices.Contains(scope.Values, class)
		case corev1.ScopeSelectorOpNotIn:
			return !slices.Contains(scope.Values, class)
		case corev1.ScopeSelectorOpExists:
			return class != ""
		case corev1.ScopeSelectorOpDoesNotExist:
			return class == ""
		}
	}
	return false
}

func crossesNamespaces(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	var terms []corev1.PodAffinityTerm
	add := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		terms = append(terms, required...)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
	}
	if a := affinity.PodAffinity; a != nil {
		add(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		add(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil })
}
