package open_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestARolloutKeepsItsHistory(t *testing.T) {
	s := newScene(t)
	s.add(between(steady("api-5b4c7f9d8-"+random(0), 0.2, 500), -8*day, -10*time.Minute), between(steady(podOf("api", 1), 0.2, 500), -10*time.Minute, 0))
	if c := s.expect(s.measure(), 200, 500); c.CPU.Points != 2016 || c.Memory.Points != 2016 {
		t.Errorf("%d and %d points, want 2016", c.CPU.Points, c.Memory.Points)
	}
}

func TestWorkloadsWithLikeNamesGetOnlyTheirOwnSamples(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDeployment, "api", "api-worker", "api.v2", "apixv2")
	s.declare(v1alpha1.KindDaemonSet, "api-db")
	s.declare(v1alpha1.KindJob, "api-29453760")
	s.declare(v1alpha1.KindStatefulSet, "api")
	// This one's name spells a whole hash, so its pods fit the Deployment's pattern.
	s.declare(v1alpha1.KindDaemonSet, "api-456789bcdf")
	for i, pod := range []string{
		podOf("api", 0), podOf("api-worker", 0), podOf("api.v2", 0), podOf("apixv2", 0),
		"api-db-x2x4z", "api-29453760-x2x4z", "api-0", "api-456789bcdf-x2x4z",
	} {
		s.add(steady(pod, float64(i+1), float64(i+1)))
	}
	elsewhere := sceneAt(t, shared)
	elsewhere.add(steady(podOf("api", 0), 9, 9))

	subjects := append(s.subjects(), elsewhere.subjects()...)
	for i, r := range open.Measure(t.Context(), now, subjects, s.options) {
		s.expect(r, int64(i+1)*size.Core, int64(i+1))
		alone := open.Measure(t.Context(), now, subjects[i:i+1], s.options)[0]
		if diff := cmp.Diff(alone.Evidence, r.Evidence); diff != "" {
			t.Errorf("%s differs in a batch:\n%s", subjects[i].Workload, diff)
		}
	}
}

func TestCutNamesFindTheirHistoryOrAreReported(t *testing.T) {
	s := newScene(t)
	for i, length := range []int{46, 47, 48, 57, 62} {
		name := strings.Repeat(string(rune('a'+i)), length)
		s.declare(v1alpha1.KindDeployment, name)
		s.add(steady(podOf(name, 0), float64(i+1), float64(i+1)))
	}
	twin := strings.Repeat("z", 58)
	s.declare(v1alpha1.KindDeployment, twin+"-a", twin+"-b")
	s.add(steady(podOf(twin, 0), 1, 1), steady(podOf(twin, 1), 2, 2))
	results := s.measureAll()
	for i, r := range results[:5] {
		s.expect(r, int64(i+1)*size.Core, int64(i+1))
	}
	if r := results[5]; r.Cause != usage.CauseAmbiguousName || r.Evidence != nil || !strings.Contains(r.Message, twin+"-b") {
		t.Errorf("got %+v", r.Measurement)
	}
}

func TestARenamedContainerStartsAfresh(t *testing.T) {
	s := newScene(t)
	renamed := between(steady(podOf("api", 1), 0.1, 100), -time.Hour, 0)
	renamed.Container = "server"
	s.add(between(steady(podOf("api", 0), 2, 2000), -day, -time.Hour), renamed)
	r := s.measure()
	if r.State != v1alpha1.MeasurementFresh || len(r.Evidence.Containers) != 2 {
		t.Fatalf("got %+v, %+v", r.Measurement, r.Evidence)
	}
	if c := r.Evidence.Containers[1]; c.Name != "server" || c.CPU.Points != 12 || c.CPU.Peak != 100 {
		t.Errorf("got %s with %+v", c.Name, c.CPU)
	}
}
