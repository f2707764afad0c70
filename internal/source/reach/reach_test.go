package reach

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"attune.io/attune/internal/agentinfo"
)

func TestAServiceNamedLikeADomainGetsNoCredentialsOfTheUser(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	services := fake.NewClientBuilder()
	for _, namespace := range []string{"corp", "monitoring"} {
		services.WithObjects(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "metrics"}})
	}
	cluster := Cluster{Config: &rest.Config{Host: "https://cluster.test"}, Reader: services.Build()}
	for _, test := range []struct {
		typed, stored, token string
		toService, carried   bool
	}{
		{typed: "https://metrics.corp", token: "hush", carried: true},
		{stored: "https://metrics.corp", token: "hush", toService: true},
		{typed: "https://metrics.corp", toService: true},
		{typed: "https://metrics.corp.svc", token: "hush", toService: true, carried: true},
		{stored: "https://metrics.monitoring", token: "hush", toService: true, carried: true},
	} {
		t.Setenv(TokenVariable, test.token)
		route, err := cluster.Options(test.typed).Route(t.Context(), test.stored)
		if err != nil || (route.Transport != nil) != test.toService || (route.Credentials != "") != test.carried {
			t.Errorf("%+v gave %+v, %v", test, route, err)
		}
	}
}

func TestTheAgentsNamespaceIsTheOneThatAllLeasesAreIn(t *testing.T) {
	for _, test := range []struct {
		leases []string
		want   string
	}{{nil, "attune-system"}, {[]string{"ops"}, "ops"}, {[]string{"ops", "shop"}, "attune-system"}} {
		leases := fake.NewClientBuilder()
		for _, namespace := range test.leases {
			leases.WithObjects((&agentinfo.Agent{Namespace: namespace, Lease: "attune", Heartbeat: time.Now()}).AsLease())
		}
		if got := (Cluster{Reader: leases.Build()}).Options("").Agent.Find(t.Context()); got != test.want {
			t.Errorf("Leases in %v give %s", test.leases, got)
		}
	}
}
