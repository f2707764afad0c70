package policy

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// finalize gives up the records of a deleted policy that a finalizer still holds.
func (l *loop) finalize(ctx context.Context, policy *v1alpha1.AttunePolicy) error {
	if err := l.dropFinalizer(ctx, policy); err != nil {
		return err
	}
	if err := l.releaseAll(ctx, keyOf(policy)); err != nil || len(policy.Finalizers) == 0 {
		return err
	}
	status := *policy.Status.DeepCopy()
	setCondition(&status.Conditions, policy, l.Clock.Now(), notReady(v1alpha1.ReadyDeleting, "The policy is being deleted, and waits for the finalizer %s", policy.Finalizers[0]))
	return l.writeStatus(ctx, policy, status)
}

// dropFinalizer removes the finalizer that v0.1.0 stored. It patches, because an
// update would rewrite a bare number in the user's spec as a string.
func (l *loop) dropFinalizer(ctx context.Context, policy *v1alpha1.AttunePolicy) error {
	before := *policy
	before.ObjectMeta = *policy.ObjectMeta.DeepCopy()
	if !controllerutil.RemoveFinalizer(policy, v1alpha1.Finalizer) {
		return nil
	}
	if err := l.client.Patch(ctx, policy, client.MergeFromWithOptions(&before, client.MergeFromWithOptimisticLock{})); err != nil {
		return l.failed(telemetry.ErrorFinalizer, fmt.Errorf("patch the policy's finalizers: %w", err))
	}
	l.Cache.Remember(policy)
	return nil
}
