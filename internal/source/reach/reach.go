// Package reach finds the way to a Prometheus from outside its cluster.
package reach

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/tenancy"
)

// Cluster is the cluster whose Services may be reached. Config is nil for a saved one.
type Cluster struct {
	Config *rest.Config
	Reader client.Reader
	// Namespace is the user's, which discovery searches if it may not search all.
	Namespace string
}

// Options says how this machine reaches a policy's Prometheus, or override if
// that is set: through the API server if the address is a Service's, and
// otherwise directly.
func (c Cluster) Options(override string) open.Options {
	services := &services{Cluster: c, known: map[endpoint]*service{}}
	return open.Options{
		Guard: guard.Guard{AllowLoopback: true}, Cluster: c.Reader, Rules: tenancy.ForUser(), Datadog: open.UsersDatadog(),
		Discovery: discover.Scope{
			Fallback: []string{cmp.Or(c.Namespace, corev1.NamespaceDefault)}, Referee: discover.NewReferee(c.Config, nil), Lenient: true,
		},
		Agent: open.Identity{Find: once(c.agentsNamespace)}, Advise: advise,
		Route: func(ctx context.Context, address string) (route open.Route, err error) {
			if route.Credentials, err = usersCredentials(os.Getenv); err != nil {
				return route, err
			}
			if route.Typed = override != ""; route.Typed {
				address = WithScheme(override)
			}
			route.Address = address
			// In a pod, a Service's name needs no detour and no permission.
			if !route.Typed || os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
				services.lead(ctx, &route)
			}
			return route, nil
		},
	}
}

// once keeps the first answer, since each namespace's source asks again.
func once(find func(context.Context) string) func(context.Context) string {
	var first sync.Once
	var found string
	return func(ctx context.Context) string {
		first.Do(func() { found = find(ctx) })
		return found
	}
}

// agentsNamespace takes the usual one unless all Leases agree, since a tenant can write one.
func (c Cluster) agentsNamespace(ctx context.Context) string {
	agents, _ := agentinfo.Find(ctx, c.Reader, corev1.NamespaceAll) // Not everyone may list them.
	if len(agents) == 0 || slices.ContainsFunc(agents, func(a agentinfo.Agent) bool { return a.Namespace != agents[0].Namespace }) {
		return agentinfo.UsualNamespace
	}
	return agents[0].Namespace
}

// WithScheme accepts localhost:9090, as a port-forward is usually typed.
func WithScheme(address string) string {
	if address = strings.TrimSpace(address); strings.Contains(address, "://") {
		return address
	}
	return "http://" + address
}

// services keeps the way to each Service, so that it is found once.
type services struct {
	Cluster

	mu    sync.Mutex
	known map[endpoint]*service
}

// lead gives a route its transport, if the address is a Service's.
func (s *services) lead(ctx context.Context, route *open.Route) {
	inside, err := url.Parse(route.Address)
	if err != nil || s.Config == nil {
		return
	}
	name, certain, ok := ServiceOf(inside.Hostname())
	if !ok || !certain && s.Reader.Get(ctx, name, &corev1.Service{}) != nil {
		return
	}
	// A tenant whose namespace is named corp must not get what was meant for the domain metrics.corp.
	if route.Credentials != "" && !certain && !slices.Contains(discover.UsualNamespaces, name.Namespace) {
		if route.Typed {
			return
		}
		route.Credentials = ""
	}
	to := endpoint{name, inside.Scheme, cmp.Or(inside.Port(), map[string]string{"http": "80", "https": "443"}[inside.Scheme])}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[to] == nil {
		s.known[to] = newService(s.Cluster, to)
	}
	route.Transport = s.known[to]
}

// ServiceOf returns the Service that a host may name. NAME.NAMESPACE is not
// certain, since it may as well be a domain.
func ServiceOf(host string) (service client.ObjectKey, certain, ok bool) {
	labels := strings.Split(strings.ToLower(host), ".")
	if len(labels) < 2 || net.ParseIP(host) != nil || len(validation.IsDNS1123Label(labels[0])) > 0 || len(validation.IsDNS1123Label(labels[1])) > 0 {
		return client.ObjectKey{}, false, false
	}
	certain = len(labels) > 2 && labels[2] == "svc"
	return client.ObjectKey{Name: labels[0], Namespace: labels[1]}, certain, certain || len(labels) == 2
}
