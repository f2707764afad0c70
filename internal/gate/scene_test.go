package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

// noon is on a Friday.
var noon = time.Date(2026, time.March, 6, 12, 0, 0, 0, time.UTC)

// healthy returns three ready pods on one node, with every feature on and
// nothing for any gate to hold.
func healthy(spec string) *snapshot.Snapshot {
	config := settings.BuiltIn()
	config.Policy, config.OOMBump, config.StartupBoost = "web", &settings.OOMBump{}, &settings.StartupBoost{}
	config.Update.Type, config.Update.ResizeMethod = v1alpha1.UpdateAuto, v1alpha1.InPlaceOrRecreate
	config.Update.InitialSizing, config.Update.TemplatePersistence = true, v1alpha1.PersistAfterSuccessfulResize
	config.Update.MaxConcurrentResizes = 50
	s := snapshot.Isolated()
	s.Now, s.Cluster = noon, workload.Cluster{Minor: 34, Resize: true}
	s.Record = &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
	s.Measured = &snapshot.Measured{Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh}}
	s.Nodes = map[string]snapshot.Fact[snapshot.Node]{"n1": snapshot.Known(snapshot.Node{
		Node:      &corev1.Node{ObjectMeta: named("n1"), Status: corev1.NodeStatus{Allocatable: podspec.List("8 7Gi")}},
		Requested: snapshot.Known(snapshot.Amounts{CPU: 3000, Memory: 3 * size.Gi}),
	})}
	s.Settings = snapshot.Known(config)
	s.Namespace.Value = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	s.Workload = snapshot.Known(&workload.Workload{ObjectMeta: named("web"), Kind: v1alpha1.KindDeployment, Replicas: 3})
	s.Workload.Value.Template.Spec = *podspec.Spec(spec)
	for i := range 3 {
		pod := &corev1.Pod{ObjectMeta: named(fmt.Sprint("web-", i)), Spec: *podspec.Spec(spec), Status: corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		}}
		pod.Labels, pod.Spec.NodeName = map[string]string{"app": "web"}, "n1"
		s.Pods.Value = append(s.Pods.Value, workload.NewPod(pod))
	}
	return s
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func propose(s *snapshot.Snapshot, a plan.Action, pod int, to string) Proposal {
	p := Proposal{Action: a, Pod: plan.NewPod(s.Pods.Value[pod]), From: s.Pods.Value[pod].SpecResources, To: podspec.Sizes(to), Replacement: podspec.Sizes(to)}
	if a.Is(plan.Admits) {
		incoming := s.Pods.Value[pod].DeepCopy()
		incoming.Spec.NodeName = ""
		p.Pod = plan.NewPod(workload.NewPod(incoming))
	}
	if a.Is(plan.Persists) {
		p.Pod, p.From = nil, s.Workload.Value.TemplateSizes()
	}
	return p
}

func summary(verdicts verdict.List) string {
	var words []string
	for _, v := range verdicts {
		words = append(words, string(v.Effect)+":"+string(v.Reason))
	}
	return strings.Join(words, " ")
}

// expect compares effects and reasons, and looks for a phrase in the text.
func expect(t *testing.T, got verdict.List, want, phrase string) {
	t.Helper()
	if summary(got) != want || !strings.Contains(fmt.Sprint(got), phrase) {
		t.Errorf("got %v\nwant %q, saying %q", got, want, phrase)
	}
	for _, v := range got {
		if v.Message == "" || strings.Contains(v.Message+v.Fix, "%!") {
			t.Errorf("malformed: %v", v)
		}
	}
}
