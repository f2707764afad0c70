package open

import (
	"context"
	"sync/atomic"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/discover"
)

// Discovers reports whether the settings leave their server to discovery.
func Discovers(s *settings.Settings) bool {
	return s.Metrics.Backend == settings.BackendPrometheus && s.Metrics.Prometheus.Address == ""
}

// Locals holds the namespaces that have a candidate which serves only them. Each
// gets a source of its own. The zero value, like nil, holds none.
type Locals struct {
	namespaces atomic.Pointer[map[string]bool]
}

func (l *Locals) has(namespace string) bool {
	if l == nil {
		return false
	}
	known := l.namespaces.Load()
	return known != nil && (*known)[namespace]
}

func (l *Locals) note(found []discover.Candidate) {
	if l == nil {
		return
	}
	namespaces := map[string]bool{}
	for _, c := range found {
		if !c.Trusted {
			namespaces[c.Service.Namespace] = true
		}
	}
	l.namespaces.Store(&namespaces)
}

// FindLocals is for a caller that shares sources before it has opened one.
func (o Options) FindLocals(ctx context.Context) *Locals {
	locals := &Locals{}
	if route, err := o.routeTo(ctx, ""); err == nil && route.Address == "" && o.Cluster != nil {
		found, _ := discover.Find(ctx, o.Cluster, o.Discovery) // Opening a source reports the error.
		locals.note(found)
	}
	return locals
}
