package gate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func boundsUnread(j *Judge, w *write) (verdicts verdict.List) {
	switch ranges := j.s.LimitRanges; {
	case ranges.Known():
	case w.Action.Is(plan.Admits | plan.Templates):
		// A resize under a minimum only fails, but here it would keep pods from being created.
		verdicts = unreadable(v1alpha1.ReasonQuotaListUnavailable, "LimitRanges, which could refuse a new pod of this size", ranges.Why(), "limitranges")
	case raisesAny(w.From, w.To):
		verdicts = unreadable(v1alpha1.ReasonQuotaListUnavailable, "LimitRanges, so increases are skipped", ranges.Why(), "limitranges")
	}
	if quotas := j.s.Quotas; !quotas.Known() && raisesAny(w.From, w.To) {
		verdicts = append(verdicts, unreadable(v1alpha1.ReasonQuotaListUnavailable, "ResourceQuotas, so increases are skipped", quotas.Why(), "resourcequotas")...)
	}
	if surges := j.s.Surges; len(j.s.Quotas.Value) > 0 && !surges.Known() && w.Action.Is(leavesSurge) && raisesAny(w.From, w.To) {
		verdicts = append(verdicts, unreadable(v1alpha1.ReasonQuotaListUnavailable,
			"the other workloads under the quota, so increases are skipped", surges.Why(), "deployments and daemonsets")...)
	}
	return verdicts
}

func limitRangeBroken(j *Judge, w *write) (verdicts verdict.List) {
	for _, v := range shape.Violations(w.spec, w.To, j.s.LimitRanges.Value, w.Action.Is(plan.InPlace)) {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonLimitRangeViolated, fmt.Sprintf("LimitRange %s: %s", v.Range, v.Message)).On("LimitRange/"+v.Range).
			Fix(j.kubectl("bring the pod template within it, or edit it", "", "edit", "limitrange", v.Range))...)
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

func quotaExceeded(j *Judge, w *write) verdict.List {
	quotas := j.s.Quotas
	var verdicts verdict.List
	for i := range quotas.Value {
		if quota := &quotas.Value[i]; inScope(quota, w) {
			verdicts = append(verdicts, entersScope(quota, w)...)
			need := quotaNeed(j, w)
			for _, key := range quotaKeys {
				verdicts = append(verdicts, checkQuota(j, quota, key, w, key.amount(need, key.r))...)
			}
		}
	}
	return verdicts
}

// entersScope holds a write by which a new BestEffort pod would come under a quota that
// may count pods, or require values that the size lacks.
func entersScope(quota *corev1.ResourceQuota, w *write) verdict.List {
	unsized := *w
	if unsized.To = w.From; !w.Action.Is(plan.Admits|plan.Advise) || inScope(quota, &unsized) {
		return nil
	}
	fix := useTemplate("")
	if w.Action == plan.Advise {
		fix = verdict.Fix{Text: "see that the quota has room, and that the pod sets every value that it bounds"}
	}
	return verdict.Block(v1alpha1.ReasonQuotaExceeded,
		fmt.Sprintf("with requests, the pod would come under ResourceQuota %s, which exempts it now", quota.Name)).On("ResourceQuota/" + quota.Name).Fix(fix)
}

// quotaNeed is what a write takes from a quota. A value that does not grow
// needs nothing, as the write is then not what breaks the quota.
func quotaNeed(j *Judge, w *write) v1alpha1.Size {
	growth := w.growth()
	ifGrowing := func(need, growth int64) int64 { return need * min(growth, 1) }
	switch {
	case w.Action.Is(plan.Admits):
		// The missing replicas come at once, before the quota has counted any.
		missing := int64(1)
		if j.workload != nil {
			missing = max(1, int64(j.workload.Replicas-j.d.Whole().Pods().Count((*plan.Pod).Live)))
		}
		return combine(w.after, growth, func(each, growth int64) int64 { return ifGrowing(size.MulDivUp(each, missing, 1), growth) })
	case w.Action.Is(plan.Templates):
		need := combine(w.after, w.after, func(each, _ int64) int64 { return size.MulDivUp(each, int64(j.workload.Replicas), 1) })
		for _, pod := range j.s.Pods.Value {
			if pod.Live() {
				need = combine(need, charged(pod), excess)
			}
		}
		return combine(need, growth, ifGrowing)
	case w.Action == plan.Surge:
		return w.after
	case w.Action.Is(plan.Evicts):
		return growth
	default:
		return combine(inTransit(w.Pod.Pod, w.To), w.held, excess)
	}
}

func checkQuota(j *Judge, quota *corev1.ResourceQuota, key quotaKey, w *write, need int64) verdict.List {
	written, bounded := quota.Spec.Hard[key.name]
	if !bounded {
		return nil
	}
	object := "ResourceQuota/" + quota.Name
	if name := lacking(w, key); name != "" {
		return verdict.Block(v1alpha1.ReasonQuotaExceeded,
			fmt.Sprintf("ResourceQuota %s bounds %s, and refuses to resize a pod whose container %s does not set it", quota.Name, key.name, name)).On(object).
			Advise("set it in the pod template")
	}
	raises := raisesPastOriginal(j, w, key)
	if need == 0 && !raises && !startsSurge(j, w) {
		return nil
	}
	counted, known := quota.Status.Used[key.name]
	if !known {
		return verdict.Wait(v1alpha1.ReasonQuotaExceeded, fmt.Sprintf("ResourceQuota %s has not counted %s yet", quota.Name, key.name)).On(object)
	}
	hard := size.FromQuantity(key.r, written)
	// The API server enforces the status, which lags behind an edit.
	if enforced, set := quota.Status.Hard[key.name]; set {
		hard = min(hard, size.FromQuantity(key.r, enforced))
	}
	used := size.FromQuantity(key.r, counted) + key.amount(j.inQuota[quota.Name], key.r)
	var surge reserve
	if raises || startsSurge(j, w) {
		surge = surgeReserve(j, quota, key, w, excess(hard, used), raises)
	}
	if need+surge.amount == 0 || used+need+surge.amount <= hard {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonQuotaExceeded,
		fmt.Sprintf("the size would exceed ResourceQuota %s: %s needs %s more%s, and %s of %s is left",
			quota.Name, key.name, size.Format(key.r, need+surge.amount), surge.phrase(key.r), size.Format(key.r, excess(hard, used)), size.Format(key.r, hard))).On(object).
		Fix(j.patch("resourcequota", quota.Name, fmt.Sprintf(`{"hard":{%q:%q}}`, key.name, size.Format(key.r, size.RoundUp(key.r, used+need+surge.amount))),
			"The whole namespace may then use that much."))
}

// lacking names a container that is older than the quota and omits a value that
// it bounds.
func lacking(w *write, key quotaKey) string {
	if !w.Action.Is(plan.InPlace) || workload.HasPodLevelResources(w.spec) {
		return ""
	}
	for _, list := range [][]corev1.Container{w.spec.Containers, w.spec.InitContainers} {
		for i := range list {
			if !key.writtenIn(&list[i]) {
				return list[i].Name
			}
		}
	}
	return ""
}

func (k quotaKey) writtenIn(c *corev1.Container) bool {
	values := c.Resources.Requests
	if k.limit {
		values = c.Resources.Limits
	}
	_, set := values[k.r]
	return set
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
