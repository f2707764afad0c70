package plugin_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// database makes a Cluster of an API group, with one pod that has used some cores.
func (s shop) database(group, name, pod string, cores float64) {
	s.t.Helper()
	s.Apply(sandbox.CRD(group+"/v1", "Cluster"))
	owner := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1", "kind": "Cluster", "metadata": map[string]any{"name": name}}}
	s.Create(owner)
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "2", memory: 1Gi}}}]},
  metadata: {name: %s, labels: {app: %[1]s}, ownerReferences: [{apiVersion: %s/v1, kind: Cluster, name: %s, uid: %s, controller: true}]}}`, pod, group, name, owner.GetUID()))
	s.AddUsage(s.WaitForPods(pod, 1), sandbox.Container{Usage: prom.Usage{CPU: prom.Flat(cores), Memory: prom.Flat(500 * prom.Mi), Interval: 2 * time.Minute}})
}

func TestPodsThatACustomResourceOwnsAreAWorkloadInEveryReport(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.database("sql.example.com", "orders-db", "orders-db-1", 0.2)
	s.database("sql.example.com", "orders-db-backup", "orders-db-backup-1", 1)
	s.database("queue.example.com", "orders-db", "orders-db-broker-0", 0.5)

	var scanned explain.Scan
	must(t, json.Unmarshal([]byte(s.run(0, "scan -o json --prometheus-url "+s.Sandbox.Prometheus.URL).Stdout), &scanned))
	var got []string
	for _, w := range scanned.Workloads {
		got = append(got, fmt.Sprint(w.Kind, "/", w.Name, " ", w.Containers[0].Target.CPURequest))
	}
	slices.Sort(got)
	const all = "[Cluster.queue.example.com/orders-db 600m Cluster.sql.example.com/orders-db 240m Cluster.sql.example.com/orders-db-backup 1200m]"
	if fmt.Sprint(got) != all || scanned.Coverage.MemoryPercent != 100 {
		t.Errorf("the scan has %v, and covers %+v", got, scanned.Coverage)
	}
	s.run(0, "init cluster.sql/orders-db", "apiGroup: sql.example.com kind: Cluster name: orders-db")

	s.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: all},
  spec: {targetRef: {kind: "*"}, metricsSource: {prometheus: {address: "$PROMETHEUS"}}, updateStrategy: {type: Auto}}}`)
	s.Eventually("all three have a recommendation", func() error {
		var stored v1alpha1.AttunePolicy
		if s.Get("all", &stored); stored.Status.Workloads.WithRecommendations != 3 {
			return fmt.Errorf("its conditions are %+v", stored.Status.Conditions)
		}
		return nil
	})
	const db, place = "cluster.sql.example.com/orders-db", "The place to edit the size of these pods is Cluster.sql.example.com/orders-db."
	s.run(0, "recommendations", db, "240m", "600m", "1200m")
	s.run(0, "explain "+db, place, "only gets advice")
	s.run(0, "explain pod/orders-db-1 --live", place, "240m")
	s.run(2, "explain cluster/orders-db", "several API groups", db)
	s.run(2, "explain cluster/order-db-backup", "Did you mean cluster/orders-db-backup?")
	s.run(0, "diff "+db, "Cluster.sql.example.com/orders-db", "+ cpu: 240m")
	s.run(0, "diff -o yaml "+db, "set the size by hand in Cluster.sql.example.com/orders-db")

	dir := t.TempDir()
	file, saved := filepath.Join(dir, "db.yaml"), filepath.Join(t.TempDir(), "bundle.tar.gz")
	manifests := func(cpu string) string {
		const one = "apiVersion: %s/v1\nkind: Cluster\nmetadata: {name: orders-db}\nspec:\n  resources:\n    requests: {cpu: %s, memory: 1Gi}\n"
		return fmt.Sprintf(one+"---\n"+one, "queue.example.com", "2", "sql.example.com", cpu)
	}
	must(t, os.WriteFile(file, []byte(manifests("2")), 0o600))
	s.run(0, "diff "+db+" --write "+dir)
	if written, _ := os.ReadFile(file); string(written) != manifests("240m") {
		t.Errorf("the file has:\n%s", written)
	}

	if result := s.Sandbox.Plugin(t, "doctor", db, "--bundle", saved, "-n", s.Name); !strings.Contains(result.Stdout, "Policies") {
		t.Fatalf("doctor says:\n%s%s", result.Stdout, result.Stderr)
	}
	s.run(0, "explain "+db+" --from "+saved, place, "240m")
}
