package workload_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	cnpg      = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, uid: c, controller: true}"
	scaledJob = "{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, name: mail, uid: s, controller: true}"
)

func decoded[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func memberPod(t *testing.T, metadata, containers string) *corev1.Pod {
	t.Helper()
	return decoded[corev1.Pod](t, "{metadata: {"+metadata+"}, spec: {restartPolicy: Always, containers: ["+containers+"]}}")
}

func TestWhatJoinsAnInferredWorkload(t *testing.T) {
	t.Parallel()
	pod := func(metadata string) workload.Object { return memberPod(t, metadata, "") }
	owned := func(apiVersion, kind, name string) workload.Object {
		return pod(fmt.Sprintf("ownerReferences: [{apiVersion: %q, kind: %q, name: %q, controller: true}]", apiVersion, kind, name))
	}
	job := func(metadata string) workload.Object {
		return decoded[batchv1.Job](t, "{metadata: {"+metadata+", ownerReferences: ["+scaledJob+"]}}")
	}
	for name, c := range map[string]struct {
		object workload.Object
		want   string
	}{
		"a custom resource's pod":     {pod("ownerReferences: [" + cnpg + "]"), "Cluster.postgresql.cnpg.io/db"},
		"the label wins":              {pod("labels: {attune.io/workload: Etl_1}, ownerReferences: [" + cnpg + "]"), "Workload.attune.io/Etl_1"},
		"an empty label":              {pod("labels: {attune.io/workload: ''}"), ""},
		"no owner":                    {pod(""), ""},
		"a known kind":                {owned("apps/v1", "StatefulSet", "db"), ""},
		"its namesake":                {owned("apps.kruise.io/v1beta1", "StatefulSet", "db"), "StatefulSet.apps.kruise.io/db"},
		"a ReplicationController":     {owned("v1", "ReplicationController", "db"), "ReplicationController/db"},
		"a static pod":                {owned("v1", "Node", "node-1"), ""},
		"a pod's pod":                 {owned("v1", "Pod", "driver"), ""},
		"a kind that no CRD can have": {owned("a.io/v1", "*", "db"), ""},
		"a name that none can have":   {owned("a.io/v1", "Db", `x"} or up{`), ""},
		"a Job with generateName":     {job("name: mailx7k2p, generateName: mail"), "ScaledJob.keda.sh/mail"},
		"a Job named by the time":     {job("name: mail-1767225600"), "ScaledJob.keda.sh/mail"},
		"a Job with its own name":     {job("name: mail-1-initdb"), ""},
		"a ReplicaSet":                {decoded[appsv1.ReplicaSet](t, "{metadata: {ownerReferences: ["+cnpg+"]}}"), "Cluster.postgresql.cnpg.io/db"},
		"an operator's StatefulSet":   {decoded[appsv1.StatefulSet](t, "{metadata: {ownerReferences: ["+cnpg+"]}}"), ""},
	} {
		got := ""
		if ref, joins := workload.Joins(c.object); joins {
			got = ref.Key()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnInferredTemplateHasWhatTheOwnerGaveInAnyOrder(t *testing.T) {
	t.Parallel()
	asks := func(name, cpu string) string {
		return "{name: " + name + ", resources: {requests: {cpu: '" + cpu + "', memory: 1Gi}}}"
	}
	of := "ownerReferences: [" + cnpg + "], "
	resized := `annotations: {attune.io/created-size: '{"db":{"cpuRequest":"2","memoryRequest":"1Gi"}}'}, `
	byHand := "managedFields: [{manager: kubectl, subresource: resize}], "
	objects := []workload.Object{
		memberPod(t, of+resized+"name: db-1, labels: {team: data, role: primary}", asks("db", "500m")),
		memberPod(t, of+byHand+"name: db-2, labels: {team: data, role: replica}", asks("db", "8")),
		memberPod(t, of+"name: db-3, labels: {team: data, role: replica}", asks("db", "2")+", "+asks("pool", "1")),
		memberPod(t, of+"name: db-4, labels: {team: data}", asks("pool", "3")),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		w := workload.Infer(objects)[0]
		sizes := w.OriginalSizes()
		got := fmt.Sprint(w, w.Replicas, w.Batch, w.Labels, sizes["db"].CPURequest, sizes["pool"].CPURequest, w.Members.Uneven)
		if want := "Cluster.postgresql.cnpg.io/db 4 false map[team:data] 2 3 map[pool:[cpu]]"; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestAnOwnerWhosePodsHaveAllFinishedIsNoWorkloadUnlessTheyWereSized(t *testing.T) {
	t.Parallel()
	for metadata, want := range map[string]int{"": 0, "annotations: {attune.io/trial: x}, ": 1, "labels: {attune.io/workload: etl}, ": 1} {
		pod := memberPod(t, metadata+"ownerReferences: ["+cnpg+"]", "")
		pod.Status.Phase = corev1.PodSucceeded
		if got := len(workload.Infer([]workload.Object{pod})); got != want {
			t.Errorf("with {%s} there are %d workloads, want %d", metadata, got, want)
		}
	}
}

func TestALabelledPodBelongsToOneWorkload(t *testing.T) {
	t.Parallel()
	set := decoded[appsv1.StatefulSet](t, "{metadata: {name: db, uid: u}}")
	owner := "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u, controller: true}]"
	pods := []*corev1.Pod{memberPod(t, "name: db-0, "+owner, ""), memberPod(t, "name: db-1, labels: {attune.io/workload: big}, "+owner, "")}
	known, _ := workload.From(set)
	for w, want := range map[*workload.Workload]string{known: "db-0", workload.Infer([]workload.Object{pods[0], pods[1]})[0]: "db-1"} {
		if got := w.Pods(pods, nil); len(got) != 1 || got[0].Name != want {
			t.Errorf("%s has %d pods, want only %s", w, len(got), want)
		}
	}
}

func TestWhatATargetSelects(t *testing.T) {
	t.Parallel()
	from := func(object workload.Object) *workload.Workload {
		w, _ := workload.From(object)
		return w
	}
	prometheus := "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: kps, controller: true}"
	run := decoded[batchv1.Job](t, "{metadata: {name: mail-x7k2p, ownerReferences: ["+scaledJob+"]}}")
	all := append(workload.Infer([]workload.Object{run, memberPod(t, "name: db-1, ownerReferences: ["+cnpg+"]", "")}), from(run),
		from(decoded[batchv1.Job](t, "{metadata: {name: db-initdb, ownerReferences: ["+cnpg+"]}}")),
		from(decoded[appsv1.StatefulSet](t, "{metadata: {name: prometheus-kps, ownerReferences: ["+prometheus+"]}}")))
	for ref, want := range map[string]string{
		"kind: '*'": "db db-initdb mail prometheus-kps",
		"apiGroup: postgresql.cnpg.io, kind: Cluster, name: db":        "db",
		"apiGroup: apps.kubeblocks.io, kind: Cluster, name: db":        "",
		"kind: StatefulSet, name: prometheus-kps":                      "prometheus-kps",
		"apiGroup: apps, kind: StatefulSet, name: prometheus-kps":      "prometheus-kps",
		"apiGroup: monitoring.coreos.com, kind: Prometheus, name: kps": "prometheus-kps",
		"kind: Job, name: mail-x7k2p":                                  "mail-x7k2p",
	} {
		target, err := settings.TargetOf(*decoded[v1alpha1.TargetRef](t, "{"+ref+"}"))
		var got []string
		for _, w := range all {
			if w.SelectedBy(target) {
				got = append(got, w.Name)
			}
		}
		if slices.Sort(got); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s selects %v (%v), want %s", ref, got, err, want)
		}
	}
}

func TestAnUnknownKindIsReadAsKubectlWould(t *testing.T) {
	t.Parallel()
	for typed, want := range map[v1alpha1.WorkloadKind]bool{
		"cluster": true, "Clusters": true, "cluster.postgresql": true, "clusters.v1.postgresql.cnpg.io": true, "Cluster.postgresql.cnpg.io": true,
		"cluster.post": false, "cluster.apps.kubeblocks.io": false, "clust": false, "Deployment": false,
	} {
		if got := workload.Describe(typed).Is("Cluster.postgresql.cnpg.io"); got != want {
			t.Errorf("%s: got %t", typed, got)
		}
	}
}
