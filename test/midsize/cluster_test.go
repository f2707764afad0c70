package midsize_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/test/midsize"
)

func TestTheSchedulerPlacesEveryPodInItsPool(t *testing.T) {
	t.Parallel()
	pods, err := shared(t).Pods(t.Context())
	must(t, err)
	onData, proxies := 0, 0
	for _, pod := range pods {
		if slices.Contains([]string{"data-1", "data-2", "data-3"}, pod.Spec.NodeName) {
			onData++
		}
		if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == midsize.Proxy.Name }) {
			proxies++
		}
	}
	// Each data node has three stores and three DaemonSets' pods.
	if onData != 18 || proxies != 35 {
		t.Errorf("%d pods are on data nodes, and %d have a proxy; want 18 and 35", onData, proxies)
	}
}
