package sources_test

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// resolvingTo stands in for DNS.
type resolvingTo string

func (r resolvingTo) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr(string(r))}, nil
}

func TestATenantReachesOnlyItsOwnAndTheCommonStoresOnAPrivateNetwork(t *testing.T) {
	s := sandbox.Shared(t)
	addressesIn := func(ns *sandbox.Namespace) (service, pod string) {
		ns.Deploy(sandbox.Deployment{Name: "store", Containers: []sandbox.Container{{CPU: "100m", Memory: "128Mi"}}})
		ns.Apply("{apiVersion: v1, kind: Service, metadata: {name: store}, spec: {selector: {app: store}, ports: [{port: 80}]}}")
		var stored corev1.Service
		ns.Get("store", &stored)
		return stored.Spec.ClusterIP, ns.Pods("store")[0].Status.PodIP
	}
	own, other := s.Namespace(t), s.Namespace(t)
	ownService, ownPod := addressesIn(own)
	otherService, otherPod := addressesIn(other)
	const private, public = "10.9.8.7", "203.0.113.7"
	inCluster := guard.ClusterAddresses(s.Client)
	for address, want := range map[string]bool{otherService: true, otherPod: true, public: false} {
		if got, err := inCluster(t.Context(), netip.MustParseAddr(address)); got != want || err != nil {
			t.Errorf("%s: in the cluster is %t, with the error %v", address, got, err)
		}
	}
	local := guard.LocalNetworks([]net.Addr{
		&net.IPNet{IP: net.ParseIP("2001:db8:1:201::5"), Mask: net.CIDRMask(128, 128)}, &net.IPNet{IP: net.ParseIP("203.0.113.5"), Mask: net.CIDRMask(24, 32)},
	})

	for _, c := range []struct {
		host, leadsTo string
		reached       bool
		confined      bool
	}{
		{"store." + own.Name, ownService, true, false},
		{"store." + own.Name + ".svc.cluster.local", ownPod, true, false},
		{"metrics.example.com", public, true, false},
		{"metrics.example.com", "2001:db8:1:300::9", true, false},
		{"prometheus.monitoring:9090", private, true, true},
		{"thanos.admin.svc", private, true, true},
		{"eu.metrics.corp.test", private, true, true},

		// As an ExternalName would.
		{"store." + own.Name, otherService, false, false},
		{"store." + own.Name, otherPod, false, false},
		{"store." + other.Name, otherService, false, false},
		{"store." + other.Name, "34.118.230.1", false, false},
		{"store." + other.Name, "2001:db8:1:2ff::9", false, false},
		{"[2001:db8:1:202::9]", "2001:db8:1:202::9", false, false},
		{otherPod, otherPod, false, false},
		{"prometheus.monitoring.svc.example.com", private, false, false},
		{"database.corp.test", private, false, false},
	} {
		in := settings.Inputs{
			Policy:          &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: own.Name}},
			ClusterDefaults: make([]v1alpha1.AttuneDefaults, 1),
		}
		in.Policy.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: "http://" + c.host}
		in.ClusterDefaults[0].Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: "http://thanos.admin"}
		resolved := settings.Salvage(in)
		options := open.Options{
			Cluster: s.Client, Rules: tenancy.Rules{MonitoringNamespaces: []string{"monitoring"}, PrivateHosts: []string{"*.metrics.corp.test"}},
			// Whatever is dialled, only the sandbox's Prometheus is called.
			Guard: guard.Guard{Resolver: resolvingTo(c.leadsTo), Proxy: http.ProxyURL(nil), Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(s.Prometheus.URL, "http://"))
			}},
		}
		options.Guard.Local = local
		source, err := open.Source(t.Context(), resolved, options)
		if err == nil {
			_, err = source.(usage.SLOChecker).Evaluate(t.Context(), own.Name, "vector(1)", time.Now())
			source.Close()
		}
		if (err == nil) != c.reached || err != nil && !strings.Contains(err.Error(), "tenancy.allowedPrivateHosts") || options.Rules.Confines(resolved) != c.confined {
			t.Errorf("%+v gave %v, and confined is %t", c, err, options.Rules.Confines(resolved))
		}

		// Another namespace must not get the connections that this one may make.
		in.Policy = in.Policy.DeepCopy()
		in.Policy.Namespace = other.Name
		if c.reached && strings.HasPrefix(c.host, "store.") && options.Key(resolved) == options.Key(settings.Salvage(in)) {
			t.Errorf("two namespaces share the source at %s", c.host)
		}
	}
}

func TestTheSecondAddressOfAPodOrServiceIsInTheCluster(t *testing.T) {
	c := newCluster(t)
	c.agent.Kill()
	c.must(c.Apply(t.Context(), "", "{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: second}, spec: {cidrs: ['2001:db8:5::/112']}}"))
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "dual-stack"},
		Spec:       corev1.NodeSpec{Unschedulable: true, PodCIDRs: []string{"10.200.0.0/24", "2001:db8:6::/64"}},
	}
	c.must(c.Client.Create(t.Context(), node))
	t.Cleanup(func() { c.must(c.Client.Delete(context.Background(), node)) })
	asAgent, err := sandbox.NewClient(c.agent.Config)
	c.must(err)
	inCluster := guard.ClusterAddresses(asAgent)
	for address, want := range map[string]bool{"2001:db8:5::a": true, "2001:db8:6::a": true, "2001:db8:7::a": false} {
		if got, err := inCluster(t.Context(), netip.MustParseAddr(address)); got != want || err != nil {
			t.Errorf("%s: in the cluster is %t, with the error %v", address, got, err)
		}
	}
}
