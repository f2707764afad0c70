// Package brake counts, over all records, the workloads that are on their way down and
// those that were harmed. All that it must not lose is in the records, so it is rebuilt from them.
package brake

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Key names a record.
type Key = types.NamespacedName

// Options configure a Brake.
type Options struct {
	// Max is --max-concurrent-decreases, or zero for the default.
	Max   int
	Shard agentinfo.Shard
	Clock clock.PassiveClock
	// Wake asks for a pass over a record. One of many at once is not urgent.
	Wake func(key Key, urgent bool)
}

// Brake is safe for concurrent use.
type Brake struct {
	Options

	mu     sync.Mutex
	places places
	stops  stops
}

// New returns a Brake that knows no records.
func New(options Options) *Brake {
	b := &Brake{Options: options}
	b.places = places{of: map[Key]*claim{}, limit: b.limit, wake: func(key Key) { b.Wake(key, true) }}
	b.stops = stops{in: map[string]*namespace{}, wake: func(key Key) { b.Wake(key, b.places.of[key].holds) }}
	return b
}

// limit gives this shard's share, so that no shard has to ask another.
func (b *Brake) limit(workloads int) int {
	const floor = 10
	total, shards := cmp.Or(b.Max, floor), max(1, b.Shard.Count)
	share := max(1, (total+shards-1-b.Shard.Index)/shards)
	if b.Max == 0 {
		return max(share, workloads/10)
	}
	return share
}

// Observe is a listener of the cache's records.
func (b *Brake) Observe(old, current client.Object) {
	key, stored := client.ObjectKeyFromObject(cmp.Or(current, old)), storedIn(current)
	b.mu.Lock()
	defer b.mu.Unlock()
	if stored == nil {
		b.stops.forget(key)
		b.places.forget(key, b.Clock.Now())
		return
	}
	record, _ := current.(*v1alpha1.AttuneWorkload)
	b.places.observe(key, record.OfPool(), stored.Place, b.Clock.Now())
	b.stops.observe(key, stored, true)
}

// ObserveOtherShard is told of another shard's record, as namespace/name. Only its stops count here.
func (b *Brake) ObserveOtherShard(name string, current client.Object) {
	var key Key
	key.Namespace, key.Name, _ = strings.Cut(name, "/")
	b.mu.Lock()
	defer b.mu.Unlock()
	if stored := storedIn(current); stored != nil && (stored.Stop != v1alpha1.Stop{} || stored.ResumedAt != nil) {
		b.stops.observe(key, stored, false)
	} else {
		b.stops.forget(key)
	}
}

func storedIn(obj client.Object) *v1alpha1.Brake {
	if record, _ := obj.(*v1alpha1.AttuneWorkload); record != nil && record.DeletionTimestamp == nil {
		stored := record.Status.State.Brake
		if record.OfPool() {
			// Its main record counts the workload's harm, once.
			stored.Lowered, stored.HarmedAt = false, nil
		}
		return &stored
	}
	return nil
}

// Decide makes a plan that the brake allows. It decides as if there were a place, and
// again without one if the plan needs it and none is free. So only a workload that
// nothing else holds joins the queue, and no place is given twice.
func (b *Brake) Decide(s *snapshot.Snapshot, decide func(*snapshot.Snapshot) plan.Plan) plan.Plan {
	key, stored := client.ObjectKeyFromObject(s.Record), &s.Record.Status.State
	b.mu.Lock()
	s.Brake = &snapshot.Brake{Stop: b.stops.stop(key.Namespace, s.Now)}
	b.mu.Unlock()
	// The increases that went ahead without the cut would be superseded by it. And
	// with no measurement, a plan does not show what the workload waits for.
	s.Brake.Waiting = stored.Brake.Waiting && (stored.Open != nil && !plan.OpenCut(stored) || s.Measured == nil)
	p := decide(s)

	b.mu.Lock()
	granted, review := b.places.claim(key, p.Status.State.Brake.Place, s.Now)
	b.mu.Unlock()
	if !granted && !s.Brake.Waiting {
		s.Brake.Waiting = true
		return decide(s)
	}
	if review.After(s.Now) && (p.Wake.IsZero() || review.Before(p.Wake)) {
		p.Wake = review
	}
	return p
}

// NotStored is told that a plan's status was not stored. The write may have got through
// all the same, so its place is kept for a while.
func (b *Brake) NotStored(key Key) {
	const kept = time.Minute
	b.mu.Lock()
	defer b.mu.Unlock()
	if c, now := b.places.of[key], b.Clock.Now(); c != nil && c.holds && now.Sub(c.since) > kept {
		b.places.claim(key, "", now)
	}
}
