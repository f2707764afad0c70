// Package preview runs the agent's own rules on what this user can read. It writes nothing.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	registration "k8s.io/api/admissionregistration/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Engine runs the agent's own rules for one report, on what this user can read.
type Engine struct {
	Cluster *session.Cluster
	// Gatherer makes each read once.
	Gatherer *gather.Gatherer
	Metrics  open.Options
	Now      time.Time
	// Skipped says what could not be read.
	Skipped []string
	// Resizing asks the API server once what it can resize.
	Resizing func() (workload.Cluster, error)
	policies map[string][]v1alpha1.AttunePolicy
	resolved map[client.ObjectKey]Resolved
	// agents is nil until they are read.
	agents *[]agentinfo.Agent
}

// New prepares a report. prometheusURL, if set, replaces the policy's address.
func New(ctx context.Context, cluster *session.Cluster, prometheusURL string) *Engine {
	e := &Engine{
		Cluster: cluster, Gatherer: &gather.Gatherer{Reader: &readCache{reader: cluster.Reader}, RecentNodes: &gather.RecentNodes{}, StandIn: standIns(cluster.Reader)},
		Metrics: cluster.Metrics(prometheusURL), Now: cluster.Now(),
		policies: map[string][]v1alpha1.AttunePolicy{}, resolved: map[client.ObjectKey]Resolved{},
		Resizing: sync.OnceValues(func() (workload.Cluster, error) { return cluster.Resizing(ctx) }),
	}
	e.Gatherer.Cluster = sync.OnceValue(func() workload.Cluster {
		resizing, _ := e.Resizing()
		resizing.NoSizingWebhook = lacksSizingWebhook(ctx, cluster)
		return resizing
	})
	return e
}

// lacksSizingWebhook is false where it cannot be known: in a saved cluster, and to
// a tenant who may not list webhooks.
func lacksSizingWebhook(ctx context.Context, cluster *session.Cluster) bool {
	var installed registration.MutatingWebhookConfigurationList
	if cluster.Client == nil || cluster.Client.List(ctx, &installed) != nil {
		return false
	}
	return !slices.ContainsFunc(installed.Items, func(c registration.MutatingWebhookConfiguration) bool {
		return slices.ContainsFunc(c.Webhooks, func(w registration.MutatingWebhook) bool { return w.Name == agentinfo.SizingWebhook })
	})
}

// Skip notes what could not be read, once.
func (e *Engine) Skip(what ...string) {
	for _, one := range what {
		if !slices.Contains(e.Skipped, one) {
			e.Skipped = append(e.Skipped, one)
		}
	}
}

// StoredPolicy returns the policy behind a selection, or nil.
func (e *Engine) StoredPolicy(ctx context.Context, selected selection.Selection) *v1alpha1.AttunePolicy {
	if selected.Policy != nil || len(selected.Records) == 0 || selected.Records[0].Orphaned() {
		return selected.Policy
	}
	record := &selected.Records[0]
	policy, err := gather.Policy(ctx, e.Gatherer.Reader, client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy})
	if apierrors.IsForbidden(err) && policy.ClusterWide() {
		return e.Gatherer.StandIn(ctx, record)
	} else if err != nil {
		e.Skip(err.Error())
		return nil
	}
	return policy
}

// Resolved is a policy's settings, as far as this user can know them.
type Resolved struct {
	*settings.Settings

	Invalid settings.Errors
	// Partial is set if some defaults, or the policy itself, could not be read.
	Partial bool
	// unread is set in the second case.
	unread bool
}

// OriginUnknown is the origin of a built-in value where some defaults could not be read.
const OriginUnknown = "built-in, unless unread defaults set it"

// originRecord is that of a value which a record keeps of a cluster policy that could not be read.
const originRecord = "the agent's record"

// Listed returns the values in effect, for display.
func (r Resolved) Listed() []explain.Setting {
	var list []explain.Setting
	for _, value := range r.Values() {
		setting := explain.Setting{Container: value.Container, Field: value.Field, Value: value.Text, Origin: value.Origin.String()}
		if r.Partial && value.Origin.Layer == settings.LayerBuiltIn {
			setting.Origin = OriginUnknown
		} else if r.unread && value.Origin.Layer == settings.LayerClusterPolicy {
			setting.Origin = originRecord
		}
		list = append(list, setting)
	}
	return list
}

// Resolve merges a policy with the defaults.
func (e *Engine) Resolve(ctx context.Context, policy *v1alpha1.AttunePolicy) Resolved {
	inputs, err := e.Gatherer.Inputs(ctx, policy)
	r := Resolved{Settings: settings.Salvage(inputs), Partial: err != nil || policy.Unread(), unread: policy.Unread()}
	if r.unread {
		e.Skip(fmt.Sprintf("cannot read AttuneClusterPolicy %s: forbidden", v1alpha1.RefTo(policy.Name).Name))
	}
	if err != nil {
		e.Skip(err.Error())
	} else if _, err := settings.Resolve(inputs); err != nil && !r.unread {
		errors.As(err, &r.Invalid)
	}
	return r
}

// RecordsUnder returns the record of each workload that a policy selects, or an
// empty one where the agent has none.
func (e *Engine) RecordsUnder(ctx context.Context, policy *v1alpha1.AttunePolicy, only selection.Target) ([]*v1alpha1.AttuneWorkload, error) {
	if policy.ClusterWide() && len(selection.Reaching(ctx, e.Gatherer.Reader, []v1alpha1.AttunePolicy{*policy}, policy.Namespace)) == 0 {
		return nil, session.Problemf("%s would not select namespace %q", policy.Name, policy.Namespace).Fixf("Check its namespaceSelector, and -n.")
	}
	targets, err := e.Gatherer.Targets(ctx, policy)
	if apierrors.IsForbidden(err) && len(targets) > 0 {
		// Of a policy for many kinds, a tenant may not see each.
		e.Skip(err.Error())
	} else if err != nil {
		return nil, e.Cluster.Explain(err)
	}
	var stored v1alpha1.AttuneWorkloadList
	if err := e.Gatherer.Reader.List(ctx, &stored, client.InNamespace(policy.Namespace)); err != nil && !gather.Gone(err) {
		e.Skip((&gather.ReadError{Action: "list AttuneWorkloads", Err: err}).Error())
	}
	var records []*v1alpha1.AttuneWorkload
	for _, w := range targets {
		if w.Skipped() || only.Kind != nil && !only.Names(w.Kind, w.Name) {
			continue
		}
		record := NewRecord(w)
		if i := slices.IndexFunc(stored.Items, func(r v1alpha1.AttuneWorkload) bool { return r.Name == record.Name }); i >= 0 {
			record = &stored.Items[i]
		}
		records = append(records, record)
	}
	if len(records) == 0 && policy.ClusterWide() {
		return nil, session.Problemf("%s would select no such workload in namespace %q", policy.Name, policy.Namespace).Fixf("Check its workloadSelector and kinds, and -n.")
	} else if len(records) == 0 {
		return nil, session.Problemf("policy %q would select no such %s in namespace %q", policy.Name, policy.Spec.TargetRef.Kind, policy.Namespace).
			Fixf("Check its targetRef, and -n.")
	}
	return records, nil
}

// PodNamer returns a function that tells the pods of each workload of a namespace from its neighbours'.
func (e *Engine) PodNamer(ctx context.Context, namespace string) func(*workload.Workload) usage.PodNames {
	var all []*workload.Workload
	for _, kind := range workload.Kinds {
		found, err := e.Gatherer.Workloads(ctx, namespace, kind.Name, labels.Everything())
		if err != nil && !gather.Gone(err) {
			e.Skip(err.Error())
		}
		all = append(all, found...)
	}
	return func(w *workload.Workload) usage.PodNames {
		if w.Inferred() {
			return e.Gatherer.PodNames(ctx, w)
		}
		return usage.PodNamesOf(w, all)
	}
}

// NewRecord returns the empty record of a workload that the agent has not seen.
func NewRecord(w *workload.Workload) *v1alpha1.AttuneWorkload {
	return &v1alpha1.AttuneWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: workload.RecordName(w.Kind, w.Name)},
		Spec:       v1alpha1.AttuneWorkloadSpec{Kind: w.Kind, Name: w.Name},
	}
}

// Propose returns the policy that a command previews, that of -f or a copy of the
// stored one, and the one workload that was named, if any. From then on the engine
// also sees the file's defaults.
func (e *Engine) Propose(ctx context.Context, flags *policyfile.Flags, verb string, scope selection.Scope) (*v1alpha1.AttunePolicy, selection.Target, error) {
	file, err := flags.LoadAll()
	if err != nil {
		return nil, scope.Target, err
	}
	e.Gatherer.Reader = file.Over(e.Gatherer.Reader, e.Cluster.Namespace)
	if len(file.Policies) > 0 {
		if file, err = flags.Read(e.Cluster.Namespace, scope.Target); err != nil {
			return nil, scope.Target, err
		}
		return file.Policy, scope.Target, nil
	}
	selected, err := selection.One(ctx, e.Cluster, verb, scope)
	if err != nil {
		return nil, scope.Target, err
	}
	policy := e.StoredPolicy(ctx, selected)
	if policy == nil {
		err = session.Problemf("there is no policy to start from: %s", cmp.Or(text.List(e.Skipped, 1), "none selects the workload"))
	}
	return policy.DeepCopy(), selected.Workload(), err
}
