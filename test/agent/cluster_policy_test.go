package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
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
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionServing); ready != nil {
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
	w.start("--watch-namespaces=" + other.Name)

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

func TestATenantsPolicyTakesAWorkloadInMidChangeAndNoResizeGoesUnobserved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	audit := startAudit(w, "web")
	w.Deploy(web(3))
	settings := []string{fmt.Sprintf("cpu: {maxChangePercent: %d}", soakStep), fmt.Sprintf("updateStrategy: {type: OneShot, cooldown: %s, safetyObservationPeriod: %[1]s}", soakPeriod)}
	wide := w.clusterPolicy(settings...)
	w.start()
	opened := w.awaitRecord(webRecord, "one pod is observed, and two wait", func(s *status) bool { return s.Pods.Observing == 1 && s.Pods.Pending == 2 }).State.Open

	// The lowest weight, and the cluster policy's own name.
	w.policyFor(w.Name, "{kind: Deployment, name: web}", append(settings, "weight: 1")...)
	w.awaitOwners(w.Name, map[string]string{webRecord: w.Name})
	w.awaitClusterStatus(w.Name, "the cluster policy has none", func(status *v1alpha1.AttuneClusterPolicyStatus) error { return want(status.Workloads.Discovered, 0) })
	if s := w.awaitRecord(webRecord, "the change goes on", func(s *status) bool { return s.ObservedGeneration > 1 && s.Pods.Observing == 1 }); s.State.Open.ID != opened.ID {
		t.Fatalf("change %d has replaced change %d", s.State.Open.ID, opened.ID)
	}
	w.advance(soakPeriod + time.Minute)
	w.awaitRecord(webRecord, "the second pod is observed", func(s *status) bool { return s.Pods.Observing == 1 && s.Pods.Pending == 1 })

	// It goes back in mid-change too, and harm is then answered for on both pods.
	w.must(w.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: w.Name}}))
	w.awaitOwners(w.Name, map[string]string{webRecord: wide})
	u := &subject{w: w, name: "web"}
	u.harm(u.observed()[0])
	w.awaitSize("web", "2", "1Gi")
	w.Eventually("the audit has seen two resizes and their reverts", func() error {
		resizes, reverts := audit.totals()
		return errors.Join(audit.debts(), want([2]int{resizes, reverts}, [2]int{2, 2}))
	})
}

func TestATenantsPolicyForJobsWinsOverAClusterPolicysCronJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cron := w.cronJob("report")
	wide := w.clusterPolicy()
	w.start()
	w.awaitOwners(w.Name, map[string]string{"cronjob-report": wide})
	job := &batchv1.Job{Spec: cron.Spec.JobTemplate.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: "report-1", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))},
	}}
	w.Create(job)
	w.policyFor("own", "{kind: Job, name: report-1}")
	w.awaitOwners(w.Name, map[string]string{"job-report-1": "own"})
}

func TestAClusterPolicyIsValidatedByItsSchemaAndByTheWebhook(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	admin := newAuthor(t, h.Sandbox.Config)
	t.Cleanup(func() {
		_ = h.Sandbox.Client.Delete(context.Background(), &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: h.Name}})
	})
	const kind = "AttuneClusterPolicy"
	own := "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + h.Name + "}}, "
	admin.isRefused(kind, "", h.Name, own+"targetRef: {kind: Deployment, name: web}", "targetRef")
	admin.isRefused(kind, "", h.Name, own+"kinds: [{kind: Deploymnet}]", "any other needs its apiGroup")
	admin.isRefused(kind, "", h.Name, own+"kinds: [{kind: '*', apiGroup: apps}]", "remove apiGroup")
	admin.isRefused(kind, "", h.Name, own+"workloadSelector: {matchExpressions: [{key: app, operator: In}]}", "spec.workloadSelector", "valid example")
	admin.isRefused(kind, "", h.Name, own+"cpu: {minAllowed: '2', maxAllowed: '1'}", "minAllowed")
	admin.isAdmitted(kind, "", h.Name, own+"updateStrategy: {type: Recommend, maxConcurrentResizes: 3}", "has no effect")
	if err := h.Sandbox.Client.Create(t.Context(), &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: h.Name + "-empty"}}, client.DryRunAll); err != nil {
		t.Errorf("an empty spec is refused: %v", err)
	}

	// The chart's own is validated too, but can be edited while the agent is down.
	h.kubectl("label", "acp", h.Name, "app.kubernetes.io/component=agent")
	admin.isRefused(kind, "", h.Name, own+"cpu: {minAllowed: '2', maxAllowed: '1'}", "minAllowed")
	h.stop()
	admin.isAdmitted(kind, "", h.Name, own+"cpu: {minAllowed: '1'}")
}

func TestAClusterPolicyExportsConfigMapsThatGoWithIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	wide := w.clusterPolicy("updateStrategy: {export: {configMap: true}}")
	w.start()
	var exported corev1.ConfigMap
	w.Eventually("the ConfigMap is written", func() error {
		return w.Sandbox.Client.Get(t.Context(), w.Key(w.Name+"-web-recommendations"), &exported)
	})
	if owner := metav1.GetControllerOf(&exported); owner.Kind != "AttuneClusterPolicy" || owner.Name != w.Name || exported.Data["policy"] != wide {
		t.Errorf("its owner is %+v, and it holds %v", owner, exported.Data)
	}
	w.clusterPolicy()
	w.awaitGone(exported.Name, &exported)
}
