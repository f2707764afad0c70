package export

import (
	"context"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/pkg/api/v1alpha1"
)

// annotate copies status.gitopsPR to a policy's annotations. It follows only a
// status write, so a GitOps tool that removes them causes no loop of writes. Nothing
// depends on the copy, so a refusal is only logged.
func (l *loop) annotate(ctx context.Context, policy *v1alpha1.AttunePolicy) {
	var url, drift, attempt string
	if pr := policy.Status.GitOpsPR; pr != nil {
		url, drift = pr.URL, pr.DriftFingerprint
		if pr.LastAttempt != nil {
			attempt = pr.LastAttempt.UTC().Format(time.RFC3339)
		}
	}
	before := policy.DeepCopy()
	for key, value := range map[string]string{
		v1alpha1.AnnotationGitOpsPRURL: url, v1alpha1.AnnotationGitOpsPRDrift: drift, v1alpha1.AnnotationGitOpsPRLastAttempt: attempt,
	} {
		if value == "" {
			delete(policy.Annotations, key)
		} else {
			metav1.SetMetaDataAnnotation(&policy.ObjectMeta, key, value)
		}
	}
	if maps.Equal(before.Annotations, policy.Annotations) {
		return
	}
	// Removing the last key patches the whole map away, which without the lock
	// could take a key that someone has just added.
	if err := l.client.Patch(ctx, policy, client.MergeFromWithOptions(before, lockIfEmpty(policy)...)); err != nil {
		log.FromContext(ctx).Error(err, "Cannot copy status.gitopsPR to the policy's annotations")
		return
	}
	l.written(policy)
}

func lockIfEmpty(policy *v1alpha1.AttunePolicy) []client.MergeFromOption {
	if len(policy.Annotations) > 0 {
		return nil
	}
	return []client.MergeFromOption{client.MergeFromWithOptimisticLock{}}
}
