package survey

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
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
)

// Workloads returns those in scope that a policy could name, by namespace, name and kind.
func (s *Survey) Workloads(ctx context.Context) ([]*workload.Workload, error) {
	found, errs := make([][]*workload.Workload, len(workload.Kinds)+1), make([]error, len(workload.Kinds)+1)
	var listing sync.WaitGroup
	for i, kind := range workload.Kinds {
		listing.Go(func() {
			found[i], errs[i] = s.Gatherer.Workloads(ctx, s.Namespace(), kind.Name, cmp.Or(s.scope.Labels, labels.Everything()))
		})
	}
	last := len(workload.Kinds)
	found[last], errs[last] = gather.Inferred(ctx, s.Gatherer, s.Namespace(), cmp.Or(s.scope.Labels, labels.Everything()))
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

func (s *Survey) named(all []*workload.Workload) ([]*workload.Workload, error) {
	target := s.scope.Target
	switch {
	case target.Name == "":
		return all, nil
	case !target.MayBeWorkload():
		return nil, session.Problemf("scan takes a workload, and no policy or pod").Fixf("Name one as in deploy/checkout, or select some with -l.")
	}
	if target.Kind != nil && !slices.ContainsFunc(all, func(w *workload.Workload) bool { return target.Names(w.Kind, w.Name) }) {
		if _, err := target.Resolve(all); err != nil {
			return nil, err
		}
	}
	var matches []*workload.Workload
	var names []string
	for _, w := range all {
		if names = append(names, w.Name); target.Names(w.Kind, w.Name) {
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

func (s *Survey) notSkipped(all []*workload.Workload) []*workload.Workload {
	before := len(all)
	all = slices.DeleteFunc(all, (*workload.Workload).Skipped)
	if len(all) < before {
		s.Skip(text.Plural(before-len(all), "workload") + " with " + v1alpha1.AnnotationSkip)
	}
	return all
}

// The reads in this file only improve a message, so their errors are dropped.

// missingNamespace tells a mistyped namespace from an empty one, if this user may.
func (s *Survey) missingNamespace(ctx context.Context) error {
	name := s.Namespace()
	if name == "" || !apierrors.IsNotFound(s.Cluster.Reader.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
		return nil
	}
	return session.Problemf("there is no namespace %q", name).Fixf("Choose another with -n, or all with -A.").
		Suggest(name, slices.DeleteFunc(selection.NamespaceNames(ctx, s.Cluster, nil, ""), func(other string) bool { return other == name }), "%q")
}
