// Package measure is the agent's measure loop. It keeps each workload's evidence
// up to date, runs metric checks and watches for strain, beside the apply loop, which
// never waits for it. It writes nothing to the API server.
package measure

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Key names a record.
type Key = types.NamespacedName

// Options configures a Loop. The callbacks must not block, unless they say so.
type Options struct {
	// Source holds the dial guard, the limits, and the hook that is told of
	// each query.
	Source open.Options
	// Pods, if set, lists those of kube-system.
	Pods client.Reader
	// Wake is called when a record has a new measurement or a metric check's result.
	Wake func(Key)
	// Strained is called in its place when a watch's reading may be harm.
	Strained func(Key)
	// WatchFailed is called for each record whose watch could not be read.
	WatchFailed func(Key, usage.Cause)
	// LastWatched returns when the agent before this one stopped, or zero. It may block.
	LastWatched func(context.Context) time.Time
	// NonFinite is called for each answer in which a container's "cpu" or
	// "memory" had NaN or infinite points.
	NonFinite func(key Key, container, resource string)
	Log       logr.Logger
	Clock     clock.Clock
	// Quiet is how long, in real time, a backend waits for more registrations
	// before it reads. The default suits an API server.
	Quiet time.Duration
}

// Loop measures the workloads that are given to Track. It is a manager.Runnable,
// and all its other methods return at once.
type Loop struct {
	options Options
	// life is cancelled when Start returns. Work waits for started.
	life    context.Context //nolint:containedctx // Workers begin in Track, which has no context of its own.
	end     context.CancelFunc
	started chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex
	entries  map[Key]*entry
	backends map[open.Key]*backend
	checks   map[Key]map[string]*podCheck
	watches  map[Key]*watch
}

// entry is one record's measuring. Its window belongs to the backend's worker,
// and the rest is guarded by Loop.mu.
type entry struct {
	key     Key
	backend *backend
	window  *cache.Window

	request usage.Request
	// changed is set while latest is not yet from this request.
	changed bool
	latest  *snapshot.Measured
	// standIn is nil once there is a latest.
	standIn *standIn
	// readAt is when the backend is next asked. It is zero at first.
	readAt time.Time
	// retries counts the attempts in a row that gave nothing to act on.
	retries int
}

// New returns a Loop, which reads nothing until it is started.
func New(options Options) *Loop {
	options.Quiet = cmp.Or(options.Quiet, defaultQuiet)
	l := &Loop{
		options: options, started: make(chan struct{}),
		entries: map[Key]*entry{}, backends: map[open.Key]*backend{}, checks: map[Key]map[string]*podCheck{}, watches: map[Key]*watch{},
	}
	l.life, l.end = context.WithCancel(logr.NewContext(context.Background(), options.Log))
	return l
}

// Start runs until the context ends.
func (l *Loop) Start(ctx context.Context) error {
	close(l.started)
	<-ctx.Done()
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.running.Wait()
	return nil
}

// spawn runs work once the loop has started. The caller holds the lock.
func (l *Loop) spawn(work func()) {
	if l.life.Err() == nil {
		l.running.Go(func() {
			<-l.started
			work()
		})
	}
}

// Track registers a record's workload, or updates it. Call it on every pass: it
// does nothing if nothing that matters has changed.
func (l *Loop) Track(key Key, subject usage.Subject) { l.Resume(key, subject, nil) }

// Resume is Track for a record that another agent may have measured. See StandIn.
func (l *Loop) Resume(key Key, subject usage.Subject, stored *snapshot.Measured) {
	backendKey, shared := l.options.Source.Share(subject.Settings)
	request := subject.Request()
	request.Raises = slices.Clone(request.Raises)

	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[key]
	if e != nil {
		// An injected container comes and goes with a Job's pods, and its samples are read once.
		request.Containers = e.request.Containers.With(request.Containers.List()...)
	}
	switch {
	case e == nil || e.backend.key != backendKey || e.request.Spec != request.Spec && !request.Continues(e.request, l.options.Clock.Now()):
		b := l.acquire(backendKey, shared)
		l.drop(key)
		e = &entry{key: key, backend: b, window: cache.NewWindow(request.Spec), standIn: newStandIn(stored, request)}
		l.entries[key], b.entries[key] = e, e
	case outdates(request, e.request):
		e.latest = nil
		e.hurry()
	case len(request.Raises) == len(e.request.Raises) && maps.Equal(request.Startups, e.request.Startups):
		// Starts and nodes come and go often, and can wait for the next step's read.
		e.request = request
		return
	}
	e.request, e.changed = request, true
	signal(e.backend.signals)
}

// outdates reports whether evidence for the old request would mislead.
func outdates(request, old usage.Request) bool {
	isNew := func(raise v1alpha1.TemplateRaise) bool {
		return !slices.ContainsFunc(old.Raises, func(known v1alpha1.TemplateRaise) bool {
			return known.Container == raise.Container && known.Resource == raise.Resource && known.At.Unix() == raise.At.Unix()
		})
	}
	return request.Ambiguous != old.Ambiguous || request.CPUSurge != old.CPUSurge || request.MemorySurge != old.MemorySurge ||
		!slices.Equal(request.CPURisks, old.CPURisks) || !slices.Equal(request.MemoryRisks, old.MemoryRisks) ||
		slices.ContainsFunc(request.Raises, isNew)
}

// Latest returns a record's measurement, which must not be changed. It is nil
// until an attempt has ended under the settings last given to Track.
func (l *Loop) Latest(key Key) *snapshot.Measured {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.entries[key]; e != nil {
		return e.latest
	}
	return nil
}

// Untrack stops measuring a record and drops its samples, but keeps its watch and
// its metric checks. It is for a policy that is paused or invalid.
func (l *Loop) Untrack(key Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(key)
}

// Forget drops all that is held for a record.
func (l *Loop) Forget(key Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(key)
	l.dropWatch(key)
	delete(l.checks, key)
}

func (l *Loop) drop(key Key) {
	if e := l.entries[key]; e != nil {
		delete(l.entries, key)
		delete(e.backend.entries, key)
		l.release(e.backend)
	}
}

// acquire returns the backend for some settings, and keeps it until release.
// The caller holds the lock.
func (l *Loop) acquire(key open.Key, s *settings.Settings) *backend {
	b := l.backends[key]
	if b == nil {
		ctx, stop := context.WithCancel(l.life)
		b = &backend{
			loop: l, key: key, settings: s, stop: stop, entries: map[Key]*entry{}, watches: map[Key]*watch{},
			signals: make(chan struct{}, 1), watchSignals: make(chan struct{}, 1),
		}
		l.backends[key] = b
		l.spawn(func() {
			defer b.close()
			var workers sync.WaitGroup
			workers.Go(func() { b.run(ctx) })
			workers.Go(func() { b.runWatches(ctx) })
			workers.Wait()
		})
	}
	b.users++
	return b
}

func (l *Loop) release(b *backend) {
	if b.users--; b.users == 0 {
		delete(l.backends, b.key)
		b.stop()
	}
}
