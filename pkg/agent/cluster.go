package agent

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
)

// clusterRefresh is how soon an upgrade of the API server is noticed.
const clusterRefresh = time.Minute

// clusterWatch keeps what the API server can resize up to date.
type clusterWatch struct {
	api    rest.Interface
	latest atomic.Pointer[workload.Cluster]
	// sizesNewPods is set while the sizing webhook is installed, and this agent serves it.
	sizesNewPods atomic.Bool
	changed      func()
}

func newClusterWatch(ctx context.Context, config *rest.Config) (*clusterWatch, error) {
	api, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("create the discovery client: %w", err)
	}
	c := &clusterWatch{api: api.RESTClient()}
	cluster, err := gather.ReadCluster(ctx, c.api)
	if err != nil {
		return nil, fmt.Errorf("cannot use the API server at %s; check --kubeconfig, or the pod's network and ServiceAccount: %w", config.Host, err)
	}
	c.latest.Store(&cluster)
	return c, nil
}

func (c *clusterWatch) current() workload.Cluster {
	cluster := *c.latest.Load()
	cluster.NoSizingWebhook = !c.sizesNewPods.Load()
	return cluster
}

func (c *clusterWatch) setSizingWebhook(installed bool) {
	if c.sizesNewPods.Swap(installed) != installed {
		c.changed()
	}
}

// Start keeps the last answer through an outage.
func (c *clusterWatch) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if cluster, err := gather.ReadCluster(ctx, c.api); err == nil && *c.latest.Swap(&cluster) != cluster {
			c.changed()
		}
	}, clusterRefresh)
	return nil
}

// NeedLeaderElection is false, so that a standby takes over with a recent answer.
func (*clusterWatch) NeedLeaderElection() bool { return false }
