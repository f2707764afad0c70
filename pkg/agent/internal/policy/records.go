package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// writesPerPass keeps one large policy from holding a worker for long.
	writesPerPass  = 500
	parallelWrites = 8
	// noPolicy is the policy of an orphaned record.
	noPolicy = ""
)

// recordWrite is one call to the API server.
type recordWrite func(context.Context) error

// recordsOf lists the records that name a policy. They share memory with the cache.
func (l *loop) recordsOf(ctx context.Context, policy types.NamespacedName) ([]v1alpha1.AttuneWorkload, error) {
	var list v1alpha1.AttuneWorkloadList
	err := l.Cache.List(ctx, &list,
		client.InNamespace(policy.Namespace), client.MatchingFields{gather.ByPolicy: policy.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, &gather.ReadError{Action: "list AttuneWorkloads", Err: err}
	}
	return list.Items, nil
}

func byName(a, b slot) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) }

func (s selection) wins(record *v1alpha1.AttuneWorkload) bool {
	_, found := slices.BinarySearchFunc(s.won, slotOfRecord(record), byName)
	return found
}

func slotOfRecord(record *v1alpha1.AttuneWorkload) slot {
	return slot{record.Namespace, record.Spec.Kind, record.Spec.Name}
}

// current picks the records to summarize, by workload name. While the target
// cannot be resolved, that is all of them.
func current(s selection, owned []v1alpha1.AttuneWorkload) []*v1alpha1.AttuneWorkload {
	var records []*v1alpha1.AttuneWorkload
	for i := range owned {
		record := &owned[i]
		if record.DeletionTimestamp == nil && !record.Idle() && (s.err != nil || s.wins(record)) {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b *v1alpha1.AttuneWorkload) int {
		return cmp.Or(byName(slotOfRecord(a), slotOfRecord(b)), cmp.Compare(a.Spec.Partition.Pool, b.Spec.Partition.Pool))
	})
	return records
}

// plan lists the writes after which a policy has a record for each workload that
// it won, and no other.
func (l *loop) plan(ctx context.Context, policy *v1alpha1.AttunePolicy, s selection, owned []v1alpha1.AttuneWorkload) []recordWrite {
	var writes []recordWrite
	known := make(map[slot]bool, len(owned))
	for i := range owned {
		record := &owned[i]
		if s.wins(record) && !record.OfPool() {
			if known[slotOfRecord(record)] = true; controllerutil.ContainsFinalizer(record, v1alpha1.Finalizer) {
				writes = append(writes, l.assign(record, policy.Name))
			}
		} else if write := l.release(ctx, record, s.err != nil); write != nil {
			writes = append(writes, write)
		}
	}
	for _, at := range s.won {
		if known[at] {
			continue
		}
		// A record that is being deleted is replaced once it is gone.
		if record := l.record(at.namespace, at.kind, at.name); record == nil {
			writes = append(writes, l.create(policy, at.kind, at.name))
		} else if record.DeletionTimestamp == nil && record.Spec.Policy != policy.Name {
			writes = append(writes, l.assign(record, policy.Name))
		}
	}
	return writes
}

// releaseAll gives up every record of a policy.
func (l *loop) releaseAll(ctx context.Context, policy types.NamespacedName) error {
	owned, err := l.recordsOf(ctx, policy)
	if meta.IsNoMatchError(err) {
		return nil
	}
	var writes []recordWrite
	for i := range owned {
		if write := l.release(ctx, &owned[i], false); write != nil {
			writes = append(writes, write)
		}
	}
	if err == nil {
		// Each write wakes the policy again, for those that did not fit this pass.
		_, err = write(ctx, writes)
	}
	return l.failed(telemetry.ErrorWriteRecords, err)
}

// release hands a record to the policy that is next in line, with its state, or else
// orphans it; the apply loop deletes it when its time is up. A policy that is unsure
// of what it selects lets go only of workloads that are gone.
func (l *loop) release(ctx context.Context, record *v1alpha1.AttuneWorkload, unsure bool) recordWrite {
	if record.OfPool() {
		// It follows its main record, in the apply loop.
		return nil
	}
	w, err := l.Gatherer.Workload(ctx, record.Namespace, record.Spec.Kind, record.Spec.Name)
	next := noPolicy
	switch {
	case record.DeletionTimestamp != nil, unsure && !gather.Gone(err):
		next = record.Spec.Policy
	case w == nil:
	case w.CheckTarget() != nil || l.parentRecord(w) != nil:
		// Its pods are another workload's now, and two records must never claim them.
		return l.remove(record)
	case !w.Skipped():
		if successor := settings.Winner(l.otherPolicies(record.Spec.Policy, w)); successor != nil {
			next = successor.Name
		} else if successor, _ = l.cover.winner(ctx, w); successor != nil {
			next = successor.Name
		}
	}
	if next == record.Spec.Policy && !controllerutil.ContainsFinalizer(record, v1alpha1.Finalizer) {
		return nil
	}
	return l.assign(record, next)
}

func (l *loop) create(policy *v1alpha1.AttunePolicy, kind v1alpha1.WorkloadKind, name string) recordWrite {
	return func(ctx context.Context) error {
		err := l.client.Create(ctx, &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: policy.Namespace, Name: workload.RecordName(kind, name)},
			Spec:       v1alpha1.AttuneWorkloadSpec{Policy: policy.Name, Kind: kind, Name: name},
		})
		if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		}
		return writeError("create", client.IgnoreAlreadyExists(err))
	}
}

// assign and remove act only on the version that was read: another policy may
// have taken the record since.
func (l *loop) assign(record *v1alpha1.AttuneWorkload, policy string) recordWrite {
	return func(ctx context.Context) error {
		before := &v1alpha1.AttuneWorkload{ObjectMeta: *record.ObjectMeta.DeepCopy(), Spec: record.Spec}
		after := before.DeepCopy()
		if after.Spec.Policy, after.Spec.FormerPolicy = policy, ""; policy == noPolicy {
			after.Spec.FormerPolicy = cmp.Or(record.Spec.Policy, record.Spec.FormerPolicy)
		}
		// Only v0.1.0 stored one.
		controllerutil.RemoveFinalizer(after, v1alpha1.Finalizer)
		err := l.client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		if err == nil {
			l.Cache.Remember(after)
		}
		return writeError("patch", err)
	}
}

func (l *loop) remove(record *v1alpha1.AttuneWorkload) recordWrite {
	return func(ctx context.Context) error {
		named := &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: record.Name}}
		read := client.Preconditions{UID: &record.UID, ResourceVersion: &record.ResourceVersion}
		return writeError("delete", l.client.Delete(ctx, named, read))
	}
}

// errOvertaken is no failure, but the write is still owed. What won may be a write of the status, which need wake nobody.
var errOvertaken = errors.New("the record has changed")

// writeError passes over a record that has gone, since its deletion wakes the policy again.
func writeError(verb string, err error) error {
	switch {
	case err == nil, apierrors.IsNotFound(err) && verb != "create":
		return nil
	case apierrors.IsConflict(err):
		return errOvertaken
	}
	return &recordError{verb: verb, err: err}
}

// recordError gives the log its cause in full, and a condition words that are
// the same on every attempt.
type recordError struct {
	verb string
	err  error
}

func (e *recordError) Error() string { return fmt.Sprintf("%s an AttuneWorkload: %v", e.verb, e.err) }

func (e *recordError) stable() string {
	reason := cmp.Or(string(apierrors.ReasonForError(e.err)), "no answer")
	return fmt.Sprintf("cannot %s AttuneWorkloads (%s)", e.verb, reason)
}

// write makes a pass's share of the writes, and reports whether any are left.
func write(ctx context.Context, writes []recordWrite) (unfinished bool, err error) {
	errs := make([]error, min(len(writes), writesPerPass))
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), parallelWrites, len(errs), func(i int) { errs[i] = writes[i](ctx) })
	errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errOvertaken) })
	// The first error by position is the same on every pass.
	return len(writes) > len(errs), cmp.Or(errs...)
}
