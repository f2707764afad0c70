// Package whatif previews an edit of policies or defaults over all the workloads that it reaches.
package whatif

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Flags are the edit, and the way to usage that is not stored.
type Flags struct {
	policyfile.Flags

	PrometheusURL string
}

// AddFlags adds --set, -f and --prometheus-url.
func AddFlags(cmd *cobra.Command, s *session.Session) *Flags {
	f, flags := &Flags{Flags: policyfile.Flags{Session: s}}, cmd.Flags()
	flags.StringArrayVar(&f.Sets, "set", nil, "Preview each policy with `FIELD=VALUE`; may be repeated")
	flags.StringVarP(&f.File, "filename", "f", "", "Preview the policies and defaults in this `file`, or - for standard input")
	flags.StringVar(&f.PrometheusURL, "prometheus-url", "", "Query this `URL`, and not the policy's address")
	return f
}

// Outcome is a cluster as it would be after an edit.
type Outcome struct {
	// Engine sees the edited defaults.
	Engine *preview.Engine
	// Subjects holds the workloads that would have a policy, with the records that they would get.
	Subjects []proposal.Subject
	Preview  *explain.Preview
}

// edit is one preview under way.
type edit struct {
	selection.Part

	today, after *preview.Engine
	// policies holds them as they would be, by namespace.
	policies map[string][]v1alpha1.AttunePolicy
	// retargeted are those that may select other workloads than today.
	retargeted []*v1alpha1.AttunePolicy
	resolved   map[*v1alpha1.AttunePolicy]preview.Resolved
	changes    map[[2]client.ObjectKey][]explain.SettingChange
}

// Run previews the edit on a selection. It queries usage only for the workloads
// whose stored evidence does not answer the new settings' question. With no edit, the outcome
// is the cluster as it is, and has no Preview.
func (f *Flags) Run(ctx context.Context, part selection.Part) (*Outcome, error) {
	if !f.Wanted() {
		today := preview.ForMany(ctx, part, "")
		return &Outcome{Engine: today, Subjects: today.Subjects(ctx, part.Records)}, nil
	}
	file, err := f.LoadAll()
	if err != nil {
		return nil, err
	}
	e := &edit{
		Part: part, today: preview.ForMany(ctx, part, ""), after: preview.New(ctx, part.Cluster, f.PrometheusURL),
		policies: map[string][]v1alpha1.AttunePolicy{}, resolved: map[*v1alpha1.AttunePolicy]preview.Resolved{}, changes: map[[2]client.ObjectKey][]explain.SettingChange{},
	}
	// Both see the same cluster, which is read once.
	read := e.today.Gatherer
	e.after.Gatherer = &gather.Gatherer{Reader: file.Over(read.Reader, part.Cluster.Namespace), Indexed: true, RecentNodes: read.RecentNodes, Cluster: read.Cluster, StandIn: read.StandIn}
	if err := e.propose(ctx, f, file); err != nil {
		return nil, err
	}
	records, err := e.reached(ctx)
	if err != nil {
		return nil, err
	}
	return e.compare(ctx, records)
}

// propose lays the file's policies over the stored ones, and then makes the edits of --set.
func (e *edit) propose(ctx context.Context, f *Flags, file *policyfile.File) error {
	stored, err := selection.Policies(ctx, e.today.Gatherer.Reader, e.Namespace)
	if err != nil && !gather.Gone(err) {
		return e.Cluster.Explain(err)
	}
	before, all := map[client.ObjectKey]*v1alpha1.AttunePolicy{}, map[client.ObjectKey]*v1alpha1.AttunePolicy{}
	for i := range stored {
		key := client.ObjectKeyFromObject(&stored[i])
		before[key], all[key] = &stored[i], stored[i].DeepCopy()
	}
	for _, policy := range file.Policies {
		if policy.ClusterWide() {
			continue
		}
		key := client.ObjectKey{Namespace: cmp.Or(policy.Namespace, e.Cluster.Namespace), Name: policy.Name}
		if e.Namespace != "" && key.Namespace != e.Namespace {
			return session.Problemf("policy %s is for namespace %q, and the preview is of %q", key.Name, key.Namespace, e.Namespace).Fixf("Add -A, or name that namespace with -n.")
		}
		if all[key] == nil {
			all[key] = policy.DeepCopy()
			all[key].Namespace, all[key].CreationTimestamp.Time = key.Namespace, e.today.Now
		}
		all[key].Spec = *policy.Spec.DeepCopy()
	}
	if err := e.checkSets(f); err != nil {
		return err
	}
	for key, policy := range all {
		was := before[key]
		e.set(f, policy, was)
		if was == nil || !reflect.DeepEqual(was.Spec.TargetRef, policy.Spec.TargetRef) || !reflect.DeepEqual(was.Spec.Weight, policy.Spec.Weight) {
			e.retargeted = append(e.retargeted, policy)
		}
		e.policies[key.Namespace] = append(e.policies[key.Namespace], *policy)
	}
	return e.proposeClusterPolicies(ctx, f, file)
}

// reached returns the selected records, and those of the workloads that a policy would gain.
func (e *edit) reached(ctx context.Context) ([]v1alpha1.AttuneWorkload, error) {
	records, seen := slices.Clone(e.Records), sets.New[client.ObjectKey]()
	for i := range records {
		seen.Insert(client.ObjectKeyFromObject(&records[i]))
	}
	for _, policy := range e.retargeted {
		if r := e.after.Resolve(ctx, policy); r.Invalid != nil {
			return nil, invalid(policy, r)
		}
		targets, err := e.today.Gatherer.Targets(ctx, policy)
		if err != nil {
			return nil, e.Cluster.Explain(err)
		}
		for _, w := range targets {
			record := preview.NewRecord(w)
			if key := client.ObjectKeyFromObject(record); !e.Narrowed && !w.Skipped() && !seen.Has(key) {
				_ = e.today.Gatherer.Reader.Get(ctx, key, record) // with none stored, it stays new
				records, seen[key] = append(records, *record), sets.Empty{}
			}
		}
	}
	slices.SortStableFunc(records, func(a, b v1alpha1.AttuneWorkload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Spec.Name, b.Spec.Name), cmp.Compare(a.Spec.Kind, b.Spec.Kind))
	})
	return records, nil
}

func invalid(policy *v1alpha1.AttunePolicy, r preview.Resolved) error {
	return session.Problemf("policy %s would be invalid: %w", strings.TrimSuffix(policy.Name+" in "+policy.Namespace, " in "), r.Invalid)
}

// winner returns the policy that would size a workload, or nil, with its settings.
func (e *edit) winner(ctx context.Context, w *workload.Workload, today string) (*v1alpha1.AttunePolicy, preview.Resolved) {
	policy := selection.Winner(e.policies[w.Namespace], w)
	if policy != nil && policy.Unread() {
		// Its selectors are unknown, so only today's record says whether it has the workload.
		if policy = selection.Named(e.policies[w.Namespace], today); policy != nil && !policy.ClusterWide() {
			policy = nil
		}
	}
	if policy == nil || w.Skipped() {
		return nil, preview.Resolved{}
	}
	if _, known := e.resolved[policy]; !known {
		e.resolved[policy] = e.after.Resolve(ctx, policy)
	}
	return policy, e.resolved[policy]
}
