package ledger_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func cpu(millicores v1alpha1.Millicores) v1alpha1.Sizes {
	return v1alpha1.Sizes{"app": {CPURequest: millicores}}
}

func containers(millicores v1alpha1.Millicores) []corev1.Container {
	return []corev1.Container{{Name: "app", Resources: workload.Requirements(cpu(millicores)["app"])}}
}

type podEdit func(*corev1.Pod)

func running(has v1alpha1.Millicores, edits ...podEdit) *workload.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: containers(has)}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	pod.Annotations, pod.CreationTimestamp = map[string]string{}, metav1.NewTime(start)
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", Resources: new(pod.Spec.Containers[0].Resources)}}
	for _, edit := range edits {
		edit(pod)
	}
	return workload.NewPod(pod)
}

func resized(change int64, to v1alpha1.Millicores) podEdit {
	return func(pod *corev1.Pod) {
		pod.Spec.Containers = containers(to)
		pod.Annotations[v1alpha1.AnnotationTrial] = (&trial.Trial{Change: change, Phase: trial.Passed, From: cpu(1234), To: cpu(to)}).String()
	}
}

func admitted(annotation string) podEdit {
	return func(pod *corev1.Pod) { pod.Annotations[v1alpha1.AnnotationInitialSize] = annotation }
}

func byOther(pod *corev1.Pod) {
	pod.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl", Subresource: "resize"}}
}

func inPhase(phase corev1.PodPhase) podEdit {
	return func(pod *corev1.Pod) { pod.Status.Phase = phase }
}

func prices() settings.Prices { return settings.BuiltIn().Prices }

func TestOnlyWhatTheAgentGaveARunningPodCounts(t *testing.T) {
	for name, c := range map[string]struct {
		pod *workload.Pod
		// written is what the agent put in the template, whose owner gave 2000m.
		written      v1alpha1.Millicores
		freed, added v1alpha1.Millicores
	}{
		"lowered in two steps":          {pod: running(500, resized(2, 500)), freed: 1500},
		"raised":                        {pod: running(3000, resized(1, 3000)), added: 1000},
		"not applied by the kubelet":    {pod: running(2000, resized(1, 500))},
		"a revert that is deferred":     {pod: running(500, resized(1, 2000)), freed: 1500},
		"pending":                       {pod: running(500, resized(1, 500), inPhase(corev1.PodPending))},
		"finished":                      {pod: running(500, resized(1, 500), inPhase(corev1.PodSucceeded))},
		"of an older template":          {pod: running(500)},
		"lowered by another":            {pod: running(500, byOther)},
		"lowered further by another":    {pod: running(100, resized(1, 500), byOther), freed: 1500},
		"partly raised by another":      {pod: running(1500, resized(1, 500), byOther), freed: 500},
		"raised past the original":      {pod: running(4000, resized(1, 500), byOther)},
		"sized at its creation":         {pod: running(700, admitted(`{"from":{"app":{"cpuRequest":"2"}},"to":{"app":{"cpuRequest":"700m"}}}`)), freed: 1300},
		"given a request that it lacks": {pod: running(700, admitted(`{"from":{"app":{}},"to":{"app":{"cpuRequest":"700m"}}}`)), added: 700},
		"from a template of the agent":  {pod: running(600), written: 600, freed: 1400},
		"from the template before that": {pod: running(900), written: 600},
		"under a larger init container": {pod: running(500, resized(1, 500), func(pod *corev1.Pod) {
			pod.Spec.InitContainers = []corev1.Container{{Name: "migrate", Resources: containers(1800)[0].Resources}}
		}), freed: 200},
	} {
		w := &workload.Workload{Kind: v1alpha1.KindDeployment}
		if w.Template.Spec.Containers = containers(2000); c.written > 0 {
			w.Template.Spec.Containers = containers(c.written)
			w.Annotations = map[string]string{v1alpha1.AnnotationOriginalSize: workload.OriginalAnnotation(cpu(2000), cpu(c.written))}
		}
		// $0.031 for 730 hours is 22,630 millionths a millicore.
		want := ledger.Rates{
			Freed: v1alpha1.LedgerRate{CPU: c.freed, MonthlyMicros: 22_630 * int64(c.freed)},
			Added: v1alpha1.LedgerRate{CPU: c.added, MonthlyMicros: 22_630 * int64(c.added)},
		}
		if got := new(ledger.Meter).Read(w, []*workload.Pod{c.pod}, cpu(2000), prices); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestAnOperatorsPodCountsAgainstItsOwnFirstSize(t *testing.T) {
	created := func(size string) podEdit {
		return func(pod *corev1.Pod) {
			pod.Annotations[v1alpha1.AnnotationCreatedSize] = `{"app":{"cpuRequest":"` + size + `"}}`
		}
	}
	pods := []*workload.Pod{running(500, resized(2, 500), created("8")), running(500, resized(2, 500), created("1"))}
	if got := new(ledger.Meter).Read(&workload.Workload{Members: &workload.Members{}}, pods, cpu(8000), prices); got.Freed.CPU != 7500+500 {
		t.Errorf("got %+v, want 8 cores", got)
	}
}

func TestOnFargateTheMoneyFollowsTheBilledSize(t *testing.T) {
	pod := running(1100, resized(1, 1100), func(pod *corev1.Pod) { pod.Labels = map[string]string{"eks.amazonaws.com/fargate-profile": "shop"} })
	if got := new(ledger.Meter).Read(&workload.Workload{}, []*workload.Pod{pod}, cpu(2000), prices); got.Freed != (v1alpha1.LedgerRate{CPU: 900}) {
		t.Errorf("got %+v, want 900m for no money: both sizes are billed as two cores", got)
	}
}

func TestANewTemplateDoesNotCountForThePodsThatItHasNotReached(t *testing.T) {
	named := func(uid types.UID, after time.Duration) podEdit {
		return func(pod *corev1.Pod) { pod.UID, pod.CreationTimestamp = uid, metav1.NewTime(start.Add(after)) }
	}
	old := running(500, resized(1, 500), named("old", 0))
	var meter ledger.Meter
	for i, step := range []struct {
		original v1alpha1.Millicores
		pods     []*workload.Pod
		freed    v1alpha1.Millicores
	}{
		{2000, []*workload.Pod{old}, 1500},
		{8000, []*workload.Pod{old, running(7000, resized(2, 7000), named("new", time.Hour))}, 1500 + 1000},
		{100, []*workload.Pod{old}, 1500},
		{100, []*workload.Pod{running(100, resized(3, 100), named("old", 0))}, 0},
	} {
		if got := meter.Read(&workload.Workload{}, step.pods, cpu(step.original), prices); got.Freed.CPU != step.freed || got.Added.CPU != 0 {
			t.Errorf("step %d: got %+v, want %s freed", i, got, step.freed)
		}
	}
}

// BenchmarkMeter is what the ledger adds to a pass over a workload with ten resized pods.
func BenchmarkMeter(b *testing.B) {
	pods, w, original, built := make([]*workload.Pod, 10), &workload.Workload{}, cpu(2000), prices()
	for i := range pods {
		pods[i] = running(500, resized(1, 500))
	}
	var meter ledger.Meter
	for b.Loop() {
		meter.Read(w, pods, original, func() settings.Prices { return built })
	}
}
