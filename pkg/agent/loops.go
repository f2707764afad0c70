package agent

import (
	"context"
	"errors"
	"time"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/permission"
	"attune.io/attune/pkg/agent/internal/apply"
	"attune.io/attune/pkg/agent/internal/export"
	"attune.io/attune/pkg/agent/internal/ledger"
	"attune.io/attune/pkg/agent/internal/measure"
	"attune.io/attune/pkg/agent/internal/policy"
	"attune.io/attune/pkg/api/v1alpha1"
)

// policyPassTimeout leaves time to create the records of thousands of workloads.
const policyPassTimeout = 10 * time.Minute

// timed returns a loop's Begin hook, which times a pass and notices one that is stuck.
func (p *parts) timed(loop string, timeout time.Duration) func() func() {
	return func() func() {
		began, end := time.Now(), p.progress.Begin(loop, timeout)
		return func() { end(); p.metrics.Reconciled(loop, time.Since(began)) }
	}
}

func (p *parts) addPolicyLoop() error {
	return policy.Setup(p.manager, policy.Options{
		Cache: p.cache, Gatherer: p.gatherer, Clock: p.Clock, Workers: p.flags.workers, Publish: p.events.Publish,
		Begin: p.timed("policy", policyPassTimeout), Failed: p.metrics.Failed, Tally: p.tally,
		Agent: permission.Agent{Namespace: p.Namespace, OwnDatadogKeys: p.flags.sources.rules.DatadogSecret != ""},
	})
}

// addWorkloadLoops adds the measure and apply loops, each of which calls the other.
func (p *parts) addWorkloadLoops() error {
	var applying *apply.Loop
	measuring := measure.New(measure.Options{
		Source:   p.sourceOptions(),
		Pods:     p.cache,
		Wake:     func(key measure.Key) { applying.Measured(key) },
		Strained: func(key measure.Key) { applying.Strained(key) },
		WatchFailed: func(key measure.Key, cause v1alpha1.MeasurementCause) {
			if record := p.cache.Record(key); record != nil {
				p.metrics.WatchFailed(record, cause)
			}
		},
		LastWatched: func(ctx context.Context) time.Time {
			// The heartbeat goes by the real clock.
			if last := p.heartbeat.Previous(ctx); !last.IsZero() {
				return p.Clock.Now().Add(-time.Since(last))
			}
			return time.Time{}
		},
		NonFinite: func(key measure.Key, container, resource string) {
			if record := p.cache.Record(key); record != nil {
				p.metrics.DroppedSamples(record, container, resource)
			}
		},
		Log:   p.Logger.WithName("measure"),
		Clock: p.Clock,
	})
	var leases *apply.BudgetLeases
	if !p.flags.shard.Whole() {
		leases = &apply.BudgetLeases{Namespace: p.Namespace}
	}
	p.keepers.ledger = ledger.New(ledger.Options{
		Live: p.manager.GetAPIReader(), Writer: p.manager.GetClient(), Cache: p.cache, Gatherer: p.gatherer, Clock: p.Clock,
		Sweeps: p.flags.shard.Index == 0, Failed: p.metrics.Failed,
	})
	applying, err := apply.Setup(p.manager, apply.Options{
		Client: p.manager.GetClient(), Live: p.manager.GetAPIReader(), Cache: p.cache, Gatherer: p.gatherer,
		Measure: measuring, Decide: decide.Decide, Brake: p.brake, Ledger: p.keepers.ledger, Clock: p.Clock,
		Events: p.events, Metrics: p.metrics, Begin: p.timed("apply", 3*apply.PassTimeout),
		Workers: p.flags.workers, Jitter: p.flags.jitter, BudgetLeases: leases,
	})
	p.cluster.changed, p.requests.Changed = applying.WakeAll, applying.WakeWaitingOn
	p.brake.Wake = applying.Braked
	return errors.Join(err, p.manager.Add(measuring), p.manager.Add(p.keepers.ledger), p.metrics.Registry.Register(p.keepers.ledger))
}

func (p *parts) addExportLoops() error {
	return export.Setup(p.manager, export.Options{
		Cache: p.cache, Gatherer: p.gatherer, Clock: p.Clock, Metrics: p.metrics, Publish: p.events.Publish,
		Guard: p.guard(), Renderer: engines.Beside, Namespace: p.Namespace,
	})
}
