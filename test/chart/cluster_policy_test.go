package chart_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

func TestTheChartsClusterPolicyOnlyAdvisesWhateverTheDefaultsSay(t *testing.T) {
	t.Parallel()
	var defaults v1alpha1.AttuneDefaults
	must(t, json.Unmarshal([]byte(`{"spec": {"preset": "Aggressive", "updateStrategy": {"type": "Auto", "initialSizing": true,
		"templatePersistence": {"enabled": true, "when": "OnRecommendation"},
		"export": {"configMap": true, "pullRequest": {"enabled": true, "repository": "acme/manifests", "dryRun": true}}}}}`), &defaults))
	for values, want := range map[string]string{
		"replicaCount=1":                                          "Recommend false false false false",
		"clusterPolicy.spec=null":                                 "Recommend false false false false",
		"clusterPolicy.spec.cpu.percentile=99":                    "Recommend false false false false",
		"clusterPolicy.spec.updateStrategy.export.configMap=true": "Recommend false false true false",
		"clusterPolicy.spec.updateStrategy.type=Auto":             "Auto true true true true",
	} {
		policy := render[v1alpha1.AttuneClusterPolicy](t, "AttuneClusterPolicy", "--set="+values)[0]
		s, err := settings.Resolve(settings.Inputs{Policy: policy.In("shop"), ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}})
		must(t, err)
		u := s.Update
		if got := strings.TrimSpace(fmt.Sprintln(u.Type, u.InitialSizing, u.TemplatePersistence != "", u.Export.ConfigMap, u.Export.PullRequest != nil)); got != want || len(s.Warnings()) > 0 {
			t.Errorf("%s gives %s, want %s; warnings: %v", values, got, want, s.Warnings())
		}
	}
	if found := render[v1alpha1.AttuneClusterPolicy](t, "AttuneClusterPolicy", "--set=clusterPolicy.enabled=false"); len(found) > 0 {
		t.Errorf("it is off, and the chart has %v", found)
	}
	confined := render[v1alpha1.AttuneClusterPolicy](t, "AttuneClusterPolicy", "--set=watchNamespaces={shop,bank}")[0]
	if got := settings.NamedNamespaces(&confined.Spec.ClusterScope); fmt.Sprint(got) != "[shop bank]" {
		t.Errorf("with watchNamespaces it names %v", got)
	}
}

func TestNoBuiltInRoleAndNotTheAgentWritesAClusterPolicy(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	users := []string{install(t, ns, "replicaCount=0")}
	for _, role := range []string{"view", "edit", "admin"} {
		name := ns.Name + "-" + role
		users = append(users, name)
		ns.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}, subjects: [{kind: User, name: %[1]s}]}`, name, role))
	}
	for _, user := range users {
		var accesses []access
		for _, verb := range []string{"list", "create", "update", "patch", "delete"} {
			accesses = append(accesses, access{verb, "attune.io", "attuneclusterpolicies", "", verb == "list"})
		}
		checkAccess(t, s, user, accesses...)
	}
}

func TestTheClusterPolicyComesWithAnUpgradeThatLacksItsCRDAndWithPlainManifests(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	agent, err := sandbox.Build(t.Context(), sandbox.AgentCommand)
	must(t, err)
	key, policy := client.ObjectKey{Name: "attune"}, &v1alpha1.AttuneClusterPolicy{}
	source := &corev1.ConfigMap{}
	awaitCreated := func() {
		t.Helper()
		sandbox.Eventually(t, "the agent has created the policy", func() error {
			must(t, u.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-cluster-policy"}, source))
			if err := u.Client.Get(t.Context(), key, policy); err != nil || source.Annotations["attune.io/created"] != "" {
				return err
			}
			return fmt.Errorf("the ConfigMap has the annotations %v", source.Annotations)
		})
		if policy.Spec.UpdateStrategy.Type != v1alpha1.UpdateRecommend {
			t.Errorf("its spec is %+v", policy.Spec)
		}
	}

	u.mustPaste("kubectl delete crd attuneclusterpolicies.attune.io")
	helm(t, u.Sandbox, "install", "attune", "testdata/v0.1.0", "-n", sandbox.AgentNamespace, "--create-namespace", "--skip-crds")
	upgrade := documented(t, "docs/install.md", "helm upgrade attune charts/attune --namespace")
	if result := u.paste(upgrade); result.ExitCode != 0 || !strings.Contains(result.Stdout, "That policy's CRD is missing") {
		t.Fatalf("the upgrade gives %+v", result)
	}
	u.rollOut(agent)
	u.mustPaste(u.awaitDoctor("", "cluster-policies", doctor.StatusWarn, "no CRD").Findings[0].Commands[0])
	awaitCreated()

	t.Log("the next upgrade adopts it, and the one after that edits it")
	created := policy.UID
	u.mustPaste(upgrade)
	u.mustPaste(upgrade + " --set clusterPolicy.spec.updateStrategy.type=Observe")
	if must(t, u.Client.Get(t.Context(), key, policy)); policy.UID != created || policy.Spec.UpdateStrategy.Type != v1alpha1.UpdateObserve {
		t.Errorf("the policy is now %+v", policy)
	}
	helm(t, u.Sandbox, "uninstall", "attune", "-n", sandbox.AgentNamespace, "--wait")
	if err := u.Client.Get(t.Context(), key, policy); !apierrors.IsNotFound(err) {
		t.Fatalf("the policy outlived the release: %v", err)
	}

	u.mustPaste("kubectl apply --server-side --force-conflicts -k deploy")
	must(t, u.agent.Stop())
	u.agent = nil
	u.rollOut(agent)
	awaitCreated()
}
