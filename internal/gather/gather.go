// Package gather reads the cluster for the agent and the plugin alike. What it
// returns may share memory with a cache, and must not be changed.
package gather

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// maxParallelReads bounds one fan-out of requests to the API server.
const maxParallelReads = 16

// Gatherer reads through any client. With only Reader set it asks the API
// server, in parallel and with selectors.
type Gatherer struct {
	Reader client.Reader
	// Indexed says that Reader is a cache that has the Indexes.
	Indexed bool
	// NodeRequests, if set, replaces a list of each node's pods.
	NodeRequests func(node string) snapshot.Amounts
	// Cluster, if set, fills Snapshot.Cluster. See ReadCluster.
	Cluster func() workload.Cluster
	// Recent, if set, keeps settings for reuse. Each policy must then be a stored one.
	Recent *RecentSettings
	// StandIn, if set, takes the place of a cluster policy that may not be read. The agent must not set it.
	StandIn func(context.Context, *v1alpha1.AttuneWorkload) *v1alpha1.AttunePolicy
	// RecentNodes, if set, keeps AllNodes for reuse.
	RecentNodes *RecentNodes

	recentSurges recentSurges
}

// Inputs returns a policy with the defaults that bear on it. A defaults kind
// that is not installed has no objects. One that is forbidden is an error, and
// the rest is returned with it.
func (g *Gatherer) Inputs(ctx context.Context, policy *v1alpha1.AttunePolicy) (settings.Inputs, error) {
	var namespace v1alpha1.AttuneNamespaceDefaultsList
	var cluster v1alpha1.AttuneDefaultsList
	var namespaceErr, clusterErr error
	g.together(
		func() {
			namespaceErr = g.list(ctx, "AttuneNamespaceDefaults", &namespace, client.InNamespace(policy.Namespace))
		},
		func() { clusterErr = g.list(ctx, "AttuneDefaults", &cluster) },
	)
	in := settings.Inputs{Policy: policy, NamespaceDefaults: namespace.Items, ClusterDefaults: cluster.Items}
	for _, err := range []error{namespaceErr, clusterErr} {
		if err != nil && !meta.IsNoMatchError(err) {
			return in, err
		}
	}
	return in, nil
}

// Settings resolves a policy. The error is settings.Errors for invalid ones, and
// a *ReadError when defaults cannot be read.
func (g *Gatherer) Settings(ctx context.Context, policy *v1alpha1.AttunePolicy) (*settings.Settings, error) {
	in, err := g.Inputs(ctx, policy)
	if err != nil {
		return nil, err
	}
	return g.Recent.Resolve(in)
}

func (g *Gatherer) get(ctx context.Context, kind string, key client.ObjectKey, into client.Object) error {
	if err := g.Reader.Get(ctx, key, into, client.UnsafeDisableDeepCopy); err != nil {
		return &ReadError{Action: fmt.Sprintf("read %s %s", kind, key.Name), Err: err}
	}
	return nil
}

func (g *Gatherer) list(ctx context.Context, plural string, into client.ObjectList, opts ...client.ListOption) error {
	if err := g.Reader.List(ctx, into, append(opts, client.UnsafeDisableDeepCopy)...); err != nil {
		return &ReadError{Action: "list " + plural, Err: noMatchIfNotFound(plural, err)}
	}
	return nil
}

// together runs reads side by side, unless they come from memory.
func (g *Gatherer) together(reads ...func()) {
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for _, read := range reads {
		if g.Indexed {
			read()
			continue
		}
		group.Go(func() error { read(); return nil })
	}
	_ = group.Wait() // each read keeps its own error
}
