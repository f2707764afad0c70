package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/source/wire"
)

// off, as an address, turns a server off.
const off = "0"

type flags struct {
	metricsAddress, probeAddress string
	secureMetrics                bool
	leaderElect, enableWebhooks  bool
	watchNamespaces              namespaces
	workers, maxDecreases        int
	jitter                       time.Duration
	allowLoopback                bool
	limits                       wire.Limits
	sources                      sourceFlags
	upkeep                       upkeepFlags
	webhooks                     webhookFlags
	shard                        shardFlags
}

func defaultFlags() flags {
	return flags{
		upkeep:         upkeepFlags{fleetConfigMap: "attune-fleet-report", fleetInterval: 5 * time.Minute},
		metricsAddress: ":8080", secureMetrics: true, probeAddress: ":8081", enableWebhooks: true, workers: 4,
		limits: wire.Limits{}.WithDefaults(), webhooks: webhookFlags{address: ":9443", name: "attune", issue: true},
		shard: shardFlags{agentinfo.Shard{Count: 1}},
	}
}

// AddFlags defines the agent's flags. Parse them before Run.
func (a *Agent) AddFlags(set *pflag.FlagSet) {
	f := &a.flags
	f.sources.add(set)
	f.upkeep.add(set)
	f.webhooks.add(set)
	f.shard.add(set)
	set.StringVar(&f.metricsAddress, "metrics-bind-address", f.metricsAddress, "address of /metrics, or 0 for none")
	set.BoolVar(&f.secureMetrics, "metrics-secure", f.secureMetrics, "serve /metrics over HTTPS, and only to a token that may get that path")
	set.StringVar(&f.probeAddress, "health-probe-bind-address", f.probeAddress, "address of /healthz and /readyz, or 0 for none")
	set.BoolVar(&f.leaderElect, "leader-elect", f.leaderElect, "let only one of several replicas work")
	set.BoolVar(&f.enableWebhooks, "enable-webhooks", f.enableWebhooks, "serve the admission webhooks")
	set.Var(&f.watchNamespaces, "watch-namespaces", "comma-separated namespaces to work in (default all)")
	set.IntVar(&f.workers, "max-concurrent-reconciles", f.workers, "workloads, and policies, to work on at once")
	set.IntVar(&f.maxDecreases, "max-concurrent-decreases", f.maxDecreases, "workloads on their way down at once, over all shards (default 10, or a tenth of the workloads if that is more)")
	set.DurationVar(&f.jitter, "requeue-jitter", f.jitter, "longest random delay after a cooldown ends or a window opens")
	set.BoolVar(&f.allowLoopback, "allow-loopback-endpoints", f.allowLoopback, "allow a metrics backend on loopback, such as a proxy sidecar")
	set.DurationVar(&f.limits.Timeout, "prometheus-timeout", f.limits.Timeout, "time limit of one request to a metrics backend")
	set.Float64Var(&f.limits.QPS, "prometheus-qps", f.limits.QPS, "requests per second to each metrics backend")
	set.IntVar(&f.limits.Burst, "prometheus-burst", f.limits.Burst, "requests that may go out at once above that rate")
	set.IntVar(&f.limits.MaxSeries, "max-prometheus-series", f.limits.MaxSeries, "most series to read for one workload")
}

func (f *flags) check() error {
	var errs []error
	require := func(valid bool, name, rule, example string) {
		if !valid {
			errs = append(errs, fmt.Errorf("--%s must be %s, as in --%[1]s=%[3]s", name, rule, example))
		}
	}
	require(f.workers > 0, "max-concurrent-reconciles", "at least 1", "4")
	require(f.maxDecreases >= 0, "max-concurrent-decreases", "at least 1, or 0 for the default", "10")
	require(f.jitter >= 0, "requeue-jitter", "zero or more", "30s")
	require(f.limits.Timeout > 0, "prometheus-timeout", "above zero", "5m")
	require(f.limits.QPS > 0, "prometheus-qps", "above zero", "10")
	require(f.limits.Burst > 0, "prometheus-burst", "at least 1", "20")
	require(f.limits.MaxSeries > 0, "max-prometheus-series", "at least 1", "5000")
	return errors.Join(append(errs, f.sources.rules.Check(), f.upkeep.check(), f.shard.check(f.leaderElect))...)
}

// namespaces is a flag that takes commas, spaces and repeats.
type namespaces []string

func (n *namespaces) Set(list string) error {
	for _, name := range splitWords(list) {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is not a namespace's name; give names such as shop,billing, or none for all", name)
		}
		*n = append(*n, name)
	}
	slices.Sort(*n)
	*n = slices.Compact(*n)
	return nil
}

func (n *namespaces) String() string { return strings.Join(*n, ",") }

func (*namespaces) Type() string { return "names" }
