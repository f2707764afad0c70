package apiserver_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
)

func TestSizingANewPodOrItsTemplateNeverGetsItRefused(t *testing.T) {
	t.Parallel()
	sized := map[plan.Action]int{}
	for seed := range uint64(8) {
		g := podspec.Seeded(seed)
		ns := sandbox.Shared(t).Namespace(t)
		s := snapshot.Isolated()
		s.Cluster = clusterOf(t, ns)
		// A template's quota check is for all replicas, so it is left to the tables.
		action := []plan.Action{plan.Admit, plan.Persist}[seed%2]
		if action == plan.Admit {
			s.Quotas.Value = []corev1.ResourceQuota{addQuota(ns, g, nil)}
		}
		s.LimitRanges.Value = g.Ranges()
		addRanges(t, ns, s.LimitRanges.Value)
		for range 60 {
			if tryCreate(t, ns, g, s, action) {
				sized[action]++
			}
		}
	}
	t.Log(sized)
	if sized[plan.Admit] < 10 || sized[plan.Persist] < 10 {
		t.Errorf("too few pods were sized to prove anything: %v", sized)
	}
}

func tryCreate(t *testing.T, ns *sandbox.Namespace, g podspec.Random, s *snapshot.Snapshot, action plan.Action) bool {
	t.Helper()
	create := func(spec *corev1.PodSpec) (*corev1.Pod, error) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "new"}, Spec: *spec.DeepCopy()}
		return pod, ns.Sandbox.Client.Create(t.Context(), pod, client.DryRunAll)
	}
	spec := g.Spec()
	s.Settings.Value = g.Settings()
	want, evidence := g.Want(spec), g.Evidence(spec)
	admitted, err := create(spec)
	if err != nil {
		return false
	}
	if action == plan.Admit {
		// A webhook sees the pod with its defaults filled in.
		spec = &admitted.Spec
	}
	from := workload.SpecSizes(spec)
	s.Workload.Value = &workload.Workload{Template: corev1.PodTemplateSpec{Spec: *spec}}
	to := shape.Fit(want, shape.Destination{Spec: spec, Present: from, Settings: s.Settings.Value, Evidence: evidence, LimitRanges: s.LimitRanges.Value}).Sizes
	if !gate.New(s).Pod(gate.Proposal{Action: action, Pod: plan.NewPod(workload.NewPod(admitted)), From: from, To: to}).Allows() {
		return false
	}
	shape.Apply(spec, to)
	if _, err := create(spec); err != nil {
		t.Errorf("%b of %v to %v: %v", action, from, to, err)
	}
	return true
}

func TestTheGatesAndTheAPIServerAgreeOnPodsThatCannotShrink(t *testing.T) {
	t.Parallel()
	storage := corev1.LimitRangeItem{Default: corev1.ResourceList{corev1.ResourceEphemeralStorage: resource.MustParse("1Gi")}}
	for spec, ranges := range map[string][]corev1.LimitRange{"pod: 200m/1, app: 100m": nil, "100m": {podspec.Range("later", storage)}} {
		ns := sandbox.Shared(t).Namespace(t)
		ns.Create(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web", Labels: map[string]string{"app": "web"}}, Spec: *podspec.Spec(spec)})
		pod := workload.NewPod(ns.WaitForPods("web", 1)[0])
		s, to := snapshot.Isolated(), podspec.Sizes("50m")
		s.Cluster = clusterOf(t, ns)
		s.LimitRanges.Value = ranges
		for i := range ranges {
			ns.Create(&ranges[i])
		}
		verdicts := gate.New(s).Pod(gate.Proposal{Action: plan.Resize, Pod: plan.NewPod(pod), From: pod.SpecResources, To: to})
		patch := client.RawPatch(types.StrategicMergePatchType, shape.ResizePatch(pod.Pod, to, s.Cluster))
		ns.Eventually("the API server agrees with the gates", func() error {
			if err := ns.Sandbox.Client.SubResource("resize").Patch(t.Context(), pod.DeepCopy(), patch, client.DryRunAll); apierrors.IsInvalid(err) == verdicts.Allows() {
				return fmt.Errorf("%s: the gates said %v, and the API server %w", spec, verdicts, err)
			}
			return nil
		})
	}
}
