package measure

import (
	"context"
	"maps"
	"time"

	"attune.io/attune/internal/usage"
)

// oneClusterTTL is how long a shared store is trusted to hold no other cluster.
const oneClusterTTL = time.Hour

// openForTenants is open for the reads whose results a tenant gets to see. A namespace's
// name confines those only within one cluster.
func (b *backend) openForTenants(ctx context.Context) (usage.Source, error) {
	source, err := b.open(ctx)
	counter, able := source.(usage.ClusterCounter)
	if err != nil || !able || !b.loop.options.Source.Rules.Shares(b.settings) {
		return source, err
	}
	now := b.loop.options.Clock.Now()
	if until := b.oneClusterUntil.Load(); until != nil && now.Before(*until) {
		return source, nil
	}
	clusters, err := counter.Clusters(ctx, b.settings.Metrics.Boundary, now)
	switch {
	case len(clusters) > 1:
		return nil, &usage.Error{
			Cause: usage.CauseManyClusters, Problem: "the store holds several clusters, whose namespaces may have the same names, and no administrator has picked this one",
			Fix: "give this cluster's " + clusters[1].Label + " label under metricsSource.prometheus.matchers in an AttuneDefaults",
		}
	case err == nil:
		b.oneClusterUntil.Store(new(now.Add(oneClusterTTL)))
	case usage.AsError(err).Cause != usage.CausePartial:
		return nil, err
	}
	return source, nil
}

// openForWatch spares the watch that check unless a tenant has picked the cluster. Otherwise
// the pod's own series come too, and another cluster's pod of that name fails the read.
func (b *backend) openForWatch(ctx context.Context) (usage.Source, error) {
	if m := &b.settings.Metrics; maps.Equal(m.Prometheus.Matchers, m.Boundary.Matchers) {
		return b.open(ctx)
	}
	return b.openForTenants(ctx)
}
