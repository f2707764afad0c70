package agent_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

// explained runs the plugin's explain, which must reproduce the agent's numbers.
func (w *world) explained(target string) (report explain.Report) {
	w.t.Helper()
	var stdout, stderr strings.Builder
	args := []string{"kubectl-attune", "explain", target, "-n", w.Name, "-o", "json", "--kubeconfig", w.Sandbox.Kubeconfig}
	if code := cli.Run(w.t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(""), Out: &stdout, ErrOut: &stderr}); code != 0 {
		w.t.Fatalf("explain exits with %d: %s%s", code, &stderr, &stdout)
	}
	w.must(json.Unmarshal([]byte(stdout.String()), &report))
	return report
}

// highFor is high for a time, and 200m otherwise.
func highFor(high float64, from time.Time, length time.Duration) prom.Curve {
	return func(at time.Time) float64 {
		if !at.Before(from) && at.Before(from.Add(length)) {
			return high
		}
		return 0.2
	}
}

func TestASurgeRaisesASettledWorkloadWithinTheCooldownOfItsEvidence(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = "240m", highFor(0.6, time.Now().Add(5*time.Minute), time.Hour)
	w.Deploy(d)
	w.policy("web", auto, "cpu: {percentile: 50, burstSensitivity: '0', surge: {}}")
	w.start()
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)

	w.advance(25 * time.Minute)
	w.awaitSize("web", "360m", "1Gi")
	cpu := w.explained("deploy/web").Workloads[0].Receipt.Containers[0].CPU
	if cpu.Steps[0].Name != v1alpha1.StepSurge || cpu.Target != 720 {
		t.Errorf("got %+v, want a surge to a target of 720m", cpu)
	}
}

func TestAMultiplierSetsTheLimitAndNeverEndsAGuaranteedClass(t *testing.T) {
	t.Parallel()
	w, burstable, guaranteed := newWorld(t), web(1), web(1)
	burstable.Containers[0].CPULimit = "2"
	guaranteed.Name, guaranteed.Containers[0].CPULimit, guaranteed.Containers[0].MemoryLimit = "firm", "2", "1Gi"
	for _, d := range []sandbox.Deployment{burstable, guaranteed} {
		w.Deploy(d)
		w.policy(d.Name, "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}", "cpu: {controlledValues: RequestsAndLimits, limitMultiplier: '3'}")
	}
	firm := w.Pods("firm")[0].UID
	w.start()

	if got := workload.NewPod(w.awaitSize("web", "1", "1Gi")[0]).StatusResources["app"].CPULimit; got != 3000 {
		t.Errorf("the limit is %s, want 3", got)
	}
	if verdict := w.awaitVerdict("deployment-firm", v1alpha1.ReasonQoSClassChange); !strings.Contains(verdict.Fix, "limitMultiplier") {
		t.Errorf("got the verdict %+v", verdict)
	}
	if w.awaitSize("firm", "2", "1Gi")[0].UID != firm {
		t.Error("the Guaranteed pod was replaced")
	}
}

func TestARunningPodIsBoostedInPlaceAndItsStartIsLeftOutOfHistory(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = "240m", highFor(3, time.Now().Add(4*time.Minute), 20*time.Minute)
	w.Deploy(d)
	w.policy("web", auto, "cpu: {startupBoost: {multiplier: '2', duration: 30m, excludeFromHistory: true}}")
	w.start()
	w.awaitSize("web", "480m", "1Gi")

	w.advance(50 * time.Minute)
	w.awaitSize("web", "240m", "1Gi")
	w.advance(20 * time.Minute)
	cpuOf := func(s *status) *v1alpha1.Usage { return recommend.UsageOf(&s.Receipt.Evidence, "app", "cpu") }
	s := w.awaitRecord(webRecord, "the start is left out", func(s *status) bool { return s.Receipt != nil && cpuOf(s).StartupExcluded >= 6 })
	if cpuOf(s).Peak != 200 || s.Containers[0].Target.CPURequest != 240 {
		t.Errorf("got the usage %+v and the target %+v, want a peak of 200m and 240m", cpuOf(s), s.Containers[0].Target)
	}
	if notes := w.explained("deploy/web").Workloads[0].Notes; !slices.ContainsFunc(notes, func(n explain.Note) bool { return n.Reason == "StartupExcluded" }) {
		t.Errorf("explain has the notes %+v", notes)
	}
}

func TestABumpThatArrivesInBackOffIsRepairedAndNotRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pod := w.Control(w.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "100m", Memory: "256Mi", MemoryLimit: "512Mi"}}})[0])
	pod.BackOff("app", kubelet.OOMKilled)
	w.policy("web", auto, "memory: {controlledValues: RequestsAndLimits, oomBump: {}}")
	w.start()
	w.awaitSize("web", "100m", "356Mi")
	w.awaitVerdict(webRecord, v1alpha1.ReasonResizeUnconfirmed)
	if limit := pod.EnforcedMemoryLimit("app"); limit != 512*prom.Mi {
		t.Fatalf("the kubelet enforces %d in back-off", limit)
	}

	pod.BackOff("app", kubelet.OOMKilled)
	pod.Restart("app")
	w.Eventually("the limit is enforced", func() error { return want(pod.EnforcedMemoryLimit("app") > 512*prom.Mi, true) })
	s := w.awaitRecord(webRecord, "there is a floor", func(s *status) bool { return len(s.State.OOMBumps) > 0 })
	if floor := s.State.OOMBumps[0]; floor.Count != 1 {
		t.Errorf("got the floor %+v, want one bump", floor)
	}
}
