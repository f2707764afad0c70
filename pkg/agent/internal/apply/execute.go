package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/plan"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attuneworkloads/status,verbs=update

const (
	// maxOrdinaryActions keeps a pass short, so that harm is not queued behind it.
	maxOrdinaryActions = 32
	parallelActions    = 8
	// statusWaitTimeout is how long a revert waits for the status and the HPAs to be written.
	statusWaitTimeout = time.Second
	// statusWriteTimeout bounds that write, which holds up the pass that retries a revert.
	statusWriteTimeout = 10 * time.Second
)

// execute carries out the plan, in its documented order.
func (p *pass) execute(ctx context.Context) error {
	if p.plan.Released {
		return p.release(ctx)
	}
	if p.awaitsFirstMeasurement && len(p.plan.Pods) == 0 {
		return nil
	}
	var urgent, rest []*plan.PodAction
	for i := range p.plan.Pods {
		switch action := &p.plan.Pods[i]; {
		case p.memory.failures.backingOff(action, p.snapshot.Now):
		case action.Urgent():
			urgent = append(urgent, action)
		default:
			rest = append(rest, action)
		}
	}
	// An overdue revert does not cancel the status write, which could then be stored without its events.
	overdue := make(chan error, 1)
	timer := time.AfterFunc(statusWaitTimeout, func() { overdue <- p.actOnPods(ctx, urgent) })
	record, err := p.storeStatus(ctx, len(urgent) > 0)
	// A target rises before a request falls. Only a revert does not wait for that to succeed.
	tuneErr := p.writeHPAs(ctx, err)
	if !timer.Stop() {
		reverted := <-overdue
		if err == nil && reverted != nil {
			p.report(ctx)
		}
		err, urgent = errors.Join(err, reverted), nil
	}
	if err != nil {
		return errors.Join(err, tuneErr, p.actOnPods(ctx, urgent))
	}
	p.report(ctx)
	if resolved := p.snapshot.Settings.Value; resolved != nil {
		p.Measure.StartChecks(p.key, resolved, record.Spec.Name, p.plan.Checks)
	}
	return errors.Join(tuneErr, p.actOnPods(ctx, slices.Concat(urgent, p.takeBudget(ctx, rest))), p.writeTemplate(ctx), p.giveBack(ctx), createPools(ctx, p))
}

// storeStatus returns the record as it now stands. The write fails if the record
// has changed since it was read.
func (p *pass) storeStatus(ctx context.Context, urgent bool) (*v1alpha1.AttuneWorkload, error) {
	old := p.snapshot.Record
	if p.gone || sameStatus(&old.Status, &p.plan.Status) {
		return old, nil
	}
	if urgent {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, statusWriteTimeout)
		defer cancel()
	}
	record := &v1alpha1.AttuneWorkload{ObjectMeta: *old.ObjectMeta.DeepCopy(), Spec: old.Spec, Status: *p.plan.Status.DeepCopy()}
	// An older CRD would drop what a change must remember, so the write fails instead.
	strict := &client.SubResourceUpdateOptions{UpdateOptions: client.UpdateOptions{FieldValidation: metav1.FieldValidationStrict}}
	if err := p.Client.Status().Update(ctx, record, strict); err != nil {
		p.failed(telemetry.ErrorStatusUpdate, err)
		p.reportOversize(ctx)
		p.Brake.NotStored(p.key)
		return nil, fmt.Errorf("store the status: %w", err)
	}
	p.Cache.Remember(record)
	return record, nil
}

// sameStatus compares as stored, where times are whole seconds. Encoding is also faster than reflection.
func sameStatus(a, b *v1alpha1.AttuneWorkloadStatus) bool {
	both, _ := encodings.Get().(*bytes.Buffer)
	defer encodings.Put(both)
	both.Reset()
	encoder := json.NewEncoder(both)
	firstErr, first := encoder.Encode(a), both.Len()
	return firstErr == nil && encoder.Encode(b) == nil && bytes.Equal(both.Bytes()[:first], both.Bytes()[first:])
}

// encodings spares each pass two copies of its status.
var encodings = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// takeBudget picks the actions for this pass, and takes their increases from the
// budget.
func (p *pass) takeBudget(ctx context.Context, actions []*plan.PodAction) (taken []*plan.PodAction) {
	for _, action := range actions {
		switch {
		case len(taken) == maxOrdinaryActions:
			return taken
		case !(spender{p}).spend(ctx, action.Increase):
			p.overBudget = true
		default:
			taken = append(taken, action)
		}
	}
	return taken
}

// actOnPods goes on past a failure. Each write that succeeds wakes the record,
// which is how the actions left over get their turn.
func (p *pass) actOnPods(ctx context.Context, actions []*plan.PodAction) error {
	errs := make([]error, len(actions))
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), parallelActions, len(actions), func(i int) { errs[i] = p.act(ctx, actions[i]) })
	return errors.Join(errs...)
}

func (p *pass) failed(step telemetry.ErrorType, err error) {
	if !refusal.LostRace(err) {
		p.Metrics.Failed(step)
	}
}

func onlyLostRaces(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(cause error) bool { return !onlyLostRaces(cause) })
	}
	return refusal.LostRace(err)
}

// outcome retries any failure with backoff, but logs only real ones.
func outcome(err error) (reconcile.Result, error) {
	if err == nil {
		return reconcile.Result{}, nil
	}
	if onlyLostRaces(err) || errors.Is(err, context.Canceled) {
		return reconcile.Result{Requeue: true}, nil
	}
	return reconcile.Result{}, err
}
