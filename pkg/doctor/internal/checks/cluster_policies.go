package checks

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// clusterPolicies finds one whose selectors reach nothing. That all its workloads have policies of their own is no fault.
func clusterPolicies(ctx context.Context, v *view.View) (check.Outcome, error) {
	served, err := v.Served(ctx, v1alpha1.GroupVersion)
	if err != nil {
		return check.Outcome{}, err
	} else if !served[clusterPolicyResource].Served {
		return missingClusterCRD(v), nil
	}
	stored, err := v.ClusterPolicies(ctx)
	if err != nil || len(stored) == 0 {
		return check.Fine("there is no cluster policy, so only what a namespace's own policies select is sized"), err
	}
	namespaces, err := v.Namespaces(ctx)
	if err != nil {
		return check.Outcome{}, err
	}
	var outcome check.Outcome
	covered := sets.New[string]()
	for i := range stored {
		policy := stored[i].In("")
		var selected []string
		for j := range namespaces {
			if settings.SelectsNamespace(policy.Spec.Scope, &namespaces[j], v.AgentNamespace(ctx)) {
				selected = append(selected, namespaces[j].Name)
			}
		}
		covered.Insert(selected...)
		// One namespace does not show that a policy reaches nothing, and the settings check has invalid selectors.
		if v.Namespace == "" && (v.Policy == "" || v.Policy == policy.Name) && settings.ScopeParses(policy.Spec.Scope) {
			outcome.Findings = append(outcome.Findings, reachesNothing(ctx, v, policy, namespaces, selected)...)
		}
	}
	switch {
	case v.Namespace == "":
		outcome.Fine = fmt.Sprintf("cluster policies select %d of %s", covered.Len(), text.Plural(len(namespaces), "namespace"))
	case covered.Len() > 0:
		outcome.Fine = "a cluster policy selects this namespace"
	default:
		outcome.Fine = "no cluster policy selects this namespace"
	}
	return outcome, nil
}

func missingClusterCRD(v *view.View) check.Outcome {
	if v.Live == nil {
		return check.Skip("the cluster had no CRD for cluster policies")
	}
	return check.Found(check.Finding{
		Cause: "there is no CRD for " + clusterPolicyResource + ", so the chart's cluster policy cannot be created",
		Fix:   "Helm does not add CRDs in an upgrade; apply them from a checkout of the agent's release", Commands: applyCRDs, Effect: crdsApplied,
	})
}

func reachesNothing(ctx context.Context, v *view.View, policy *v1alpha1.AttunePolicy, namespaces []corev1.Namespace, selected []string) []check.Finding {
	scope, object := policy.Spec.Scope, policyNamed("", policy.Name)
	switch {
	case len(selected) == 0 && scope.NamespaceSelector != nil:
		return []check.Finding{noNamespace(object, scope, namespaces)}
	case policy.Status.Workloads.Discovered > 0 || scope.WorkloadSelector == nil || selectsAWorkload(ctx, v, policy, selected):
		return nil
	}
	return []check.Finding{{
		Object: object, Topic: "workloadSelector matches no workload",
		Cause: fmt.Sprintf("no workload in its namespaces has the labels %s; a selector reads the workload's own, not its pods'", metav1.FormatLabelSelector(scope.WorkloadSelector)),
		Fix:   "select labels that the workloads have", Commands: kubectl("get", "deployments,statefulsets,daemonsets,cronjobs", "-A", "--show-labels"),
	}}
}

func noNamespace(object check.Object, scope *v1alpha1.ClusterScope, namespaces []corev1.Namespace) check.Finding {
	finding := check.Finding{
		Object: object, Topic: "namespaceSelector selects no namespace",
		Cause: "no namespace has the labels " + metav1.FormatLabelSelector(scope.NamespaceSelector),
		Fix:   "label a namespace, or select labels that one has", Commands: kubectl("get", "namespaces", "--show-labels"),
	}
	selector, _ := metav1.LabelSelectorAsSelector(scope.NamespaceSelector) // it is known to parse
	var reserved []string
	for i := range namespaces {
		if selector.Matches(labels.Set(namespaces[i].Labels)) {
			reserved = append(reserved, namespaces[i].Name)
		}
	}
	if len(reserved) > 0 {
		byName := metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: reserved}
		finding.Cause = fmt.Sprintf("namespaceSelector matches only %s, which must be named to count", text.List(reserved, 3))
		finding.Fix, finding.Effect = "name what it is meant for", policyTakesUp
		finding.Commands = set(object, "namespaceSelector.matchExpressions", append(slices.Clone(scope.NamespaceSelector.MatchExpressions), byName))
	}
	return finding
}

// selectsAWorkload is also true where that cannot be told.
func selectsAWorkload(ctx context.Context, v *view.View, policy *v1alpha1.AttunePolicy, namespaces []string) bool {
	target, _ := settings.PolicyTarget(policy) // it is known to parse
	for i := range workload.Kinds {
		byNamespace, err := v.Workloads(ctx, &workload.Kinds[i])
		if view.IsUnavailable(err) || slices.ContainsFunc(namespaces, func(name string) bool { return len(matching(target, byNamespace[name])) > 0 }) {
			return true
		}
	}
	return false
}

// holdsEverywhere reports whether a cluster policy's reason for not being Ready concerns each of its
// namespaces. The others sum up workloads, which their own checks report.
func holdsEverywhere(reason string) bool {
	return reason == v1alpha1.ReadyInvalidConfig || reason == v1alpha1.ReadyPermissionMissing
}

// countPolicies counts a cluster policy once.
func countPolicies(policies []*view.Policy) int {
	objects := sets.New[check.Object]()
	for _, p := range policies {
		objects.Insert(policyObject(p))
	}
	return objects.Len()
}
