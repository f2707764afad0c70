package apply

import (
	"context"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;patch
// +kubebuilder:rbac:groups="",resources=pods/resize,verbs=patch
// +kubebuilder:rbac:groups="",resources=pods/eviction,verbs=create

// The agent deletes no pod. A surge changes one's owner, for which OwnerReferencesPermissionEnforcement asks this right.
// +kubebuilder:rbac:groups="",resources=pods,verbs=delete

// act does the work on one pod. A failed resize or eviction is not an error: it
// goes into the next snapshot, and Decide reports and retries it.
func (p *pass) act(ctx context.Context, action *plan.PodAction) error {
	logger := log.FromContext(ctx).WithValues("pod", action.Pod.Name)
	sends := action.Evict || action.Resize != nil
	pod, err := p.patchMetadata(ctx, action)
	patched := err == nil
	switch {
	case patched && action.Evict:
		err = p.evict(ctx, pod)
	case patched && sends:
		err = p.resize(ctx, pod, action)
	}
	// A write that got no answer may have happened, so it is not refunded.
	if !action.Urgent() && (!patched || refusal.Certain(err)) {
		spender{p}.refund(ctx, action.Increase)
	}
	// Metadata that cannot be removed blocks a deletion, so that failure goes to Decide.
	if refusal.LostRace(err) || (err != nil && !sends && p.snapshot.Record.DeletionTimestamp == nil) {
		p.failed(telemetry.ErrorSafetyObservation, err)
		return fmt.Errorf("write to pod %s: %w", action.Pod.Name, err)
	}
	switch {
	case action.Evict:
		p.Metrics.Evicted(p.snapshot.Record, err)
	case sends:
		p.Metrics.Resized(p.snapshot.Record, action, err)
	}

	p.outcome.Lock()
	defer p.outcome.Unlock()
	switch {
	case err != nil:
		logger.Error(err, "Failed to change the pod; will retry", "evict", action.Evict, "revert", action.Urgent())
		p.memory.failures.note(action, patched, err, p.Clock.Now())
		p.again = true
	case sends:
		logger.Info("Changed the pod", "evict", action.Evict, "revert", action.Urgent(), "from", action.Pod.SpecResources, "to", action.Resize)
		if e, moved := resizeEvent(&p.plan.Status, pod, action); moved {
			p.Events.PublishOn(p.policy, events.Object(corev1.SchemeGroupVersion.WithKind("Pod"), action.Pod), e)
		}
		delete(p.memory.failures, pod.UID)
	case !workload.NewPod(pod).Trial.Active():
		delete(p.memory.failures, pod.UID)
	}
	return nil
}

// patchMetadata writes the pod's labels and annotations, provided that the pod has not
// changed since the decision. It returns the pod as it now stands.
func (p *pass) patchMetadata(ctx context.Context, action *plan.PodAction) (*corev1.Pod, error) {
	if action.Metadata.Empty() {
		return action.Pod.Pod, nil
	}
	var patch struct {
		Metadata struct {
			trial.MetadataPatch

			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
	}
	patch.Metadata.MetadataPatch, patch.Metadata.ResourceVersion = action.Metadata, action.Pod.ResourceVersion
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, fmt.Errorf("encode the metadata patch: %w", err)
	}
	pod := named(action.Pod.Pod)
	if err := p.Client.Patch(ctx, pod, client.RawPatch(types.MergePatchType, body)); err != nil {
		return nil, err
	}
	p.Cache.Remember(pod)
	before, after := action.Pod.Trial, workload.NewPod(pod).Trial
	if before != nil && after != nil && before.Phase == trial.Applying && after.Phase == trial.Observing {
		p.Metrics.ResizeShown(p.snapshot.Now.Sub(before.At))
	}
	return pod, nil
}

// resize is bound to the pod's version, as the metadata patch was: neither a pod that has
// taken over the name nor one that someone has just resized gets the size.
func (p *pass) resize(ctx context.Context, pod *corev1.Pod, action *plan.PodAction) error {
	changes := shape.ResizePatch(pod, action.Resize, p.snapshot.Nodes.ClusterFor(p.snapshot.Cluster, &pod.Spec))
	if changes == nil {
		return nil
	}
	body, err := jsonpatch.MergePatch(changes, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, pod.ResourceVersion))
	if err != nil {
		return fmt.Errorf("encode the resize: %w", err)
	}
	resized := named(pod)
	if err := p.Client.SubResource("resize").Patch(ctx, resized, client.RawPatch(types.StrategicMergePatchType, body)); err != nil {
		return err
	}
	p.Cache.Remember(resized)
	return nil
}

func (p *pass) evict(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    named(pod).ObjectMeta,
		DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))},
	}
	if err := p.Client.SubResource("eviction").Create(ctx, named(pod), eviction); err != nil {
		return err
	}
	// The answer holds no pod, and the next pass must see that this one is going.
	if going := named(pod); p.Live.Get(ctx, client.ObjectKeyFromObject(pod), going) == nil {
		p.Cache.Remember(going)
	}
	return nil
}

// named returns an empty pod to take a response, which would overwrite the
// cache's.
func named(pod *corev1.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
}
