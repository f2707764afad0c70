package datadog

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"k8s.io/utils/ptr"
)

const (
	// shortWait is waited for. A longer one fails the read, which frees the worker.
	shortWait = 10 * time.Second
	// maxWait bounds the harm of a wrong header.
	maxWait = time.Hour
)

// quota keeps requests back until Datadog's rate limit resets, since the whole
// organisation may share it.
type quota struct {
	now      func() time.Time
	resetsAt atomic.Pointer[time.Time]
}

func (q *quota) note(response *http.Response) {
	if response.StatusCode != http.StatusTooManyRequests && response.Header.Get("X-RateLimit-Remaining") != "0" {
		return
	}
	// Unlike most services' header of this name, it holds seconds to wait.
	if seconds, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 32); err == nil {
		q.resetsAt.Store(new(q.now().Add(min(time.Duration(seconds)*time.Second, maxWait))))
	}
}

func (q *quota) wait() time.Duration {
	return max(0, ptr.Deref(q.resetsAt.Load(), time.Time{}).Sub(q.now()))
}

func (q *quota) spent() bool { return q.wait() > 0 }

func (q *quota) await(ctx context.Context) error {
	wait := q.wait()
	if wait <= shortWait {
		select {
		case <-time.After(wait):
			return nil
		case <-ctx.Done():
			if wait == 0 {
				return nil // The request will report the context's end.
			}
		}
	}
	return refusal(http.StatusTooManyRequests, errors.New("the rate limit resets in "+wait.Round(time.Second).String()))
}
