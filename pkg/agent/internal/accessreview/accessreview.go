// Package accessreview asks the API server what the agent may do, so that a missing
// permission is known before a request fails, and a new one without a restart.
package accessreview

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"attune.io/attune/internal/permission"
)

const (
	// refusalLife and grantLife are how long an answer is used. Someone is waiting for a refusal to end.
	refusalLife = 10 * time.Second
	grantLife   = time.Minute
	// timeout is short, since the first question is asked in a pass that may have a revert to make.
	timeout = 2 * time.Second
)

// Refused asks whether each way to meet a need is refused. Every user may ask that.
func Refused(ctx context.Context, api client.Writer, need permission.Need) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, way := range need.Ways() {
		if refused, err := partlyRefused(ctx, api, way); !refused {
			return false, err
		}
	}
	return true, nil
}

func partlyRefused(ctx context.Context, api client.Writer, need permission.Need) (bool, error) {
	for _, request := range need.Requests() {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &request}}
		if err := api.Create(ctx, review); err != nil || !review.Status.Allowed {
			return err == nil, err
		}
	}
	return false, nil
}

// Watch keeps the answers to the needs of one loop's objects up to date.
type Watch struct {
	api   client.Writer
	clock clock.PassiveClock

	mu      sync.Mutex
	needs   map[client.ObjectKey][]permission.Need
	answers map[permission.Need]answer
}

type answer struct {
	refused bool
	expires time.Time
}

// NewWatch returns a watch, whose answers stand still unless its Waking runs.
func NewWatch(api client.Writer, clock clock.PassiveClock) *Watch {
	return &Watch{api: api, clock: clock, needs: map[client.ObjectKey][]permission.Need{}, answers: map[permission.Need]answer{}}
}

// Missing replaces an object's needs, and returns those that are refused. One that
// could not be asked about is not: the request itself then gets the answer.
func (w *Watch) Missing(ctx context.Context, key client.ObjectKey, needs []permission.Need) (missing []permission.Need) {
	if len(needs) == 0 {
		w.Forget(key)
		return nil
	}
	w.mu.Lock()
	w.needs[key] = needs
	w.mu.Unlock()
	for _, need := range needs {
		last, known := w.last(need)
		if !known {
			last = w.ask(ctx, need, last)
			w.mu.Lock()
			// The first answer stands, so that no two objects are left with different ones.
			if first, raced := w.answers[need]; raced {
				last = first
			}
			w.answers[need] = last
			w.mu.Unlock()
		}
		if last.refused {
			missing = append(missing, need)
		}
	}
	return missing
}

// Forget drops an object's needs.
func (w *Watch) Forget(key client.ObjectKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.needs, key)
}

func (w *Watch) last(need permission.Need) (answer, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last, known := w.answers[need]
	return last, known
}

// ask keeps the last answer through an outage.
func (w *Watch) ask(ctx context.Context, need permission.Need, last answer) answer {
	switch refused, err := Refused(ctx, w.api, need); {
	case err != nil:
		return answer{last.refused, w.clock.Now().Add(refusalLife)}
	case refused:
		return answer{true, w.clock.Now().Add(refusalLife)}
	default:
		return answer{false, w.clock.Now().Add(grantLife)}
	}
}

// Waking returns the task that asks again, one question at a time, and wakes each object whose answer has changed.
func (w *Watch) Waking(wake func(client.ObjectKey)) manager.RunnableFunc {
	return func(ctx context.Context) error {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			for need, last := range w.expired() {
				for _, key := range w.store(need, w.ask(ctx, need, last)) {
					wake(key)
				}
			}
		}, time.Second)
		return nil
	}
}

// expired returns the answers to renew, and drops those that no object needs.
func (w *Watch) expired() map[permission.Need]answer {
	w.mu.Lock()
	defer w.mu.Unlock()
	needed, now := sets.New[permission.Need](), w.clock.Now()
	for _, needs := range w.needs {
		needed.Insert(needs...)
	}
	maps.DeleteFunc(w.answers, func(need permission.Need, _ answer) bool { return !needed.Has(need) })
	expired := maps.Clone(w.answers)
	maps.DeleteFunc(expired, func(_ permission.Need, a answer) bool { return a.expires.After(now) })
	return expired
}

// store returns the objects for which the answer is news.
func (w *Watch) store(need permission.Need, next answer) (concerned []client.ObjectKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := w.answers[need].refused != next.refused
	if w.answers[need] = next; !changed {
		return nil
	}
	for key, needs := range w.needs {
		if slices.Contains(needs, need) {
			concerned = append(concerned, key)
		}
	}
	return concerned
}
