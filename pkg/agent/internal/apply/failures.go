package apply

import (
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/refusal"
)

const (
	// firstRetry is at least a second, since decisions see whole seconds.
	firstRetry = 2 * time.Second
	// maxRetry bounds how long a failure outlasts its cause.
	maxRetry = time.Minute
)

// failures holds the last write to each of a workload's pods, if it failed.
type failures map[types.UID]failure

type failure struct {
	snapshot.Failure

	backoff time.Duration
	// refused is set when the API server said no, as opposed to not answering.
	refused bool
	// metadataFailed is set when the metadata patch failed, so that no resize was sent.
	metadataFailed bool
}

// note adds a failure to the pod's run. The run keeps its first message, so that
// a text that differs on every attempt causes no new write or event.
func (f failures) note(action *plan.PodAction, patched bool, err error, now time.Time) {
	next := failure{backoff: firstRetry, refused: refusal.Certain(err), metadataFailed: !patched}
	next.Kind, next.Sizes, next.Message = classify(action, err), action.Resize, refusal.Message(err)
	if last, running := f[action.Pod.UID]; running && last.Kind == next.Kind {
		next.backoff = min(2*last.backoff, maxRetry)
		if last.refused || !next.refused {
			next.Message, next.refused = last.Message, last.refused
		}
	}
	next.RetryAt = now.Truncate(time.Second).Add(next.backoff)
	f[action.Pod.UID] = next
}

// of returns the failures by pod name, and drops those that no longer matter:
// the pod is gone, or the write that seemed to fail has taken effect.
func (f failures) of(pods []*workload.Pod) map[string]snapshot.Failure {
	if len(f) == 0 {
		return nil
	}
	active := failures{}
	byName := map[string]snapshot.Failure{}
	for _, pod := range pods {
		if last, failed := f[pod.UID]; failed && last.concerns(pod) {
			active[pod.UID], byName[pod.Name] = last, last.Failure
		}
	}
	clear(f)
	maps.Copy(f, active)
	return byName
}

func (f failure) concerns(pod *workload.Pod) bool {
	if f.Sizes == nil {
		// The metadata must be removed even from a pod that has ended.
		return pod.Live() || f.metadataFailed
	}
	return pod.Live() && !maps.Equal(f.Sizes, pod.SpecResources)
}

// backingOff reports whether an action only repeats a metadata patch that failed too recently.
// Decide holds back the resize, but asks for the patch on every pass.
func (f failures) backingOff(action *plan.PodAction, now time.Time) bool {
	last := f[action.Pod.UID]
	return last.metadataFailed && action.Resize == nil && !action.Evict && now.Before(last.RetryAt)
}

func classify(action *plan.PodAction, err error) snapshot.FailureKind {
	switch {
	case action.Evict:
		return snapshot.EvictionRefused
	case apierrors.HasStatusCause(err, "NodeCapacity"):
		return snapshot.NodeTooSmall
	case apierrors.HasStatusCause(err, "UnsupportedPlatform"):
		return snapshot.NodeUnsupported
	default:
		return snapshot.ResizeRefused
	}
}
