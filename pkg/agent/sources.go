package agent

import (
	"context"
	"net"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/source/wire"
)

// The authorities that policies name are read one at a time, by name.
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get,namespace=attune-system
// +kubebuilder:rbac:groups="",resources=services,verbs=list
// +kubebuilder:rbac:groups=networking.k8s.io,resources=servicecidrs,verbs=list
// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=prometheuses,verbs=list

// Reviews tell a monitoring namespace from a tenant's, and what a scraper or a policy's author may do.
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const (
	accountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"
	// serviceCAFile is in every pod on OpenShift.
	serviceCAFile = accountDir + "service-ca.crt"
)

// sourceFlags says which of the agent's credentials metrics sources may use.
type sourceFlags struct {
	rules                tenancy.Rules
	queryAccount, caFile string
	discoveryNamespaces  namespaces
}

func (f *sourceFlags) add(set *pflag.FlagSet) {
	r := &f.rules
	set.BoolVar(&r.ServiceAccountToken, "prometheus-use-service-account-token", false,
		"send a ServiceAccount token to a Prometheus that an administrator chose")
	set.StringVar(&f.queryAccount, "prometheus-query-service-account", "",
		"send short-lived tokens of this ServiceAccount, in the agent's namespace, in place of the agent's own")
	set.StringVar(&f.caFile, "prometheus-ca-file", "", "PEM authorities to trust beside the system's (default OpenShift's service CA, if mounted)")
	set.Var(&f.discoveryNamespaces, "prometheus-discovery-namespaces", "the only namespaces in which to look for a Prometheus (default all)")
	set.StringVar(&r.DatadogSecret, "datadog-api-key-secret", "", "Secret in the agent's namespace with the keys for the Datadog of an AttuneDefaults")
	set.StringVar(&r.DatadogSecretKey, "datadog-api-key-secret-key", "api-key", "that Secret's key for the API key")
	set.Var((*words)(&r.Hosts), "allowed-credential-hosts", "https hosts, as HOST[:PORT][/PATH], to which a policy may send the agent's token or AWS identity")
	set.Var((*words)(&r.PrivateHosts), "allowed-private-hosts", "hosts on private networks that a policy may name as its Prometheus")
	set.Var((*words)(&r.Roles), "allowed-role-arns", "IAM roles that a policy may name; * and {namespace} are expanded")
	set.Var((*words)(&r.VPANamespaces), "allowed-vpa-namespaces", "namespaces whose VPAs any policy may read")
}

// granted returns the rules. Naming a query account asks for its token.
func (f *sourceFlags) granted() tenancy.Rules {
	rules := f.rules
	rules.ServiceAccountToken = rules.ServiceAccountToken || f.queryAccount != ""
	if rules.MonitoringNamespaces = f.discoveryNamespaces; len(f.discoveryNamespaces) == 0 {
		rules.MonitoringNamespaces = discover.UsualNamespaces
	}
	return rules
}

// words is a flag that takes commas, spaces and repeats.
type words []string

func (w *words) Set(list string) error {
	*w = append(*w, splitWords(list)...)
	return nil
}

func splitWords(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (w *words) String() string { return strings.Join(*w, ",") }

func (*words) Type() string { return "list" }

func (p *parts) sourceOptions() open.Options {
	f := &p.flags.sources
	agent := open.Identity{Namespace: p.Namespace, Token: p.queryToken(), CAFile: f.caFile}
	if _, err := os.Stat(serviceCAFile); err == nil && agent.CAFile == "" {
		agent.CAFile = serviceCAFile
	}
	return open.Options{
		Guard: p.guard(), Limits: p.flags.limits, Rates: &wire.Rates{}, Observe: p.metrics.Queried,
		Now: p.Clock.Now, Cluster: p.manager.GetAPIReader(), Rules: f.granted(), Agent: agent, Datadog: open.AgentsDatadog(),
		Discovery: discover.Scope{
			Only: f.discoveryNamespaces, Fallback: p.flags.watchNamespaces, Referee: discover.NewReferee(p.manager.GetConfig(), p.flags.watchNamespaces),
		},
		Locals: &open.Locals{},
	}
}

// guard is for every address that a policy names.
func (p *parts) guard() guard.Guard {
	own, _ := net.InterfaceAddrs() // Without them, the cluster still says which addresses are its own.
	return guard.Guard{AllowLoopback: p.flags.allowLoopback, Local: guard.LocalNetworks(own), InCluster: guard.ClusterAddresses(p.manager.GetAPIReader())}
}

func (p *parts) queryToken() *credential.Cached[string] {
	if name := p.flags.sources.queryAccount; name != "" {
		return credential.Cache(credential.TokenRefresh, nil, func(ctx context.Context) (string, error) {
			return credential.RequestToken(ctx, p.manager.GetClient(), client.ObjectKey{Namespace: p.Namespace, Name: name})
		})
	}
	return credential.Cache(credential.Refresh, nil, func(context.Context) (string, error) { return credential.ReadFile(accountDir + "token") })
}
