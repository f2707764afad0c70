// Package survey reads workloads, their surroundings and their usage with no agent
// and no CRDs, as if each had a new policy.
package survey

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
)

// Survey is one reading of a cluster. Its requests to the API server do not grow
// with the number of workloads, beyond paging.
type Survey struct {
	*preview.Engine

	Template *Template
	scope    selection.Scope
	// resolved is by namespace.
	resolved map[string]*settings.Settings
}

// Item is one workload, on a record that exists only in memory.
type Item struct {
	*snapshot.Snapshot

	Subject usage.Subject
}

// New prepares a survey of a scope. It reads nothing yet.
func New(engine *preview.Engine, scope selection.Scope, template *Template) *Survey {
	s := &Survey{Engine: engine, scope: scope, Template: template, resolved: map[string]*settings.Settings{}}
	s.Gatherer = engine.ListOnce(s.Namespace())
	s.Gatherer.Reader = template.file.Over(s.Gatherer.Reader, s.Cluster.Namespace)
	return s
}

// Namespace is empty for all.
func (s *Survey) Namespace() string {
	if s.scope.AllNamespaces {
		return ""
	}
	return s.Cluster.Namespace
}

// Whole reports whether no name or label narrows the scope.
func (s *Survey) Whole() bool { return s.scope.Name == "" && s.scope.Labels == nil }

// Where names the scope at the end of a sentence.
func (s *Survey) Where() string {
	where := "in namespace " + s.Namespace()
	if s.scope.AllNamespaces {
		where = "in all namespaces"
	}
	if s.scope.Labels != nil {
		where += " with labels " + s.scope.Labels.String()
	}
	return where
}

// Prepare gathers the pods, LimitRanges, quotas, autoscalers and nodes of a workload, which
// need not be in the cluster. What this user may not read is unknown, and listed in Skipped.
func (s *Survey) Prepare(ctx context.Context, w *workload.Workload) (*Item, error) {
	resolved, err := s.settings(ctx, s.Template.PolicyFor(w))
	if err != nil {
		return nil, err
	}
	pods, err := s.Gatherer.Pods(ctx, w)
	if err := s.tolerate(err); err != nil {
		return nil, err
	}
	facts := &snapshot.Snapshot{
		Now: s.Now.UTC(), Record: preview.NewRecord(w),
		Settings: snapshot.Known(resolved), Workload: snapshot.Known(w), Pods: snapshot.Known(pods),
	}
	s.remember(ctx, facts)
	s.Surround(ctx, facts)
	return &Item{Snapshot: facts, Subject: usage.Subject{Settings: resolved, Workload: w, PodNames: s.Gatherer.PodNames(ctx, w), Pods: pods}}, nil
}

// remember adds what an agent knows of the workload, such as the sizes that harmed it, and its own policy's settings.
func (s *Survey) remember(ctx context.Context, facts *snapshot.Snapshot) {
	record := facts.Record
	if today := selection.Winner(s.Policies(ctx, record.Namespace), facts.Workload.Value); today != nil {
		record.Spec.Policy = today.Name
		facts.SetPolicy(today)
		facts.Advising.Stored = s.SettingsOf(ctx, record).Settings
	}
	var stored v1alpha1.AttuneWorkload
	if err := s.Gatherer.Reader.Get(ctx, client.ObjectKeyFromObject(record), &stored); err == nil {
		record.Status.State = stored.Status.State
	} else if !gather.Gone(err) && record.Spec.Policy != "" {
		s.Skip("cannot read what the agent knows, such as reverted sizes")
	}
}

// Measure reads the items' usage, sets Measured on each, and hands each result over as it
// comes: the samples of a whole cluster would take gigabytes. It returns how many could
// not be measured, with the cause.
func (s *Survey) Measure(ctx context.Context, items []*Item, each func(i int, result open.Result)) (failed int, err error) {
	subjects, largest := make([]usage.Subject, len(items)), s.Gatherer.LargestNode(ctx)
	for i, item := range items {
		item.Subject.LargestNode = largest
		subjects[i] = item.Subject
	}
	errs := make([]error, len(items))
	open.MeasureEach(ctx, s.Now.UTC(), subjects, s.Metrics, func(i int, result open.Result) {
		errs[i] = result.Err
		items[i].Measured = &snapshot.Measured{Measurement: result.Measurement, Evidence: result.Evidence}
		each(i, result)
	})
	first := slices.IndexFunc(errs, func(err error) bool { return err != nil })
	if first < 0 {
		return 0, nil
	}
	failures := slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	return len(failures), items[first].usageProblem(usage.AsError(failures[0]), len(failures))
}

// usageProblem words a backend's failure for someone who has no policy to edit.
func (one *Item) usageProblem(failure *usage.Error, workloads int) error {
	return session.Problemf("cannot read the usage of %s: %s", text.Plural(workloads, "workload"), failure.Problem).OfQuery(failure).
		Fixf("%s `--set FIELD=VALUE` sets a policy's field.", preview.UsageFix(one.Settings.Value, failure))
}

// tolerate goes on without what this user may not read.
func (s *Survey) tolerate(err error) error {
	if apierrors.IsForbidden(err) {
		s.Skip(err.Error())
		return nil
	}
	return s.Cluster.Explain(err)
}

// settings resolves the template once for each namespace.
func (s *Survey) settings(ctx context.Context, policy *v1alpha1.AttunePolicy) (*settings.Settings, error) {
	if known := s.resolved[policy.Namespace]; known != nil {
		return known, nil
	}
	inputs, err := s.Gatherer.Inputs(ctx, policy)
	if err := s.tolerate(err); err != nil {
		return nil, err
	}
	resolved, err := settings.Resolve(inputs)
	if err != nil {
		return nil, session.Problemf("the settings for namespace %s are invalid: %w", policy.Namespace, err).
			Fixf("Correct the value, or override it with --set.")
	}
	// A scan gives numbers even if its policy is paused or only observes.
	resolved.Paused, resolved.Update.Type = false, v1alpha1.UpdateRecommend
	resolved.Prices, err = s.Template.pricesOver(resolved.Prices)
	s.resolved[policy.Namespace] = resolved
	return resolved, err
}
