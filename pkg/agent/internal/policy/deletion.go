package policy

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// reportDeletion says in Ready what keeps a deleted policy from going. A
// deletion that nothing holds costs no write.
func (l *loop) reportDeletion(ctx context.Context, policy *v1alpha1.AttunePolicy) error {
	owned, err := l.recordsOf(ctx, keyOf(policy))
	if err != nil {
		return err
	}
	var blockers []string
	for i := range owned {
		if held := verdict.Find(&owned[i].Status, v1alpha1.ReasonCleanupBlocked); len(held) > 0 {
			blockers = append(blockers, owned[i].Spec.Name+": "+text.Sentence(held[0].Message)+" "+strings.TrimSuffix(held[0].Fix, "."))
		}
	}
	message := "The policy is being deleted"
	if len(blockers) > 0 {
		message = slices.Min(blockers) + andMore(len(blockers))
	} else if ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != v1alpha1.ReadyDeleting {
		return nil
	}
	status := *policy.Status.DeepCopy()
	setCondition(&status.Conditions, policy, l.Clock.Now(), notReady(v1alpha1.ReadyDeleting, "%s", message))
	return l.writeStatus(ctx, policy, status)
}
