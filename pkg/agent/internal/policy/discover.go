package policy

import (
	"context"
	"fmt"
	"slices"

	"attune.io/attune/internal/gather"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// selection is what a policy's targetRef comes to. The lists are sorted by name.
type selection struct {
	// err says why the target could not be resolved.
	err     error
	won     []slot
	lost    []loss
	skipped []string
	// hint says what may have been meant, where nothing matched.
	hint string
}

// loss is a selected workload that another policy sizes.
type loss struct {
	workload, winner string
	// because completes "which ...".
	because string
}

func (l *loop) discover(ctx context.Context, policy *v1alpha1.AttunePolicy) (s selection) {
	targets, err := l.Gatherer.Targets(ctx, policy)
	if err != nil {
		if !meta.IsNoMatchError(err) {
			l.Failed(telemetry.ErrorDiscover)
		}
		return selection{err: err}
	}
	for _, w := range targets {
		if err := w.CheckTarget(); err != nil {
			return selection{err: err}
		}
		if w.Skipped() {
			s.skipped = append(s.skipped, w.Name)
		} else if lost := l.lossOf(policy, w); lost != nil {
			s.lost = append(s.lost, *lost)
		} else {
			s.won = append(s.won, slotOfWorkload(w))
		}
	}
	slices.SortFunc(s.won, byName)
	if len(targets) == 0 {
		s.hint = l.hint(ctx, policy)
	}
	return s
}

// lossOf returns nil if the policy is the one to size a workload that it selects.
func (l *loop) lossOf(policy *v1alpha1.AttunePolicy, w *workload.Workload) *loss {
	if parent := l.parentRecord(w); parent != nil && parent.Orphaned() {
		return &loss{w.Name, parent.Spec.FormerPolicy, fmt.Sprintf("left its %s %s under watch; to end that, delete AttuneWorkload %s", parent.Spec.Kind, parent.Spec.Name, parent.Name)}
	} else if parent != nil {
		return &loss{w.Name, parent.Spec.Policy, fmt.Sprintf("sizes its %s %s", parent.Spec.Kind, parent.Spec.Name)}
	}
	switch winner := settings.Winner(append(l.otherPolicies(policy.Name, w), policy)); {
	case winner == policy:
		return nil
	case settings.Weight(winner) == settings.Weight(policy):
		return &loss{w.Name, winner.Name, "has the same weight and comes first by name"}
	default:
		return &loss{w.Name, winner.Name, fmt.Sprintf("has the higher weight, %d to %d", settings.Weight(winner), settings.Weight(policy))}
	}
}

// otherPolicies returns the other policies that select a workload.
func (l *loop) otherPolicies(policy string, w *workload.Workload) []*v1alpha1.AttunePolicy {
	return slices.DeleteFunc(l.index.selecting(w),
		func(p *v1alpha1.AttunePolicy) bool { return p.Name == policy })
}

// parentRecord finds the record of a Job's CronJob, or of another owner. Two records must never
// claim the same pods.
func (l *loop) parentRecord(w *workload.Workload) *v1alpha1.AttuneWorkload {
	parent, owned := w.Parent()
	if !owned {
		return nil
	}
	return l.record(w.Namespace, parent.GroupKind(), parent.Name)
}

// record returns nil if the cache holds none for a workload.
func (l *loop) record(namespace string, kind v1alpha1.WorkloadKind, name string) *v1alpha1.AttuneWorkload {
	return l.Cache.Record(client.ObjectKey{Namespace: namespace, Name: workload.RecordName(kind, name)})
}

// hint looks for the two usual mistakes in a name: the wrong kind, and a typo.
func (l *loop) hint(ctx context.Context, policy *v1alpha1.AttunePolicy) string {
	ref := policy.Spec.TargetRef
	if ref.Name == "" {
		return ""
	}
	for _, kind := range workload.Kinds {
		if w, _ := l.Gatherer.Workload(ctx, policy.Namespace, kind.Name, ref.Name); w != nil && kind.Name != ref.WorkloadKind() {
			return fmt.Sprintf("there is a %s of that name, so check targetRef.kind", kind.Name)
		}
	}
	inferred, _ := gather.Inferred(ctx, l.Gatherer, policy.Namespace, labels.Everything()) // no list, no hint
	if i := slices.IndexFunc(inferred, func(w *workload.Workload) bool { return w.Name == ref.Name }); i >= 0 {
		return fmt.Sprintf("there is a %s of that name, so check targetRef.kind and targetRef.apiGroup", inferred[i].Kind)
	}
	others, _ := l.Gatherer.Workloads(ctx, policy.Namespace, ref.WorkloadKind(), labels.Everything())
	names := make([]string, len(others))
	for i, w := range others {
		names[i] = w.Name
	}
	if nearest, found := text.Nearest(ref.Name, names); found {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return ""
}

func (l loss) String() string {
	return fmt.Sprintf("%s is sized by policy %s, which %s", l.workload, l.winner, l.because)
}

func (s selection) describeLosses() string {
	if len(s.lost) == 0 {
		return ""
	}
	return s.lost[0].String() + andMore(len(s.lost))
}

// andMore follows a message about the first of several workloads.
func andMore(count int) string {
	if count <= 1 {
		return ""
	}
	return fmt.Sprintf(" (and %s)", text.Plural(count-1, "more workload"))
}

// cachedSelection is what a large policy selects. Most of its passes follow a
// record's new status, and would otherwise read every workload again. It is
// forgotten at any change that may alter what the policy selects or wins.
type cachedSelection struct {
	selection

	uid        types.UID
	generation int64
}

// selected is discover, unless nothing has changed since the last pass.
func (l *loop) selected(ctx context.Context, policy *v1alpha1.AttunePolicy) selection {
	known := l.selections.Of(keyOf(policy))
	if known.uid == policy.UID && known.generation == policy.Generation {
		return known.selection
	}
	found := l.discover(ctx, policy)
	if len(found.won) >= manyRecords {
		*known = cachedSelection{found, policy.UID, policy.Generation}
	} else {
		l.selections.Forget(keyOf(policy))
	}
	return found
}
