package scan

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
)

// workloads returns those in scope that a policy could name, by namespace, name and kind.
func (s *scanner) workloads(ctx context.Context) ([]*workload.Workload, error) {
	found, errs := make([][]*workload.Workload, len(workload.Kinds)), make([]error, len(workload.Kinds))
	var listing sync.WaitGroup
	for i, kind := range workload.Kinds {
		listing.Go(func() {
			found[i], errs[i] = s.Gatherer.Workloads(ctx, s.Namespace(), kind.Name, cmp.Or(s.scope.Labels, labels.Everything()))
		})
	}
	listing.Wait()
	all := standalone(slices.Concat(found...))
	for _, err := range errs {
		switch {
		case err == nil || gather.Gone(err):
		case apierrors.IsForbidden(err) && slices.Contains(errs, nil):
			s.Skip(err.Error())
		default:
			return nil, s.Cluster.Explain(err)
		}
	}
	if len(all) == 0 {
		if err := s.missingNamespace(ctx); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b *workload.Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	all, err := s.named(all)
	return s.notSkipped(all), err
}

// standalone drops finished Jobs, and what is only a part of another workload.
func standalone(all []*workload.Workload) []*workload.Workload {
	templates := sets.New[[2]string]()
	for _, w := range all {
		if w.TemplateRef != nil {
			templates.Insert([2]string{w.Namespace, w.TemplateRef.String()})
		}
	}
	return slices.DeleteFunc(all, func(w *workload.Workload) bool {
		_, child := w.Parent()
		return child || w.Replicas == 0 && (w.Kind == v1alpha1.KindJob || templates.Has([2]string{w.Namespace, w.String()}))
	})
}

func (s *scanner) named(all []*workload.Workload) ([]*workload.Workload, error) {
	target := s.scope.Target
	switch {
	case target.Name == "":
		return all, nil
	case !target.MayBeWorkload():
		return nil, session.Problemf("scan takes a workload, and no policy or pod").Fixf("Name one as in deploy/checkout, or select some with -l.")
	}
	var matches []*workload.Workload
	var names []string
	for _, w := range all {
		if names = append(names, w.Name); w.Name == target.Name && (target.Kind == nil || target.Kind.Name == w.Kind) {
			matches = append(matches, w)
		}
	}
	if len(matches) > 0 {
		return matches, nil
	}
	problem := session.Problemf("there is no such workload as %q %s", target.Name, s.Where())
	if nearest, ok := text.Nearest(target.Name, names); ok {
		return nil, problem.Fixf("Did you mean %s?", summary.ShortName(all[slices.Index(names, nearest)].Kind, nearest))
	}
	return nil, problem.Fixf("Leave the name out to scan them all, or look elsewhere with -n or -A.")
}

func (s *scanner) notSkipped(all []*workload.Workload) []*workload.Workload {
	before := len(all)
	all = slices.DeleteFunc(all, (*workload.Workload).Skipped)
	if len(all) < before {
		s.Skip(text.Plural(before-len(all), "workload") + " with " + v1alpha1.AnnotationSkip)
	}
	return all
}

// prepare gathers the facts that a size depends on. Those that only gates read,
// such as nodes and quotas, are left out: a scan changes nothing.
func (s *scanner) prepare(ctx context.Context, w *workload.Workload) (*scanned, error) {
	policy := s.template.policyFor(w)
	resolved, err := s.settings(ctx, policy)
	if err != nil {
		return nil, err
	}
	pods, err := s.Gatherer.Pods(ctx, w)
	if err := s.tolerate(err); err != nil {
		return nil, err
	}
	ranges, err := s.Gatherer.LimitRanges(ctx, w.Namespace)
	if err := s.tolerate(err); err != nil {
		return nil, err
	}
	record := preview.NewRecord(w)
	if today := selection.Winner(s.Policies(ctx, w.Namespace), w); today != nil {
		record.Spec.Policy = today.Name
	}
	alone := snapshot.Isolated()
	alone.Now, alone.Record, alone.Cluster = s.report.At.Time, record, s.resizing
	alone.Settings, alone.Workload, alone.Pods, alone.LimitRanges = snapshot.Known(resolved), snapshot.Known(w), snapshot.Known(pods), snapshot.Known(ranges)
	names := s.Gatherer.PodNames(ctx, w)
	return &scanned{Snapshot: alone, subject: usage.Subject{Settings: resolved, Workload: w, PodNames: names, Pods: pods}}, nil
}

// tolerate goes on without what this user may not read.
func (s *scanner) tolerate(err error) error {
	if apierrors.IsForbidden(err) {
		s.Skip(err.Error())
		return nil
	}
	return s.Cluster.Explain(err)
}

// settings resolves the template once for each namespace.
func (s *scanner) settings(ctx context.Context, policy *v1alpha1.AttunePolicy) (*settings.Settings, error) {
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
	resolved.Prices, err = s.template.pricesOver(resolved.Prices)
	s.resolved[policy.Namespace] = resolved
	return resolved, err
}

// The reads in this file only improve a message, so their errors are dropped.

// missingNamespace tells a mistyped namespace from an empty one, if this user may.
func (s *scanner) missingNamespace(ctx context.Context) error {
	name := s.Namespace()
	if name == "" || !apierrors.IsNotFound(s.Cluster.Reader.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
		return nil
	}
	return session.Problemf("there is no namespace %q", name).Fixf("Choose another with -n, or all with -A.").
		Suggest(name, slices.DeleteFunc(selection.NamespaceNames(ctx, s.Cluster, nil, ""), func(other string) bool { return other == name }), "%q")
}
