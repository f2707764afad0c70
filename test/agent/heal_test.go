package agent_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	compliance = "attune_compliance_status"
	// longestBackoff is the agent's cap, and recoveryLimit adds time to do the work.
	longestBackoff = time.Minute
	recoveryLimit  = 90 * time.Second
)

// outage is a broken dependency.
type outage struct {
	// prometheus replaces the fields of the policy's metricsSource.prometheus.
	prometheus string
	// attempts, if set, counts the agent's tries, each of which fails with a new text.
	attempts func() int
	mend     func()
}

var breakages = []struct {
	name              string
	breakIt           func(*world) outage
	condition, reason string
	// retriedBy is set where no watch sees the mending, so that a backoff must pass.
	retriedBy loop
}{
	{"resize denied by admission", denyResizing, v1alpha1.ConditionSynced, string(v1alpha1.ReasonResizeFailed), applyLoop},
	{"resize denied by RBAC", without("pods/resize"), v1alpha1.ConditionSynced, string(v1alpha1.ReasonResizeFailed), applyLoop},
	{"HPAs unreadable", without("horizontalpodautoscalers"), v1alpha1.ConditionResizeBlocked, string(v1alpha1.ReasonHPAListUnavailable), ""},
	{"namespace unreadable", without("namespaces"), v1alpha1.ConditionResizeBlocked, string(v1alpha1.ReasonNamespaceFrozen), ""},
	{"workloads unreadable", without("deployments"), v1alpha1.ConditionReady, v1alpha1.ReadyWorkloadDiscoveryFailed, ""},
	{"defaults unreadable", without("attunedefaults"), v1alpha1.ConditionReady, v1alpha1.ReadyInvalidConfig, ""},
	{"records unwritable", without("attuneworkloads"), v1alpha1.ConditionReady, v1alpha1.ReadyWorkloadDiscoveryFailed, ""},
	{"defaults invalid", invalidDefaults, v1alpha1.ConditionReady, v1alpha1.ReadyInvalidConfig, ""},
	{"Secret missing", missingToken, v1alpha1.ConditionReady, v1alpha1.ReadyMetricsUnavailable, measureLoop},
	{"ConfigMap missing", missingAuthority, v1alpha1.ConditionReady, v1alpha1.ReadyMetricsUnavailable, measureLoop},
	{"backend failing", failingBackend, v1alpha1.ConditionReady, v1alpha1.ReadyMetricsUnavailable, measureLoop},
}

func TestEachBrokenDependencyIsNamedOnceAndHealsWithNoRestartOrEdit(t *testing.T) {
	t.Parallel()
	for _, row := range breakages {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Deploy(web(1))
			broken := row.breakIt(w)
			w.policyFrom("web", broken.prometheus, auto)
			w.start()

			w.awaitCondition("web", row.condition, row.reason)
			if row.condition == v1alpha1.ConditionSynced {
				w.awaitMetric(0, compliance)
				w.awaitEvents(v1alpha1.ReasonResizeFailed)
			}
			if broken.attempts != nil {
				w.checkRetriesAreSilent(row.retriedBy, broken.attempts)
				// An outage that outlasts the cooldown must heal as fast.
				w.advance(70 * time.Minute)
				w.awaitRetry(row.retriedBy, broken.attempts)
			}
			w.must(w.checkSize("web", "2", "1Gi"))

			broken.mend()
			mended := w.clock.Now()
			if row.retriedBy != "" {
				w.skipBackoff(row.retriedBy)
			}
			w.awaitSize("web", "1", "1Gi")
			w.awaitMetric(1, compliance)
			w.awaitHealthy("web")
			took := w.clock.Since(mended).Round(time.Second)
			if t.Logf("healed in %s on the agent's clock", took); took > recoveryLimit {
				t.Errorf("that is more than %s", recoveryLimit)
			}
			if events := w.countEvents(row.reason); events > 1 {
				t.Errorf("got %d %s events, want at most one", events, row.reason)
			}
		})
	}
}

// checkRetriesAreSilent lets the backoff reach its cap, and fails on any status
// write that the retries cause.
func (w *world) checkRetriesAreSilent(l loop, attempts func() int) {
	w.t.Helper()
	stored := func() (count int) {
		for _, attempt := range w.api.attempts() {
			if strings.HasSuffix(attempt.resource, "/status") {
				count++
			}
		}
		return count
	}
	w.awaitRetry(l, attempts)
	w.awaitRetry(l, attempts)
	before := stored()
	for range 6 {
		w.awaitRetry(l, attempts)
	}
	if more := stored() - before; more > 0 {
		w.t.Errorf("six more failures caused %d status writes", more)
	}
}

// awaitRetry brings on one more attempt, and waits until it has failed.
func (w *world) awaitRetry(l loop, attempts func() int) {
	w.t.Helper()
	w.awaitTimer(l)
	before := attempts()
	w.skipBackoff(l)
	w.Eventually("the agent tries again", func() error { return want(attempts() > before, true) })
	w.awaitTimer(l)
}

func (w *world) awaitHealthy(name string) {
	w.t.Helper()
	w.Eventually("no condition is amiss", func() error {
		var policy v1alpha1.AttunePolicy
		w.Get(name, &policy)
		if c := policy.Status.Conditions; !meta.IsStatusConditionTrue(c, v1alpha1.ConditionReady) ||
			!meta.IsStatusConditionTrue(c, v1alpha1.ConditionSynced) || meta.IsStatusConditionTrue(c, v1alpha1.ConditionResizeBlocked) {
			return fmt.Errorf("the conditions are %+v", c)
		}
		return nil
	})
}

func (w *world) countEvents(reason string) int {
	var list eventsv1.EventList
	w.must(w.Sandbox.Client.List(w.t.Context(), &list, client.InNamespace(w.Name), client.MatchingFields{"reason": reason, "regarding.kind": "AttunePolicy"}))
	return len(list.Items)
}

// policyFrom is policy with other fields under metricsSource.prometheus, if any are given.
func (w *world) policyFrom(deployment, prometheus string, lines ...string) {
	w.t.Helper()
	if prometheus == "" {
		w.policy(deployment, lines...)
		return
	}
	w.Apply(fmt.Sprintf(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: %[1]s},
  spec: {targetRef: {kind: Deployment, name: %[1]s}, metricsSource: {prometheus: {%s}}, %s}}`, deployment, prometheus, strings.Join(lines, ", ")))
}

const denyResizes = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NAMESPACE}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/resize]}]
  validations: [{expression: "false", messageExpression: "'no resizes at version ' + oldObject.metadata.resourceVersion"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: $NAMESPACE}
spec: {policyName: $NAMESPACE, validationActions: [Deny]}
`

func denyResizing(w *world) outage {
	awaitDenial := func(want bool) {
		w.Eventually(fmt.Sprint("the denial is in force: ", want), func() error {
			err := w.Sandbox.Client.SubResource("resize").Update(w.t.Context(), w.Pods("web")[0], client.DryRunAll)
			if denied := strings.Contains(fmt.Sprint(err), "no resizes"); denied != want || !denied && err != nil {
				return fmt.Errorf("a resize gives %w", err)
			}
			return nil
		})
	}
	w.Apply(denyResizes)
	awaitDenial(true)
	var denials atomic.Int32
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if err == nil && attempt.resource == "pods/resize" && response.StatusCode == http.StatusUnprocessableEntity {
			// A new version of the pod gives the next denial a new text.
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: attempt.name}}
			err = w.annotate(pod, "denials", fmt.Sprint(denials.Load()))
			denials.Add(1)
		}
		return response, err
	})
	return outage{attempts: func() int { return int(denials.Load()) }, mend: func() {
		w.must(w.Sandbox.Client.Delete(w.t.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: w.Name}}))
		awaitDenial(false)
	}}
}

func (w *world) annotate(object client.Object, key, value string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, key, value)
	return w.Sandbox.Client.Patch(w.t.Context(), object, client.RawPatch("application/merge-patch+json", patch))
}

func invalidDefaults(w *world) outage {
	const defaults = "{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {updateStrategy: {schedule: {timezone: %s}}}}"
	w.Apply(fmt.Sprintf(defaults, "Mars/Olympus"))
	return outage{mend: func() { w.Apply(fmt.Sprintf(defaults, "UTC")) }}
}

func missingToken(w *world) outage {
	return outage{
		prometheus: fmt.Sprintf("address: %q, bearerTokenSecret: {name: prometheus, key: token}", w.prometheus.URL),
		mend: func() {
			w.Apply("{apiVersion: v1, kind: Secret, metadata: {name: prometheus}, stringData: {token: open}}")
		},
	}
}

func missingAuthority(w *world) outage {
	server := httptest.NewTLSServer(w.prometheus.proxy)
	w.t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return outage{
		prometheus: fmt.Sprintf("address: %q, tls: {caConfigMap: {name: prometheus, key: ca.crt}}", server.URL),
		mend: func() {
			w.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "prometheus"}, Data: map[string]string{"ca.crt": string(authority)}})
		},
	}
}

func failingBackend(w *world) outage {
	var requests atomic.Int32
	w.prometheus.breakWith(func(out http.ResponseWriter, request *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		out.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(out, `{"status":"error","errorType":"internal","error":"request %d failed at %p"}`, requests.Add(1), request)
	})
	return outage{attempts: func() int { return int(requests.Load()) }, mend: w.prometheus.mend}
}
