// Package selection finds the policies and records that a command line names.
package selection

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Scope says which records a command is about.
type Scope struct {
	Target
	AllNamespaces bool
	// Labels, if set, selects workloads by their own labels.
	Labels labels.Selector
	// ByPool is set by a command that can report on one pool of a workload.
	ByPool bool
	// FormerPools adds, for a named workload, the records of the pools that it is no longer divided into.
	FormerPools bool
}

// Selection is what a Scope found.
type Selection struct {
	// Namespace is empty for all.
	Namespace string
	// Policy is set if a policy was named.
	Policy *v1alpha1.AttunePolicy
	// Pod is set if a pod was named.
	Pod *corev1.Pod
	// Narrowed is set if a workload's name or labels chose the records.
	Narrowed bool
	// Records holds each workload's main record, by namespace, name and kind.
	Records []v1alpha1.AttuneWorkload
	// Pools holds the records of their node pools.
	Pools []v1alpha1.AttuneWorkload
	// only is set if one of a workload's records was named.
	only *v1alpha1.AttuneWorkload
}

// selectRecords reads the records in scope. The number of requests does not depend on
// the number of workloads.
func selectRecords(ctx context.Context, cluster *session.Cluster, scope Scope) (Selection, error) {
	f := finder{reader: cluster.Reader, namespace: cluster.Namespace}
	if scope.AllNamespaces {
		f.namespace = ""
	}
	selected, err := f.find(ctx, scope.Target)
	if err == nil && scope.Labels != nil {
		selected.Records, err = f.labelled(ctx, selected.Records, scope.Labels)
	}
	if err == nil {
		err = f.setPoolsApart(ctx, &selected, scope)
	}
	selected.Narrowed = scope.Labels != nil || scope.Name != "" && selected.Policy == nil
	slices.SortFunc(selected.Records, func(a, b v1alpha1.AttuneWorkload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Spec.Name, b.Spec.Name), cmp.Compare(a.Spec.Kind, b.Spec.Kind))
	})
	return selected, cluster.Explain(err)
}

type finder struct {
	reader    client.Reader
	namespace string
}

func (f finder) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: f.namespace, Name: name}
}

func (f finder) find(ctx context.Context, target Target) (Selection, error) {
	switch {
	case target.Name == "":
		records, err := f.records(ctx)
		return Selection{Namespace: f.namespace, Records: records}, err
	case target.ClusterWide():
		return byClusterPolicy(ctx, f, target.Name)
	case f.namespace == "":
		return f.anywhere(ctx, target)
	case target.form == formPod:
		return f.byPod(ctx, target.Name)
	case target.MayBePolicy():
		return f.byPolicy(ctx, target)
	}
	target, err := f.resolve(ctx, target)
	if err != nil {
		return Selection{}, err
	}
	name := target.Name
	if target.Kind != nil {
		name = workload.RecordName(target.Kind.Name, name)
	}
	var record v1alpha1.AttuneWorkload
	err = f.reader.Get(ctx, f.key(name), &record)
	if apierrors.IsNotFound(err) {
		err = f.unrecorded(ctx, target)
	}
	return Selection{Namespace: f.namespace, Records: []v1alpha1.AttuneWorkload{record}}, err
}

func (f finder) records(ctx context.Context, options ...client.ListOption) ([]v1alpha1.AttuneWorkload, error) {
	var list v1alpha1.AttuneWorkloadList
	err := f.reader.List(ctx, &list, append(options, client.InNamespace(f.namespace))...)
	return list.Items, err
}

// Policies lists a namespace's policies, or all for "", by namespace and name.
func Policies(ctx context.Context, reader client.Reader, namespace string) ([]v1alpha1.AttunePolicy, error) {
	var list v1alpha1.AttunePolicyList
	err := reader.List(ctx, &list, client.InNamespace(namespace))
	slices.SortFunc(list.Items, func(a, b v1alpha1.AttunePolicy) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return list.Items, err
}

func (f finder) byPolicy(ctx context.Context, target Target) (Selection, error) {
	policy := &v1alpha1.AttunePolicy{}
	err := f.reader.Get(ctx, f.key(target.Name), policy)
	if err == nil {
		records, err := f.records(ctx, client.MatchingFields{gather.ByPolicy: policy.Name})
		return Selection{Namespace: f.namespace, Policy: policy, Records: records}, err
	}
	if !apierrors.IsNotFound(err) {
		return Selection{}, err
	}
	records, err := f.records(ctx)
	if err != nil {
		return Selection{}, err
	}
	named := slices.DeleteFunc(slices.Clone(records), func(r v1alpha1.AttuneWorkload) bool { return !target.names(&r) })
	if len(named) == 0 {
		if name, found := asClusterPolicy(ctx, f, target); found {
			return byClusterPolicy(ctx, f, name)
		}
		return Selection{}, f.noPolicy(ctx, target, records)
	}
	if len(named) > 1 {
		return Selection{}, session.Problemf("several workloads are named %q", target.Name).
			Fixf("Name one of %s.", text.List(shortNames(named), len(named)))
	}
	return Selection{Namespace: f.namespace, Records: named}, nil
}

// names reports whether the target names a record's workload.
func (t Target) names(record *v1alpha1.AttuneWorkload) bool {
	if t.form == formRecord {
		return record.Name == t.Name
	}
	return !record.OfPool() && t.Names(record.Spec.Kind, record.Spec.Name)
}

// anywhere finds a name that only one namespace has.
func (f finder) anywhere(ctx context.Context, target Target) (Selection, error) {
	namespaces, err := f.namespacesWith(ctx, target)
	switch {
	case err != nil:
		return Selection{}, err
	case len(namespaces) == 0:
		if name, found := asClusterPolicy(ctx, f, target); found {
			return byClusterPolicy(ctx, f, name)
		}
		return Selection{}, session.Problemf("no namespace has a policy or a sized workload named %q", target.Name).
			Fixf("To list them:").Run(ui.Attune("recommendations", "-A", "-o", "wide"))
	case len(namespaces) > 1:
		return Selection{}, session.Problemf("%q is in namespaces %s", target.Name, text.List(namespaces, 5)).Fixf("Choose one with -n.")
	}
	return finder{f.reader, namespaces[0]}.find(ctx, target)
}

func (f finder) namespacesWith(ctx context.Context, target Target) ([]string, error) {
	var namespaces []string
	if target.MayBePolicy() {
		policies, err := Policies(ctx, f.reader, "")
		if err != nil {
			return nil, err
		}
		for i := range policies {
			if policies[i].Name == target.Name {
				namespaces = append(namespaces, policies[i].Namespace)
			}
		}
	}
	records, err := finder{reader: f.reader}.records(ctx)
	for i := range records {
		if target.names(&records[i]) {
			namespaces = append(namespaces, records[i].Namespace)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces), err
}

// byPod follows a pod's owners to the first that has a record.
func (f finder) byPod(ctx context.Context, name string) (Selection, error) {
	var pod corev1.Pod
	if err := f.reader.Get(ctx, f.key(name), &pod); err != nil {
		return Selection{}, err
	}
	target := Target{}
	owners, _ := gather.Candidates(ctx, &gather.Gatherer{Reader: f.reader}, &pod) // the nearest may do
	for _, owner := range owners {
		target = Target{Name: owner.Name, Kind: workload.Describe(owner.GroupKind()), form: formWorkload}
		if f.reader.Get(ctx, f.key(workload.RecordName(target.Kind.Name, owner.Name)), &v1alpha1.AttuneWorkload{}) == nil {
			break
		}
	}
	if target.Kind == nil {
		return Selection{}, session.Problemf("pod %q belongs to no workload that Attune can size", name).
			Fixf("Where it is created, give it the label %s.", v1alpha1.LabelWorkload)
	}
	selected, err := f.find(ctx, target)
	selected.Pod = &pod
	return selected, err
}

func (f finder) labelled(ctx context.Context, records []v1alpha1.AttuneWorkload, selector labels.Selector) ([]v1alpha1.AttuneWorkload, error) {
	matching, err := labelledAmong(ctx, f.reader, f.namespace, records, selector)
	return slices.DeleteFunc(records, func(r v1alpha1.AttuneWorkload) bool { return !matching[KeyOf(&r)] }), err
}

func shortNames(records []v1alpha1.AttuneWorkload) []string {
	names := make([]string, len(records))
	for i := range records {
		names[i] = summary.ShortName(records[i].Spec.Kind, records[i].Spec.Name)
	}
	return names
}

// Workload returns the one workload that was named, or the zero Target.
func (s Selection) Workload() Target {
	if s.Policy != nil || len(s.Records) != 1 {
		return Target{}
	}
	target := Target{Name: s.Records[0].Spec.Name, Kind: workload.Describe(s.Records[0].Spec.Kind), form: formWorkload}
	if s.only != nil {
		target.Pool = s.only.Spec.Partition.Pool
	}
	return target
}

// One reads the records for a command that needs a name. With none, it takes a namespace's only policy.
func One(ctx context.Context, cluster *session.Cluster, verb string, scope Scope) (Selection, error) {
	if scope.Name == "" {
		policies, err := Policies(ctx, cluster.Reader, cluster.Namespace)
		if err != nil {
			return Selection{}, cluster.Explain(err)
		}
		problem := session.Problemf("%s needs a policy, or a workload such as deploy/NAME", verb)
		if len(policies) == 0 && !scope.AllNamespaces {
			if wide := Covering(ctx, cluster); len(wide) == 1 {
				scope.Target = Target{Name: wide[0], form: formPolicy}
				return selectRecords(ctx, cluster, scope)
			}
		}
		switch {
		case len(policies) == 0 || scope.AllNamespaces:
			return Selection{}, problem.Fixf("To list the policies:").Run(ui.Attune("status", "-A"))
		case len(policies) > 1:
			return Selection{}, problem.Fixf("Namespace %q has %s.", cluster.Namespace, text.List(PolicyNames(ctx, cluster, nil, ""), 8))
		}
		scope.Name = policies[0].Name
	}
	return selectRecords(ctx, cluster, scope)
}

// Part is one cluster's share of a list report.
type Part struct {
	Selection

	// Context is empty unless several clusters were asked for.
	Context    string
	Cluster    *session.Cluster
	Heartbeats summary.Heartbeats
}

// Subject identifies a record's workload, and its cluster if there are several.
func (p *Part) Subject(record *v1alpha1.AttuneWorkload) explain.Subject {
	subject := summary.SubjectOf(record)
	subject.Context = p.Context
	return subject
}

// PoliciesOf returns the policy that was named, or else all in scope.
func PoliciesOf(ctx context.Context, part Part) ([]v1alpha1.AttunePolicy, error) {
	if part.Policy != nil {
		return []v1alpha1.AttunePolicy{*part.Policy}, nil
	}
	return Policies(ctx, part.Cluster.Reader, part.Namespace)
}

// Winner returns the policy that sizes a workload, or nil if none selects it.
func Winner(policies []v1alpha1.AttunePolicy, w *workload.Workload) *v1alpha1.AttunePolicy {
	var matching []*v1alpha1.AttunePolicy
	for i := range policies {
		if w.SelectedByPolicy(&policies[i]) {
			matching = append(matching, &policies[i])
		}
	}
	return settings.Winner(matching)
}
