package workload_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

// read makes a workload from "kind/name" and YAML. Its UID is its name.
func read(t *testing.T, id, manifest string) *workload.Workload {
	t.Helper()
	word, name, _ := strings.Cut(id, "/")
	kind := workload.ParseKind(word)
	object := kind.New()
	manifest = "{apiVersion: " + kind.GVK.GroupVersion().String() + ", kind: " + kind.GVK.Kind + ", " + manifest + "}"
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		t.Fatal(err)
	}
	object.SetName(name)
	object.SetUID(types.UID(name))
	w, err := workload.From(object)
	if err != nil || w.Kind != kind.Name {
		t.Fatalf("%s was read as %v, %v", id, w, err)
	}
	return w
}

func ownedBy(name, apiVersion, kind, owner string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(name), OwnerReferences: []metav1.OwnerReference{
		{APIVersion: apiVersion, Kind: kind, Name: owner, UID: types.UID(owner), Controller: new(true)},
	}}
}

func TestKindsAreSpelledAsForKubectl(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]v1alpha1.WorkloadKind{
		"deploy": "Deployment", " Deployment ": "Deployment", "deployments.apps": "Deployment", "deployment.v1.apps": "Deployment",
		"sts": "StatefulSet", "ds": "DaemonSet", "rs": "ReplicaSet", "jobs.batch": "Job", "cj": "CronJob", "rollouts.argoproj.io": "Rollout",
		"statefulsets.apps.kruise.io": "", "pod": "", "": "",
	} {
		var got v1alpha1.WorkloadKind
		if kind := workload.ParseKind(text); kind != nil {
			got = kind.Name
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestOnlyAReplacementIsARollout(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, kind, manifest string
		rolling              bool
	}{
		{"crash loop", "deploy", "spec: {replicas: 3}, status: {replicas: 3, updatedReplicas: 3, availableReplicas: 1}", false},
		{"scale-out", "deploy", "spec: {replicas: 9}, status: {replicas: 3, updatedReplicas: 3}", false},
		{"old pods remain", "deploy", "spec: {replicas: 3}, status: {replicas: 4, updatedReplicas: 3}", true},
		{"unseen spec", "deploy", "metadata: {generation: 2}, status: {observedGeneration: 1}", true},
		{"unseen spec", "sts", "metadata: {generation: 2}, status: {observedGeneration: 1}", true},
		{"unseen spec", "ds", "metadata: {generation: 2}, status: {observedGeneration: 1}", true},
		{"crash loop", "rs", "spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 0}", false},
		{"healthy", "ro", "status: {phase: Healthy, currentPodHash: a, stableRS: a, replicas: 3, updatedReplicas: 2}", false},
		{"no status", "ro", "", false},
		{"scale-out", "ro", "status: {phase: Progressing, currentPodHash: a, stableRS: a, replicas: 2, updatedReplicas: 2}", false},
		{"new revision", "ro", "status: {phase: Progressing, currentPodHash: b, stableRS: a}", true},
		{"paused", "ro", "status: {phase: Paused, currentPodHash: a, stableRS: a}", true},
		{"degraded", "ro", "status: {phase: Degraded, currentPodHash: a, stableRS: a}", true},
		{"aborted", "ro", "status: {phase: Healthy, abort: true}", true},
		{"unseen spec", "ro", `metadata: {generation: 3}, status: {phase: Healthy, observedGeneration: "2"}`, true},
		{"hashed generation", "ro", "metadata: {generation: 3}, status: {phase: Healthy, observedGeneration: 5d4f}", false},
	} {
		if got := read(t, c.kind+"/web", c.manifest).Rollout; (got != "") != c.rolling {
			t.Errorf("%s, %s: Rollout = %q", c.kind, c.name, got)
		}
	}
}

func TestPodsOfAnOlderRevisionAreOutdatedUnlessNothingReplacesThem(t *testing.T) {
	t.Parallel()
	revision := func(owner, hash string, number int64) appsv1.ControllerRevision {
		r := appsv1.ControllerRevision{ObjectMeta: ownedBy(owner+"-"+hash, "apps/v1", "DaemonSet", owner), Revision: number}
		r.Labels = map[string]string{appsv1.ControllerRevisionHashLabelKey: hash}
		return r
	}
	const partial = "status: {currentRevision: old, updateRevision: new}"
	both := []appsv1.ControllerRevision{revision("web", "new", 2), revision("web", "old", 1), revision("other", "old", 9)}
	for _, c := range []struct {
		name, kind, manifest string
		revisions            []appsv1.ControllerRevision
		outdated             string
		unknown              bool
	}{
		{"partition", "sts", partial, nil, "old,,", false},
		{"at rest", "sts", "status: {currentRevision: new, updateRevision: new}", nil, "", false},
		{"OnDelete", "sts", "spec: {updateStrategy: {type: OnDelete}}, " + partial, nil, "", false},
		{"rolling", "ds", "", both, "old,,", false},
		{"OnDelete", "ds", "spec: {updateStrategy: {type: OnDelete}}", nil, "", false},
		{"unlisted", "ds", "", nil, "", true},
		{"none owned", "ds", "", both[2:], "", true},
		{"no hash", "ds", "", []appsv1.ControllerRevision{revision("web", "", 1)}, "", true},
	} {
		w := read(t, c.kind+"/web", c.manifest)
		if c.revisions != nil {
			w.SetRevisions(c.revisions)
		}
		var hashes strings.Builder
		for _, hash := range []string{"new", "old", ""} {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appsv1.ControllerRevisionHashLabelKey: hash}}}
			if w.Pod(pod).Outdated != "" {
				hashes.WriteString(hash + ",")
			}
		}
		if outdated := hashes.String(); outdated != c.outdated || (w.RevisionUnknown != "") != c.unknown {
			t.Errorf("%s, %s: outdated %q, unknown %q", c.kind, c.name, outdated, w.RevisionUnknown)
		}
	}
}

func TestOnlyTheOwnerChainSaysWhichPodsBelong(t *testing.T) {
	t.Parallel()
	mine, theirs := ownedBy("web-1", "apps/v1", "ReplicaSet", "web"), ownedBy("other-1", "apps/v1", "Deployment", "other")
	var names []string
	for _, pod := range read(t, "deploy/web", "").Pods([]*corev1.Pod{
		{ObjectMeta: ownedBy("b", "apps/v1", "ReplicaSet", "web-1")},
		{ObjectMeta: ownedBy("a", "apps/v1", "ReplicaSet", "web-1")},
		{ObjectMeta: ownedBy("sibling", "apps/v1", "ReplicaSet", "other-1")},
		{ObjectMeta: ownedBy("job", "batch/v1", "Job", "migrate")},
		{ObjectMeta: metav1.ObjectMeta{Name: "bare"}},
	}, []metav1.Object{&mine, &theirs}) {
		names = append(names, pod.Name)
	}
	if diff := cmp.Diff([]string{"a", "b"}, names); diff != "" {
		t.Error(diff)
	}
}

func TestTheOwnerChainEndsAtWhatCannotBeReadAndSurvivesALoop(t *testing.T) {
	t.Parallel()
	objects := map[string]metav1.ObjectMeta{
		"pod": ownedBy("pod", "apps/v1", "StatefulSet", "db"), "db": ownedBy("db", "example.com/v1", "Postgres", "main"),
		"a": ownedBy("a", "v1", "ConfigMap", "b"), "b": ownedBy("b", "v1", "ConfigMap", "a"),
	}
	find := func(ref workload.Ref) metav1.Object {
		if object, found := objects[ref.Name]; found {
			return &object
		}
		return nil
	}
	for start, top := range map[string]string{"pod": "Postgres/main", "a": "ConfigMap/a"} {
		if chain := workload.Owners(new(objects[start]), find); len(chain) != 2 || chain[1].String() != top {
			t.Errorf("owners of %s = %v", start, chain)
		}
	}
}

func TestWhichTemplatesAndTargetsAreRefused(t *testing.T) {
	t.Parallel()
	owner := func(apiVersion, kind string) string {
		return "metadata: {ownerReferences: [{apiVersion: " + apiVersion + ", kind: " + kind + ", name: main, controller: true}]}"
	}
	for _, c := range []struct {
		kind, manifest string
		lock           v1alpha1.Reason
		refused        bool
	}{
		{"deploy", "", "", false},
		{"cj", "", "", false},
		{"job", "", v1alpha1.ReasonTemplateImmutable, false},
		{"sts", owner("example.com/v1", "Postgres"), v1alpha1.ReasonTemplateOwned, false},
		{"ro", "spec: {workloadRef: {kind: Deployment, name: main}}", v1alpha1.ReasonTemplateWorkloadRef, false},
		{"rs", owner("apps/v1", "Deployment"), v1alpha1.ReasonTemplateOwned, true},
		{"rs", owner("argoproj.io/v1alpha1", "Rollout"), v1alpha1.ReasonTemplateOwned, true},
		{"rs", owner("example.com/v1", "Deployment"), v1alpha1.ReasonTemplateOwned, false},
	} {
		w := read(t, c.kind+"/web", c.manifest)
		lock, message := w.TemplateLock()
		if lock != c.lock || (w.CheckTarget() != nil) != c.refused || (c.manifest != "" && !strings.Contains(message, "/main")) {
			t.Errorf("%s {%s}: lock %q (%s), target %v", c.kind, c.manifest, lock, message, w.CheckTarget())
		}
	}
}

func TestARolloutAdoptsTheTemplateThatItRefersTo(t *testing.T) {
	t.Parallel()
	w := read(t, "ro/web", "spec: {workloadRef: {kind: Deployment, name: base}}")
	source, err := w.NewTemplateSource()
	deployment, is := source.(*appsv1.Deployment)
	if !is {
		t.Fatalf("source = %T, %v", source, err)
	}
	if err := w.AdoptTemplate(source); err == nil {
		t.Error("a template with no containers was adopted")
	}
	deployment.Spec.Template.Spec = *podspec.Spec("1 1Gi")
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	if err := w.AdoptTemplate(source); err != nil || w.TemplateSizes()["app"] != podspec.Size("1 1Gi") || w.PodSelector().String() != "app=web" {
		t.Errorf("adopted %v and %v, %v", w.TemplateSizes(), w.PodSelector(), err)
	}
	for _, ref := range []string{"{kind: StatefulSet, name: base}", "{kind: Deployment}"} {
		if _, err := read(t, "ro/web", "spec: {workloadRef: "+ref+"}").NewTemplateSource(); err == nil {
			t.Errorf("%s was accepted", ref)
		}
	}
}

func TestFootprintAndQoS(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		spec, footprint string
		class           corev1.PodQOSClass
	}{
		{"", "", corev1.PodQOSBestEffort},
		{"0", "", corev1.PodQOSBestEffort},
		{"-/1 -/1Gi", "1/1 1Gi/1Gi", corev1.PodQOSGuaranteed},
		{"1/1 1Gi/1Gi, init:", "1/1 1Gi/1Gi", corev1.PodQOSBurstable},
		{"1 1Gi, side: 1, init: 2", "3 1Gi", corev1.PodQOSBurstable},
		{"1 1Gi, init: 2, side: 500m", "2 1Gi", corev1.PodQOSBurstable},
		{"pod: 4/4 4Gi/4Gi, app: 1", "4/4 4Gi/4Gi", corev1.PodQOSGuaranteed},
		{"pod: -/4, app: 1 1Gi", "1/4 1Gi", corev1.PodQOSBurstable},
	} {
		spec := podspec.Spec(c.spec)
		if got, class := workload.Footprint(spec, nil), workload.QoS(spec, nil); got != podspec.Size(c.footprint) || class != c.class {
			t.Errorf("%q: %v, %s", c.spec, got, class)
		}
	}
}
