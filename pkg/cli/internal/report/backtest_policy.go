package report

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// PlainPolicy returns a policy for one workload that sets nothing else.
func PlainPolicy(namespace string, kind v1alpha1.WorkloadKind, name string) *v1alpha1.AttunePolicy {
	return &v1alpha1.AttunePolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.AttunePolicySpec{TargetRef: v1alpha1.TargetRef{Kind: kind, Name: name}},
	}
}

// PolicyFor returns a copy of the policy that has a workload, or else a plain one.
// It needs no record, and so no agent.
func (e *Explainer) PolicyFor(ctx context.Context, target Target) (*v1alpha1.AttunePolicy, error) {
	namespace := e.cluster.Namespace
	all, err := (&gather.Gatherer{Reader: e.reader}).Workloads(ctx, namespace, target.Kind.Name, labels.Everything())
	if err != nil {
		return nil, e.cluster.Explain(err)
	}
	i := slices.IndexFunc(all, func(w *workload.Workload) bool { return w.Name == target.Name })
	if i < 0 {
		return nil, session.Problemf("there is no %s in namespace %q", ShortName(target.Kind.Name, target.Name), namespace).
			Fixf("Check the name, and -n.")
	}
	policies, err := Policies(ctx, e.reader, namespace)
	if err != nil && !gather.Gone(err) {
		e.skip((&gather.ReadError{Action: "list AttunePolicies", Err: err}).Error())
	}
	var rivals []*v1alpha1.AttunePolicy
	for p := range policies {
		if settings.Matches(&policies[p], all[i].Kind, all[i].Name, all[i].Labels) {
			rivals = append(rivals, &policies[p])
		}
	}
	if winner := settings.Winner(rivals); winner != nil {
		return winner.DeepCopy(), nil
	}
	e.skip("No policy selects this workload, so the settings are the defaults.")
	return PlainPolicy(namespace, target.Kind.Name, target.Name), nil
}
