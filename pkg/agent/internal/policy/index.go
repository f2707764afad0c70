package policy

import (
	"slices"
	"sync"

	"attune.io/attune/internal/workload"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// policyIndex indexes the policies by what they select, so that neither an event nor
// a pass has to go through all the policies of a namespace.
type policyIndex struct {
	mu      sync.RWMutex
	entries map[types.NamespacedName]*entry
	slots   map[slot][]*entry
	// withoutStatus counts the policies that have no status yet.
	withoutStatus int
}

// slot is what a targetRef can match. A selector's has no name. One for an unknown kind may
// match that kind's Deployments too, and so shares the slot of AnyKind.
type slot struct {
	namespace string
	kind      v1alpha1.WorkloadKind
	name      string
}

type entry struct {
	policy *v1alpha1.AttunePolicy
	target settings.Target
}

func newPolicyIndex() *policyIndex {
	return &policyIndex{entries: map[types.NamespacedName]*entry{}, slots: map[slot][]*entry{}}
}

func slotOf(policy *v1alpha1.AttunePolicy) slot {
	ref := policy.Spec.TargetRef
	if !ref.WorkloadKind().Known() {
		return anyKindIn(policy.Namespace)
	}
	return slot{policy.Namespace, ref.Kind, ref.Name}
}

func anyKindIn(namespace string) slot { return slot{namespace: namespace, kind: v1alpha1.AnyKind} }

func slotOfWorkload(w *workload.Workload) slot { return slot{w.Namespace, w.Kind, w.Name} }

// set stores a policy, or with nil removes it.
func (r *policyIndex) set(key types.NamespacedName, policy *v1alpha1.AttunePolicy) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.entries[key]; old != nil {
		if isNew(old.policy) {
			r.withoutStatus--
		}
		at := slotOf(old.policy)
		if r.slots[at] = slices.DeleteFunc(r.slots[at], func(e *entry) bool { return e == old }); len(r.slots[at]) == 0 {
			delete(r.slots, at)
		}
		delete(r.entries, key)
	}
	if policy == nil {
		return
	}
	if isNew(policy) {
		r.withoutStatus++
	}
	target, _ := settings.TargetOf(policy.Spec.TargetRef) // an invalid one matches nothing, and its own pass reports it
	at, e := slotOf(policy), &entry{policy: policy, target: target}
	r.entries[key], r.slots[at] = e, append(r.slots[at], e)
}

func (r *policyIndex) countNew() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.withoutStatus
}

// selecting returns the policies that select a workload.
func (r *policyIndex) selecting(w *workload.Workload) []*v1alpha1.AttunePolicy {
	return r.matchingSlot(slotOfWorkload(w), func(e *entry) bool { return w.SelectedBy(e.target) })
}

// overlapping returns the policies that could select something in a slot,
// whatever its labels.
func (r *policyIndex) overlapping(at slot) []*v1alpha1.AttunePolicy {
	if at.name != "" {
		return r.matchingSlot(at, func(*entry) bool { return true })
	}
	return r.where(func(p *v1alpha1.AttunePolicy) bool {
		kind := slotOf(p).kind
		return p.Namespace == at.namespace && (kind == at.kind || kind == v1alpha1.AnyKind || at.kind == v1alpha1.AnyKind)
	})
}

func (r *policyIndex) matchingSlot(named slot, wanted func(*entry) bool) []*v1alpha1.AttunePolicy {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var found []*v1alpha1.AttunePolicy
	for _, at := range []slot{named, {namespace: named.namespace, kind: named.kind}, anyKindIn(named.namespace)} {
		for _, e := range r.slots[at] {
			if wanted(e) {
				found = append(found, e.policy)
			}
		}
	}
	return found
}

func (r *policyIndex) where(wanted func(*v1alpha1.AttunePolicy) bool) []*v1alpha1.AttunePolicy {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var found []*v1alpha1.AttunePolicy
	for _, e := range r.entries {
		if wanted(e.policy) {
			found = append(found, e.policy)
		}
	}
	return found
}

func keyOf(policy *v1alpha1.AttunePolicy) types.NamespacedName {
	return client.ObjectKeyFromObject(policy)
}
