package webhook

import (
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
)

const (
	// A controller whose pod is refused tries again at once, and then more slowly.
	minAttempts = 3
	// creationTimeout is how long a pod that was created may take to reach the cache.
	creationTimeout = 5 * time.Second
	// attemptsKept is longer than the controllers' longest wait between tries, 1000 seconds.
	attemptsKept = 20 * time.Minute
)

// attempts notices sized pods that are never created. Admission rules run after this
// webhook and may refuse the size, and most controllers report that only in an event.
type attempts struct {
	mu      sync.Mutex
	byOwner map[types.UID]streak
	sweptAt time.Time
}

// streak is the pods of one controller that were sized since one was last seen to exist.
type streak struct {
	first, last time.Time
	count       int
}

func ownerOf(pod *corev1.Pod) types.UID {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return owner.UID
	}
	return ""
}

func (a *attempts) add(pod *corev1.Pod, now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byOwner == nil {
		a.byOwner = map[types.UID]streak{}
	}
	if now.Sub(a.sweptAt) > attemptsKept {
		a.sweptAt = now
		maps.DeleteFunc(a.byOwner, func(_ types.UID, s streak) bool { return now.Sub(s.last) > attemptsKept })
	}
	s := a.byOwner[ownerOf(pod)]
	if now.Sub(s.last) > attemptsKept {
		s = streak{first: now}
	}
	a.byOwner[ownerOf(pod)] = streak{first: s.first, last: now, count: s.count + 1}
}

// refused reports whether the pod's controller keeps trying, and none of its sized pods
// exists. That then holds until attemptsKept after the last pod that was sized.
func (a *attempts) refused(pod *corev1.Pod, now time.Time, list func() ([]*workload.Pod, error)) bool {
	owner := ownerOf(pod)
	a.mu.Lock()
	s := a.byOwner[owner]
	a.mu.Unlock()
	if s.count < minAttempts || now.Sub(s.first) < creationTimeout || now.Sub(s.last) > attemptsKept {
		return false
	}
	pods, err := list()
	if err != nil {
		return false
	}
	since := s.first.Truncate(time.Second)
	if !slices.ContainsFunc(pods, func(other *workload.Pod) bool { return ownerOf(other.Pod) == owner && sizedSince(other, since) }) {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.byOwner, owner)
	return false
}

// sizedSince goes by the times that the agent wrote, since the API server has another clock.
func sizedSince(pod *workload.Pod, since time.Time) bool {
	return trial.ReadInitialSize(pod.Annotations) != nil &&
		(pod.Trial != nil && !pod.Trial.At.Before(since) || pod.Boost != nil && !pod.Boost.At.Before(since))
}
