package agent_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/kubelet"
)

// withoutTemplates gives the agent the chart's cluster role less what rbac.writeTemplates adds. The
// function grants that, or takes it away again.
func (w *world) withoutTemplates() (grant func(bool)) {
	w.t.Helper()
	var role rbacv1.ClusterRole
	w.must(w.Sandbox.Client.Get(w.t.Context(), client.ObjectKey{Name: "attune"}, &role))
	writes := func(rule rbacv1.PolicyRule) bool {
		return slices.Equal(rule.Verbs, []string{"patch"}) && rule.APIGroups[0] == "apps" || slices.Equal(rule.Verbs, []string{"create"}) && rule.Resources[0] == "pods"
	}
	w.ownUser(slices.DeleteFunc(slices.Clone(role.Rules), writes)...)
	return func(on bool) {
		if on {
			w.allow("templates", slices.DeleteFunc(slices.Clone(role.Rules), func(rule rbacv1.PolicyRule) bool { return !writes(rule) }))
			return
		}
		named := metav1.ObjectMeta{Name: w.Name + "-templates"}
		w.must(w.Sandbox.Client.Delete(w.t.Context(), &rbacv1.ClusterRoleBinding{ObjectMeta: named}))
		w.must(w.Sandbox.Client.Delete(w.t.Context(), &rbacv1.ClusterRole{ObjectMeta: named}))
	}
}

func TestWithoutTheRightToTemplatesPodsAreStillResizedAndPutBack(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	grant := w.withoutTemplates()
	d.Containers[0].CPU = "240m"
	w.Deploy(d)
	const lowering = "memory: {allowDecrease: true}"
	w.policy("web", persisting, lowering)
	w.start()
	if ready := w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyPermissionMissing); !strings.Contains(ready.Message, "rbac.writeTemplates") {
		t.Errorf("Ready does not name the value: %s", ready.Message)
	}
	first := w.awaitSize("web", "240m", "717Mi")[0]
	w.observe(webRecord, 1)
	w.awaitRecord(webRecord, "the size is accepted", func(s *status) bool { return s.State.Accepted != nil })
	w.awaitCondition("web", v1alpha1.ConditionTemplatePersistence, "TemplateForbidden")
	w.explains("deploy/web", "rbac.writeTemplates")
	w.must(want(w.writesTo("deployments"), 0))

	grant(true)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 717Mi")
	w.awaitGone(first.Name, &corev1.Pod{})
	w.Eventually("the new pod is observed", func() error { return want(w.observing(), 1) })

	// The size stays in the template after both the setting and the right are gone.
	grant(false)
	w.advance(time.Minute)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyPermissionMissing)
	w.policy("web", auto, lowering)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	w.Control(w.Pods("web")[0]).Kill("app", kubelet.OOMKilled)
	harmed := w.awaitSize("web", "240m", "1Gi")[0]
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyPermissionMissing)
	w.must(w.Sandbox.Client.Delete(t.Context(), harmed))
	w.awaitGone(harmed.Name, &corev1.Pod{})
	w.WaitForPods("web", 1)
	w.awaitSize("web", "240m", "1Gi")
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 717Mi")

	grant(true)
	w.advance(time.Minute)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 1Gi")
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
}
