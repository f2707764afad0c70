package agent

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/agent/internal/apply"
	"attune.io/attune/pkg/agent/internal/export"
	"attune.io/attune/pkg/agent/internal/measure"
	"attune.io/attune/pkg/agent/internal/policy"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// policyPassTimeout leaves time to create the records of thousands of workloads.
const policyPassTimeout = 10 * time.Minute

func (p *parts) addPolicyLoop() error {
	const name = "policy"
	return policy.Setup(p.manager, policy.Options{
		Cache: p.cache, Gatherer: p.gatherer, Clock: p.Clock, Workers: p.flags.workers, Publish: p.events.Publish,
		Begin: func() func() {
			began, end := time.Now(), p.progress.Begin(name, policyPassTimeout)
			return func() { end(); p.metrics.Reconciled(name, time.Since(began)) }
		},
		Failed: func(_ client.ObjectKey, step policy.Step) { p.metrics.Failed(telemetry.ErrorType(step)) },
	})
}

// addWorkloadLoops adds the measure and apply loops, each of which calls the other.
func (p *parts) addWorkloadLoops() error {
	var applying *apply.Loop
	measuring := measure.New(measure.Options{
		Source: p.sourceOptions(),
		Wake:   func(key measure.Key) { applying.Measured(key) },
		NonFinite: func(key measure.Key, container, resource string) {
			if record := (&v1alpha1.AttuneWorkload{}); p.cache.Get(context.Background(), key, record, client.UnsafeDisableDeepCopy) == nil {
				p.metrics.DroppedSamples(record, container, resource)
			}
		},
		Log:   p.Logger.WithName("measure"),
		Clock: p.Clock,
	})
	applying, err := apply.Setup(p.manager, apply.Options{
		Client: p.manager.GetClient(), Live: p.manager.GetAPIReader(), Cache: p.cache, Gatherer: p.gatherer,
		Measure: measuring, Decide: decide.Decide, Clock: p.Clock,
		Events: p.events, Metrics: p.metrics, Progress: p.progress,
		Workers: p.flags.workers, Jitter: p.flags.jitter,
	})
	p.cluster.changed, p.requests.Changed = applying.WakeAll, applying.NodeChanged
	return errors.Join(err, p.manager.Add(measuring))
}

func (p *parts) addExportLoops() error {
	return export.Setup(p.manager, export.Options{
		Cache: p.cache, Gatherer: p.gatherer, Clock: p.Clock, Metrics: p.metrics, Publish: p.events.Publish,
		Guard: guard.Guard{AllowLoopback: p.flags.allowLoopback},
	})
}
