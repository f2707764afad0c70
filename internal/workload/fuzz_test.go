package workload_test

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// rewritten returns a pod with only the annotations that the agent writes for what it read.
func rewritten(read *workload.Pod) *workload.Pod {
	var patch trial.MetadataPatch
	patch.SetTrial(read.Trial, "web")
	if read.Boost != nil {
		patch.SetBoost(read.Boost)
	}
	if sized := trial.ReadInitialSize(read.Annotations); sized != nil {
		patch.SetSized(sized.From, sized.To)
	}
	pod := &corev1.Pod{}
	patch.ApplyTo(&pod.ObjectMeta)
	return workload.NewPod(pod)
}

func FuzzPodAnnotations(f *testing.F) {
	const sizes = `"from":{"app":{"cpuRequest":"2"}},"to":{"app":{"cpuRequest":"1"}}`
	f.Add(`{"change":1,"phase":"Observing",` + sizes + `,"at":"2026-03-02T09:00:00Z","restarts":{"app":1}}`)
	f.Add(`{` + sizes + `,"at":"2026-03-02T09:00:00+01:00","until":"2026-03-02T09:02:00Z","ended":true}`)
	f.Add(`{"phase":"Applying","from":{"app":{"cpuRequest":"1e-999999999"}}}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, text string) {
		pod := &corev1.Pod{}
		pod.Labels = map[string]string{v1alpha1.LabelTracked: "true"}
		pod.Annotations = map[string]string{
			v1alpha1.AnnotationTrial: text, v1alpha1.AnnotationStartupBoost: text, v1alpha1.AnnotationInitialSize: text,
		}
		read := workload.NewPod(pod)
		if read.TrialUnparseable != (read.Trial == nil) || read.Trial != nil && len(read.Trial.From) == 0 {
			t.Fatalf("a tracked pod has nothing to revert to, and is not reported: %v", read.Trial)
		}
		once := rewritten(read)
		if (once.Trial == nil) != (read.Trial == nil) || (once.Boost == nil) != (read.Boost == nil) ||
			read.Trial != nil && !maps.Equal(once.Trial.From, read.Trial.From) {
			t.Fatalf("writing it back loses something: %v", once.Annotations)
		}
		if twice := rewritten(once); !maps.Equal(once.Annotations, twice.Annotations) {
			t.Fatalf("%v is written back as %v", once.Annotations, twice.Annotations)
		}
		patch := trial.RemoveAll(&once.ObjectMeta)
		if patch.ApplyTo(&once.ObjectMeta); len(once.Annotations)+len(once.Labels) > 0 {
			t.Fatalf("cleaning leaves %v and %v", once.Annotations, once.Labels)
		}
	})
}

func FuzzOriginalSizes(f *testing.F) {
	written := v1alpha1.Sizes{"app": {CPURequest: 500}}
	f.Add(workload.OriginalAnnotation(v1alpha1.Sizes{"app": {CPURequest: 2000}}, written))
	f.Add(`{"app":{"original":{"cpuRequest":"-1"},"written":{"cpuRequest":"500m"}},"other":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		w := &workload.Workload{}
		w.Annotations = map[string]string{v1alpha1.AnnotationOriginalSize: text}
		w.Template.Spec.Containers = []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m")},
		}}}
		if sizes := w.OriginalSizes(); len(sizes) != 1 || min(int64(sizes["app"].CPURequest), int64(sizes["app"].MemoryRequest)) < 0 {
			t.Errorf("got %v", sizes)
		}
	})
}

func FuzzSurgeAnnotation(f *testing.F) {
	f.Add(`{"pod":"a","deployment":"web","deploymentUID":"d","replicaSet":"web-1","replicaSetUID":"b","hash":"1","cost":"5","replicas":1,"at":"2026-03-02T09:00:00Z"}`)
	f.Add(`{"pod":"a copy","deployment":"web","replicaSet":"web-1","hash":"1"}`)
	f.Add(`{"pod":"a"}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, text string) {
		pod := &corev1.Pod{}
		pod.UID, pod.Annotations = "a", map[string]string{v1alpha1.AnnotationSurge: text}
		if workload.NewPod(pod).Surge != nil {
			t.Fatal("a bare pod's annotation counts")
		}
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Deployment", Name: "web", UID: "d", Controller: new(true)}}
		surge := workload.NewPod(pod).Surge
		owner, _ := workload.Controller(pod)
		if (owner.Kind == "ReplicaSet") != (surge != nil) || surge != nil && (surge.Pod != pod.UID || owner.Name == "" || surge.Hash == "") {
			t.Fatalf("the pod has the controller %v by %+v", owner, surge)
		}
	})
}
