package whatif

import (
	"context"
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/selection"
)

// proposeClusterPolicies is propose for those. Each is then added to every namespace that it would select.
func (e *edit) proposeClusterPolicies(ctx context.Context, f *Flags, file *policyfile.File) error {
	reader := e.today.Gatherer.Reader
	stored, err := selection.ClusterPolicies(ctx, reader, nil)
	if err != nil {
		return e.Cluster.Explain(err)
	}
	after := make([]v1alpha1.AttunePolicy, 0, len(stored))
	for i := range stored {
		after = append(after, *stored[i].DeepCopy())
	}
	for _, policy := range file.Policies {
		if old := selection.Named(after, policy.Name); old != nil {
			old.Spec = *policy.Spec.DeepCopy()
		} else if policy.ClusterWide() {
			after = append(after, *policy.DeepCopy())
		}
	}
	retargeted := map[string]bool{}
	for i := range after {
		policy, was := &after[i], selection.Named(stored, after[i].Name)
		e.set(f, policy, was)
		retargeted[policy.Name] = was == nil || !reflect.DeepEqual(was.Spec.Scope, policy.Spec.Scope) || !reflect.DeepEqual(was.Spec.Weight, policy.Spec.Weight)
		// A selector that does not parse would otherwise read as one that selects nothing.
		if r := e.after.Resolve(ctx, policy); retargeted[policy.Name] && r.Invalid != nil {
			return invalid(policy, r)
		}
	}
	namespaces, err := e.namespaces(ctx, len(after) > 0)
	for _, namespace := range namespaces {
		for _, policy := range selection.Reaching(ctx, reader, after, namespace) {
			if e.policies[namespace] = append(e.policies[namespace], policy); retargeted[policy.Name] {
				e.retargeted = append(e.retargeted, &policy)
			}
		}
	}
	e.addStandIns(ctx, f)
	return e.Cluster.Explain(err)
}

func (e *edit) namespaces(ctx context.Context, needed bool) (names []string, err error) {
	if e.Namespace != "" || !needed {
		return []string{e.Namespace}, nil
	}
	var list corev1.NamespaceList
	err = e.today.Gatherer.Reader.List(ctx, &list)
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	return names, err
}

// addStandIns covers the cluster policies that this user may not read.
func (e *edit) addStandIns(ctx context.Context, f *Flags) {
	for i := range e.Records {
		record := &e.Records[i]
		if !v1alpha1.RefTo(record.Spec.Policy).Cluster || selection.Named(e.policies[record.Namespace], record.Spec.Policy) != nil {
			continue
		}
		if was, _ := e.today.Gatherer.PolicyOf(ctx, record); was != nil && was.Unread() {
			policy := was.DeepCopy()
			e.set(f, policy, was)
			e.policies[record.Namespace] = append(e.policies[record.Namespace], *policy)
		}
	}
}

// set makes the edits of --set, unless another policy was named. was is nil for a new policy.
func (e *edit) set(f *Flags, policy, was *v1alpha1.AttunePolicy) {
	if e.Policy == nil || e.Policy.Name == policy.Name {
		for _, assignment := range f.Sets {
			_ = policyfile.Set(policy, assignment) // it is sound, though perhaps only for the other kind of policy
		}
	}
	if was == nil || !reflect.DeepEqual(was.Spec, policy.Spec) {
		policy.Generation++
	}
}

// checkSets refuses an assignment that no policy in the preview could take.
func (e *edit) checkSets(f *Flags) error {
	own, wide := &v1alpha1.AttunePolicy{}, new(v1alpha1.AttuneClusterPolicy).In("")
	for _, assignment := range f.Sets {
		ownErr, wideErr := policyfile.Set(own, assignment), policyfile.Set(wide, assignment)
		switch {
		case e.Policy != nil && e.Policy.ClusterWide():
			ownErr = wideErr
		case e.Policy == nil && wideErr == nil:
			ownErr = nil
		}
		if ownErr != nil {
			return ownErr
		}
	}
	return nil
}
