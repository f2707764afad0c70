package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

// restrict runs the agent as a user who may write only Attune's objects, and may
// not read HPAs.
func (w *world) restrict() {
	w.t.Helper()
	var err error
	w.identity, err = w.Sandbox.User(w.Name)
	w.must(err)
	w.grant("base", `{apiGroups: [attune.io, events.k8s.io], resources: ["*"], verbs: ["*"]},
		{apiGroups: ["", apps, batch, policy, argoproj.io, autoscaling.k8s.io], resources: ["*"], verbs: [get, list, watch]}`)
}

// grant gives the restricted user more rules.
func (w *world) grant(name, rules string) {
	w.t.Helper()
	w.Apply(fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NAMESPACE-%[1]s}
rules: [%[2]s]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NAMESPACE-%[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NAMESPACE-%[1]s}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: $NAMESPACE}]
`, name, strings.Join(strings.Fields(rules), " ")))
}

func TestMissingPermissionsAreReportedAndRecoverWithoutARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.restrict()
	w.Deploy(web(2))
	w.policy("web")
	w.start()
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)

	w.policy("web", auto)
	if v := w.awaitVerdict(webRecord, v1alpha1.ReasonHPAListUnavailable); !strings.Contains(v.Message, "forbidden") {
		t.Errorf("the message %q does not give the cause", v.Message)
	}
	w.awaitEvents(v1alpha1.ReasonHPAListUnavailable)
	w.awaitMetric(1, "attune_reconcile_errors_total", "error_type=list_hpas")

	w.grant("hpas", "{apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}")
	w.awaitVerdict(webRecord, v1alpha1.ReasonResizeFailed)
	w.awaitMetric(0, "attune_compliance_status")
	w.must(w.checkSize("web", "2", "1Gi"))

	w.grant("pods", `{apiGroups: [""], resources: [pods, pods/resize], verbs: [patch]}`)
	w.awaitSize("web", "1", "1Gi")
	w.awaitMetric(1, "attune_compliance_status")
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

func TestADenialWhoseTextVariesIsReportedOnceAndEndsWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pod := w.Deploy(web(1))[0]
	w.Apply(denyResizes)
	w.Eventually("the denial is in force", func() error {
		if w.Sandbox.Client.SubResource("resize").Update(t.Context(), w.Pods("web")[0], client.DryRunAll) == nil {
			return fmt.Errorf("a resize is accepted")
		}
		return nil
	})
	w.policy("web", auto)
	w.start()
	first := w.awaitVerdict(webRecord, v1alpha1.ReasonResizeFailed)
	w.awaitMetric(0, "attune_compliance_status")
	writes := w.statusWrites()

	for attempts := range 4 {
		// A new version of the pod gives the next denial a new text.
		touch := fmt.Appendf(nil, `{"metadata":{"annotations":{"attempt":"%d"}}}`, attempts)
		w.must(w.Sandbox.Client.Patch(t.Context(), &corev1.Pod{ObjectMeta: pod.ObjectMeta}, client.RawPatch(types.MergePatchType, touch)))
		w.advance(time.Minute)
		w.Eventually("it tries again", func() error { return w.atLeast(float64(attempts+2), "attune_resize_total", "result=failed") })
	}
	if last := w.awaitVerdict(webRecord, v1alpha1.ReasonResizeFailed); last.Message != first.Message || w.statusWrites() != writes {
		t.Errorf("the message went from %q to %q, in %d more writes", first.Message, last.Message, w.statusWrites()-writes)
	}
	if events := w.awaitEvents(v1alpha1.ReasonResizeFailed); len(events) != 1 {
		t.Errorf("got %d ResizeFailed events, want 1", len(events))
	}

	w.must(w.Sandbox.Client.Delete(t.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: w.Name}}))
	w.Eventually("the pod is resized", func() error {
		w.advance(time.Second)
		return w.checkSize("web", "1", "1Gi")
	})
	w.awaitMetric(1, "attune_compliance_status")
}

const vpaCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: verticalpodautoscalers.autoscaling.k8s.io
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: autoscaling.k8s.io
  scope: Namespaced
  names: {kind: VerticalPodAutoscaler, plural: verticalpodautoscalers}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// This test is not parallel, since the whole cluster loses the CRD.
func TestTheVPAKindIsNoticedAsItComesAndGoes(t *testing.T) {
	const available, vpa = "attune_dependency_available", "kind=VerticalPodAutoscaler"
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web")
	w.start()
	w.awaitMetric(0, available, vpa, "group=autoscaling.k8s.io")
	w.awaitMetric(1, available, "kind=AttunePolicy")

	w.Apply(vpaCRD + `---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: rival}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
`)
	w.awaitMetric(1, available, vpa)
	w.policy("web", auto)
	w.awaitVerdict(webRecord, v1alpha1.ReasonVPAConflict)
	w.must(w.checkSize("web", "2", "1Gi"))

	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	crd.SetName("verticalpodautoscalers.autoscaling.k8s.io")
	w.must(w.Sandbox.Client.Delete(t.Context(), crd))
	w.awaitMetric(0, available, vpa)
	w.awaitSize("web", "1", "1Gi")
}
