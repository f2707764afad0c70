package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// lookupTimeout is shorter than the API server's timeout, so that the answer arrives in time.
const lookupTimeout = time.Second

// Sizer gives a new pod its workload's size. It never denies one.
type Sizer struct {
	// Cached reads the cache. Live is for another shard's namespace, and for an
	// owner so new that the cache lacks it, as with the first pod of a rollout.
	Cached, Live    *gather.Gatherer
	Watches, Stores func(namespace string) bool
	Clock           clock.PassiveClock
	Metrics         *telemetry.Admissions

	attempts attempts
}

// Handle implements admission.Handler.
func (s *Sizer) Handle(ctx context.Context, request admission.Request) (response admission.Response) {
	// The framework would turn a panic into a denial, to which failurePolicy does not apply.
	defer func() {
		if cause := recover(); cause != nil {
			response = s.unsized(ctx, fmt.Errorf("panic: %v", cause))
		}
	}()
	pod := &corev1.Pod{}
	if err := json.Unmarshal(request.Object.Raw, pod); err != nil {
		return s.unsized(ctx, err)
	}
	snapshot, err := s.snapshot(ctx, request.Namespace, pod)
	if err != nil {
		return s.unsized(ctx, err)
	}
	if snapshot == nil {
		return admission.Allowed("")
	}
	sized := pod.DeepCopy()
	repeated := decide.Unadmit(sized)
	admitted := s.admit(ctx, snapshot, sized)
	admitted.ApplyTo(sized)
	if dryRun := request.DryRun != nil && *request.DryRun; !dryRun && !repeated {
		s.Metrics.Admitted(snapshot.Record, &admitted)
		if admitted.Sizes != nil {
			s.attempts.add(pod, snapshot.Now)
			log.FromContext(ctx).Info("initial sizing applied",
				"namespace", request.Namespace, "pod", cmp.Or(pod.Name, pod.GenerateName), "record", snapshot.Record.Name, "to", admitted.Sizes)
		}
	}
	return s.patch(ctx, pod, sized)
}

// admit reads every node's requests only for a pod that would grow, or keep room for its start.
func (s *Sizer) admit(ctx context.Context, given *snapshot.Snapshot, pod *corev1.Pod) decide.AdmissionResult {
	admitted := decide.Admit(given, pod)
	grows := admitted.Sizes != nil && gate.Increase(workload.SpecSizes(&pod.Spec), admitted.Sizes) != snapshot.Amounts{}
	if !grows && !admitted.HeldValues.Has(verdict.ReasonStillStarting) {
		return admitted
	}
	given.Requested = s.Cached.Requested(ctx, given.AllNodes.Value)
	if s.Stores(given.Record.Namespace) {
		pods, _ := s.Cached.Pods(ctx, given.Workload.Value) // unread, they count as staying
		for _, other := range pods {
			if leaving := gather.Held(other.Pod); other.DeletionTimestamp != nil {
				given.Requested[other.Spec.NodeName] = given.Requested[other.Spec.NodeName].Plus(snapshot.Amounts{CPU: -leaving.CPU, Memory: -leaving.Memory})
			}
		}
	}
	return decide.Admit(given, pod)
}

// snapshot returns nil unless a policy with initialSizing has the pod's workload.
func (s *Sizer) snapshot(ctx context.Context, namespace string, pod *corev1.Pod) (*snapshot.Snapshot, error) {
	if !s.Watches(namespace) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	placed := &corev1.Pod{ObjectMeta: pod.ObjectMeta}
	placed.Namespace = namespace
	facts, owners, behind := s.Cached, s.Cached, false
	if !s.Stores(namespace) {
		facts, owners = s.Live, s.Live
	} else if behind = s.Cached.Lacks(ctx, placed); behind {
		owners = s.Live
	}
	chain, chainErr := gather.Candidates(ctx, owners, placed)
	record, err := facts.RecordOf(ctx, namespace, chain)
	if record == nil {
		return nil, cmp.Or(chainErr, err)
	}
	record = s.poolOf(ctx, facts, record, pod)
	gathered, err := facts.SnapshotForAdmission(ctx, record, s.Clock.Now())
	if gathered == nil {
		return nil, err
	}
	// This call proves it, though the configuration may not have been read again yet.
	gathered.Cluster.NoSizingWebhook = false
	gathered.AllNodes = snapshot.Read(s.Cached.AllNodes(ctx))
	if behind {
		// The edit that made the new owner may be missing too.
		if w, err := s.Live.Workload(ctx, namespace, record.Spec.Kind, record.Spec.Name); err == nil {
			gathered.Workload = snapshot.Known(w)
		}
	}
	if w := gathered.Workload.Value; w != nil {
		gathered.SizedPodsRefused = s.attempts.refused(pod, gathered.Now, func() ([]*workload.Pod, error) { return facts.Pods(ctx, w) })
	}
	return gathered, nil
}

// poolOf does not take the cache's word that a node has no label: a new one may have just got it.
func (s *Sizer) poolOf(ctx context.Context, facts *gather.Gatherer, main *v1alpha1.AttuneWorkload, pod *corev1.Pod) *v1alpha1.AttuneWorkload {
	if record := gather.PoolOf(ctx, facts, main, &pod.Spec, s.Cached); record.Spec.Partition.Pool != v1alpha1.NoPool {
		return record
	}
	return gather.PoolOf(ctx, facts, main, &pod.Spec, s.Live)
}

// patch compares two encodings of our own, so that fields which this build does
// not know stay as they are.
func (s *Sizer) patch(ctx context.Context, pod, sized *corev1.Pod) admission.Response {
	before, beforeErr := json.Marshal(pod)
	after, afterErr := json.Marshal(sized)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return s.unsized(ctx, err)
	}
	response := admission.PatchResponseFromRaw(before, after)
	if !response.Allowed {
		return s.unsized(ctx, errors.New(response.Result.Message))
	}
	return response
}

func (s *Sizer) unsized(ctx context.Context, err error) admission.Response {
	s.Metrics.Failed()
	log.FromContext(ctx).Error(err, "Failed to size a new pod; it starts at its template's size")
	return admission.Allowed("")
}
