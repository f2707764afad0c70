package sources_test

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/test/sandbox/prom"
)

func systemUsage(pod string, labels prom.Labels) prom.Usage {
	return prom.Usage{
		Namespace: metav1.NamespaceSystem, Pod: pod, Container: "dns", Labels: labels,
		Memory: prom.Flat(50 * prom.Mi), From: time.Now().Add(-time.Hour), To: time.Now().Add(time.Hour),
	}
}

func TestTheAgentTellsItsClusterByItsOwnSystemPods(t *testing.T) {
	c := newCluster(t)
	_, err := c.ServiceAccount(t.Context(), metav1.NamespaceSystem, "dns")
	c.must(err)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, GenerateName: "coredns-"},
		Spec:       corev1.PodSpec{ServiceAccountName: "dns", SchedulerName: "none", Containers: []corev1.Container{{Name: "dns", Image: "dns"}}},
	}
	c.must(c.Client.Create(t.Context(), pod))
	t.Cleanup(func() { c.must(c.Client.Delete(context.Background(), pod)) })

	n, store := c.tenant(), prom.New(t, prom.Options{})
	store.AddUsage(t, systemUsage(pod.Name, prom.Labels{"site": "eu"}))
	store.AddUsage(t, systemUsage("coredns-other", prom.Labels{"site": "us"}))
	for site, memory := range map[string]float64{"eu": 500, "us": 900} {
		store.AddUsage(t, prom.Usage{
			Namespace: n.Name, Pod: n.Pods("web")[0].Name, Container: "app", Labels: prom.Labels{"site": site},
			CPU: prom.Flat(0.2), Memory: prom.Flat(memory * prom.Mi), From: time.Now().Add(-6 * time.Hour),
		})
	}
	c.defaults("prometheus: {address: '" + store.URL + "'}")
	n.policy("")
	n.awaitFailure(`give {"site": "eu"} under metricsSource.prometheus.matchers`)
	c.defaults("prometheus: {address: '" + store.URL + "', matchers: {site: eu}}")
	n.awaitUsage("prometheus")
	c.must(c.CheckAgentPermissions())
}

func TestADatadogOfSeveralClustersServesNoTenantUntilAnAdministratorPicksOne(t *testing.T) {
	c := newCluster(t)
	c.must(c.Apply(t.Context(), "attune-system", datadogSecret))
	t.Cleanup(func() {
		c.must(c.Client.Delete(context.Background(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "attune-system", Name: "datadog"}}))
	})
	n := c.tenant()
	for _, name := range []string{"eu", "us"} {
		c.datadog.Add(systemUsage("coredns-"+name, prom.Labels{"kube_cluster_name": name}))
	}
	c.datadog.Add(prom.Usage{
		Namespace: n.Name, Pod: n.Pods("web")[0].Name, Container: "app", Labels: prom.Labels{"kube_cluster_name": "eu"},
		CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), From: time.Now().Add(-6 * time.Hour), To: time.Now().Add(time.Hour),
	})
	c.defaults(datadog)
	n.policy("")
	n.awaitFailure("give this cluster's kube_cluster_name tag as metricsSource.datadog.clusterName")
	c.defaults("datadog: {clusterName: eu, apiKeySecretRef: {name: datadog, key: api-key}}")
	n.awaitUsage("datadog")
}
