package apply

import (
	"cmp"
	"maps"
	"math"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
)

// budgets holds each policy's token buckets. They are empty when the agent
// starts to lead, since nobody knows what the last leader spent.
type budgets struct {
	mu    sync.Mutex
	start time.Time
	// emptyAt is when each bucket would have been empty, had it only filled since.
	emptyAt map[types.NamespacedName]map[bucketID]time.Time
}

type bucketID struct {
	resource  size.Resource
	perMinute bool
	// shared is set for a cluster policy's bucket that all its namespaces draw on.
	shared bool
}

// bucket fills evenly to its capacity over one period.
type bucket struct {
	bucketID

	capacity int64
	period   time.Duration
}

func bucketsOf(s *settings.Settings) []bucket {
	var buckets []bucket
	shared := cmp.Or(s.Shared, &settings.SharedBudgets{})
	for _, r := range size.Resources {
		if capacity := s.Update.PerMinute.Of(r); capacity > 0 {
			buckets = append(buckets, bucket{bucketID{r, true, capacity == shared.PerMinute.Of(r)}, capacity, time.Minute})
		}
		if capacity := s.Update.PerCooldown.Of(r); capacity > 0 && capacity == shared.PerCooldown.Of(r) {
			buckets = append(buckets, bucket{bucketID{r, false, true}, capacity, shared.Cooldown})
		} else if capacity > 0 {
			buckets = append(buckets, bucket{bucketID{r, false, false}, capacity, s.Update.Cooldown})
		}
	}
	return buckets
}

func (b bucket) tokens(fillTime time.Duration) int64 {
	share := float64(min(max(fillTime, 0), b.period)) / float64(b.period)
	// Rounded, or the error of timeFor would cost a caller the last unit.
	return int64(math.Round(share * float64(b.capacity)))
}

func (b bucket) timeFor(amount int64) time.Duration {
	return time.Duration(float64(amount) / float64(b.capacity) * float64(b.period))
}

// holder is the policy, with no namespace for a shared bucket.
func (b bucket) holder(s *settings.Settings) types.NamespacedName {
	if b.shared {
		return types.NamespacedName{Name: s.Policy}
	}
	return types.NamespacedName{Namespace: s.Namespace, Name: s.Policy}
}

func (b *budgets) begin(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.start, b.emptyAt = now, map[types.NamespacedName]map[bucketID]time.Time{}
}

func (b *budgets) forget(policy types.NamespacedName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.emptyAt, policy)
	if policy.Namespace == "" {
		maps.DeleteFunc(b.emptyAt, func(holder types.NamespacedName, _ map[bucketID]time.Time) bool { return holder.Name == policy.Name })
	}
}

// fillTime is how long a bucket has filled, up to its period.
func (b *budgets) fillTime(s *settings.Settings, of bucket, now time.Time) time.Duration {
	emptyAt, used := b.emptyAt[of.holder(s)][of.bucketID]
	if !used {
		emptyAt = b.start
	}
	return min(now.Sub(emptyAt), of.period)
}

// available is nil when every bucket is full.
func (b *budgets) available(s *settings.Settings, now time.Time) *snapshot.Budget {
	b.mu.Lock()
	defer b.mu.Unlock()
	least, full := map[size.Resource]int64{size.CPU: math.MaxInt64, size.Memory: math.MaxInt64}, true
	for _, bucket := range bucketsOf(s) {
		tokens := bucket.tokens(b.fillTime(s, bucket, now))
		least[bucket.resource] = min(least[bucket.resource], tokens)
		full = full && tokens == bucket.capacity
	}
	if full {
		return nil
	}
	return &snapshot.Budget{Available: snapshot.Amounts{CPU: least[size.CPU], Memory: least[size.Memory]}}
}

// take spends from every bucket, or from none.
func (b *budgets) take(s *settings.Settings, increase snapshot.Amounts, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, bucket := range bucketsOf(s) {
		if increase.Of(bucket.resource) > bucket.tokens(b.fillTime(s, bucket, now)) {
			return false
		}
	}
	b.spend(s, increase, now)
	return true
}

// refund returns what was taken for a write that did not happen.
func (b *budgets) refund(s *settings.Settings, increase snapshot.Amounts, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spend(s, snapshot.Amounts{CPU: -increase.CPU, Memory: -increase.Memory}, now)
}

func (b *budgets) spend(s *settings.Settings, amounts snapshot.Amounts, now time.Time) {
	for _, bucket := range bucketsOf(s) {
		left := b.fillTime(s, bucket, now) - bucket.timeFor(amounts.Of(bucket.resource))
		b.setEmptyAt(s, bucket, now.Add(-left))
	}
}

func (b *budgets) setEmptyAt(s *settings.Settings, of bucket, at time.Time) {
	if b.emptyAt[of.holder(s)] == nil {
		b.emptyAt[of.holder(s)] = map[bucketID]time.Time{}
	}
	b.emptyAt[of.holder(s)][of.bucketID] = at
}
