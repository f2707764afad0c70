package settings

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

const defaultWeight = 100

// Target is a parsed targetRef, for matching many workloads. The zero Target
// matches nothing.
type Target struct {
	kind     v1alpha1.WorkloadKind
	name     string
	selector labels.Selector
	// scope is a cluster policy's, in place of kind and name.
	scope *v1alpha1.ClusterScope
}

// TargetOf parses a targetRef. An empty selector matches nothing.
func TargetOf(ref v1alpha1.TargetRef) (Target, error) {
	target := Target{kind: ref.WorkloadKind(), name: ref.Name}
	if ref.Kind == v1alpha1.AnyKind && ref.Name == "" && ref.Selector == nil {
		target.selector = labels.Everything()
	}
	if ref.Name != "" || selectsNothing(ref.Selector) {
		return target, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil {
		return target, fmt.Errorf("targetRef.selector is not a valid label selector: %w", err)
	}
	target.selector = selector
	return target, nil
}

func selectsNothing(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// Matches reports whether the target selects a workload of its namespace.
func (t Target) Matches(kind v1alpha1.WorkloadKind, name string, workloadLabels map[string]string) bool {
	if t.scope == nil && kind != t.kind && t.kind != v1alpha1.AnyKind || t.scope != nil && len(t.scope.Kinds) > 0 && !listsKind(t.scope, kind) {
		return false
	}
	if t.name != "" {
		return name == t.name
	}
	return t.selector != nil && t.selector.Matches(labels.Set(workloadLabels))
}

// Matches reports whether a policy selects a workload of its namespace. An
// invalid selector matches nothing.
func Matches(policy *v1alpha1.AttunePolicy, kind v1alpha1.WorkloadKind, name string, workloadLabels map[string]string) bool {
	target, err := PolicyTarget(policy)
	return err == nil && target.Matches(kind, name, workloadLabels)
}

// Weight returns a policy's weight, or the default.
func Weight(policy *v1alpha1.AttunePolicy) int32 { return ptr.Deref(policy.Spec.Weight, defaultWeight) }

// Winner picks, of the policies that select one workload, the one that sizes
// it: the namespace's own before a cluster policy, then the highest weight, then
// the first by name. A policy that is being deleted
// never wins. A paused or invalid one does, so that pausing or a typo does not
// hand the workload to another policy. Winner is nil if there is none.
func Winner(policies []*v1alpha1.AttunePolicy) *v1alpha1.AttunePolicy {
	var best *v1alpha1.AttunePolicy
	for _, policy := range policies {
		if policy.DeletionTimestamp != nil {
			continue
		}
		if best == nil || outranks(policy, best) {
			best = policy
		}
	}
	return best
}

func outranks(a, b *v1alpha1.AttunePolicy) bool {
	if a.ClusterWide() != b.ClusterWide() {
		return b.ClusterWide()
	}
	return Weight(a) > Weight(b) || Weight(a) == Weight(b) && a.Name < b.Name
}

func resolveTarget(s stack[v1alpha1.TargetRef]) Target {
	type ref = v1alpha1.TargetRef
	origin, written := s.layers[0].origin, s.layers[0].block
	resolveKind(s)
	valid := isObjectName
	if written.WorkloadKind() == v1alpha1.KindLabelled {
		valid = func(name string) bool { return len(validation.IsValidLabelValue(name)) == 0 }
	}
	scalar(s, "name", func(r *ref) string { return r.Name }).
		matching(valid, "must be the name of one workload, without its kind or a pattern", "checkout")

	block := setting{run: s.run, field: "targetRef", origin: origin}
	if (written.Name != "") == (written.Selector != nil) && (written.Kind != v1alpha1.AnyKind || written.Name != "") {
		block.reject("needs exactly one of name and selector", "name: checkout")
	}
	block.field = "targetRef.selector"
	target, err := TargetOf(*written)
	if err != nil {
		block.report(err.Error(), "matchLabels: {tier: web}")
	} else if target.selector != nil && written.Selector != nil {
		block.text = target.selector.String()
		block.list()
	}
	return target
}
