package export

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

func needsAttention(reason string) bool {
	return slices.Contains([]string{
		v1alpha1.GitOpsPullRequestFailed, v1alpha1.GitOpsEndpointBlocked, v1alpha1.GitOpsFilesNotEditable, v1alpha1.GitOpsBranchHasOtherCommits,
	}, reason)
}

// writeStatus sets this loop's part of a policy's status, or with nil removes it.
// The policy loop writes the rest, so a conflict is retried on a fresh copy.
func (l *loop) writeStatus(ctx context.Context, seen *v1alpha1.AttunePolicy, o *outcome) error {
	// A cluster policy has a pull request for each namespace, which its status cannot list. Events report them.
	if seen.ClusterWide() {
		return nil
	}
	latest := seen
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if latest == nil {
			latest = &v1alpha1.AttunePolicy{}
			if err := l.live.Get(ctx, client.ObjectKeyFromObject(seen), latest); err != nil {
				return err
			}
		}
		policy := *latest
		latest = nil
		conditions, pr := slices.Clone(policy.Status.Conditions), statusOf(o)
		changed := l.setCondition(&conditions, o, seen.Generation)
		if policy.UID != seen.UID || !changed && equality.Semantic.DeepEqual(pr, policy.Status.GitOpsPR) {
			return nil
		}
		policy.Status.Conditions, policy.Status.GitOpsPR = conditions, pr
		stored := policy.DeepCopy()
		if err := l.client.Status().Update(ctx, stored); err != nil {
			return err
		}
		l.written(stored)
		l.annotate(ctx, stored.DeepCopy())
		return nil
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("update the policy's status: %w", err)
	}
	return nil
}

func statusOf(o *outcome) *v1alpha1.GitOpsPRStatus {
	if o == nil || equality.Semantic.DeepEqual(o.status, v1alpha1.GitOpsPRStatus{}) {
		return nil
	}
	return &o.status
}

func (l *loop) setCondition(conditions *[]metav1.Condition, o *outcome, generation int64) (changed bool) {
	if o == nil {
		return meta.RemoveStatusCondition(conditions, v1alpha1.ConditionGitOpsPullRequest)
	}
	status := metav1.ConditionTrue
	if needsAttention(o.reason) {
		status = metav1.ConditionFalse
	}
	return meta.SetStatusCondition(conditions, metav1.Condition{
		Type: v1alpha1.ConditionGitOpsPullRequest, Status: status, Reason: o.reason, Message: o.message,
		ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(l.Clock.Now()).Rfc3339Copy(),
	})
}
