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
	mu   sync.Mutex
	held map[types.NamespacedName]*heldSelection
}

// heldSelection belongs to its policy's one running pass.
type heldSelection struct {
	selection

	uid        types.UID
	generation int64
}

// outdate is for any change that may alter what a policy selects or wins.
func (s *selections) outdate(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, key)
}

// of returns the place for a policy's selection. If that is outdated while it is
// being filled, no later pass sees it.
func (s *selections) of(key types.NamespacedName) *heldSelection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		s.held = map[types.NamespacedName]*heldSelection{}
	}
	if s.held[key] == nil {
		s.held[key] = &heldSelection{}
	}
	return s.held[key]
}

// selected is discover, unless nothing has changed since the last pass.
func (l *loop) selected(ctx context.Context, policy *v1alpha1.AttunePolicy) selection {
	held := l.selections.of(keyOf(policy))
	if held.uid == policy.UID && held.generation == policy.Generation {
		return held.selection
	}
	found := l.discover(ctx, policy)
	if len(found.won) >= large {
		*held = heldSelection{found, policy.UID, policy.Generation}
	} else {
		l.selections.outdate(keyOf(policy))
	}
	return found
}
