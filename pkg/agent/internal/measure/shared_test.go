package measure

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func TestAnotherClusterIsFoundUnderALabelOfAnyName(t *testing.T) {
	t.Parallel()
	type source = v1alpha1.PrometheusSource
	type stored map[string]prom.Labels
	const pickEU = `give {"site": "eu"} under`
	eu, us := prom.Labels{"site": "eu"}, prom.Labels{"site": "secret"}
	two, foreign := stored{"dns-a": eu, "dns-b": eu, "dns-x": us}, stored{"dns-x": us}
	// The sample of this cluster's pods lacks the last, which alone shows that pool varies.
	pools := stored{"cni-gone": {"pool": "gpu"}, "cni-99": {"pool": "gpu"}}
	for i := 10; i < 99; i++ {
		pools[fmt.Sprint("cni-", i)] = nil
	}
	cluster := fake.NewClientBuilder()
	for _, pods := range []stored{two, pools} {
		for name := range pods {
			if name != "dns-x" && name != "cni-gone" {
				cluster.WithObjects(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}})
			}
		}
	}
	reader, shared := cluster.Build(), prom.New(t, prom.Options{})
	for name, c := range map[string]struct {
		stored   stored
		matchers map[string]string
		tenant   *source
		says     string
		queries  int64
	}{
		"one cluster":              {stored: stored{"dns-a": eu, "dns-b": eu}, queries: 1},
		"a deleted pod":            {stored: stored{"dns-a": {"node": "a"}, "dns-x": {"node": "b", "instance": "b"}}, queries: 2},
		"a deleted node of a pool": {stored: pools, queries: 3},
		"two clusters":             {stored: two, says: pickEU},
		"only the other has it":    {stored: stored{"dns-a": nil, "dns-x": us}, says: `give {"site": ""} under`},
		"text stays text":          {stored: stored{"dns-a": {"site": "e\x1b\"u"}, `x"|(`: us}, says: `give {"site": "e\x1b\"u"} under`},
		"the administrator picks":  {stored: two, matchers: eu, queries: 1},
		"the tenant picks":         {stored: two, tenant: &source{Matchers: us}, says: pickEU},
		"the tenant renames pod":   {stored: two, tenant: &source{LabelNames: v1alpha1.LabelNames{Pod: "container"}}, says: pickEU},
		"the administrator's data": {stored: foreign, queries: 1},
		"the tenant's header":      {stored: foreign, tenant: &source{Headers: map[string]string{"X-Scope-OrgID": "b"}}, says: "another cluster's data"},
		"the tenant's address":     {stored: foreign, tenant: &source{Address: shared.URL}, says: "another cluster's data"},
		"a header for this one":    {stored: stored{"dns-a": eu}, tenant: &source{Headers: map[string]string{"X-Scope-OrgID": "a"}}, queries: 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.options.Pods = reader
			// Each case has a metric of its own in the one store.
			metric := strings.ReplaceAll(r.namespace, "-", "_")
			for pod, labels := range c.stored {
				shared.AddUsage(t, prom.Usage{
					Namespace: metav1.NamespaceSystem, Pod: pod, Container: "app", Labels: labels, Memory: steady.Memory,
					From: start.Add(-5 * time.Minute), To: start, Names: map[string]string{"container_memory_working_set_bytes": metric},
				})
			}
			policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: "api"}}
			defaults := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "global"}}
			policy.Spec.MetricsSource.Prometheus = c.tenant
			defaults.Spec.MetricsSource.Prometheus = &source{Address: shared.URL, Matchers: c.matchers, MetricNames: v1alpha1.MetricNames{Memory: metric}}
			b := &backend{loop: r.Loop, settings: settings.Salvage(settings.Inputs{Policy: policy, ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}})}
			defer b.close()

			_, forWatch := b.openForWatch(t.Context())
			_, forTenants := b.openForTenants(t.Context())
			for _, err := range []error{forWatch, forTenants} {
				if c.says == "" && (err != nil || r.queries.Load() != c.queries) {
					t.Errorf("got %v, after %d queries", err, r.queries.Load())
				}
				if c.says != "" && (err == nil || usage.AsError(err).Cause != usage.CauseManyClusters ||
					!strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "secret")) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

// occupied is a store whose survey gives what the test sets.
type occupied struct {
	usage.Source

	found usage.Occupants
	err   error
}

func (o *occupied) Occupants(context.Context, settings.Boundary, usage.SystemPodLister, time.Time) (usage.Occupants, error) {
	return o.found, o.err
}

func TestWhatASurveyStops(t *testing.T) {
	t.Parallel()
	type look struct {
		after         time.Duration
		store         occupied
		tenant, watch bool
	}
	divided, later := occupied{found: usage.Occupants{Divider: usage.Cluster{Label: "pool"}}}, usage.RunLookback+time.Second
	header := &v1alpha1.PrometheusSource{Headers: map[string]string{"X-Scope-OrgID": "b"}}
	for name, c := range map[string]struct {
		tenant *v1alpha1.PrometheusSource
		looks  []look
	}{
		"a survey that fails":    {looks: []look{{store: occupied{err: &usage.Error{Cause: usage.CauseTimeout}}, tenant: true}}},
		"a pool that has gone":   {looks: []look{{}, {after: time.Hour, store: divided}, {after: later}}},
		"a cluster that joins":   {looks: []look{{}, {after: time.Hour, store: divided}, {later, divided, true, true}, {time.Minute, divided, true, true}}},
		"an empty store":         {looks: []look{{store: occupied{found: usage.Occupants{Empty: true}}}}},
		"a tenant's empty part":  {header, []look{{0, occupied{found: usage.Occupants{Empty: true}}, true, true}}},
		"the usual labels alone": {looks: []look{{store: occupied{found: usage.Occupants{Clusters: make([]usage.Cluster, 2)}}, tenant: true}}},
	} {
		t.Run(name, func(t *testing.T) {
			r, policy, store := newRig(t), &v1alpha1.AttunePolicy{}, &occupied{}
			policy.Spec.MetricsSource.Prometheus = c.tenant
			b := &backend{loop: r.Loop, settings: settings.Salvage(settings.Inputs{Policy: policy}), source: store}
			for i, look := range c.looks {
				r.clock.Step(look.after)
				*store = look.store
				_, forWatch := b.openForWatch(t.Context())
				if _, forTenants := b.openForTenants(t.Context()); (forTenants != nil) != look.tenant || (forWatch != nil) != look.watch {
					t.Errorf("look %d gives tenants %v, and the watch %v", i, forTenants, forWatch)
				}
			}
		})
	}
}
