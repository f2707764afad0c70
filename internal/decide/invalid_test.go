package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// breakages are the ways in which a workload loses its settings.
var breakages = map[string]func(*world){
	"the policy is invalid": func(w *world) { w.setPolicy("cpu: {overhead: lots}, " + auto) },
	"the defaults break": func(w *world) {
		w.settings = snapshot.Unknown[*settings.Settings]("AttuneDefaults: cpu.overhead is bad")
	},
	"the policy is gone": func(w *world) {
		w.settings = snapshot.Unknown[*settings.Settings]("the policy is gone")
		w.tweak = func(s *snapshot.Snapshot) { s.Policy, s.Salvaged = snapshot.Policy{}, nil }
	},
}

func TestRevertsRunWhenTheTemplateIsEditedUnderBrokenSettings(t *testing.T) {
	for name, breakSettings := range breakages {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, roomy, "excludedContainers: [proxy], "+shrinking+auto)
			request := func(container int, to string) {
				w.template = *w.template.DeepCopy()
				w.template.Containers[container].Resources = workload.Requirements(sized(to))
			}
			w.template.Containers = append(w.template.Containers, corev1.Container{Name: "proxy"})
			request(1, "100m 64Mi")
			w.measurement = v1alpha1.MeasurementUnavailable
			w.settle()
			request(1, "200m 64Mi")
			w.settle()
			w.measurement = v1alpha1.MeasurementFresh
			w.run(time.Minute)
			w.wantSizes(shrunk)
			if state := w.record.Status.State; state.Open == nil || state.Accepted.Sizes["proxy"].CPURequest != 200 {
				t.Fatalf("want an open change, and the sidecar's edit accepted\n%s", w.dump())
			}

			breakSettings(w)
			request(0, "800m/1600m 900Mi/1600Mi")
			w.settle()
			w.pods[0].kill("OOMKilled")
			w.run(time.Minute)
			// The edit has made 900Mi the original size.
			if got := w.pods[0].seen().StatusResources[app]; got != sized("800m/1600m 900Mi/1600Mi") {
				t.Errorf("the harmed pod has %v\n%s", got, w.dump())
			}
		})
	}
}

func TestARevertUnderBrokenSettingsKeepsTheOOMFloor(t *testing.T) {
	for name, breakSettings := range breakages {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, "800m 650Mi/1Gi", bumping)
			w.run(time.Minute)
			w.killForMemory()
			w.wantSizes("480m 780Mi/1229Mi")
			breakSettings(w)
			w.pods[0].setReady(false)
			w.run(10 * time.Minute)
			w.wantSizes("800m 780Mi/1229Mi")
		})
	}
}

func TestATemplateThatIsRestoredUnderBrokenSettingsKeepsTheOOMFloor(t *testing.T) {
	for name, breakSettings := range breakages {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, "800m 650Mi/1Gi", "memory: {controlledValues: RequestsAndLimits, oomBump: {}}, "+persisting)
			w.run(6 * time.Minute)
			w.wantTemplate("480m 650Mi/1Gi")
			w.rollOut()
			w.run(time.Minute)
			w.killForMemory()
			w.wantSizes("480m 780Mi/1229Mi")
			w.wantTemplate("480m 650Mi/1Gi")
			breakSettings(w)
			w.pods[0].setReady(false)
			w.run(10 * time.Minute)
			w.wantTemplate("800m 780Mi/1229Mi")
			w.wantSizes("800m 780Mi/1229Mi")
		})
	}
}

func TestASnapshotWithOnlyARecordWritesNoPodOrObject(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", persisting)
	w.run(time.Minute)
	p := decide.Decide(&snapshot.Snapshot{Now: w.now.Add(time.Hour), Record: w.record})
	if len(p.Pods)+len(p.HPAs)+len(p.Template)+len(p.Errors) > 0 || p.Status.State.Open == nil || len(p.Status.Verdicts) == 0 {
		t.Errorf("got %+v", p)
	}
}
