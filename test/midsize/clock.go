package midsize

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// Step is how far Pass and Until move the clock at a time.
	Step = 5 * time.Minute
	// lull is how long nothing must happen for the agent to count as idle. It is longer
	// than the pauses of the kubelet and of the agent's limit on queries.
	lull        = 200 * time.Millisecond
	idleTimeout = 2 * time.Minute
)

// Now is the time of the agent and the kubelet. It runs at the real pace between jumps.
func (c *Cluster) Now() time.Time { return c.clock.Now() }

// Jump moves the clock on at once, with usage for the time skipped, and waits until the agent is idle.
func (c *Cluster) Jump(ctx context.Context, d time.Duration) error {
	if err := c.AwaitIdle(ctx); err != nil {
		return err
	}
	now := c.Now()
	if err := c.scraper.scrape(ctx, c.seenPods(), now, now.Add(d)); err != nil {
		return err
	}
	c.clock.Step(d)
	c.activity.begin()()
	return c.AwaitIdle(ctx)
}

// Pass lets time pass, a Step at a time.
func (c *Cluster) Pass(ctx context.Context, d time.Duration) error {
	for ; d > 0; d -= Step {
		if err := c.Jump(ctx, min(d, Step)); err != nil {
			return err
		}
	}
	return nil
}

// Until lets time pass, a Step at a time, until check returns nil. After limit it returns check's error.
func (c *Cluster) Until(ctx context.Context, limit time.Duration, check func() error) error {
	for end := c.Now().Add(limit); ; {
		err := check()
		if err == nil {
			return nil
		}
		if !c.Now().Before(end) {
			return fmt.Errorf("still, after %s on the cluster's clock: %w", limit, err)
		}
		if err := c.Jump(ctx, Step); err != nil {
			return err
		}
	}
}

// AwaitIdle waits for a lull in the agent's requests and in changes of pods. A busy machine
// has lulls too, so a test must still wait for the outcome that it wants.
func (c *Cluster) AwaitIdle(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, lull/10, idleTimeout, true, func(context.Context) (bool, error) {
		return c.activity.idleFor(lull) && !slices.ContainsFunc(c.seenPods(), awaitsKubelet), nil
	})
	if err != nil {
		err = fmt.Errorf("wait until the agent is idle: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(err, c.failure)
}

// awaitsKubelet is false on Kubernetes 1.33, which reports no observed generation.
func awaitsKubelet(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.Status.ObservedGeneration > 0 && pod.Status.ObservedGeneration < pod.Generation
}

// activity knows whether work is under way, and when the last ended.
type activity struct {
	mu    sync.Mutex
	open  int
	ended time.Time
}

func (a *activity) begin() (end func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.open, a.ended = a.open-1, time.Now()
	}
}

func (a *activity) idleFor(d time.Duration) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.open == 0 && time.Since(a.ended) >= d
}

// counted makes each request an activity until its answer begins, so a watch is none for long.
type counted struct {
	next     http.RoundTripper
	activity *activity
}

func (c counted) RoundTrip(r *http.Request) (*http.Response, error) {
	defer c.activity.begin()()
	return c.next.RoundTrip(r)
}
