package settings

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// layers holds the specs of a policy, its namespace's defaults and the
// cluster's, each as the content of a YAML flow mapping.
type layers struct{ policy, namespace, cluster string }

func read[T any](t *testing.T, content string) (spec T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+content+"}"), &spec); err != nil {
		t.Fatalf("%s: %v", content, err)
	}
	return spec
}

func (l layers) inputs(t *testing.T) Inputs {
	t.Helper()
	if !strings.HasPrefix(l.policy, "targetRef") {
		l.policy = "targetRef: {kind: Deployment, name: web}, " + l.policy
	}
	return Inputs{
		Policy: &v1alpha1.AttunePolicy{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}, Spec: read[v1alpha1.AttunePolicySpec](t, l.policy),
		},
		NamespaceDefaults: []v1alpha1.AttuneNamespaceDefaults{
			{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "team"}, Spec: read[spec](t, l.namespace)},
		},
		ClusterDefaults: []v1alpha1.AttuneDefaults{{ObjectMeta: metav1.ObjectMeta{Name: "global"}, Spec: read[spec](t, l.cluster)}},
	}
}

func (l layers) resolve(t *testing.T) *Settings {
	t.Helper()
	s, err := Resolve(l.inputs(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Settings{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestBuiltInValues(t *testing.T) {
	check(t, "settings", BuiltIn(), &Settings{
		ExcludeKnownSidecars: true,
		Metrics: Metrics{
			Backend: BackendPrometheus, Origin: builtIn, PodAggregation: "Max", MinimumDataPoints: 48, MinimumHistory: day,
			Prometheus:    Prometheus{LabelNames: v1alpha1.LabelNames{Namespace: "namespace", Pod: "pod", Container: "container"}},
			HistoryWindow: 168 * time.Hour, QueryStep: 5 * time.Minute, RateWindow: 5 * time.Minute,
		},
		CPU: Resource{
			Estimator: "Percentile", Risk: "Low", Percentile: 95, Overhead: 200_000, BurstSensitivity: 100_000,
			MinAllowed: 1, MaxIncrease: 500_000, MaxDecrease: 500_000, AllowDecrease: true,
		},
		Memory: Resource{
			Estimator: "Percentile", Risk: "Low", Percentile: 99, Overhead: 300_000, BurstSensitivity: 100_000,
			MinAllowed: 4 * size.Mi, MaxIncrease: 300_000, MaxDecrease: 300_000, DecreaseUsageMargin: 100_000,
		},
		Update: Update{
			Type: "Recommend", Cooldown: time.Hour, ManualRaiseHold: 3 * day, AutoRevert: true, SafetyObservationPeriod: 5 * time.Minute,
			Canary: Canary{Percentage: 10, ObservationPeriod: 5 * time.Minute}, ResizeMethod: "InPlaceOnly", EvictAfterHarm: true, MaxConcurrentResizes: 1,
			MaxStatusRecommendations: 100, IncludeExplanationsInStatus: true,
		},
		Prices: Prices{CPUPerCoreHour: 31_000, MemoryPerGiBHour: 4000},
	})
	s := layers{policy: "cpu: {surge: {}}, memory: {oomBump: {}}"}.resolve(t)
	check(t, "surge", s.CPU.Surge, &Surge{TriggerRatio: 1_500_000, Percentile: 99, Window: 30 * time.Minute})
	check(t, "oomBump", s.OOMBump, &OOMBump{Ratio: 1_200_000, MinBump: 100 * size.Mi, MaxBumps: 3, Hold: 24 * time.Hour})
	check(t, "two cores for a month", s.Prices.MonthlyMicros(size.CPU, 2000), 45_260_000)
	check(t, "512Mi for a month", s.Prices.MonthlyMicros(size.Memory, 512*size.Mi), 1_460_000)
	check(t, "the longest backoff", s.Update.CooldownAfter(9), 16*time.Hour)
}

func TestEachFieldResolvesAlone(t *testing.T) {
	in := layers{
		policy: `runtimeProfile: java, memory: {percentile: 95, minAllowed: 64Mi}, containerPolicies: [
			{containerName: app, memory: {minAllowed: 1Gi}}, {containerName: "*", memory: {minAllowed: 32Mi, maxAllowed: 2Gi}}]`,
		namespace: "memory: {overhead: 10, allowDecrease: true, maxChangePercent: 20}",
		cluster:   `memory: {overhead: nonsense, maxChangePercent: 90, burstSensitivity: "0.5"}`,
	}.inputs(t)
	ignored := read[spec](t, "memory: {maxChangePercent: 1, burstSensitivity: 1, maxLimit: 1Gi}")
	in.ClusterDefaults = slices.Insert(in.ClusterDefaults, 0, v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "later"}, Spec: ignored})
	in.NamespaceDefaults = append(in.NamespaceDefaults,
		v1alpha1.AttuneNamespaceDefaults{ObjectMeta: metav1.ObjectMeta{Namespace: "other", Name: "first"}, Spec: ignored})
	s, err := Resolve(in)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, v := range valuesFor(s, "app") {
		if name, found := strings.CutPrefix(v.Field, "memory."); found && v.Origin != builtIn {
			got = append(got, fmt.Sprint(name, "=", v.Text, " ", v.Origin))
		}
	}
	check(t, "values", got, []string{
		"percentile=95 policy",
		"overhead=40 runtimeProfile java",
		`burstSensitivity=0.5 AttuneDefaults "global"`,
		`minAllowed=1Gi containerPolicies "app"`,
		`maxChangePercent=20 AttuneNamespaceDefaults "team"`,
		"allowDecrease=false runtimeProfile java",
		`maxAllowed=2Gi containerPolicies "*"`,
	})
	app, other := s.For("app").Memory, s.For("other").Memory
	check(t, "bounds", []int64{app.MinAllowed, app.MaxAllowed, other.MinAllowed}, []int64{size.Gi, 2 * size.Gi, 32 * size.Mi})
	check(t, "caps are marked as set", []bool{app.IncreaseCapSet, s.CPU.IncreaseCapSet}, []bool{true, false})
}

func TestCredentialsStayWithTheirAddress(t *testing.T) {
	const cluster = `metricsSource: {prometheus: {address: "https://user:hunter2@thanos/prefix?key=hunter2", matchers: {cluster: eu},
		headers: {X-Token: hunter2}, queryParameters: {token: hunter2}, bearerTokenSecret: {name: a, key: b}, tls: {insecureSkipVerify: true}}},
		updateStrategy: {export: {pullRequest: {enabled: true, dryRun: true, repository: a/b, tokenSecretRef: {name: forge, key: token}}}}`
	admin := Origin{LayerClusterDefaults, "global"}

	added := layers{policy: "metricsSource: {prometheus: {headers: {X-Scope-OrgID: shop}}}", cluster: cluster}.resolve(t)
	p := added.Metrics.Prometheus
	check(t, "origins", []Origin{added.Metrics.Origin, p.BearerTokenOrigin, p.HeadersOrigin, added.Update.Export.PullRequest.TokenOrigin},
		[]Origin{admin, admin, {LayerPolicy, "web"}, admin})
	check(t, "address", p.Address, "https://user:hunter2@thanos/prefix?key=hunter2")

	moved := layers{cluster: cluster, namespace: `metricsSource: {prometheus: {address: "http://mine"}},
		updateStrategy: {export: {pullRequest: {apiUrl: "https://mine"}}}`}.resolve(t)
	check(t, "another address", moved.Metrics.Prometheus,
		Prometheus{Address: "http://mine", Matchers: map[string]string{"cluster": "eu"}, LabelNames: p.LabelNames})
	check(t, "another forge's token", moved.Update.Export.PullRequest.TokenSecretRef, nil)

	other := layers{policy: "metricsSource: {vpa: {name: web}}", cluster: cluster}.resolve(t).Metrics
	check(t, "another backend", []string{string(other.Backend), other.VPA.Namespace, other.Prometheus.Address}, []string{"vpa", "shop", ""})

	_, err := Resolve(layers{policy: `metricsSource: {prometheus: {address: "user:hunter2@thanos", headers: {"a b": hunter2}}}`}.inputs(t))
	if shown := fmt.Sprint(layers{cluster: cluster}.resolve(t).Values(), err); err == nil || strings.Contains(shown, "hunter2") {
		t.Errorf("a credential shows in %s", shown)
	}
}

func TestStoredObjectsAreForgivenWhatAdmissionRefuses(t *testing.T) {
	short := layers{
		policy:  "memory: {maxAllowed: 1Gi}, updateStrategy: {cooldown: 10s, safetyObservationPeriod: 0s, canary: {observationPeriod: 20m}}",
		cluster: "memory: {minAllowed: 2Gi}",
	}
	s := short.resolve(t)
	check(t, "waits", []time.Duration{s.Update.Cooldown, s.Update.SafetyObservationPeriod}, []time.Duration{time.Minute, 20 * time.Minute})
	check(t, "refusals", problems(Admit(short.inputs(t))), []string{
		`memory minAllowed (2Gi) from AttuneDefaults "global" is above maxAllowed (1Gi) on the policy`,
		"updateStrategy.cooldown must be at least 1m, or omit the field for the default",
		"updateStrategy.safetyObservationPeriod must be at least 1m, or omit the field for the default",
	})

	zero := layers{cluster: "updateStrategy: {cooldown: 0s, canary: {observationPeriod: 0s}}"}
	s = zero.resolve(t)
	check(t, "zeros", []time.Duration{s.Update.Cooldown, s.Update.Canary.ObservationPeriod}, []time.Duration{time.Hour, 5 * time.Minute})
	check(t, "a policy is not blamed for its defaults", len(Admit(zero.inputs(t))), 0)

	stored := ValidateDefaults(&zero.inputs(t).ClusterDefaults[0])
	edited := layers{cluster: zero.cluster + ", cpu: {overhead: -1}"}.inputs(t)
	check(t, "new errors", problems(ValidateDefaults(&edited.ClusterDefaults[0]).Except(stored)),
		[]string{"cpu.overhead must be a number from 0 to 1000"})
}

func problems(errs Errors) (found []string) {
	for _, e := range errs {
		if !strings.Contains(e.Problem, "is not supported") {
			found = append(found, e.Problem)
		}
	}
	return found
}

func TestAMultiplierNeedsAControlledLimit(t *testing.T) {
	const twice = "cpu: {limitMultiplier: 2}"
	check(t, "declined", layers{policy: "cpu: {controlledValues: RequestsOnly}", cluster: twice}.resolve(t).CPU.LimitMultiplier, 0)
	s := layers{cluster: twice, policy: `cpu: {controlledValues: RequestsAndLimits},
		containerPolicies: [{containerName: proxy, cpu: {controlledValues: RequestsOnly}}, {containerName: app}]`}.resolve(t)
	check(t, "by container", []size.Ratio{s.For("app").CPU.LimitMultiplier, s.For("proxy").CPU.LimitMultiplier}, []size.Ratio{2 * size.One, 0})

	own := layers{policy: twice}.inputs(t)
	check(t, "admission", problems(Admit(own)),
		[]string{"cpu.limitMultiplier requires cpu.controlledValues RequestsAndLimits, or remove the multiplier"})
	check(t, "alone, since defaults may control the limit", len(ValidatePolicy(own.Policy)), 0)
}

func TestExclusions(t *testing.T) {
	s := layers{policy: "excludedContainers: [logs], containerPolicies: [{containerName: istio-proxy}]"}.resolve(t)
	for name, want := range map[string]Exclusion{"logs": ExcludedByName, "istio-proxy": ExcludedKnownSidecar, "app": ""} {
		if why, excluded := s.Excluded(name); why != want || excluded != (want != "") {
			t.Errorf("%s: got %q, %t", name, why, excluded)
		}
	}
	check(t, "opted out", layers{policy: "excludedContainers: [logs]", cluster: "excludeKnownSidecars: false"}.resolve(t).ExcludedNames(), []string{"logs"})
}

func TestGuardrails(t *testing.T) {
	g := layers{namespace: `updateStrategy: {sloGuardrails: [
		{name: up, query: 'up{ns="{{ .Namespace }}",pod="{{.PodName}}",app="{{ .WorkloadName }}"}', threshold: "0.5", comparison: below}]}`,
	}.resolve(t).Update.SLOGuardrails[0]
	check(t, "query", g.QueryFor("shop", "web", "web-0"), `up{ns="shop",pod="web-0",app="web"}`)
	check(t, "breaches", []bool{g.BreachedBy(0.4), g.BreachedBy(0.5), g.BreachedBy(math.NaN()), g.BreachedBy(math.Inf(-1))},
		[]bool{true, false, false, false})
}

func TestWinner(t *testing.T) {
	policy := func(name, spec string) *v1alpha1.AttunePolicy {
		p := layers{policy: spec}.inputs(t).Policy
		p.Name = name
		return p
	}
	leaving := policy("leaving", "weight: 1000")
	leaving.DeletionTimestamp = &metav1.Time{}
	all := []*v1alpha1.AttunePolicy{policy("a", "weight: 99"), policy("c", ""), leaving, policy("b", "weight: 100, paused: true")}
	check(t, "winner", Winner(all).Name, "b")

	labels := map[string]string{"tier": "front"}
	for target, want := range map[string]bool{
		"kind: Deployment, name: web":                                                    true,
		"kind: StatefulSet, name: web":                                                   false,
		"kind: Deployment, selector: {matchLabels: {tier: front}}":                       true,
		"kind: Deployment, selector: {}":                                                 false,
		"kind: Deployment, selector: {matchExpressions: [{key: tier, operator: Maybe}]}": false,
	} {
		check(t, target, Matches(policy("p", "targetRef: {"+target+"}"), v1alpha1.KindDeployment, "web", labels), want)
	}
}

// A field that the resolver forgets would be accepted and then ignored.
func TestEveryFieldIsResolved(t *testing.T) {
	seen := map[string]bool{}
	for _, source := range []string{
		`prometheus: {basicAuthSecret: {name: a}, headersSecret: {name: b}}`,
		`prometheus: {address: "http://p", headers: {a: b}, queryParameters: {a: b}, bearerTokenSecret: {name: a, key: b},
			tls: {caConfigMap: {name: a, key: b}}, matchers: {a: b}, metricNames: {cpu: a.b, memory: é}}`,
		`prometheus: {sigv4: {region: eu-west-1, roleArn: "arn:aws:iam::123456789012:role/a"}}`,
		"datadog: {apiKeySecretRef: {name: a, key: b}, clusterName: a}",
		`cloudwatch: {region: us-gov-east-1, clusterName: a, roleArn: "arn:aws-us-gov:iam::123456789012:role/a"}`,
		"vpa: {name: a}, cpuRecordingMetric: a, memoryRecordingMetric: b",
	} {
		const tuned = `maxAllowed: 1G, maxIncreasePercent: 5, maxDecreasePercent: 5, minLimit: 1G, maxLimit: 1G,
			controlledValues: RequestsAndLimits, limitMultiplier: 2, surge: {}`
		s := layers{cluster: "metricsSource: {" + source + `}, groupBy: {nodeLabel: a},
			cpu: {` + tuned + `, startupBoost: {multiplier: 2, duration: 1m}}, memory: {` + tuned + `, memoryFromCpuRatio: 1, oomBump: {}},
			updateStrategy: {sloGuardrails: [{name: a, query: up, threshold: 1}], canary: {}, templatePersistence: {enabled: true},
				maxCpuIncreasePerMinute: 1, maxMemoryIncreasePerMinute: 1Gi, maxTotalCpuIncrease: 1, maxTotalMemoryIncrease: 1Gi,
				schedule: {windows: [{start: "1:00", end: "24:00"}], daysOfWeek: [friday]},
				hpaTargetBounds: {cpu: {min: 1, max: 2}, memory: {min: 1, max: 2}},
				export: {helmValues: [{workload: a, container: b, file: c, path: d}],
					pullRequest: {repository: a/b, tokenSecretRef: {name: a, key: b}, apiUrl: "https://g", path: a, labels: [a]}}}`,
		}.resolve(t)
		for _, v := range s.Values() {
			seen[v.Field] = true
		}
	}
	missing := leaves(reflect.TypeFor[spec](), "")
	maps.DeleteFunc(missing, func(field string, _ bool) bool { return seen[field] })
	// No size depends on the prices of nodes, which ResolveNodePrices reads.
	check(t, "fields that no value shows", slices.Sorted(maps.Keys(missing)), []string{"costPricing.nodes"})
}

func leaves(block reflect.Type, path string) map[string]bool {
	if block.Kind() == reflect.Pointer {
		block = block.Elem()
	}
	if block.Kind() != reflect.Struct || block == reflect.TypeFor[v1alpha1.KeyRef]() {
		return map[string]bool{path: true}
	}
	found := map[string]bool{}
	for field := range block.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		maps.Copy(found, leaves(field.Type, strings.Trim(path+"."+name, ".")))
	}
	return found
}

// valuesFor is Values as one container sees them, with its overrides in place.
func valuesFor(s *Settings, container string) []Value {
	var values []Value
	for _, scope := range []string{"", v1alpha1.AnyContainer, container} {
		for _, value := range s.Values() {
			if value.Container != scope {
				continue
			}
			if i := slices.IndexFunc(values, func(v Value) bool { return v.Field == value.Field }); i >= 0 {
				values[i] = value
			} else {
				values = append(values, value)
			}
		}
	}
	return values
}

func TestAContainerKnowsWhetherItsEntrySetsControlledValues(t *testing.T) {
	s := layers{policy: `cpu: {controlledValues: RequestsOnly}, containerPolicies: [
		{containerName: app, cpu: {controlledValues: RequestsOnly}}, {containerName: "*", memory: {controlledValues: RequestsOnly}}]`}.resolve(t)
	app, other := s.For("app"), s.For("other")
	check(t, "by an entry", []bool{app.CPU.ControlledByEntry, app.Memory.ControlledByEntry, other.CPU.ControlledByEntry, other.Memory.ControlledByEntry},
		[]bool{true, true, false, true})
}
