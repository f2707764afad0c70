package measure

import (
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

// WatchRequest says which of a record's containers to watch, and through what.
type WatchRequest struct {
	usage.Watched

	Source settings.Watch
	// SourceErr says why there is no Source.
	SourceErr error
	// Inherited is set if the record shows a watch already, which may be an earlier agent's.
	Inherited bool
	// BlindSince, if set, is the start of an outage that an earlier agent may have seen.
	BlindSince time.Time
}

// watch is one record's watch. It is guarded by Loop.mu.
type watch struct {
	key Key
	// backend is nil while there is no source.
	backend  *backend
	sampling usage.Sampling
	// substitute is set if the backend stands in for one whose credentials are gone.
	substitute bool
	watched    usage.Watched

	// readings and err are the last read's. Both are nil before the first.
	readings strain.Readings
	err      error
	// readAt is when the backend is next asked. It is zero at first.
	readAt  time.Time
	retries int
	backlog backlog
}

// Watch starts reading a record's strain, or updates what is read. Call it on every
// pass that wants it.
func (l *Loop) Watch(key Key, request WatchRequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w, s, owed := l.watches[key], request.Source.Settings, backlog{inherited: request.Inherited, readTo: request.BlindSince}
	if w != nil {
		owed = w.backlog
	}
	switch {
	case w != nil && w.backend != nil && (request.SourceErr != nil || request.Source.Substitute && !w.substitute):
		// The source that the policy named is better than none, or than a substitute.
	case request.SourceErr != nil:
		if w == nil {
			l.options.WatchFailed(key, usage.CauseConfig)
		}
		w = &watch{key: key, err: request.SourceErr, backlog: owed}
		l.watches[key] = w
	default:
		backendKey, shared := l.options.Source.Share(s)
		sampling := usage.Sampling{Step: s.Metrics.QueryStep, RateWindow: s.Metrics.RateWindow}
		if w == nil || w.backend == nil || w.backend.key != backendKey || w.sampling != sampling {
			b := l.acquire(backendKey, shared)
			l.dropWatch(key)
			w = &watch{key: key, backend: b, sampling: sampling, backlog: owed}
			l.watches[key], b.watches[key] = w, w
			signal(b.watchSignals)
		}
		w.substitute = request.Source.Substitute
	}
	w.watched = request.Watched
}

// Unwatch ends a record's watch.
func (l *Loop) Unwatch(key Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dropWatch(key)
}

func (l *Loop) dropWatch(key Key) {
	w := l.watches[key]
	delete(l.watches, key)
	if w != nil && w.backend != nil {
		delete(w.backend.watches, key)
		l.release(w.backend)
	}
}

// Strain returns a record's latest readings, which must not be changed, or why the
// last read failed. Both are nil until a read has ended.
func (l *Loop) Strain(key Key) (strain.Readings, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w := l.watches[key]; w != nil {
		return w.readings, w.err
	}
	return nil, nil
}
