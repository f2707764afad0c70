package apply

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attuneworkloads,verbs=get;delete
// +kubebuilder:rbac:groups=attune.io,resources=attunerequests,verbs=delete

// A record has no finalizer, so that it can never hold up a deletion. One that
// expires is cleaned up after first, and deleted then. One that a person deletes is
// cleaned up after from its last version, which the loop keeps in memory.

// noteDeleted keeps the last version of a record.
func (l *Loop) noteDeleted(record *v1alpha1.AttuneWorkload) {
	last := *record
	last.DeletionTimestamp = new(metav1.NewTime(l.Clock.Now()))
	l.deleted.Store(client.ObjectKeyFromObject(record), &last)
}

// record returns the stored record, or else one that is still to be cleaned up after.
func (l *Loop) record(key Key) (record *v1alpha1.AttuneWorkload, deleted bool) {
	if record = l.Cache.Record(key); record != nil {
		return record, false
	}
	last, _ := l.deleted.Load(key)
	record, deleted = last.(*v1alpha1.AttuneWorkload)
	return record, deleted
}

// needsCleanup reports whether a deleted record leaves pods that no other will have.
func (p *pass) needsCleanup(ctx context.Context) bool {
	s := p.snapshot
	if !s.Orphaned || s.Record.OfPool() || s.Now.Sub(s.Record.DeletionTimestamp.Time) > plan.ReturnTimeout {
		return false
	}
	if w := s.Workload.Value; w != nil {
		if heir, _ := p.Gatherer.RecordOf(ctx, w.Namespace, p.Gatherer.Owners(ctx, w)); heir != nil {
			return false
		}
	}
	// A record also leaves the cache when the agent may no longer watch it.
	return gather.Gone(p.Live.Get(ctx, p.key, &v1alpha1.AttuneWorkload{}))
}

// requestEnds reports whether a record takes its workload's request along. That outlives its records, but
// not its workload. One of an unknown kind is seen only by its pods, and may be there without any.
func requestEnds(s *snapshot.Snapshot) bool {
	gone := s.Record.Spec.Kind.Known() && s.Workload.Known() && s.Workload.Value == nil
	return gone && !s.Record.OfPool() && s.Request.Value.Name != ""
}

// release ends a record whose pods, HPAs and template need nothing more. It deletes
// only the version that was read: a policy may have taken the record since.
func (p *pass) release(ctx context.Context) error {
	record := p.snapshot.Record
	if record.DeletionTimestamp != nil {
		p.deleted.CompareAndDelete(p.key, record)
		p.again = p.gone
		return nil
	}
	if requestEnds(p.snapshot) {
		request := &v1alpha1.AttuneRequest{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: workload.RequestName(record.Spec)}}
		if err := p.Client.Delete(ctx, request); client.IgnoreNotFound(err) != nil {
			p.failed(telemetry.ErrorWriteRecords, err)
			return fmt.Errorf("delete the request of a workload that is gone: %w", err)
		}
	}
	named := &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: record.Name}}
	if err := p.Client.Delete(ctx, named, client.Preconditions{UID: &record.UID, ResourceVersion: &record.ResourceVersion}); client.IgnoreNotFound(err) != nil {
		p.failed(telemetry.ErrorWriteRecords, err)
		return fmt.Errorf("delete the expired record: %w", err)
	}
	return nil
}
