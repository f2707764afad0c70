package agent_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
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

var vpaCRD = sandbox.CRD("autoscaling.k8s.io/v1", "VerticalPodAutoscaler")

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
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  resourcePolicy: {containerPolicies: [{containerName: "*", mode: "Off"}, {containerName: app, controlledResources: [cpu]}]}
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

func TestAForbiddenNamespaceHoldsUpNoOtherAfterARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web")
	w.start()
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	w.stop()

	w.ownUser(rbacv1.PolicyRule{
		APIGroups: []string{"", "attune.io"}, Resources: []string{"nodes", "namespaces", "attunedefaults", "attuneclusterpolicies"}, Verbs: []string{"get", "list", "watch"},
	})
	w.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: $NAMESPACE}]`)
	// A kind that became readable after the start would wake the record by itself.
	w.Eventually("the binding is in force", func() error {
		allowed, err := w.Sandbox.Can(t.Context(), w.Name, authorizationv1.ResourceAttributes{Namespace: w.Name, Resource: "pods", Verb: "list"})
		if err == nil && !allowed {
			err = errors.New("pods cannot be listed")
		}
		return err
	})
	w.policy("web", auto)
	w.start("--watch-namespaces=forbidden")
	w.awaitSize("web", "1", "1Gi")
}
