package doctor_test

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// withValues has the agent run under a release of the scene's own.
func (s *scene) withValues(values ...string) {
	s.installWebhook(false, values...)
	s.serveAs(s.Name, agentinfo.Flags{WebhookName: s.Name})
}

func withAllPermissions(s *scene) { s.withValues() }

// wroteTemplate seeds a record whose policy is gone, and whose template has a size of the agent's.
func wroteTemplate(write *v1alpha1.TemplateWrite) func(*scene) {
	return func(s *scene) {
		s.withValues("rbac.writeTemplates=false")
		s.object("AttuneWorkload", workload.RecordName(v1alpha1.KindDeployment, "web"), "policy: '', kind: Deployment, name: web")
		s.editRecord(func(*v1alpha1.AttuneWorkloadStatus) bool { return true }, func(status *v1alpha1.AttuneWorkloadStatus) {
			status.State.Original, status.State.Template = v1alpha1.Sizes{"app": {CPURequest: 2000}}, v1alpha1.Sizes{"app": {CPURequest: 1000}}
			status.State.TemplateWrite = write
		})
	}
}

// permissionFaults are faults of the whole cluster. test/chart runs the helm upgrade that they print.
var permissionFaults = []fault{
	{
		name: "an export that the agent may not write", check: "agent-permissions", status: fail,
		says: []string{"may not create, delete, list or update configmaps", "helm upgrade attune", "--set rbac.exportConfigMaps=true"},
		seed: func(s *scene) {
			s.policy("web", onWeb, "updateStrategy: {export: {configMap: true}}")
			s.withValues("rbac.exportConfigMaps=false")
		},
		repair: withAllPermissions,
	},
	{
		name: "templates under recommendOnly", check: "agent-permissions", status: fail,
		says: []string{"may not create pods, or patch deployments.apps", "--set rbac.writeTemplates=true --set recommendOnly=false"},
		seed: func(s *scene) {
			s.policy("web", onWeb, "updateStrategy: {templatePersistence: {enabled: true, when: OnRecommendation}}")
			s.withValues("recommendOnly=true")
		},
		repair: withAllPermissions,
	},
	{
		name: "a token under roles that are not Helm's", check: "agent-permissions", status: fail, quiet: []string{"forge-token"},
		says: []string{"may not get secrets named forge", "rbac.secretNamespaces", "--resource-name=forge"},
		seed: func(s *scene) {
			s.policy("web", onWeb, "updateStrategy: {export: {pullRequest: {enabled: true, repository: acme/shop, tokenSecretRef: {name: forge, key: token}}}}")
			s.withValues("rbac.secretNamespaces=null")
			s.kubectl("label", "clusterrole", s.Name, "app.kubernetes.io/managed-by-")
		},
	},
	{
		name: "an administrator's login", check: "agent-permissions", status: fail,
		says: []string{"may not get secrets named login", "rbac.secretNamespaces={" + sandbox.AgentNamespace + "}"},
		seed: func(s *scene) {
			s.object("AttuneDefaults", "login", "metricsSource: {prometheus: {address: '"+s.options.PrometheusURL+"', basicAuthSecret: {name: login}}}")
			s.t.Cleanup(func() {
				s.must(s.Sandbox.Client.Delete(context.Background(), &v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "login"}}))
			})
			s.policy("web", onWeb)
			s.withValues("rbac.secretNamespaces=null")
		},
		// A copy in the policy's namespace would do as well.
		repair: func(s *scene) { s.withValues("rbac.secretNamespaces={" + s.Name + "}") },
	},
	{
		name: "a written template that could not be restored", check: "agent-permissions", status: warn,
		says: []string{"after harm it could not take back", "rbac.writeTemplates=true"},
		seed: wroteTemplate(nil), repair: withAllPermissions,
	},
	{
		name: "a restore that the agent may not make", check: "agent-permissions", status: fail,
		says: []string{"must take back stays in the pod template", "rbac.writeTemplates=true"},
		seed: wroteTemplate(&v1alpha1.TemplateWrite{
			ID: 2, Change: 1, Restore: true, From: v1alpha1.Sizes{"app": {CPURequest: 1000}}, To: v1alpha1.Sizes{"app": {CPURequest: 2000}},
		}),
		repair: withAllPermissions,
	},
}
