package proposal

import (
	"errors"
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

var noon = time.Date(2026, time.March, 6, 12, 0, 0, 0, time.UTC)

// scene is the workload web in a cluster and in a tree of files.
type scene struct {
	*snapshot.Snapshot

	t     *testing.T
	files fstest.MapFS
}

// newScene has two pods, and a week of usage that calls for 480m and 650Mi.
func newScene(t *testing.T, spec *corev1.PodSpec, policy string) *scene {
	t.Helper()
	s := &scene{Snapshot: snapshot.Isolated(), t: t, files: fstest.MapFS{}}
	name := metav1.ObjectMeta{Namespace: "shop", Name: "web"}
	s.Now, s.Cluster, s.Settings = noon, workload.Cluster{Minor: 34, Resize: true}, snapshot.Known(resolve(t, policy))
	s.Record = &v1alpha1.AttuneWorkload{ObjectMeta: name, Spec: v1alpha1.AttuneWorkloadSpec{Policy: "web", Kind: v1alpha1.KindDeployment, Name: "web"}}
	w := &workload.Workload{ObjectMeta: name, Kind: v1alpha1.KindDeployment, Replicas: 2, Template: corev1.PodTemplateSpec{Spec: *spec}}
	s.Workload, w.Strategy.Surge = snapshot.Known(w), 1
	for i := range 2 {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", i)}, Spec: *spec, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		s.Pods.Value = append(s.Pods.Value, workload.NewPod(pod))
	}
	s.uses(7*24*time.Hour, func(string) (cpu, memory int64) { return 400, 500 * size.Mi })
	return s
}

func resolve(t *testing.T, spec string) *settings.Settings {
	t.Helper()
	policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &policy.Spec)
	resolved, invalid := settings.Resolve(settings.Inputs{Policy: policy})
	if err := errors.Join(err, invalid); err != nil {
		t.Fatal(err)
	}
	return resolved
}

func (s *scene) uses(history time.Duration, amounts func(container string) (cpu, memory int64)) {
	start, end := metav1.NewTime(noon.Add(-history)), metav1.NewTime(noon)
	flat := func(amount int64) *v1alpha1.Usage {
		all := v1alpha1.Percentiles{P50: amount, P90: amount, P95: amount, P99: amount}
		return &v1alpha1.Usage{Points: int64(history / (5 * time.Minute)), Oldest: start, Newest: end, Window: all, BusiestHour: all, Peak: amount}
	}
	evidence := &v1alpha1.Evidence{Query: v1alpha1.Query{Backend: "prometheus", Start: start, End: end, StepSeconds: 300}}
	for c := range workload.Containers(&s.Workload.Value.Template.Spec) {
		cpu, memory := amounts(c.Name)
		evidence.Containers = append(evidence.Containers, v1alpha1.ContainerEvidence{Name: c.Name, CPU: flat(cpu), Memory: flat(memory)})
	}
	s.Measured = &snapshot.Measured{Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh}, Evidence: evidence}
}

func (s *scene) file(name, content string) { s.files[name] = &fstest.MapFile{Data: []byte(content)} }

func (s *scene) quota(hard, used corev1.ResourceList) {
	quota := corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: hard}, Status: corev1.ResourceQuotaStatus{Used: used}}
	quota.Name = "team"
	s.Quotas.Value = append(s.Quotas.Value, quota)
}

// hpaManifest scales web at 60% of its CPU request.
func hpaManifest(autoTune string) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {attune.io/auto-tune: %q}}
spec:
  scaleTargetRef: {kind: Deployment, name: web}
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
`, autoTune)
}

func (s *scene) liveHPA(manifest string) {
	var h autoscalingv2.HorizontalPodAutoscaler
	s.must(yaml.Unmarshal([]byte(manifest), &h))
	s.HPAs.Value = append(s.HPAs.Value, h)
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// record stores the agent's suggestion, and gives the workload its manifest.
func (s *scene) record() {
	state := s.Record.Status.State
	s.Record.Status = decide.Decide(s.Snapshot).Status
	// A pass may open a change, which these pods would never get.
	state.Original, state.Template = s.Record.Status.State.Original, s.Record.Status.State.Template
	s.Record.Status.State = state
	w := s.Workload.Value
	manifest, err := yaml.Marshal(appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: string(w.Kind)}, ObjectMeta: w.ObjectMeta, Spec: appsv1.DeploymentSpec{Template: w.Template},
	})
	s.must(err)
	s.file("web.yaml", string(manifest))
}

// write edits the files, and returns the pod that they then describe.
func (s *scene) write(force bool) (Subject, *corev1.PodSpec) {
	s.t.Helper()
	subjects := []Subject{{Snapshot: s.Snapshot}}
	autoscalers, err := edit.Autoscalers(s.files, ".", Bare(subjects))
	s.must(err)
	advised, targets := Files{Autoscalers: autoscalers, Force: force}.Plan(subjects)
	result, err := edit.Apply(s.files, ".", targets)
	if s.must(err); len(result.Refusals) > 0 {
		s.t.Fatalf("%+v", result.Refusals)
	}
	for _, f := range result.Files {
		s.file(f.Path, string(f.After))
	}
	var written appsv1.Deployment
	s.must(yaml.Unmarshal(s.files["web.yaml"].Data, &written))
	return append(advised, subjects...)[0], &written.Spec.Template.Spec
}

func (s *scene) nodes(allocatables ...string) { s.AllNodes.Value = podspec.Nodes(allocatables...) }
