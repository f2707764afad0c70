package decide_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const persistingByZone = byZone + "updateStrategy: {type: Auto, templatePersistence: {enabled: true}}"

// settledPools has a quiet pool at 48m and a busy one at 444m.
func settledPools(t *testing.T, spec string) *zoned {
	t.Helper()
	z := newZoned(t, "1 1Gi", spec, "quiet", "busy")
	z.run(12 * time.Hour)
	z.wantCPU("48m 444m")
	return z
}

func (z *zoned) also(tweak func(*snapshot.Snapshot)) {
	first := z.tweak
	z.tweak = func(s *snapshot.Snapshot) { first(s); tweak(s) }
}

func (z *zoned) wantAllBack() {
	z.t.Helper()
	for pool, record := range z.records {
		if progress := record.Status.Undo; progress == nil || len(progress.Left) > 0 {
			z.t.Fatalf("in pool %q the undo stands at %+v", pool, progress)
		}
	}
}

func TestAnOrphansMainRecordStaysWhileAPoolsPodsAreChanged(t *testing.T) {
	z := settledPools(t, byZone+auto)
	for _, record := range z.records {
		record.Spec.Policy, record.Spec.FormerPolicy = "", "web"
	}
	z.also(func(s *snapshot.Snapshot) {
		s.Orphaned, s.Policy, s.Settings, s.Measured = true, snapshot.Policy{}, snapshot.Fact[*settings.Settings]{}, nil
	})
	z.round("")
	for range 2 {
		if o := z.record.Status.State.Orphan; !o.Changed || o.Until != nil || o.RestoredAt != nil {
			t.Fatalf("the main record has %+v", o)
		}
		z.run(2 * time.Hour)
	}
	z.undo(v1alpha1.UndoOriginal)
	z.run(time.Hour)
	z.wantCPU("1 1")
	if until := z.record.Status.State.Orphan.Until; until == nil || until.Sub(z.now).Round(day) != 30*day {
		t.Errorf("the main record stays until %v", until)
	}
}

func TestAnUndoOnThePolicyHoldsInEveryPool(t *testing.T) {
	z := settledPools(t, byZone+auto)
	z.ask(v1alpha1.AnnotationPrefixUndo, "template@"+z.now.Format(time.RFC3339))
	z.run(time.Hour)
	z.cpuIn["new"] = 40
	z.addPodIn("new")
	z.run(6 * time.Hour)
	z.wantCPU("1 1 1")
	z.ask(v1alpha1.AnnotationPrefixUndo, "")
	z.run(12 * time.Hour)
	z.wantCPU("48m 444m 48m")
}

// fullPools has pods that can go back only by an eviction. The model's replacements run on a node that is in no pool.
func fullPools(t *testing.T, pools ...string) *zoned {
	t.Helper()
	z := newZoned(t, "1 1Gi", byZone+auto)
	z.owned = true
	for _, pool := range pools {
		z.addPodIn(pool)
	}
	z.now = z.now.Add(2 * time.Hour)
	z.run(12 * time.Hour)
	z.also(func(s *snapshot.Snapshot) {
		for _, node := range z.nodes {
			s.Nodes[node.Name] = snapshot.Known(snapshot.Node{Node: node, Requested: snapshot.Known(snapshot.Amounts{CPU: 1_000_000})})
		}
	})
	z.undo(v1alpha1.UndoOriginal).Recreate = true
	return z
}

func TestRecreateTakesOnePodOfAllPoolsAtATimeWhereverItsReplacementLands(t *testing.T) {
	z := fullPools(t, "quiet", "busy", "quiet", "busy")
	first := z.created
	for evicted := 1; evicted <= 4; evicted++ {
		for _, pool := range slices.Repeat([]string{"", "busy", "quiet"}, 3) {
			if z.round(pool); z.created == first+evicted {
				z.pods[3].setReady(false)
			}
		}
		z.pods[3].edit().Spec.NodeName = z.nodes[0].Name
		if z.run(5 * time.Minute); z.created != first+evicted {
			t.Fatalf("%d pods were evicted, want %d\n%s", z.created-first, evicted, z.dump())
		}
		z.pods[3].setReady(true)
	}
	z.run(10 * time.Minute)
	z.wantCPU("1 1 1 1")
	z.wantAllBack()
}

func TestRecreateGoesOnWhenTheEvictedPodsNodeHasGone(t *testing.T) {
	z := fullPools(t, "quiet", "busy", "quiet", "busy")
	z.round("", "busy")
	z.pods = z.pods[:3]
	z.run(10 * time.Minute)
	z.wantCPU("1 1 1")
	z.wantAllBack()
}

func TestRecreateOutlastsTheEvictionOfAPoolThatHasNothingToUndo(t *testing.T) {
	z := fullPools(t, "quiet", "busy", "quiet")
	asked := z.request.Undo
	asked.To, z.pods[1].edit().Annotations = v1alpha1.UndoPrevious, nil
	busy := &z.records["busy"].Status
	busy.State.Accepted, busy.State.Eviction = nil, &v1alpha1.Eviction{Pod: "web-000", UID: "web-000", At: asked.At, Done: true, From: v1alpha1.Sizes{app: sized("9")}}
	if z.run(time.Minute); z.records["busy"].Status.State.Eviction != nil {
		t.Errorf("the other pools still wait for %+v", z.records["busy"].Status.State.Eviction)
	}
}

func TestPoolsTakeTurnsWithAnEvictionForASize(t *testing.T) {
	z := newZoned(t, "100m 1Gi", byZone+"updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate, initialSizing: true}", "busy", "other", "busy", "other")
	z.cpuIn["other"] = 370
	for _, pod := range z.pods {
		pod.obstacle = "Infeasible"
	}
	first := z.created
	for range 5 {
		for _, pool := range []string{"", "busy", "other"} {
			if z.round(pool); z.created > first {
				z.pods[3].setReady(false)
			}
		}
		z.kubelet()
	}
	if z.created != first+1 {
		t.Errorf("%d pods were evicted before a replacement was ready\n%s", z.created-first, z.dump())
	}
}

func TestTheSizesOfAMomentComeFromTheRecordThatHadThePods(t *testing.T) {
	z := newZoned(t, "1 1Gi", "groupBy: {}, "+auto, "quiet", "busy")
	at := func(moment time.Time) string {
		sizes, since := timeline.WorkloadSizesAt(slices.Collect(maps.Values(z.records)), moment)
		if sizes == nil {
			return "since " + since.Format(time.RFC3339)
		}
		var all []v1alpha1.Millicores
		for _, pool := range slices.Sorted(maps.Keys(z.records)) {
			all = append(all, sizes[z.records[pool].Name][app].CPURequest)
		}
		return fmt.Sprint(all)
	}
	untouched := z.now.Add(-time.Minute)
	z.run(10 * time.Minute)
	halved := z.now.Add(-time.Minute)
	z.setPolicy(byZone + auto)
	z.run(12 * time.Hour)
	apart := z.now.Add(-time.Minute)
	z.addPodIn("new")
	z.run(time.Hour)
	// The main record, busy, new and quiet.
	for moment, want := range map[time.Time]string{untouched: "[1 1 1 1]", halved: "[500m 500m 500m 500m]", apart: "[444m 444m 444m 48m]"} {
		if got := at(moment); got != want {
			t.Errorf("at %s the sizes were %s, and not %s", moment, want, got)
		}
	}
	merged := z.now
	z.setPolicy("groupBy: {}, " + auto)
	z.run(time.Hour)
	if got := at(apart) + " " + at(z.now); got != "since "+merged.Format(time.RFC3339)+" [444m 444m 444m 444m]" {
		t.Errorf("with one size again, they are %s", got)
	}
}

func TestAPlainUndoTakesBackOnlyTheNewestChangeAndTheTemplateWaitsForThePools(t *testing.T) {
	for _, order := range [][]string{{"", "", "busy", "quiet"}, {"quiet", "busy", ""}} {
		// The quiet pool's last step, from 63m, came hours after the busy one's.
		z := settledPools(t, persistingByZone)
		z.wantTemplate("444m 1Gi")
		previous := z.records["quiet"].Status.State.Accepted.Previous[app].CPURequest
		z.undo(v1alpha1.UndoPrevious)
		for _, pool := range order {
			z.round(pool)
			z.wantTemplate("444m 1Gi")
		}
		z.run(3 * time.Hour)
		z.wantCPU(fmt.Sprint(previous, " 444m"))
		z.wantTemplate("444m 1Gi")
		z.wantAllBack()
	}
}

func TestAPlainUndoTakesBackThePoolsThatChangedTogether(t *testing.T) {
	for _, order := range [][]string{{"busy", "quiet"}, {"quiet", "busy"}} {
		for _, after := range []time.Duration{time.Minute, 10 * time.Minute} {
			z := newZoned(t, "1 1Gi", byZone+auto, "quiet", "busy")
			z.run(after)
			z.wantCPU("500m 500m")
			z.undo(v1alpha1.UndoPrevious)
			for _, pool := range order {
				z.round(pool, pool)
				z.kubelet()
				z.round(pool)
			}
			z.run(time.Hour)
			z.wantCPU("1 1")
		}
	}
}

func TestAnUndoToEarlierSizesWritesOnlyTheLargestToTheTemplateAndEnds(t *testing.T) {
	z := settledPools(t, persistingByZone)
	// It does not list the main record, whose own answer is then the original size.
	z.undo(v1alpha1.UndoEarlier).Sizes = map[string]v1alpha1.Sizes{
		z.records["quiet"].Name: {app: sized("125m 1Gi")}, z.records["busy"].Name: {app: sized("500m 1Gi")},
	}
	z.round("", "")
	z.wantTemplate("444m 1Gi")
	if len(z.record.Status.Undo.Left) != 1 {
		t.Errorf("the main record is at %+v", z.record.Status.Undo)
	}
	z.run(time.Hour)
	z.wantTemplate("500m 1Gi")
	z.wantCPU("125m 500m")
	z.wantAllBack()
}

func TestAnUndoReachesThePodsThatNoPoolsRecordHas(t *testing.T) {
	for name, lose := range map[string]func(*zoned){
		"a pool that came in a pause": func(z *zoned) {
			z.setPolicy("paused: true, " + byZone + auto)
			z.nodes[0].Labels = map[string]string{"zone": "new"}
		},
		"nodes that cannot be read": func(z *zoned) {
			z.also(func(s *snapshot.Snapshot) {
				if s.AllNodes = snapshot.Unknown[[]*corev1.Node]("forbidden"); s.Record.OfPool() {
					s.Pods = snapshot.Unknown[[]*workload.Pod]("forbidden")
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			z := settledPools(t, byZone+auto)
			lose(z)
			z.undo(v1alpha1.UndoOriginal)
			z.run(time.Hour)
			z.wantCPU("1 1")
		})
	}
}

func TestADividedWorkloadMayBeDeletedInTheMiddleOfAChange(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+auto, "quiet", "busy")
	z.run(time.Minute)
	if z.records["busy"].Status.State.Open == nil {
		t.Fatal("no change is open")
	}
	z.also(withoutWorkload)
	if z.run(time.Minute); !z.records["busy"].Idle() {
		t.Errorf("the pool has %+v", z.records["busy"].Status.State)
	}
}
