package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/savings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Tally keeps running totals of the cluster policies' records. Every shard's watch
// brings all records, so one shard can count for all. The zero value is empty.
type Tally struct {
	mu      sync.Mutex
	records map[string]*counted
	totals  map[string]*totals
	// changed, if set, is told of a policy whose totals have moved.
	changed func(policy string, records int64)
}

// measure is something that is added up over records.
type measure int

const (
	countRecords measure = iota
	countWorkloads
	countRecommended
	countEnoughData
	countUnavailable
	countChanging
	countPending
	countDegraded
	countSyncing
	countUnsynced
	podsDeferred
	podsInfeasible
	cpuTotal
	cpuReduction
	cpuIncrease
	memoryTotal
	memoryReduction
	memoryIncrease
	savingsMicros
	increaseMicros
	measures
)

// counted is one record's part of the totals.
type counted struct {
	policy, namespace string
	sums              [measures]int64
	samples           int32
	fault             v1alpha1.WorkloadError
	// degraded names the workload, if this record's changes keep being reverted.
	degraded client.ObjectKey
}

type totals struct {
	sums [measures]int64
	// These count the records that have each value.
	namespaces map[string]int64
	samples    map[int32]int64
	faults     map[v1alpha1.WorkloadError]int64
	degraded   map[client.ObjectKey]int64
}

// Observe is a listener of the cache's records.
func (t *Tally) Observe(old, current client.Object) {
	t.ObserveOtherShard(client.ObjectKeyFromObject(cmp.Or(current, old)).String(), current)
}

// ObserveOtherShard is told of a record as namespace/name. Current is nil once it is deleted.
func (t *Tally) ObserveOtherShard(key string, current client.Object) {
	is := count(current)
	t.mu.Lock()
	defer t.mu.Unlock()
	was := t.records[key]
	if was == is || was != nil && is != nil && *was == *is {
		return
	}
	if t.records == nil {
		t.records, t.totals = map[string]*counted{}, map[string]*totals{}
	}
	if delete(t.records, key); was != nil {
		t.add(was, -1)
	}
	if is != nil {
		t.records[key] = is
		t.add(is, 1)
	}
}

func (t *Tally) add(c *counted, sign int64) {
	sum := t.totals[c.policy]
	if sum == nil {
		sum = &totals{
			namespaces: map[string]int64{}, samples: map[int32]int64{}, faults: map[v1alpha1.WorkloadError]int64{}, degraded: map[client.ObjectKey]int64{},
		}
		t.totals[c.policy] = sum
	}
	for m, amount := range c.sums {
		sum.sums[m] += sign * amount
	}
	bump(sum.namespaces, c.namespace, sign)
	bump(sum.samples, c.samples, sign)
	if c.fault.Workload != "" {
		bump(sum.faults, c.fault, sign)
	}
	if c.degraded.Name != "" {
		bump(sum.degraded, c.degraded, sign)
		sum.sums[countDegraded] = int64(len(sum.degraded))
	}
	if sum.sums[countRecords] == 0 {
		delete(t.totals, c.policy)
	}
	if t.changed != nil {
		t.changed(c.policy, sum.sums[countRecords])
	}
}

func bump[K comparable](counts map[K]int64, key K, by int64) {
	if counts[key] += by; counts[key] == 0 {
		delete(counts, key)
	}
}

// count returns nil for what is not a live record of a cluster policy.
func count(object client.Object) *counted {
	r, _ := object.(*record)
	if r == nil || r.DeletionTimestamp != nil || !coveredByCluster(r) || r.Idle() {
		return nil
	}
	// A workload counts once, through its main record.
	one := func(holds bool) int64 {
		if holds && !r.OfPool() {
			return 1
		}
		return 0
	}
	var saved v1alpha1.WorkloadSavings
	status := &r.Status
	savings.Add(&saved, status)
	c := &counted{policy: v1alpha1.RefTo(r.Spec.Policy).Name, namespace: r.Namespace, samples: toInt32(status.Progress.Collected)}
	c.sums = [measures]int64{
		countRecords: 1, countWorkloads: one(true), countRecommended: one(isRecommended(r)), countEnoughData: one(hasEnoughData(r)),
		countUnavailable: one(status.Measurement.State == v1alpha1.MeasurementUnavailable),
		countChanging:    one(isChanging(r)), countPending: one(isPending(r)),
		countSyncing: one(status.Sync != nil), countUnsynced: one(status.Sync != nil && !status.Sync.Synced),
		podsDeferred: int64(status.Pods.Deferred), podsInfeasible: int64(status.Pods.Infeasible),
		cpuTotal: int64(saved.CPUTotal), cpuReduction: int64(saved.CPUReduction), cpuIncrease: int64(saved.CPUIncrease),
		memoryTotal: int64(saved.MemoryTotal), memoryReduction: int64(saved.MemoryReduction), memoryIncrease: int64(saved.MemoryIncrease),
		savingsMicros: saved.MonthlySavingsMicros, increaseMicros: saved.MonthlyIncreaseMicros,
	}
	if isDegraded(r) {
		c.degraded = workloadOf(r)
	}
	if faults := (facts{records: []*record{r}}).workloadErrors(); len(faults) > 0 {
		c.fault = faults[0]
		c.fault.Workload = r.Namespace + "/" + c.fault.Workload
	}
	return c
}

// tallied is a policy's totals at one moment.
type tallied struct {
	sums       [measures]int64
	namespaces int
	// namespace is the first of them by name.
	namespace string
	samples   int32
	faults    []v1alpha1.WorkloadError
}

func (t *Tally) of(policy string) tallied {
	t.mu.Lock()
	defer t.mu.Unlock()
	sum := t.totals[policy]
	if sum == nil {
		return tallied{}
	}
	out := tallied{
		sums: sum.sums, namespaces: len(sum.namespaces),
		namespace: slices.Min(slices.Collect(maps.Keys(sum.namespaces))), samples: slices.Max(slices.Collect(maps.Keys(sum.samples))),
	}
	for fault := range sum.faults {
		at, _ := slices.BinarySearchFunc(out.faults, fault, func(a, b v1alpha1.WorkloadError) int {
			return cmp.Or(strings.Compare(a.Workload, b.Workload), strings.Compare(a.Reason, b.Reason), strings.Compare(a.Error, b.Error))
		})
		if at < maxErrors {
			out.faults = slices.Insert(out.faults[:min(len(out.faults), maxErrors-1)], at, fault)
		}
	}
	return out
}

func (t *Tally) notify(changed func(policy string, records int64)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = changed
}
