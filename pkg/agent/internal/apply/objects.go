package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=patch
// +kubebuilder:rbac:groups=keda.sh,resources=scaledobjects,verbs=patch

// errRewritten is a write that was accepted and had no effect.
var errRewritten = errors.New("an admission webhook or policy changed the values back")

// refusedWrites holds the last write to the workload and to each HPA, by
// Kind/name, if it failed.
type refusedWrites map[string]refusedWrite

type refusedWrite struct {
	// message is that of the first failure in a row.
	message string
	backoff time.Duration
	retryAt time.Time
}

func (r refusedWrites) messages() map[string]string {
	messages := make(map[string]string, len(r))
	for object, refused := range r {
		messages[object] = refused.message
	}
	return messages
}

// objectWrite is a write to an object other than a pod.
type objectWrite struct {
	object string
	send   func(context.Context) error
	count  func(error)
	// failure is the line for the log.
	failure string
}

// writeHPAs and writeTemplate treat a refusal as a resize does. It is not an error: it
// goes into the next snapshot, and is retried.
func (p *pass) writeHPAs(ctx context.Context, statusErr error) error {
	if statusErr == nil {
		p.forgetUnplanned()
	}
	var errs []error
	for _, write := range p.plan.HPAs {
		// After a lost race the next pass comes at once, and knows more.
		if statusErr == nil || write.Urgent && !refusal.LostRace(statusErr) {
			errs = append(errs, p.writeObject(ctx, p.hpaWrite(write)))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) writeTemplate(ctx context.Context) error {
	if p.plan.Template == nil {
		return nil
	}
	return p.writeObject(ctx, p.templateWrite())
}

// forgetUnplanned drops the refusals of writes that are no longer called for.
func (p *pass) forgetUnplanned() {
	maps.DeleteFunc(p.memory.refused, func(object string, _ refusedWrite) bool {
		return (p.plan.Template == nil || object != p.snapshot.Workload.Value.String()) &&
			!slices.ContainsFunc(p.plan.HPAs, func(write plan.HPAWrite) bool { return hpa.Object(write.From.Name) == object }) &&
			!slices.ContainsFunc(p.plan.GiveBack, func(m plan.Managed) bool { return m.String() == object }) &&
			!slices.ContainsFunc(newPools(p), func(write objectWrite) bool { return write.object == object })
	})
}

func (p *pass) writeObject(ctx context.Context, write objectWrite) error {
	last, failing := p.memory.refused[write.object]
	if failing && p.snapshot.Now.Before(last.retryAt) {
		return nil
	}
	err := write.send(ctx)
	if refusal.LostRace(err) || errors.Is(err, context.Canceled) {
		return fmt.Errorf("write to %s: %w", write.object, err)
	}
	write.count(err)
	if err == nil {
		delete(p.memory.refused, write.object)
		return nil
	}
	log.FromContext(ctx).Error(err, write.failure, "object", write.object)
	if last.backoff = min(max(2*last.backoff, firstRetry), maxRetry); !failing {
		if last.message = refusal.Message(err); errors.Is(err, errRewritten) || errors.Is(err, errDryRun) {
			last.message = err.Error()
		}
	}
	last.retryAt = p.Clock.Now().Add(last.backoff)
	// An overdue revert may be going out meanwhile.
	p.outcome.Lock()
	defer p.outcome.Unlock()
	p.memory.refused[write.object], p.again = last, true
	return nil
}

func (p *pass) hpaWrite(write plan.HPAWrite) objectWrite {
	return objectWrite{
		object: hpa.Object(write.From.Name), failure: "Failed to update HPA target",
		count: func(err error) { p.Metrics.HPAWritten(p.snapshot.Record, err) },
		send: func(ctx context.Context) error {
			if err := p.writeScaledObject(ctx, write); err != nil {
				return err
			}
			written := write.To.DeepCopy()
			if err := p.Client.Patch(ctx, written, client.MergeFromWithOptions(write.From, client.MergeFromWithOptimisticLock{})); err != nil {
				return err
			}
			p.Cache.Remember(written)
			if !slices.Equal(hpa.Targets(write.From), hpa.Targets(written)) {
				p.memory.hpaWrittenAt = p.Clock.Now()
			}
			if written.ResourceVersion == write.From.ResourceVersion || !slices.Equal(hpa.Targets(written), hpa.Targets(write.To)) {
				return errRewritten
			}
			return nil
		},
	}
}

// writeScaledObject goes first, so that KEDA has nothing to put back. The HPA is still written,
// since a resize waits for its target.
func (p *pass) writeScaledObject(ctx context.Context, write plan.HPAWrite) error {
	key, owner := client.ObjectKey{Namespace: write.From.Namespace, Name: hpa.ScaledObjectOf(write.From)}, hpa.NewScaledObject()
	if key.Name == "" {
		return nil
	}
	if err := p.Cache.Get(ctx, key, owner); gather.Gone(err) {
		return nil
	} else if err != nil {
		return err
	}
	mirrored, err := hpa.Mirrored(owner, write.From, write.To)
	if err == nil && equality.Semantic.DeepEqual(owner.Object, mirrored.Object) {
		return nil
	} else if err == nil {
		err = p.Client.Patch(ctx, mirrored, client.MergeFromWithOptions(owner, client.MergeFromWithOptimisticLock{}))
	}
	if err != nil {
		return fmt.Errorf("ScaledObject %s, which owns it: %w", key.Name, err)
	}
	p.Cache.Remember(mirrored)
	p.memory.hpaWrittenAt = p.Clock.Now()
	return nil
}

func (p *pass) templateWrite() objectWrite {
	w, intent := p.snapshot.Workload.Value, p.plan.Status.State.TemplateWrite
	restore, failure := intent != nil && intent.Restore, "Failed to patch the template"
	if restore {
		failure = "Failed to restore template after safety revert"
	}
	return objectWrite{
		object: w.String(), failure: failure,
		count: func(err error) {
			p.Metrics.TemplateWritten(p.snapshot.Record, p.plan.TemplateAdjustments, err)
			if restore && err != nil {
				p.Metrics.Failed(telemetry.ErrorSafetyObservation)
			}
		},
		send: func(ctx context.Context) error { return p.patchTemplate(ctx, w, restore) },
	}
}

func (p *pass) patchTemplate(ctx context.Context, w *workload.Workload, restore bool) error {
	patch := shape.TemplatePatch(w, p.plan.Status.State.Original, p.plan.Template)
	if patch == nil {
		return nil
	}
	// Nothing holds the way back to a size that the template has had.
	if !restore && !maps.Equal(p.plan.Template, w.OriginalSizes()) {
		if err := dryRunPod(ctx, p.Live, p.Client, w, p.plan.Template); err != nil {
			return err
		}
	}
	object := workload.KindOf(w.Kind).New()
	object.SetNamespace(w.Namespace)
	object.SetName(w.Name)
	if err := p.Client.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return err
	}
	p.Cache.Remember(object)
	if written, err := workload.From(object); err == nil && maps.Equal(written.TemplateSizes(), w.TemplateSizes()) {
		return errRewritten
	}
	return nil
}

// giveBack takes the agent out of the managedFields of some objects, and changes no value.
func (p *pass) giveBack(ctx context.Context) error {
	errs := make([]error, len(p.plan.GiveBack))
	for i, m := range p.plan.GiveBack {
		errs[i] = p.writeObject(ctx, objectWrite{
			object: m.String(), failure: "Failed to give back the fields that the agent wrote",
			count: func(error) {},
			send:  func(ctx context.Context) error { return p.dropManager(ctx, m) },
		})
	}
	return errors.Join(errs...)
}

func (p *pass) dropManager(ctx context.Context, m plan.Managed) error {
	var object client.Object = &hpa.Autoscaler{}
	if m.Kind != "" {
		object = workload.KindOf(m.Kind).New()
	}
	// The cache keeps only some of the entries, and none of their fields.
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: m.Name}, object); err != nil {
		return err
	}
	// An object that has changed since it was judged may hold a new value of ours.
	if object.GetResourceVersion() != m.ResourceVersion {
		return apierrors.NewConflict(schema.GroupResource{}, m.Name, errors.New("it has changed"))
	}
	before, _ := object.DeepCopyObject().(client.Object)
	object.SetManagedFields(slices.DeleteFunc(object.GetManagedFields(), workload.IsAgents))
	if err := p.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if workload.ManagedByAgent(object.GetManagedFields()) {
		return errRewritten
	}
	p.Cache.Remember(object)
	return nil
}
