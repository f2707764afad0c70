package policy

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/pkg/api/v1alpha1"
)

// selections keeps what large policies select. Most of their passes follow a
// record's new status, and would otherwise read every workload again.
type selections struct {
	mu    sync.Mutex
	known map[types.NamespacedName]*cachedSelection
}

// cachedSelection belongs to its policy's one running pass.
type cachedSelection struct {
	selection

	uid        types.UID
	generation int64
}

// invalidate is for any change that may alter what a policy selects or wins.
func (s *selections) invalidate(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.known, key)
}

// of returns the place for a policy's selection. If that is outdated while it is
// being filled, no later pass sees it.
func (s *selections) of(key types.NamespacedName) *cachedSelection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[types.NamespacedName]*cachedSelection{}
	}
	if s.known[key] == nil {
		s.known[key] = &cachedSelection{}
	}
	return s.known[key]
}

// selected is discover, unless nothing has changed since the last pass.
func (l *loop) selected(ctx context.Context, policy *v1alpha1.AttunePolicy) selection {
	known := l.selections.of(keyOf(policy))
	if known.uid == policy.UID && known.generation == policy.Generation {
		return known.selection
	}
	found := l.discover(ctx, policy)
	if len(found.won) >= manyRecords {
		*known = cachedSelection{found, policy.UID, policy.Generation}
	} else {
		l.selections.invalidate(keyOf(policy))
	}
	return found
}
