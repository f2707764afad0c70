package chart_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/sandbox"
)

// access is one question to the API server's authorizer, and its right answer.
type access struct {
	verb, group, resource, namespace string
	allowed                          bool
}

func checkAccess(t *testing.T, s *sandbox.Sandbox, user string, accesses ...access) {
	t.Helper()
	// In one pass, so that the refusals are checked while the grants are in force.
	sandbox.Eventually(t, user+" has the expected access", func() error {
		for _, a := range accesses {
			resource, subresource, _ := strings.Cut(a.resource, "/")
			allowed, err := s.Can(t.Context(), user, authorizationv1.ResourceAttributes{
				Verb: a.verb, Group: a.group, Resource: resource, Subresource: subresource, Namespace: a.namespace,
			})
			if err != nil || allowed != a.allowed {
				return cmp.Or(err, fmt.Errorf("want %+v", a))
			}
		}
		return nil
	})
}

// install installs a release of its own and returns its agent's user name.
func install(t *testing.T, ns *sandbox.Namespace, values string) string {
	t.Helper()
	helm(t, ns.Sandbox, "install", ns.Name, chartDir, "--skip-crds", "--namespace", ns.Name, "--set=fullnameOverride="+ns.Name+","+values)
	return fmt.Sprintf("system:serviceaccount:%s:%s", ns.Name, ns.Name)
}

func TestWatchNamespacesConfinesTheAgent(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own, watched := s.Namespace(t), s.Namespace(t).Name
	checkAccess(t, s, install(t, own, "watchNamespaces={"+watched+"},"+sandbox.AllPermissions),
		access{"get", "", "secrets", watched, true},
		access{"get", "", "secrets", own.Name, true},
		access{"patch", "apps", "deployments", "default", false},
		access{"patch", "", "pods/resize", watched, true},
		access{"watch", "attune.io", "attunepolicies", watched, true},
		access{"list", "", "nodes", "", true},
		access{"list", "attune.io", "attunedefaults", "", true},
		access{"update", "attune.io", "attuneledgerarchives", "", true},
		access{"list", "attune.io", "attuneledgers", "", false},
		access{"update", "coordination.k8s.io", "leases", own.Name, true},
		access{"update", "coordination.k8s.io", "leases", watched, false},
		access{"patch", "", "pods/resize", "default", false},
		access{"list", "", "pods", "", false},
		access{"get", "", "secrets", "default", false},
	)
}

func TestRecommendOnlyCannotWritePodsOrWorkloads(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own := s.Namespace(t)
	accesses := []access{
		{"watch", "", "pods", "", true},
		{"create", "attune.io", "attuneworkloads", "default", true},
	}
	for group, resources := range map[string][]string{
		"":            {"pods", "pods/resize", "pods/eviction", "pods/status"},
		"apps":        {"deployments", "statefulsets", "daemonsets", "replicasets"},
		"batch":       {"jobs", "cronjobs"},
		"autoscaling": {"horizontalpodautoscalers"},
		"argoproj.io": {"rollouts"},
		"keda.sh":     {"scaledobjects"},
	} {
		for _, resource := range resources {
			for _, verb := range []string{"create", "update", "patch", "delete"} {
				// Its own namespace has the most grants.
				accesses = append(accesses, access{verb, group, resource, own.Name, false})
			}
		}
	}
	checkAccess(t, s, install(t, own, "recommendOnly=true,rbac.writeTemplates=true"), accesses...)
}

func TestWithoutExportsTheAgentWritesNoConfigMapButItsFleetReport(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own := s.Namespace(t)
	user := install(t, own, "fleetReport.enabled=true")
	sandbox.Eventually(t, "the agent may write its fleet report", func() error {
		allowed, err := s.Can(t.Context(), user, authorizationv1.ResourceAttributes{
			Verb: "patch", Resource: "configmaps", Namespace: own.Name, Name: own.Name + "-fleet-report",
		})
		if !allowed {
			return cmp.Or(err, errors.New("it may not"))
		}
		return nil
	})
	checkAccess(t, s, user,
		access{"get", "", "configmaps", "default", true},
		access{"patch", "", "pods/resize", "default", true},
		access{"create", "", "configmaps", own.Name, false},
		access{"update", "", "configmaps", "kube-system", false},
		access{"delete", "", "configmaps", "kube-system", false},
	)
}

func TestEachValueGrantsWhatItsFeatureNeedsAndNoOther(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	shop := s.Namespace(t).Name
	needs := []permission.Need{{Value: permission.SecretNamespaces, Namespace: shop, Secret: "token"}, permission.ToExport(shop)}
	for _, kind := range workload.Kinds {
		needs = append(needs, permission.ToWrite(shop, kind.Name)...)
	}
	for _, granted := range []permission.Value{permission.SecretNamespaces, permission.ExportConfigMaps, permission.WriteTemplates} {
		accesses := []access{{"get", "", "secrets", "default", false}}
		for _, need := range needs {
			for _, r := range need.Requests() {
				accesses = append(accesses, access{r.Verb, r.Group, r.Resource, r.Namespace, need.Value == granted})
			}
		}
		values := permission.Settings([]permission.Need{{Value: granted, Namespace: shop}}, nil)
		checkAccess(t, s, install(t, s.Namespace(t), "webhooks.enabled=false,"+values[0]), accesses...)
	}
}

func TestBuiltInRolesCoverPoliciesButNeverWriteRecords(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	install(t, ns, "replicaCount=0")
	for _, role := range []string{"view", "edit", "admin"} {
		ns.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, role))
		checkAccess(t, s, role,
			access{"list", "attune.io", "attuneworkloads", ns.Name, true},
			access{"patch", "attune.io", "attunepolicies", ns.Name, role != "view"},
			access{"list", "attune.io", "attunerequests", ns.Name, true},
			access{"create", "attune.io", "attunerequests", ns.Name, role != "view"},
			access{"patch", "attune.io", "attunerequests", ns.Name, role != "view"},
			access{"patch", "attune.io", "attunepolicies/status", ns.Name, false},
			access{"patch", "attune.io", "attuneworkloads", ns.Name, false},
			access{"patch", "attune.io", "attuneworkloads/status", ns.Name, false},
			access{"delete", "attune.io", "attuneworkloads", ns.Name, false},
			access{"list", "attune.io", "attuneledgers", ns.Name, true},
			access{"update", "attune.io", "attuneledgers", ns.Name, false},
			access{"list", "attune.io", "attuneledgerarchives", "", false},
		)
	}
}

func TestRolesHaveNoWildcardAndListSecretsOnlyAtHome(t *testing.T) {
	t.Parallel()
	check := func(name string, home bool, rules []rbacv1.PolicyRule) {
		if len(rules) == 0 {
			t.Errorf("role %s is empty", name)
		}
		for _, rule := range rules {
			if strings.Contains(strings.Join(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs, rule.NonResourceURLs), ""), "*") {
				t.Errorf("role %s has a wildcard: %v", name, rule)
			}
			if !home && slices.Contains(rule.Resources, "secrets") && !slices.Equal(rule.Verbs, []string{"get"}) {
				t.Errorf("role %s does more than get Secrets: %v", name, rule)
			}
		}
	}
	for _, role := range render[rbacv1.ClusterRole](t, "ClusterRole", "--set="+sandbox.AllPermissions) {
		check(role.Name, false, role.Rules)
	}
	for _, role := range render[rbacv1.Role](t, "Role", "--set=watchNamespaces={shop},rbac.secretNamespaces={shop,bank}") {
		check(role.Name, role.Namespace == sandbox.AgentNamespace, role.Rules)
	}
}
