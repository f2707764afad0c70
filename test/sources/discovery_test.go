package sources_test

import (
	"context"
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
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
