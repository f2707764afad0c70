package sources_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

var operatorCRD = sandbox.CRD("monitoring.coreos.com/v1", "Prometheus")

// There is no cluster DNS, so the test routes each Service's address itself.
func TestDiscoveryTakesTheLikeliestServerThatHoldsUsageAndSaysWhy(t *testing.T) {
	c := newCluster(t)
	n := c.tenant()
	n.policy("prometheus: {address: '" + c.Prometheus.URL + "'}")
	n.awaitUsage("prometheus")
	c.agent.Kill()

	n.Apply(operatorCRD)
	n.Eventually("the operator's object is stored", func() error {
		return n.TryApply("{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: apps}, spec: {}}")
	})
	for name, port := range map[string]string{"prometheus-operated": "9090", "vmsingle-main": "8428", "grafana": "80"} {
		n.Apply("{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {ports: [{port: " + port + "}]}}")
	}
	asAgent, err := sandbox.NewClient(c.agent.Config)
	c.must(err)
	holder, empty := "http://vmsingle-main."+n.Name+".svc:8428", prom.New(t, prom.Options{})
	source, err := open.Source(t.Context(), settings.BuiltIn(), open.Options{
		Cluster: asAgent, Guard: guard.Guard{AllowLoopback: true}, Discovery: discover.Scope{Only: []string{n.Name}}, Now: time.Now,
		Route: func(_ context.Context, address string) (open.Route, error) {
			switch address {
			case "":
				return open.Route{}, nil
			case holder:
				return open.Route{Address: c.Prometheus.URL}, nil
			}
			return open.Route{Address: empty.URL}, nil
		},
	})
	c.must(err)
	defer source.Close()
	found := usage.DiscoveryOf(source)
	if found.Address != holder {
		t.Fatalf("got %+v", found)
	}
	c.says(found.Reason, "vmsingle-main holds cAdvisor data", "passed over Prometheus "+n.Name+"/apps (no cAdvisor data)")

	var record v1alpha1.AttuneWorkload
	n.Get("deployment-web", &record)
	record.Status.Measurement.Discovery = found
	c.must(c.Client.Status().Update(t.Context(), &record))
	c.says(n.plugin(nil, "explain", "deploy/web"), found.Reason)
	c.says(n.plugin(nil, "doctor", "-o", "json"), holder, found.Reason)
}

// resolving is a proxy that stands in for the cluster's DNS, with one name.
func (c *cluster) resolving(host string) {
	target, err := url.Parse(c.Prometheus.URL)
	c.must(err)
	upstream := relay.To(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != host {
			http.Error(w, "no such host", http.StatusBadGateway)
			return
		}
		upstream.ServeHTTP(w, r)
	}))
	c.t.Cleanup(proxy.Close)
	c.env = append(c.env, "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
}

func TestALookAlikeServiceServesOnlyItsOwnNamespace(t *testing.T) {
	c := newClusterWithoutAgent(t)
	owner, other := c.tenant(), c.tenant()
	owner.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{port: 9090}]}}")
	c.must(c.Expose(t.Context(), owner.Key("prometheus"), 9090, strings.TrimPrefix(c.Prometheus.URL, "http://")))
	host := "prometheus." + owner.Name + ".svc:9090"
	c.resolving(host)
	// The owner comes first, so that its settings open whatever source is shared.
	owner.policy("")
	c.start()
	if found := owner.awaitUsage("prometheus").Measurement.Discovery; found.Address != "http://"+host {
		t.Errorf("got %+v", found)
	}
	other.policy("")
	other.awaitFailure("so it serves only its own")

	c.says(owner.plugin(nil, "scan"), "deploy/web")
	c.says(other.plugin(nil, "scan"), "so it serves only its own")
	c.says(other.plugin(nil, "doctor"), "so it serves only its own")

	c.agent.Kill()
	c.start("--prometheus-discovery-namespaces=" + owner.Name)
	other.awaitUsage("prometheus")
}
