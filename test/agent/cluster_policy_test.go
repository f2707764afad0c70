package agent_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

// clusterPolicy applies one that is named after the world's namespace and selects only that,
// so that no other test sees it. It returns the name that records have for it.
func (w *world) clusterPolicy(lines ...string) string {
	w.t.Helper()
	return w.clusterPolicyFor(w.Name, "{matchLabels: {kubernetes.io/metadata.name: "+w.Name+"}}", lines...)
}

func (w *world) clusterPolicyFor(name, namespaceSelector string, lines ...string) string {
	w.t.Helper()
	w.Apply(`
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata: {name: ` + name + `}
spec:
  namespaceSelector: ` + namespaceSelector + `
  metricsSource: {prometheus: {address: "` + w.prometheus.URL + `"}}
  ` + strings.Join(lines, "\n  "))
	w.t.Cleanup(func() {
		_ = w.Sandbox.Client.Delete(context.Background(), &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: name}})
	})
	return "acp/" + name
}

// awaitOwners waits until a namespace has exactly these records, with these policies.
func (w *world) awaitOwners(namespace string, owners map[string]string) {
	w.t.Helper()
	w.Eventually(fmt.Sprint("the records of ", namespace, " are ", owners), func() error {
		var list v1alpha1.AttuneWorkloadList
		w.must(w.Sandbox.Client.List(w.t.Context(), &list, client.InNamespace(namespace)))
		got := map[string]string{}
		for _, record := range list.Items {
			got[record.Name] = record.Spec.Policy
		}
		return want(fmt.Sprint(got), fmt.Sprint(owners))
	})
}

func (w *world) awaitClusterStatus(name, what string, check func(*v1alpha1.AttuneClusterPolicyStatus) error) {
	w.t.Helper()
	w.Eventually(what, func() error {
		var policy v1alpha1.AttuneClusterPolicy
		w.must(w.Sandbox.Client.Get(w.t.Context(), client.ObjectKey{Name: name}, &policy))
		return check(&policy.Status)
	})
}

func readyAs(status *v1alpha1.AttuneClusterPolicyStatus) string {
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason + ": " + ready.Message
	}
	return ""
}

func TestAClusterPolicySizesWorkloadsOfOneNameInTwoNamespacesApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := *w
	other.Namespace = w.Sandbox.Namespace(t)
	busy := web(1)
	busy.Containers[0].CPU = "4"
	w.Deploy(web(1))
	other.Deploy(busy)
	// The cluster policy's type wins over the namespace's, and what it leaves unset comes from there.
	other.Apply("{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {updateStrategy: {type: Observe}, cpu: {minAllowed: '3'}}}")
	name := w.clusterPolicyFor(w.Name, fmt.Sprintf("{matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [%s, %s]}]}", w.Name, other.Name), auto)
	w.start("--watch-namespaces=" + w.Name + "," + other.Name)

	w.awaitSize("web", "1", "1Gi")
	other.awaitSize("web", "3", "1Gi")
	for _, namespace := range []string{w.Name, other.Name} {
		w.awaitOwners(namespace, map[string]string{webRecord: name})
	}
	w.awaitClusterStatus(w.Name, "the status counts both", func(status *v1alpha1.AttuneClusterPolicyStatus) error {
		return want(fmt.Sprint(readyAs(status), "; ", status.Workloads.Resized), "Monitoring: Watching 2 workloads in 2 namespaces, 2 with recommendations; 2")
	})
	w.Eventually("the team finds the resize's events in its own namespace", func() error {
		var events corev1.EventList
		w.must(w.Sandbox.Client.List(t.Context(), &events, client.InNamespace(w.Name)))
		kinds := map[string]bool{}
		for _, e := range events.Items {
			if e.ReportingController == "attune" {
				kinds[e.InvolvedObject.Kind] = true
			}
		}
		return want(fmt.Sprint(kinds["AttuneWorkload"], kinds["Deployment"], kinds["AttunePolicy"]), "true true false")
	})
}
