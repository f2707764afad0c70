package policy

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Reconcile is one pass over one policy.
func (l *loop) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	defer l.Begin()()
	key := request.NamespacedName
	var policy v1alpha1.AttunePolicy
	var wait time.Duration
	err := l.Cache.Get(ctx, key, &policy)
	switch {
	case key.Name == noPolicy:
		err = l.releaseAll(ctx, key)
	case apierrors.IsNotFound(err):
		l.selections.Forget(key)
		l.lastPasses.Forget(key)
		l.reviews.Forget(key)
		err = l.releaseAll(ctx, key)
	case meta.IsNoMatchError(err):
		err = nil
	case err != nil:
		err = l.reportUnlisted(ctx, key, err)
	case policy.DeletionTimestamp != nil:
		err = l.finalize(ctx, &policy)
	default:
		wait, err = l.maintain(ctx, &policy)
	}
	if refusal.LostRace(err) {
		return reconcile.Result{RequeueAfter: debounceBase}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

// failed counts a failed step, and passes the error on.
func (l *loop) failed(step telemetry.ErrorType, err error) error {
	if err != nil && !refusal.LostRace(err) {
		l.Failed(step)
	}
	return err
}

// maintain brings a live policy's records and status up to date, and returns
// when to do so again if nothing changes.
func (l *loop) maintain(ctx context.Context, policy *v1alpha1.AttunePolicy) (time.Duration, error) {
	key, now := keyOf(policy), l.Clock.Now()
	if err := l.dropFinalizer(ctx, policy); err != nil {
		return 0, err
	}
	f := facts{now: now, policy: policy}
	f.settings, f.invalid = l.loadSettings(ctx, policy)
	f.selection = l.selected(ctx, policy)

	owned, err := l.recordsOf(ctx, key)
	var unfinished bool
	if err == nil {
		unfinished, err = write(ctx, l.plan(ctx, policy, f.selection, owned))
		f.records = current(f.selection, owned)
	}
	f.recordsErr = l.failed(telemetry.ErrorWriteRecords, err)
	f.missing = l.reviews.Missing(ctx, key, f.needs(l.Agent))

	if wait := l.statusWait(f); wait > 0 && !unfinished {
		return wait, nil
	}
	status, wake := summarize(f)
	before := policy.Status
	if err := l.writeStatus(ctx, policy, status); err != nil {
		return 0, err
	}
	l.publishEvents(f, before)
	switch {
	case f.recordsErr != nil:
		return 0, f.recordsErr
	case unfinished:
		return debounceBase, nil
	case wake.IsZero():
		return 0, nil
	}
	return max(wake.Sub(now), debounceBase), nil
}

// loadSettings returns settings fit for a summary even where they are invalid.
func (l *loop) loadSettings(ctx context.Context, policy *v1alpha1.AttunePolicy) (*settings.Settings, error) {
	in, err := l.Gatherer.Inputs(ctx, policy)
	if l.failed(telemetry.ErrorFetchDefaults, err) != nil {
		return settings.Salvage(in), fmt.Errorf("failed to fetch defaults: %w; let the agent list and watch them", err)
	}
	s, err := l.Gatherer.Recent.Resolve(in)
	if err != nil {
		return settings.Salvage(in), err
	}
	return s, nil
}

// reportUnlisted keeps a policy's last status, with a Ready that says why it is
// not being rebuilt. Without the other policies, no workload's owner is known.
func (l *loop) reportUnlisted(ctx context.Context, key types.NamespacedName, cause error) error {
	l.Failed(telemetry.ErrorListPolicies)
	unlisted := &gather.ReadError{Action: "list AttunePolicies to check for overlapping targets", Err: cause}
	var policy v1alpha1.AttunePolicy
	if err := l.live.Get(ctx, key, &policy); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("%s; get the policy: %w", unlisted.Error(), err))
	}
	status := *policy.Status.DeepCopy()
	setCondition(&status.Conditions, &policy, l.Clock.Now(), notReady(v1alpha1.ReadyConflictCheckFailed,
		"%v; let the agent list and watch attunepolicies.attune.io", unlisted))
	return l.writeStatus(ctx, &policy, status)
}

// writeStatus stores a status if it differs in more than its time.
func (l *loop) writeStatus(ctx context.Context, policy *v1alpha1.AttunePolicy, status v1alpha1.AttunePolicyStatus) error {
	status.LastReconcileTime = policy.Status.LastReconcileTime
	if equality.Semantic.DeepEqual(status, policy.Status) {
		return nil
	}
	status.LastReconcileTime = new(metav1.NewTime(l.Clock.Now()))
	// The answer is decoded into what is sent, which must share nothing with records.
	policy.Status = *status.DeepCopy()
	if err := l.client.Status().Update(ctx, policy); err != nil {
		return l.failed(telemetry.ErrorStatusUpdate, fmt.Errorf("update the policy's status: %w", err))
	}
	l.Cache.Remember(policy)
	return nil
}
