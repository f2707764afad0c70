package policy

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/pkg/api/v1alpha1"
)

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
