package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	apiversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/reach"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/ui"
)

// Cluster is all that a report may read. It is live, or saved in a file.
type Cluster struct {
	// Context is the kubeconfig context's name.
	Context string
	// Namespace is the one from -n, else the context's.
	Namespace string
	// Connection is what a printed command needs to reach this cluster.
	Connection ui.Connection
	Reader     client.Reader
	// Now is the clock, or the time at which the cluster was saved.
	Now func() time.Time
	// Version asks the API server.
	Version func(context.Context) (*apiversion.Info, error)
	// Resizing asks the API server what it can resize.
	Resizing func(context.Context) (workload.Cluster, error)

	// Client and Config are nil for a saved cluster.
	Client client.Client
	Config *rest.Config
	// queryTimeout is --request-timeout, or zero.
	queryTimeout time.Duration
}

// An unreachable cluster fails within seconds, and a large list gets longer.
const (
	dialTimeout    = 4 * time.Second
	requestTimeout = 30 * time.Second
)

// flagsLock guards the swap of the context flag, for reports on many clusters.
var flagsLock sync.Mutex

func (s *Session) connect(_ context.Context, name string) (*Cluster, error) {
	cluster, err := s.load(name)
	if err != nil {
		return nil, err
	}
	config := cluster.Config
	config.UserAgent = "kubectl-attune/" + version.String()
	config.QPS = -1
	cluster.queryTimeout, config.Timeout = config.Timeout, cmp.Or(config.Timeout, requestTimeout)
	config.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	config.WarningHandler = warnings{s}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	direct, err := client.New(config, client.Options{HTTPClient: httpClient, Scheme: Scheme(), Mapper: guessingMapper{}})
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	server, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	cluster.Client = kindAware{direct}
	cluster.Reader, cluster.Now = cluster.Client, s.Now
	cluster.Version = func(ctx context.Context) (*apiversion.Info, error) { return readVersion(ctx, server.RESTClient()) }
	cluster.Resizing = func(ctx context.Context) (workload.Cluster, error) {
		return gather.ReadCluster(ctx, server.RESTClient())
	}
	return cluster, nil
}

// load reads the kubeconfig.
func (s *Session) load(name string) (*Cluster, error) {
	flagsLock.Lock()
	defer flagsLock.Unlock()
	defer func(flag string) { *s.Flags.Context = flag }(*s.Flags.Context)
	*s.Flags.Context = cmp.Or(name, *s.Flags.Context)

	loader := s.Flags.ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	cluster := &Cluster{Context: cmp.Or(*s.Flags.Context, raw.CurrentContext)}
	if cluster.Context != "" && raw.Contexts[cluster.Context] == nil {
		return nil, Problemf("the kubeconfig has no context %q", cluster.Context).Fixf("Choose one with --context.").
			Run(verdict.Kubectl("config", "get-contexts")).Suggest(cluster.Context, slices.Collect(maps.Keys(raw.Contexts)), "%q")
	}
	cluster.Config, err = loader.ClientConfig()
	// With nothing configured, client-go would try localhost:8080.
	unconfigured := err == nil && cluster.Context == "" && *s.Flags.APIServer == "" &&
		cluster.Config.Host == clientcmd.ClusterDefaults.Server
	if unconfigured || clientcmd.IsEmptyConfig(err) {
		return nil, Problemf("no cluster is configured").
			Fixf("Set KUBECONFIG, pass --kubeconfig, or choose a context with %s.", verdict.Kubectl("config", "use-context"))
	}
	if err == nil {
		cluster.Namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	return cluster, nil
}

// Contexts lists the kubeconfig's contexts.
func (s *Session) Contexts() ([]string, error) {
	raw, err := s.Flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	return slices.Sorted(maps.Keys(raw.Contexts)), nil
}

func unusableKubeconfig(err error) error {
	return Problemf("the kubeconfig cannot be used: %w", err).Fixf("Check --kubeconfig, KUBECONFIG and %s.", verdict.Kubectl("config", "view"))
}

func readVersion(ctx context.Context, server rest.Interface) (info *apiversion.Info, err error) {
	body, err := server.Get().AbsPath("/version").Do(ctx).Raw()
	if err == nil && (json.Unmarshal(body, &info) != nil || info == nil) {
		return nil, fmt.Errorf("%s is not a Kubernetes API server", server.Get().URL().Host)
	}
	return info, err
}

// warnings shows the API server's warnings, cleaned like all its text.
type warnings struct{ *Session }

func (w warnings) HandleWarningHeader(_ int, _, message string) { w.Warn(message) }

// Metrics says how this machine reaches a policy's Prometheus.
func (c *Cluster) Metrics(override string) open.Options {
	options := reach.Cluster{Config: c.Config, Reader: c.Reader, Namespace: c.Namespace}.Options(override)
	// Only a few queries run at once, so a slow backend sets the pace. The agent's rate would set it for a fast one.
	options.Limits.Timeout, options.Limits.QPS, options.Limits.Burst = c.queryTimeout, 40, 80
	return options
}
