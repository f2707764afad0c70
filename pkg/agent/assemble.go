package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/apply"
	"attune.io/attune/pkg/agent/internal/brake"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/election"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/heartbeat"
	"attune.io/attune/pkg/agent/internal/policy"
	"attune.io/attune/pkg/agent/internal/scrape"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// dependencyRetry lets a new CRD or permission be noticed within 20 seconds.
const dependencyRetry = 10 * time.Second

// parts holds what the agent's loops share.
type parts struct {
	*Agent

	manager  manager.Manager
	cache    *cache.Cache
	cluster  *clusterWatch
	gatherer *gather.Gatherer
	requests apply.NodeRequests
	brake    *brake.Brake
	// tally is nil except on the shard that reports on the whole cluster.
	tally     *policy.Tally
	events    events.Publisher
	metrics   *telemetry.Metrics
	progress  *heartbeat.Progress
	heartbeat *heartbeat.Writer
	keepers   keepers
	endpoint  scrape.Endpoint
}

// steps each add one thing to the manager.
var steps = []func(*parts) error{
	(*parts).addPolicyLoop,
	(*parts).addWorkloadLoops,
	(*parts).addExportLoops,
	(*parts).addWebhooks,
	(*parts).addMonitoring,
	(*parts).addFleetReport,
	(*parts).addClusterPolicySeed,
	(*parts).addHeartbeat,
	(*parts).addProbes,
	(*parts).addMetricsServer,
}

func (a *Agent) assemble(ctx context.Context, config *rest.Config) (*parts, error) {
	p := &parts{Agent: a, metrics: telemetry.New(), progress: &heartbeat.Progress{Now: time.Now}}
	p.brake = brake.New(brake.Options{Max: a.flags.maxDecreases, Shard: a.flags.shard.Shard, Clock: a.Clock})
	if a.flags.shard.Index == 0 {
		p.tally = &policy.Tally{}
	}
	var err error
	if p.cluster, err = newClusterWatch(ctx, config); err != nil {
		return nil, err
	}
	if err := p.newManager(config); err != nil {
		return nil, err
	}
	p.gatherer = &gather.Gatherer{
		Reader: p.cache, Indexed: true, NodeRequests: p.requests.Of, Cluster: p.cluster.current, Recent: gather.NewRecentSettings(),
		RecentNodes: &gather.RecentNodes{},
	}
	p.events = events.Publisher{Recorder: p.manager.GetEventRecorder(workload.FieldManager), NotInDefault: !p.cache.Watches(corev1.NamespaceDefault)}
	if err := errors.Join(
		p.cache.Subscribe(&corev1.Pod{}, p.requests.Observe), p.cache.Subscribe(&v1alpha1.AttunePolicy{}, p.metrics.ObservePolicy),
		p.cache.Subscribe(&corev1.Node{}, p.gatherer.RecentNodes.Observe),
		p.cache.Subscribe(&v1alpha1.AttuneWorkload{}, p.observeRecord),
		p.cache.Subscribe(&v1alpha1.AttuneClusterPolicy{}, p.metrics.ObserveClusterPolicy),
		p.manager.Add(p.cache), p.manager.Add(p.cluster),
	); err != nil {
		return nil, err
	}
	for _, add := range steps {
		if err := add(p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// newManager makes a manager whose client reads from the cache.
func (p *parts) newManager(config *rest.Config) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return fmt.Errorf("register the kinds: %w", err)
	}
	live, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return fmt.Errorf("create the client: %w", err)
	}
	p.cache, err = cache.New(config, cache.Options{
		Scheme: scheme, Kinds: cachedKinds(p.requests.ObserveOtherShard, p.metrics.ObserveOtherShardPolicy, p.observeOtherShardRecord),
		Live: live, Retry: dependencyRetry,
		Namespaces: p.flags.watchNamespaces, Stores: p.flags.shard.Drives,
	})
	if err != nil {
		return err
	}
	lock, err := election.NewLock(config, p.Namespace, podName(), p.flags.shard.Shard, p.Logger)
	if err != nil {
		return err
	}
	p.manager, err = manager.New(config, manager.Options{
		Scheme:      scheme,
		Logger:      p.Logger,
		BaseContext: func() context.Context { return logr.NewContext(context.Background(), p.Logger) },
		Client:      client.Options{FieldOwner: workload.FieldManager, Cache: &client.CacheOptions{Reader: p.cache, Unstructured: true}},
		// Its server would serve only the global registry.
		Metrics:                metricsserver.Options{BindAddress: off},
		HealthProbeBindAddress: p.flags.probeAddress,
		// One process may run several agents.
		Controller:                          ctrlconfig.Controller{SkipNameValidation: new(true), Logger: p.Logger},
		LeaderElection:                      p.flags.leaderElect,
		LeaderElectionID:                    lock.LeaseMeta.Name,
		LeaderElectionResourceLockInterface: lock,
		LeaderElectionReleaseOnCancel:       true,
	})
	if err != nil {
		return fmt.Errorf("create the manager: %w", err)
	}
	return nil
}

func (p *parts) observeRecord(old, current client.Object) {
	if p.brake.Observe(old, current); p.tally != nil {
		p.tally.Observe(old, current)
	}
}

func (p *parts) observeOtherShardRecord(key string, current client.Object) {
	if p.brake.ObserveOtherShard(key, current); p.tally != nil {
		p.tally.ObserveOtherShard(key, current)
	}
}
