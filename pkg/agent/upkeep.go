package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/agent/internal/fleet"
	"attune.io/attune/pkg/agent/internal/ledger"
	"attune.io/attune/pkg/agent/internal/monitoring"
	"attune.io/attune/pkg/agent/internal/policy"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These objects need no kubebuilder:rbac markers: the chart grants each by name,
// and only when its value is on.

// upkeepFlags says which objects the agent keeps in its own namespace.
type upkeepFlags struct {
	monitoringConfigMaps         words
	clusterPolicyConfigMap       string
	fleetReport                  bool
	fleetConfigMap, fleetCluster string
	fleetInterval                time.Duration
}

func (f *upkeepFlags) add(set *pflag.FlagSet) {
	set.Var(&f.monitoringConfigMaps, "monitoring-configmaps",
		"ConfigMaps in the agent's namespace, each with a ServiceMonitor or PrometheusRule to apply once its CRD exists")
	set.StringVar(&f.clusterPolicyConfigMap, "cluster-policy-configmap", f.clusterPolicyConfigMap,
		"a ConfigMap in the agent's namespace, with an AttuneClusterPolicy to create once its CRD exists")
	set.BoolVar(&f.fleetReport, "fleet-report-enabled", f.fleetReport, "keep a summary of all policies in a ConfigMap in the agent's namespace")
	set.StringVar(&f.fleetConfigMap, "fleet-report-configmap", f.fleetConfigMap, "name of that ConfigMap")
	set.StringVar(&f.fleetCluster, "fleet-report-cluster", f.fleetCluster, "this cluster's name in that report")
	set.DurationVar(&f.fleetInterval, "fleet-report-interval", f.fleetInterval, "time between updates of that report")
}

func (f *upkeepFlags) check() error {
	var errs []error
	if f.fleetInterval < time.Second {
		errs = append(errs, errors.New("--fleet-report-interval must be at least a second, as in --fleet-report-interval=5m"))
	}
	requireName := func(flag, name string) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			errs = append(errs, fmt.Errorf("--%s: %q is not a ConfigMap's name; give one in lower case, without its namespace", flag, name))
		}
	}
	requireName("fleet-report-configmap", f.fleetConfigMap)
	if f.clusterPolicyConfigMap != "" {
		requireName("cluster-policy-configmap", f.clusterPolicyConfigMap)
	}
	for _, name := range f.monitoringConfigMaps {
		requireName("monitoring-configmaps", name)
	}
	return errors.Join(errs...)
}

// keepers keep the objects. The fleet report's is nil when it is off.
type keepers struct {
	monitoring *monitoring.Keeper
	fleet      *fleet.Publisher
	ledger     *ledger.Keeper
}

func (k *keepers) upkeep() []agentinfo.Upkeep {
	all := slices.Concat(k.monitoring.Upkeep(), k.ledger.Upkeep())
	if k.fleet == nil {
		return all
	}
	return append(all, k.fleet.Upkeep()...)
}

// addMonitoring runs even with nothing to keep, to report the operator's kinds.
func (p *parts) addMonitoring() error {
	p.keepers.monitoring = &monitoring.Keeper{
		Live: p.manager.GetAPIReader(), Writer: p.manager.GetClient(), Discovery: p.cluster.api,
		Namespace: p.Namespace, ConfigMaps: p.flags.upkeep.monitoringConfigMaps, Period: dependencyRetry,
	}
	return p.manager.Add(p.keepers.monitoring)
}

func (p *parts) addFleetReport() error {
	f := &p.flags.upkeep
	// It covers all namespaces, so one shard writes it.
	if !f.fleetReport || p.flags.shard.Index > 0 {
		return nil
	}
	p.keepers.fleet = fleet.New(fleet.Options{
		Live: p.manager.GetAPIReader(), Writer: p.manager.GetClient(), Clock: p.Clock, Namespaces: p.flags.watchNamespaces,
		ConfigMap: client.ObjectKey{Namespace: p.Namespace, Name: f.fleetConfigMap}, Cluster: f.fleetCluster, Interval: f.fleetInterval,
		Reaches: func(wide *v1alpha1.AttuneClusterPolicy) bool { return policy.Reaches(wide, p.cache, p.Namespace) },
	}, p.metrics.Registry)
	return p.manager.Add(p.keepers.fleet)
}

func (p *parts) addClusterPolicySeed() error {
	name := p.flags.upkeep.clusterPolicyConfigMap
	if name == "" || p.flags.shard.Index > 0 {
		return nil
	}
	return p.manager.Add(&policy.Seed{
		Live: p.manager.GetAPIReader(), Writer: p.manager.GetClient(), ConfigMap: client.ObjectKey{Namespace: p.Namespace, Name: name}, Period: dependencyRetry,
	})
}
