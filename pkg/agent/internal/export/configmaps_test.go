package export

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/pkg/api/v1alpha1"
)

const exporting = "{configMap: true}"

// export runs a pass for each policy, and returns the ConfigMaps by "policy kind/workload".
func (b *bench) export(c *configMaps, policies ...string) map[string]corev1.ConfigMap {
	b.t.Helper()
	for _, policy := range policies {
		_, err := c.Reconcile(b.t.Context(), reconcile.Request{NamespacedName: b.Key(policy)})
		b.must(err)
	}
	var list corev1.ConfigMapList
	b.must(b.loop.client.List(b.t.Context(), &list, client.InNamespace(b.Name), client.HasLabels{v1alpha1.LabelExport}))
	found := map[string]corev1.ConfigMap{}
	for _, item := range list.Items {
		found[item.Data["policy"]+" "+item.Data["kind"]+"/"+item.Data["workload"]] = item
	}
	if len(found) != len(list.Items) {
		b.t.Fatalf("a workload has two ConfigMaps: %+v", list.Items)
	}
	return found
}

func TestAConfigMapIsOwnedKeptAndPruned(t *testing.T) {
	t.Parallel()
	const key = "shop Deployment/web"
	b := newBench(t)
	c := &configMaps{loop: b.loop}
	b.policy("shop", exporting)
	b.workload("shop", v1alpha1.KindDeployment, "web", 200)
	b.workload("shop", v1alpha1.KindDeployment, "api", 900_000)

	all := b.export(c, "shop")
	first := all[key]
	want := map[string]string{
		"schema-version": "v1", "policy": "shop", "namespace": b.Name, "workload": "web", "kind": "Deployment",
		"last-updated": b.clock.Now().UTC().Format(time.RFC3339), "app.cpu-request": "200m", "app.memory-request": "1Gi",
	}
	if diff := cmp.Diff(want, first.Data); diff != "" || first.Name != "shop-web-recommendations" || metav1.GetControllerOf(&first).Name != "shop" {
		t.Fatalf("%s\n%+v", diff, first.ObjectMeta)
	}
	if warning := all["shop Deployment/api"].Data["warning"]; !strings.Contains(warning, "the largest node has") {
		t.Errorf("a size that fits no node has the warning %q", warning)
	}

	b.advance(time.Hour)
	same := b.export(c, "shop")[key]
	b.suggest(web, 1000, 300)
	b.editRecord(web, func(s *v1alpha1.AttuneWorkloadStatus) { s.Measurement.State = v1alpha1.MeasurementStale })
	if stale := b.export(c, "shop")[key]; same.ResourceVersion != first.ResourceVersion || stale.ResourceVersion != first.ResourceVersion {
		t.Errorf("rewritten while unchanged or stale: %+v", stale)
	}

	b.suggest(web, 1000, 300)
	b.must(b.loop.client.Delete(t.Context(), &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: b.Name, Name: "deployment-api"}}))
	all = b.export(c, "shop")
	if got := all[key].Data; len(all) != 1 || got["app.cpu-request"] != "300m" || got["last-updated"] == want["last-updated"] {
		t.Errorf("got %+v", all)
	}

	b.must(b.loop.client.Delete(t.Context(), &first))
	if b.advance(recheck); len(b.export(c, "shop")) != 1 {
		t.Error("a deleted ConfigMap did not come back")
	}
	if b.policy("shop", "{configMap: false}"); len(b.export(&configMaps{loop: b.loop}, "shop")) > 0 {
		t.Error("ConfigMaps outlive the setting")
	}
}

func TestNamesThatCollideOrAreTooLongGetConfigMapsOfTheirOwn(t *testing.T) {
	t.Parallel()
	b, long := newBench(t), strings.Repeat("n", 252)
	policies := []string{"shop", "shop-api", long + "p"}
	for _, policy := range policies {
		b.policy(policy, exporting)
	}
	b.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "shop-web-recommendations"}, Data: map[string]string{"mine": "yes"}})
	want := map[string]string{}
	for i, w := range []v1alpha1.AttuneWorkloadSpec{
		{Policy: "shop", Kind: "Deployment", Name: "cache"}, {Policy: "shop", Kind: "StatefulSet", Name: "cache"},
		{Policy: "shop", Kind: "Deployment", Name: "api-db"}, {Policy: "shop-api", Kind: "Deployment", Name: "db"},
		{Policy: long + "p", Kind: "Deployment", Name: long + "a"}, {Policy: long + "p", Kind: "Deployment", Name: long + "b"},
		{Policy: "shop", Kind: "Deployment", Name: "web"},
	} {
		cpu := v1alpha1.Millicores(100 + i)
		b.workload(w.Policy, w.Kind, w.Name, cpu)
		want[w.Policy+" "+string(w.Kind)+"/"+w.Name] = cpu.String()
	}

	first := b.export(&configMaps{loop: b.loop}, policies...)
	got := map[string]string{}
	for key, c := range first {
		got[key] = c.Data["app.cpu-request"]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(first, b.export(&configMaps{loop: b.loop}, policies[2], policies[1], policies[0])); diff != "" {
		t.Errorf("after a restart: %s", diff)
	}
	var mine corev1.ConfigMap
	if b.Get("shop-web-recommendations", &mine); len(mine.Data) != 1 {
		t.Errorf("someone's own ConfigMap became %v", mine.Data)
	}
}
