package decide_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

func watchFails(s *snapshot.Snapshot) { s.Strain = snapshot.Unknown[strain.Readings]("unauthorized") }

func TestAnOrphanThatCannotBeWatchedGetsItsOriginalSizeBack(t *testing.T) {
	reading := func(usage *v1alpha1.Millicores) func(*snapshot.Snapshot) {
		return func(s *snapshot.Snapshot) {
			sizes := map[string]v1alpha1.Sizes{}
			for _, pod := range s.Pods.Value {
				sizes[pod.Name] = pod.StatusResources
			}
			s.Strain = snapshot.Known(strain.Blank(sizes, []strain.Step{{Start: s.Now.Add(-5 * time.Minute), End: s.Now, Usage: usage}}))
		}
	}
	seeing, restarted := reading(new(v1alpha1.Millicores(100))), func(*snapshot.Snapshot) {}
	for name, c := range map[string]struct {
		first, then func(*snapshot.Snapshot)
		want        string
	}{
		"the source refuses":          {watchFails, watchFails, "2 1Gi"},
		"the source lacks its series": {reading(nil), reading(nil), "2 1Gi"},
		"the agent restarts":          {watchFails, restarted, "2 1Gi"},
		"the source comes back":       {watchFails, seeing, "1 1Gi"},
		"the source works":            {seeing, seeing, "1 1Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, "2 1Gi", auto)
			w.run(20 * time.Minute)
			w.orphan(c.first)
			w.run(59 * time.Minute)
			w.wantSizes("1 1Gi")
			w.orphan(c.then)
			w.run(2 * time.Minute)
			w.wantSizes(c.want)
			w.wantUntracked()
			last := w.record.Status.History[len(w.record.Status.History)-1]
			if back := c.want == "2 1Gi"; (last.Cause == v1alpha1.CauseUnwatched && last.Pods == 2) != back || w.record.Status.State.BlindSince != nil {
				t.Fatal(w.dump())
			}
			w.adopt()
			w.run(3 * time.Hour)
			w.wantSizes("500m 1Gi")
		})
	}
}

func TestACutIsGivenBackAfterADayWithoutMetricsAndMadeAgainWithThem(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", "cpu: {minAllowed: '1'}, "+auto)
	w.run(20 * time.Minute)
	w.tweak, w.measurement = watchFails, v1alpha1.MeasurementUnavailable
	w.run(23 * time.Hour)
	w.wantSizes("1 1Gi")
	w.wantVerdict(verdict.ReasonUnwatched)
	w.run(2 * time.Hour)
	w.wantSizes("2 1Gi")
	writes := w.writes
	if w.run(48 * time.Hour); w.writes != writes {
		t.Fatal(w.dump())
	}
	w.tweak, w.measurement = nil, v1alpha1.MeasurementFresh
	w.run(3 * time.Hour)
	w.wantSizes("1 1Gi")
	w.wantUntracked()
}

func TestWhatKeepsAnUnwatchedCutInPlace(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*world)
		want string
	}{
		"nothing, under a policy that only recommends": {func(w *world) { w.setPolicy("updateStrategy: {type: Recommend}") }, "2 1Gi"},
		"a policy that has usage":                      {func(w *world) { w.setPolicy("cpu: {minAllowed: '1'}, " + auto) }, "1 1Gi"},
		"another writer's size":                        {func(w *world) { w.orphan(watchFails); w.pods[0].resizeByHand("700m 1Gi") }, "700m 1Gi"},
		"a freeze": {func(w *world) {
			w.orphan(watchFails, func(s *snapshot.Snapshot) {
				metav1.SetMetaDataAnnotation(&s.Namespace.Value.ObjectMeta, v1alpha1.AnnotationFreeze, "true")
			})
		}, "1 1Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, "2 1Gi", auto)
			w.run(20 * time.Minute)
			w.tweak = watchFails
			c.then(w)
			if w.run(30 * time.Minute); c.want == "2 1Gi" {
				w.wantVerdict(verdict.ReasonUnwatched)
			}
			w.run(26 * time.Hour)
			w.wantSizes(c.want)
		})
	}
}
