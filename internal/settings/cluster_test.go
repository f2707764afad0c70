package settings

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"attune.io/attune/pkg/api/v1alpha1"
)

func clusterPolicy(t *testing.T, name, content string) *v1alpha1.AttuneClusterPolicy {
	t.Helper()
	return &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: read[v1alpha1.AttuneClusterPolicySpec](t, content)}
}

// underCluster takes the layers' policy for a cluster policy.
func underCluster(t *testing.T, l layers) Inputs {
	t.Helper()
	in := layers{namespace: l.namespace, cluster: l.cluster}.inputs(t)
	in.Policy = clusterPolicy(t, "all", l.policy).In("shop")
	return in
}

func mustResolve(t *testing.T, in Inputs) *Settings {
	t.Helper()
	s, err := Resolve(in)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAClusterPolicyHasEveryFieldOfAPolicyButItsTarget(t *testing.T) {
	own, wide := reflect.TypeFor[v1alpha1.AttunePolicySpec](), reflect.TypeFor[v1alpha1.AttuneClusterPolicySpec]()
	var stored v1alpha1.AttuneClusterPolicy
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(func(b *bool, _ randfill.Continue) { *b = true }).Fill(&stored.Spec)
	applied := reflect.ValueOf(stored.In("shop").Spec)
	for field := range own.Fields() {
		if field.Name == "TargetRef" || field.Name == "Scope" {
			continue
		}
		if twin, found := wide.FieldByName(field.Name); !found || twin.Tag != field.Tag {
			t.Errorf("AttuneClusterPolicySpec lacks %s", field.Name)
		} else if !reflect.DeepEqual(applied.FieldByName(field.Name).Interface(), reflect.ValueOf(stored.Spec).FieldByName(field.Name).Interface()) {
			t.Errorf("In drops %s", field.Name)
		}
	}
}

func TestReservedNamespacesCountOnlyByName(t *testing.T) {
	const byName = "{key: kubernetes.io/metadata.name, operator: "
	for content, want := range map[string]string{
		"":                      "shop bank kubernetes",
		"namespaceSelector: {}": "shop bank kubernetes",
		"namespaceSelector: {matchLabels: {tier: one}}":                                       "shop",
		"namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}":        "kube-system",
		"namespaceSelector: {matchExpressions: [" + byName + "In, values: [bank, agent]}]}":   "bank agent",
		"namespaceSelector: {matchExpressions: [" + byName + "NotIn, values: [bank]}]}":       "shop kubernetes",
		"namespaceSelector: {matchExpressions: [" + byName + "Exists}]}":                      "shop bank kubernetes",
		"namespaceSelector: {matchExpressions: [{key: tier, operator: Near, values: [one]}]}": "",
	} {
		var got []string
		for _, name := range []string{"shop", "bank", "kubernetes", "kube-system", "agent"} {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
			if name != "bank" && name != "kubernetes" {
				namespace.Labels = map[string]string{"tier": "one"}
			}
			if SelectsNamespace(&clusterPolicy(t, "all", content).Spec.ClusterScope, namespace, "agent") {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("{%s} selects %v, want %s", content, got, want)
		}
	}
}

func TestKindsSayWhatIsSelectedAndWhatIsResized(t *testing.T) {
	const database = "Cluster.postgresql.cnpg.io"
	for content, want := range map[string]string{
		"":                             "Auto Auto Recommend Recommend",
		`kinds: [{kind: "*"}]`:         "Auto Auto Auto Auto",
		"kinds: [{kind: StatefulSet}]": "- Auto - -",
		"workloadSelector: {matchLabels: {app: db}}":                                                 "- - - -",
		"kinds: [{apiGroup: apps, kind: Deployment}, {apiGroup: postgresql.cnpg.io, kind: Cluster}]": "Auto - Auto -",
	} {
		in := underCluster(t, layers{policy: "updateStrategy: {type: Auto}, " + content})
		var got []string
		for _, kind := range []v1alpha1.WorkloadKind{v1alpha1.KindDeployment, v1alpha1.KindStatefulSet, database, "Cluster.other.example"} {
			if got = append(got, "-"); Matches(in.Policy, kind, "web", map[string]string{"app": "web"}) {
				got[len(got)-1] = string(mustResolve(t, in).ForKind(kind).Update.Type)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("{%s} gives %v, want %s", content, got, want)
		}
	}
}

func TestANamespacesOwnPolicyWinsThenWeightThenName(t *testing.T) {
	ranked := []*v1alpha1.AttunePolicy{
		layers{policy: "weight: 1"}.inputs(t).Policy,
		clusterPolicy(t, "z", "weight: 1000").In("shop"), clusterPolicy(t, "a", "").In("shop"), clusterPolicy(t, "b", "").In("shop"),
	}
	for i, want := range ranked {
		rest := slices.Clone(ranked[i:])
		for range 2 {
			if slices.Reverse(rest); Winner(rest) != want {
				t.Errorf("%s wins, want %s", Winner(rest).Name, want.Name)
			}
		}
	}
}

func TestAnInvalidScopeIsNamed(t *testing.T) {
	for content, field := range map[string]string{
		"namespaceSelector: {matchLabels: {tier: 'a b'}}":                "namespaceSelector",
		"workloadSelector: {matchExpressions: [{key: a, operator: In}]}": "workloadSelector",
		"kinds: [{kind: Job}, {apiGroup: apps/v1, kind: Deployment}]":    "kinds[1].apiGroup",
	} {
		if errs := Admit(underCluster(t, layers{policy: content})); len(errs) != 1 || errs[0].Field != field || errs[0].Example == "" {
			t.Errorf("{%s} gives %v, want one error on %s", content, errs, field)
		}
	}
	if s := mustResolve(t, underCluster(t, layers{})); len(s.Warnings()) > 0 {
		t.Errorf("an empty spec has the warnings %v", s.Warnings())
	}
}

func TestATenantCannotSendAClusterPolicysCredentialsElsewhere(t *testing.T) {
	const theirs = `metricsSource: {historyWindow: 3d, prometheus: {address: "https://tenant.example", tls: {insecureSkipVerify: true}, matchers: {cluster: other}}},
		updateStrategy: {export: {configMap: true, pullRequest: {apiUrl: "https://tenant.example/api", repository: tenant/own}}}`
	s := mustResolve(t, underCluster(t, layers{
		policy: `metricsSource: {prometheus: {headersSecret: {name: admin}}},
			updateStrategy: {export: {pullRequest: {enabled: true, repository: acme/manifests, tokenSecretRef: {name: forge, key: token}}}}`,
		namespace: theirs, cluster: `metricsSource: {prometheus: {address: "https://store.example"}}`,
	}))
	if p := s.Metrics.Prometheus; p.Address != "https://store.example" || p.TLS.InsecureSkipVerify || len(p.Matchers) > 0 || !p.HeadersSecret.Origin.FromAdministrator() {
		t.Errorf("the source is %+v", p)
	}
	if pr := s.Update.Export.PullRequest; pr.APIURL != "" || pr.Repository != "acme/manifests" || pr.TokenOrigin.SecretNamespace("shop", "agent") != "agent" {
		t.Errorf("the forge is %+v", pr)
	}
	if s.Metrics.HistoryWindow != 3*day || !s.Update.Export.ConfigMap {
		t.Error("the rest of the namespace's defaults do not apply")
	}
	// Under one that names no source, the tenant's is the tenant's.
	if m := mustResolve(t, underCluster(t, layers{namespace: theirs})).Metrics; m.Prometheus.Address != "https://tenant.example" || !m.Origin.FromTenant() {
		t.Errorf("the source is %s, from %s", m.Prometheus.Address, m.Origin)
	}
}

func TestATenantDoesNotSetThePaceOfASharedBudget(t *testing.T) {
	s := mustResolve(t, underCluster(t, layers{
		policy: "updateStrategy: {maxTotalCpuIncrease: '2'}", namespace: "updateStrategy: {cooldown: 1m, maxCpuIncreasePerMinute: 1m}",
	}))
	if want := (SharedBudgets{PerCooldown: Budget{CPU: 2000}, Cooldown: time.Hour}); *s.Shared != want || s.Update.Cooldown != time.Minute {
		t.Errorf("the shared budgets are %+v, and the namespace's cooldown %s", s.Shared, s.Update.Cooldown)
	}
}

func standInFor(s *Settings, in Inputs) Inputs {
	record := &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: v1alpha1.AttuneWorkloadSpec{Policy: s.Policy, Kind: v1alpha1.KindJob}}
	record.Status.Timeline.Settings = s.Chosen()
	// A tenant sees neither the policy nor the cluster's defaults.
	in.ClusterDefaults = nil
	in.Policy = StandIn(record, in)
	return in
}

func TestAStandInSizesAsThePolicyDoes(t *testing.T) {
	for _, l := range []layers{
		{},
		{policy: "preset: Aggressive, runtimeProfile: java, paused: true, weight: 7"},
		{policy: "cpu: {overhead: '35.5', percentile: 99, minAllowed: 50m, surge: {}, startupBoost: {multiplier: '2', duration: 2m}}, memory: {oomBump: {}, allowDecrease: true}"},
		{policy: "excludedContainers: [a, b], controlledResources: [memory], containerPolicies: [{containerName: app, cpu: {maxAllowed: '2'}}, {containerName: '*', memory: {percentile: 90}}]"},
		{policy: "updateStrategy: {type: Canary, cooldown: 2h, canary: {percentage: 20}, maxTotalCpuIncrease: '4', templatePersistence: {enabled: true}}"},
		{namespace: "cpu: {overhead: '50'}", cluster: "metricsSource: {historyWindow: 3d}, memory: {overhead: '10'}, excludeKnownSidecars: false"},
	} {
		in := underCluster(t, l)
		want := mustResolve(t, in)
		got := mustResolve(t, standInFor(want, in))
		same := cmp.Options{cmpopts.IgnoreUnexported(Settings{}), cmpopts.IgnoreTypes(Origin{}), cmpopts.EquateEmpty()}
		if diff := cmp.Diff(want, got, same) + cmp.Diff(want.containers, got.containers, same); diff != "" {
			t.Errorf("%+v (-policy +stand-in):\n%s", l, diff)
		}
	}
}

func TestAStandInLetsTheNamespacesDefaultsBeEditedAndHoldsNoAddress(t *testing.T) {
	in := underCluster(t, layers{policy: `memory: {overhead: '10'}, metricsSource: {prometheus: {address: "https://store.example"}}`, namespace: "cpu: {overhead: '50'}"})
	seen := standInFor(mustResolve(t, in), in)
	seen.NamespaceDefaults = layers{namespace: "cpu: {overhead: '70'}, memory: {overhead: '70'}"}.inputs(t).NamespaceDefaults
	s := mustResolve(t, seen)
	cpu, _ := s.Lookup("cpu.overhead")
	memory, _ := s.Lookup("memory.overhead")
	if written, _ := json.Marshal(seen.Policy); cpu.Text != "70" || memory.Text != "10" || strings.Contains(string(written), "store.example") {
		t.Errorf("the overheads are %s and %s, under %s", cpu.Text, memory.Text, written)
	}
}
