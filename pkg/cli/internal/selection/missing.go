package selection

import (
	"context"
	"fmt"

	"attune.io/attune/internal/gather"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
)

// noPolicy says that a policy is not there, and what may have been meant.
func (f finder) noPolicy(ctx context.Context, target Target, records []v1alpha1.AttuneWorkload) error {
	problem := session.Problemf("namespace %q has no policy %q", f.namespace, target.Name)
	names := PolicyNames(ctx, &session.Cluster{Reader: f.reader, Namespace: f.namespace}, nil, "")
	if nearest, ok := text.Nearest(target.Name, names); ok {
		return problem.Fixf("Did you mean %q?", nearest)
	}
	if f.suggest(ctx, problem, target, records) {
		return problem
	}
	if len(names) == 0 {
		return problem.Fixf("It has no policies at all. Choose another namespace with -n, or write one:").
			Run(ui.Attune("init", "-n", f.namespace))
	}
	return problem.Fixf("Its policies are %s.", text.List(names, 8))
}

// suggest offers a sized workload of a similar name, or the same name elsewhere.
func (f finder) suggest(ctx context.Context, problem *session.Problem, target Target, records []v1alpha1.AttuneWorkload) bool {
	byName, names := map[string]string{}, make([]string, len(records))
	for i, short := range shortNames(records) {
		names[i] = records[i].Spec.Name
		byName[names[i]] = short
	}
	if nearest, ok := text.Nearest(target.Name, names); ok {
		_ = problem.Fixf("Did you mean %s?", byName[nearest])
	} else if elsewhere, _ := f.namespacesWith(ctx, target); len(elsewhere) > 0 {
		_ = problem.Fixf("There is one in %s: add `-n %s`.", text.List(elsewhere, 5), elsewhere[0])
	}
	return problem.Fix(nil) != ""
}

// unrecorded says why a workload has no record.
func (f finder) unrecorded(ctx context.Context, target Target) error {
	name := "AttuneWorkload " + target.Name
	problem := session.Problemf("namespace %q has no %s", f.namespace, name)
	if target.Kind != nil {
		name = summary.ShortName(target.Kind.Name, target.Name)
		switch w, err := (&gather.Gatherer{Reader: f.reader}).Workload(ctx, f.namespace, target.Kind.Name, target.Name); {
		case w != nil:
			return f.unsized(ctx, w, name)
		case apierrors.IsNotFound(err):
			problem = session.Problemf("namespace %q has no %s", f.namespace, name)
		default:
			problem = session.Problemf("Attune has no record of %s in namespace %q", name, f.namespace)
		}
	}
	if records, _ := f.records(ctx); f.suggest(ctx, problem, target, records) {
		return problem
	}
	return problem.Fixf("To list the workloads that are sized:").Run(ui.Attune("recommendations", "-n", f.namespace))
}

// UnrecordedError is for a workload that a policy selects, and that has no record.
type UnrecordedError struct{ Namespace, Policy, Workload string }

func (e *UnrecordedError) Error() string {
	return fmt.Sprintf("policy %q selects %s, but the agent has not recorded it yet", e.Policy, e.Workload)
}

func (f finder) unsized(ctx context.Context, w *workload.Workload, name string) error {
	if parent, ok := w.Parent(); ok {
		return session.Problemf("%s belongs to %s", name, parent).
			Fixf("Name %s instead.", summary.ShortName(parent.GroupKind(), parent.Name))
	}
	if w.Skipped() && w.Inferred() {
		return session.Problemf("the pods of %s have opted out with the annotation %s", name, v1alpha1.AnnotationSkip).Fixf("Remove it in %s.", w.Source())
	}
	if w.Skipped() {
		return session.Problemf("%s has opted out with the annotation %s", name, v1alpha1.AnnotationSkip).
			Fixf("To let Attune size it:").Run(verdict.Kubectl("annotate", "-n", f.namespace, name, v1alpha1.AnnotationSkip+"-"))
	}
	policies, _ := Policies(ctx, f.reader, f.namespace)
	wide, _ := ClusterPolicies(ctx, f.reader, nil)
	if winner := Winner(append(Reaching(ctx, f.reader, wide, f.namespace), policies...), w); winner != nil {
		return session.Problemf("%w", &UnrecordedError{Namespace: f.namespace, Policy: winner.Name, Workload: name}).
			Fixf("That takes seconds. If it lasts, find the cause with:").Run(ui.Attune("doctor", "-n", f.namespace, winner.Name))
	}
	for i := range policies {
		if ready := meta.FindStatusCondition(policies[i].Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason == v1alpha1.ReadyNoWorkloadsFound {
			return session.Problemf("no policy selects %s, and policy %q selects nothing", name, policies[i].Name).
				Fixf("If it is meant for this workload, find the mistake with:").Run(ui.Attune("doctor", "-n", f.namespace, policies[i].Name))
		}
	}
	return session.Problemf("no policy selects %s", name).Fixf("To write one:").Run(ui.Attune("init", "-n", f.namespace, name))
}
