package measure

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

var (
	server *prom.Server
	// start is half a minute past a step.
	start      = time.Now().Truncate(time.Hour).Add(-2*time.Hour + 30*time.Second)
	namespaces atomic.Int64
)

func TestMain(m *testing.M) { os.Exit(prom.RunTests(m, &server)) }

// rig is a loop with a fake clock, on a real Prometheus whose line can be cut.
type rig struct {
	*testing.T
	*Loop

	clock     *clocktesting.FakeClock
	namespace string
	settings  *settings.Settings
	// lastWatched is when an earlier agent stopped.
	lastWatched time.Time

	down                       atomic.Bool
	queries, closed, hung      atomic.Int64
	watchFailures              atomic.Int64
	wakes, strained, nonFinite sync.Map
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, clock: clocktesting.NewFakeClock(start), namespace: fmt.Sprint("shop-", namespaces.Add(1)), settings: settings.BuiltIn()}
	r.settings.Metrics.Prometheus.Address = server.URL
	r.Loop = New(Options{
		Source: open.Options{
			Route:  func(context.Context, string) (open.Route, error) { return open.Route{Transport: r}, nil },
			Limits: wire.Limits{QPS: 1e6},
		},
		Wake:        func(key Key) { r.wakes.Store(key, true) },
		Strained:    func(key Key) { r.strained.Store(key, true) },
		WatchFailed: func(Key, usage.Cause) { r.watchFailures.Add(1) },
		NonFinite:   func(_ Key, container, resource string) { r.nonFinite.Store(container+"/"+resource, true) },
		LastWatched: func(context.Context) time.Time { return r.lastWatched },
		Clock:       r.clock, Quiet: time.Millisecond,
	})
	return r
}

func (r *rig) run() {
	var running sync.WaitGroup
	running.Go(func() { _ = r.Start(r.Context()) })
	r.Cleanup(running.Wait)
}

// RoundTrip never answers a request whose address has a query string.
func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.RawQuery != "" {
		r.hung.Add(1)
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	r.queries.Add(1)
	if r.down.Load() {
		return nil, io.EOF
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (r *rig) CloseIdleConnections() { r.closed.Add(1) }

func podOf(name string) string { return name + "-7d9c8b6f54-x2x4z" }

func (r *rig) add(name string, u prom.Usage) {
	u.Namespace, u.Pod, u.Container, u.From = r.namespace, podOf(name), "app", start.Add(-3*time.Hour)
	server.AddUsage(r.T, u)
}

var steady = prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi)}

func (r *rig) key(name string) Key { return Key{Namespace: r.namespace, Name: "deployment-" + name} }

func (r *rig) subject(name string) usage.Subject {
	w, err := workload.From(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: name}})
	if err != nil {
		r.Fatal(err)
	}
	own := *r.settings
	return usage.Subject{Settings: &own, Workload: w, PodNames: usage.PodNamesOf(w, nil)}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	deadline, poll := time.After(time.Minute), time.Tick(time.Millisecond)
	for !holds() {
		select {
		case <-deadline:
			r.Fatalf("gave up waiting for %s", what)
		case <-poll:
		}
	}
}

func (r *rig) awaitWake(name string) {
	r.Helper()
	r.eventually("a wake for "+name, func() bool {
		_, woken := r.wakes.LoadAndDelete(r.key(name))
		return woken
	})
}

// next waits for a wake, after which the measurement must be in a given state.
func (r *rig) next(name string, want v1alpha1.MeasurementState) *snapshot.Measured {
	r.Helper()
	r.awaitWake(name)
	got := r.Latest(r.key(name))
	if got == nil || got.State != want {
		r.Fatalf("%s: got %+v, want %s", name, got, want)
	}
	return got
}

// skipToNextRead moves the clock to a workload's next read, and says how far.
func (r *rig) skipToNextRead(name string) (wait time.Duration) {
	r.Helper()
	r.eventually("the next read to be planned", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		wait = r.entries[r.key(name)].readAt.Sub(r.clock.Now())
		return wait > 0
	})
	r.clock.Step(wait)
	return wait
}
