// Package apply is the agent's apply loop. For each record it gathers a
// snapshot, decides, and carries out the plan. It alone writes records' status.
package apply

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/agent/internal/accessreview"
	"attune.io/attune/pkg/agent/internal/brake"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/ledger"
	"attune.io/attune/pkg/agent/internal/measure"
	"attune.io/attune/pkg/agent/internal/memory"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// PassTimeout ends a pass whose requests hang.
	PassTimeout = time.Minute
	// budgetPoll is how often a change that waits for the budget looks again.
	budgetPoll = 5 * time.Second
	// anyNode, in place of a name, stands for the sizes of all nodes.
	anyNode = "*"
)

// Key names a record.
type Key = types.NamespacedName

// Options holds what the loop works with.
type Options struct {
	// Client is for writes, and Live for the one read that cannot be late.
	Client   client.Client
	Live     client.Reader
	Cache    *cache.Cache
	Gatherer *gather.Gatherer
	Measure  *measure.Loop
	Decide   func(*snapshot.Snapshot) plan.Plan
	Brake    *brake.Brake
	Ledger   *ledger.Keeper
	Clock    clock.WithDelayedExecution
	Events   events.Publisher
	Metrics  *telemetry.Metrics
	// BudgetLeases is nil where there is no other shard.
	BudgetLeases *BudgetLeases
	// Begin is called at the start of each pass, and its result at the end.
	Begin func() (end func())
	// Workers is how many workloads it works on at once.
	Workers int
	// Jitter is the most that is added to a wait while no change is under way.
	Jitter time.Duration
}

// Loop is the apply loop.
type Loop struct {
	Options

	reviews *accessreview.Watch
	budgets budgets
	largest largestNode
	memory  memory.Map[Key, recordMemory]
	// deleted holds, by Key, the last version of each record that is still to be cleaned up after.
	deleted sync.Map
	// passing holds the Key of the main record of each workload that is in a pass.
	passing sync.Map
	// queue is nil until this agent leads.
	queue atomic.Pointer[priorityqueue.PriorityQueue[reconcile.Request]]

	mu sync.Mutex
	// onNode holds the records that have a pod on each node.
	onNode map[string]sets.Set[Key]
}

// recordMemory is what the loop keeps about a record between passes.
type recordMemory struct {
	failures     failures
	refused      refusedWrites
	timer        clock.Timer
	nodes        []string
	sampledAt    time.Time
	hpaWrittenAt time.Time
	// tracked is set once the measure loop has been told of the record.
	tracked bool
}

// Setup adds the loop to a manager.
func Setup(mgr manager.Manager, options Options) (*Loop, error) {
	l := &Loop{Options: options, onNode: map[string]sets.Set[Key]{}, reviews: accessreview.NewWatch(options.Client, options.Clock)}
	if err := mgr.Add(l.reviews.Waking(func(key Key) { l.wake(key, ordinary) })); err != nil {
		return nil, err
	}
	return l, builder.ControllerManagedBy(mgr).Named("apply").
		WatchesRawSource(l.Cache.Source(l.start, func(cache.Queue) { l.WakeAll() })).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: l.Workers,
			UsePriorityQueue:        new(true),
			ReconciliationTimeout:   PassTimeout,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](25*time.Millisecond, maxRetry),
		}).Complete(l)
}

// Reconcile makes one pass over a record.
func (l *Loop) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	defer l.Begin()()
	key := request.NamespacedName
	endTurn, taken := l.takeTurn(key)
	if !taken {
		return reconcile.Result{RequeueAfter: turnPoll}, nil
	}
	defer endTurn()
	record, gone := l.record(key)
	// Unreadable records are all woken when they can be read again.
	if record == nil {
		l.forget(key)
		return reconcile.Result{}, nil
	}
	// A failure here must not hold up a revert.
	record, followErr := l.followMain(ctx, record)
	p := &pass{Loop: l, key: key, memory: l.memoryOf(key), gone: gone}
	p.snapshot, p.policy = l.Gatherer.Snapshot(ctx, record, l.Clock.Now())
	if gone && !p.needsCleanup(ctx) {
		l.deleted.CompareAndDelete(key, record)
		l.forget(key)
		return reconcile.Result{}, nil
	}
	p.addMemory(ctx)
	p.plan = p.decide()
	if gone {
		l.Ledger.End(key)
	} else {
		l.Ledger.Observe(ctx, p.snapshot, p.plan.Status.State.Original)
	}
	p.followWatch(ctx)
	trace(log.FromContext(ctx), p.snapshot, &p.plan)
	if err := errors.Join(p.plan.Errors...); err != nil {
		log.FromContext(ctx).Error(err, "Refused a transition; please report this as a bug")
	}
	err := p.execute(ctx)
	p.scheduleNext()
	return outcome(errors.Join(followErr, err))
}

// pass is one decision about a record, and its execution.
type pass struct {
	*Loop

	key      Key
	memory   *recordMemory
	snapshot *snapshot.Snapshot
	// policy gets the events. It is nil if it is gone.
	policy *v1alpha1.AttunePolicy
	plan   plan.Plan
	// standIn is the stored measurement, while that serves.
	standIn *snapshot.Measured
	// gone is set if the record is no longer stored.
	gone bool
	// awaitsFirstMeasurement is set until a new record has its first measurement.
	awaitsFirstMeasurement bool

	// outcome guards what the pods' parallel writes report.
	outcome sync.Mutex
	// again asks for another pass at once, and overBudget for one soon.
	again, overBudget bool
}

// addMemory completes the snapshot, and tells the measure loop what to read.
func (p *pass) addMemory(ctx context.Context) {
	s := p.snapshot
	resolved, w := s.Settings.Value, s.Workload.Value
	switch {
	case resolved == nil || resolved.Paused || s.Record.DeletionTimestamp != nil:
		p.Measure.Untrack(p.key)
	case s.Record.OfPool() && !s.Pods.Known():
	case w != nil:
		p.track(gather.InPool(usage.Subject{
			Settings: resolved, Workload: w, Pods: s.Pods.Value, Raises: s.Record.Status.State.Raises,
			PodNames: p.Gatherer.PodNames(ctx, w), LargestNode: p.largest.read(ctx, p.Gatherer, s.Now),
		}, s))
		p.awaitsFirstMeasurement = s.Record.Status.ObservedGeneration == 0
	}
	// In this order, a measurement that arrives in between is not missed.
	p.standIn = p.Measure.StandIn(p.key)
	s.Measured, s.CheckResults = p.Measure.Latest(p.key), p.Measure.CheckResults(p.key)
	s.Strain = p.strainFact()
	p.awaitsFirstMeasurement = p.awaitsFirstMeasurement && s.Measured == nil
	if resolved != nil {
		s.Budget = p.budgets.available(resolved, s.Now)
	}
	s.Failures, s.RefusedWrites = p.memory.failures.of(s.Pods.Value), p.memory.refused.messages()
	s.HPAWrittenAt = p.memory.hpaWrittenAt
	s.TemplateForbidden = len(p.reviews.Missing(ctx, p.key, permission.ToPersist(resolved, s.Record.Spec.Kind))) > 0
	nodes := slices.Collect(maps.Keys(s.Nodes))
	if waitsForNodes(&s.Record.Status) {
		nodes = append(nodes, anyNode)
	}
	p.watchNodes(p.key, p.memory, nodes)
}

// scheduleNext sets the record's one timer to the earliest time asked for.
func (p *pass) scheduleNext() {
	now, next := p.snapshot.Now, time.Time{}
	consider := func(at time.Time) {
		if at.After(now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	if wake := p.plan.Wake; !wake.IsZero() && !wake.After(now) {
		consider(now.Add(time.Second))
	}
	consider(p.jittered(p.plan.Wake))
	for _, failed := range p.memory.failures {
		consider(failed.RetryAt)
	}
	for _, refused := range p.memory.refused {
		consider(refused.retryAt)
	}
	if p.overBudget || len(verdict.Find(&p.plan.Status, v1alpha1.ReasonBudgetExhausted)) > 0 {
		consider(now.Add(budgetPoll))
	}
	consider(p.sampleDeferred())

	if p.memory.timer != nil {
		p.memory.timer.Stop()
	}
	loop, key := p.Loop, p.key // so that the timer does not keep the snapshot alive
	switch wait := next.Sub(p.Clock.Now()); {
	case p.again || (!next.IsZero() && wait <= 0):
		loop.wake(key, ordinary)
	case !next.IsZero():
		p.memory.timer = p.Clock.AfterFunc(wait, func() { loop.wake(key, ordinary) })
		// The clock may have jumped since the wait was worked out.
		if !p.Clock.Now().Before(next) {
			loop.wake(key, ordinary)
		}
	}
}

func (p *pass) jittered(wake time.Time) time.Time {
	// An HPA reads low for as long as its target is ahead of a resize.
	ahead := len(verdict.Find(&p.plan.Status, v1alpha1.ReasonHPATargetPending)) > 0
	if wake.IsZero() || p.Jitter <= 0 || inProgress(&p.plan.Status) || ahead {
		return wake
	}
	return wake.Add(rand.N(p.Jitter)) //nolint:gosec // it only spreads load
}

func (l *Loop) memoryOf(key Key) *recordMemory {
	m := l.memory.Of(key)
	if m.failures == nil {
		m.failures, m.refused = failures{}, refusedWrites{}
	}
	return m
}

func (l *Loop) forget(key Key) {
	l.Measure.Forget(key)
	l.Ledger.End(key)
	l.reviews.Forget(key)
	m := l.memoryOf(key)
	if m.timer != nil {
		m.timer.Stop()
	}
	l.watchNodes(key, m, nil)
	l.memory.Forget(key)
}

// watchNodes notes the nodes whose changes concern a record.
func (l *Loop) watchNodes(key Key, m *recordMemory, nodes []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, node := range m.nodes {
		if l.onNode[node].Delete(key).Len() == 0 {
			delete(l.onNode, node)
		}
	}
	m.nodes = nodes
	for _, node := range nodes {
		if l.onNode[node] == nil {
			l.onNode[node] = sets.New[Key]()
		}
		l.onNode[node].Insert(key)
	}
}
