// Package open turns settings into a metrics source, and workloads into
// evidence. The agent and the plugin both come through here.
package open

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/source/vpa"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// Options is what a source needs besides a policy's settings.
type Options struct {
	// Guard is used for every connection that Route does not take over. The
	// plugin sets AllowLoopback.
	Guard guard.Guard
	// Route, if set, may send a Prometheus's requests another way. It is given
	// the configured address, which may be empty, and each discovered one.
	Route   func(ctx context.Context, address string) (Route, error)
	Limits  wire.Limits
	Rates   *wire.Rates
	Observe wire.Observer
	// Now is the clock by which credentials and discoveries age. It may be nil.
	Now func() time.Time

	// Cluster reads Secrets, ConfigMaps, Services and VPAs. It must not be a
	// cache. If it is nil, a source that needs one of them fails.
	Cluster client.Reader
	// Discovery says where to look for a Prometheus that has no address.
	Discovery discover.Scope
	// Locals, if set, is kept up to date by discovery.
	Locals *Locals
	Rules  tenancy.Rules
	// Advise, if set, gives the fix that Measure reports with a failure.
	Advise func(*settings.Settings, *usage.Error) string
	// Agent has only Find in the plugin.
	Agent   Identity
	Datadog DatadogAccess
}

// Identity is the agent's own credentials. Rules says where they may go.
type Identity struct {
	Namespace string
	// Find, if set, looks the namespace up, for a process that does not run there.
	Find func(context.Context) string
	// Token is set along with Rules.ServiceAccountToken.
	Token *credential.Cached[string]
	// CAFile holds authorities to trust beside the system's.
	CAFile string
}

// Route is another way to a Prometheus, such as the API server's service proxy
// or a port-forward. A field that is not set stays as configured.
type Route struct {
	Address   string
	Transport http.RoundTripper
	// Credentials are the user's own. At an address that the user has Typed they
	// replace the policy's. Elsewhere they go only to an administrator's server, and
	// only once it has refused a query.
	Credentials credential.HeaderLines
	Typed       bool
}

func (o Options) now() time.Time {
	if o.Now == nil {
		return time.Now()
	}
	return o.Now()
}

// Key is equal for settings that can share a Source and its samples.
type Key [sha256.Size]byte

// KeyOf covers all that Source reads: the address, the credentials, and whose
// they are.
func KeyOf(s *settings.Settings) Key {
	m, p := s.Metrics, s.Metrics.Prometheus
	searched := ""
	if Discovers(s) {
		searched = s.Namespace
	}
	// Maps print in key order, and pointers to structs as what they point to.
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t %#v %#v %q %q %#v %q %q %q %q %q %q %q %q %q %q", m.Backend, p.Address, p.Headers, p.QueryParameters,
		p.TLS.InsecureSkipVerify, p.TLS.CAConfigMap, p.BearerTokenSecret, p.BasicAuthSecret.Name, p.HeadersSecret.Name, p.SigV4, p.Matchers, p.LabelNames,
		p.MetricNames, m.CPURecordingMetric, m.MemoryRecordingMetric, m.Datadog, m.CloudWatch, m.VPA, tenancy.Scope(s), searched))
}

// Share returns the settings with which to open a source for all who get the
// same key. They lack the namespace where it makes no difference, so that
// namespaces share requests.
func (o Options) Share(s *settings.Settings) (Key, *settings.Settings) {
	anywhere := Discovers(s) && !tenancy.ReadsNamespace(s) && !o.Locals.has(s.Namespace)
	if s.Metrics.Backend == settings.BackendDatadog {
		grant, _ := o.Rules.Judge(s)
		anywhere = grant.DatadogSecret || o.Datadog.hasKeys()
	}
	if anywhere {
		shared := *s
		shared.Namespace, s = "", &shared
	}
	return KeyOf(s), s
}

// Key is Share's key.
func (o Options) Key(s *settings.Settings) Key {
	key, _ := o.Share(s)
	return key
}

// Source returns the backend that the settings name, or a discovered Prometheus
// if they name none. Close it after use. An error that a user can fix is a
// *usage.Error.
func Source(ctx context.Context, s *settings.Settings, options Options) (usage.Source, error) {
	grant, err := options.Rules.Judge(s)
	if err != nil {
		return nil, err
	}
	switch o, m := (opener{options, s, grant}), s.Metrics; m.Backend {
	case settings.BackendDatadog:
		return o.datadog(), nil
	case settings.BackendCloudWatch:
		return o.cloudWatch(ctx)
	case settings.BackendVPA:
		return vpa.Source{Cluster: o.Cluster, Name: client.ObjectKey{Namespace: m.VPA.Namespace, Name: m.VPA.Name}}, nil
	default:
		return o.prometheus(ctx)
	}
}

// opener opens one policy's backend.
type opener struct {
	Options

	settings *settings.Settings
	grant    tenancy.Grant
}

// agentTransport trusts what the process does, and nothing that a policy adds.
func (o opener) agentTransport() http.RoundTripper {
	if o.Agent.CAFile == "" {
		return o.Guard.Transport(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	read := func(context.Context) (string, error) { return credential.ReadFile(o.Agent.CAFile) }
	return credential.Trusting(o.Guard, credential.Cache(credential.Refresh, o.Now, read), true)
}
