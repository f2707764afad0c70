package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ClusterPoliciesIn returns, of some cluster policies, those that select a namespace, as they apply there.
func ClusterPoliciesIn(all []v1alpha1.AttuneClusterPolicy, namespace *corev1.Namespace, agentNamespace string) (policies []v1alpha1.AttunePolicy) {
	for i := range all {
		if SelectsNamespace(&all[i].Spec.ClusterScope, namespace, agentNamespace) {
			policies = append(policies, *all[i].In(namespace.Name))
		}
	}
	return policies
}

// SelectsNamespace reports whether a cluster policy reaches into a namespace. An invalid selector matches nothing.
func SelectsNamespace(scope *v1alpha1.ClusterScope, namespace *corev1.Namespace, agentNamespace string) bool {
	selector, err := selectorOrAll(scope.NamespaceSelector)
	// The API server sets this label, and a bundle may have lost it.
	own := labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name})
	if err != nil || !selector.Matches(own) {
		return false
	}
	return !strings.HasPrefix(namespace.Name, "kube-") && namespace.Name != agentNamespace || slices.Contains(NamedNamespaces(scope), namespace.Name)
}

// NamedNamespaces lists those that a namespaceSelector asks for by name.
func NamedNamespaces(scope *v1alpha1.ClusterScope) (names []string) {
	if scope.NamespaceSelector == nil {
		return nil
	}
	if name, named := scope.NamespaceSelector.MatchLabels[corev1.LabelMetadataName]; named {
		names = append(names, name)
	}
	for _, r := range scope.NamespaceSelector.MatchExpressions {
		if r.Key == corev1.LabelMetadataName && r.Operator == metav1.LabelSelectorOpIn {
			names = append(names, r.Values...)
		}
	}
	return names
}

func selectorOrAll(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}

// PolicyTarget parses what a policy of either kind selects in its namespace.
func PolicyTarget(policy *v1alpha1.AttunePolicy) (Target, error) {
	scope := policy.Spec.Scope
	if scope == nil {
		return TargetOf(policy.Spec.TargetRef)
	}
	selector, err := selectorOrAll(scope.WorkloadSelector)
	if err != nil {
		return Target{scope: scope}, fmt.Errorf("workloadSelector is not a valid label selector: %w", err)
	}
	return Target{scope: scope, selector: selector}, nil
}

// listsKind reports whether an entry of kinds stands for a kind. A kind that is not known is resized only then.
func listsKind(scope *v1alpha1.ClusterScope, kind v1alpha1.WorkloadKind) bool {
	return slices.ContainsFunc(scope.Kinds, func(k v1alpha1.KindRef) bool {
		return k.Kind == v1alpha1.AnyKind || v1alpha1.KindIn(k.APIGroup, k.Kind) == kind
	})
}

// resolveScope checks and lists what a cluster policy has in place of targetRef.
func resolveScope(run *resolver, policy *v1alpha1.AttunePolicy) Target {
	scope, origin := policy.Spec.Scope, originOf(policy)
	for _, written := range []struct {
		field    string
		selector *metav1.LabelSelector
	}{{"namespaceSelector", scope.NamespaceSelector}, {"workloadSelector", scope.WorkloadSelector}} {
		f := setting{run: run, field: written.field, origin: origin}
		if selector, err := selectorOrAll(written.selector); err != nil {
			f.report(fmt.Sprintf("%s is not a valid label selector: %v", f.field, err), "matchLabels: {tier: web}")
		} else if f.text = selector.String(); f.text != "" {
			f.list()
		}
	}
	for i, k := range scope.Kinds {
		if k.APIGroup != "" {
			if f := (setting{run: run, field: fmt.Sprintf("kinds[%d].apiGroup", i), text: k.APIGroup, origin: origin}); !isObjectName(k.APIGroup) {
				f.reject("must be an API group, without a version", "apps")
			}
		}
	}
	if len(scope.Kinds) > 0 {
		names := text.Join(scope.Kinds, ", ", func(k v1alpha1.KindRef) string { return string(v1alpha1.KindIn(k.APIGroup, k.Kind)) })
		setting{run: run, field: "kinds", text: names, origin: origin}.list()
	}
	target, _ := PolicyTarget(policy) // reported above
	return target
}

// selects reports whether a field says which workloads a policy has, and not how they are sized.
func selects(field string) bool {
	return strings.HasPrefix(field, "targetRef.") || field == "namespaceSelector" || field == "workloadSelector" || field == "kinds"
}

// originOf is the layer of a policy's own fields.
func originOf(policy *v1alpha1.AttunePolicy) Origin {
	if ref := v1alpha1.RefTo(policy.Name); policy.ClusterWide() {
		return Origin{LayerClusterPolicy, ref.Name}
	}
	return Origin{LayerPolicy, policy.Name}
}

// beneath returns the part of a namespace's defaults that counts under a policy. Where a cluster policy
// describes a metrics source or a forge, a tenant may not fill in the rest: the administrator's
// credentials would go to the tenant's address.
func beneath(policy *v1alpha1.AttunePolicy, defaults *v1alpha1.DefaultsSpec) *v1alpha1.DefaultsSpec {
	if policy == nil || !policy.ClusterWide() {
		return defaults
	}
	kept := *defaults
	if m := &policy.Spec.MetricsSource; m.Prometheus != nil || m.Datadog != nil || m.CloudWatch != nil || m.VPA != nil {
		kept.MetricsSource.Prometheus, kept.MetricsSource.Datadog, kept.MetricsSource.CloudWatch, kept.MetricsSource.VPA = nil, nil, nil, nil
	}
	if own, theirs := policy.Spec.UpdateStrategy.Export, kept.UpdateStrategy.Export; own != nil && own.PullRequest != nil && theirs != nil {
		export := *theirs
		export.PullRequest, kept.UpdateStrategy.Export = nil, &export
	}
	return &kept
}

// SharedBudgets are those of a cluster policy that all its namespaces draw on together.
type SharedBudgets struct {
	PerMinute, PerCooldown Budget
	Cooldown               time.Duration
}

// sharedBudgetsOf leaves the namespace's defaults out, or one tenant would set the pace for all.
func sharedBudgetsOf(in Inputs, resolved *Settings) *SharedBudgets {
	if in.Policy == nil || !in.Policy.ClusterWide() {
		return nil
	}
	if len(in.NamespaceDefaults) > 0 {
		in.NamespaceDefaults = nil
		return Salvage(in).Shared
	}
	return &SharedBudgets{resolved.Update.PerMinute, resolved.Update.PerCooldown, resolved.Update.Cooldown}
}

// ScopeParses reports whether both of a cluster policy's selectors are valid.
func ScopeParses(scope *v1alpha1.ClusterScope) bool {
	_, namespaceErr := selectorOrAll(scope.NamespaceSelector)
	_, workloadErr := selectorOrAll(scope.WorkloadSelector)
	return namespaceErr == nil && workloadErr == nil
}
