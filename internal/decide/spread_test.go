package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

// slowCanary passes its pod after 5 minutes, and promotes after an hour.
const slowCanary = "updateStrategy: {type: Canary, cooldown: 24h, safetyObservationPeriod: 5m, " +
	"canary: {percentage: 10, observationPeriod: 1h, autoPromote: true}}"

func TestHarmAfterAPodHasPassedStopsAChangeThatIsStillSpreading(t *testing.T) {
	for name, c := range map[string]struct {
		strategy string
		kills    []string
		row      string
	}{
		"a canary is killed":        {slowCanary, []string{"OOMKilled"}, "Recommendation Reverted oomkill"},
		"a canary crashes":          {slowCanary, []string{"Error", "Error"}, "Recommendation Reverted restart"},
		"OneShot's first is killed": {"updateStrategy: {type: OneShot}", []string{"OOMKilled"}, "Recommendation Reverted oomkill"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 3, roomy, shrinking+c.strategy)
			w.run(30 * time.Minute)
			w.wantSizes(shrunk, roomy)
			for _, reason := range c.kills {
				w.pods[0].kill(reason)
			}
			w.run(time.Hour)
			w.wantSizes(roomy)
			w.wantHistory(c.row)
		})
	}
}

func TestACanaryThatIsNotReadyIsNotPromoted(t *testing.T) {
	w := newWorld(t, 3, roomy, shrinking+slowCanary)
	w.run(30 * time.Minute)
	w.pods[0].setReady(false)
	w.run(2 * time.Hour)
	w.wantSizes(shrunk, roomy)
	w.pods[0].setReady(true)
	w.settle()
	w.wantSizes(shrunk)
}

func TestACanaryEndsThoughEachRunIsGoneBeforeItsPeriodIs(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", slowCanary)
	w.batch = true
	for range 8 {
		w.run(time.Minute)
		w.pods[0].edit().Status.Phase = corev1.PodSucceeded
		w.run(9 * time.Minute)
		w.replace(0)
	}
	if state := w.record.Status.State; state.Open != nil || state.Accepted == nil {
		t.Error(w.dump())
	}
}

func TestACanaryIsNotPromotedByTurningResizingOff(t *testing.T) {
	w := newWorld(t, 3, "800m 1Gi", slowCanary)
	w.run(30 * time.Minute)
	w.setPolicy("updateStrategy: {type: Recommend}")
	w.run(2 * time.Hour)
	w.wantSizes("480m 1Gi", "800m 1Gi")
	if slices.Contains(w.events, v1alpha1.ReasonCanaryPromoted) || w.record.Status.State.Open != nil {
		t.Errorf("the events are %v\n%s", w.events, w.dump())
	}
}

// onSmallNode has pods that need 480m on a node of 450m.
func onSmallNode(t *testing.T, strategy string, otherNode int64) *world {
	t.Helper()
	w := newWorld(t, 2, "400m 1Gi", "updateStrategy: {"+strategy+"}")
	w.node.Status.Allocatable = workload.Requirements(sized("450m 64Gi")).Requests
	w.tweak = func(s *snapshot.Snapshot) { s.AllNodes.Value = podspec.Nodes(fmt.Sprintf("%dm 1Ti", otherNode)) }
	return w
}

func TestAPodThatOutgrowsItsNodeIsEvictedOnlyWhereThatHelps(t *testing.T) {
	const recreate = "resizeMethod: InPlaceOrRecreate, initialSizing: true"
	for name, c := range map[string]struct {
		strategy  string
		otherNode int64
		evictions int
	}{
		// The model has no admission, so the first replacement is unchanged.
		"a larger node":        {"type: Auto, " + recreate, 4000, 1},
		"one pod a cooldown":   {"type: OneShot, " + recreate, 4000, 1},
		"no larger node":       {"type: Auto, " + recreate, 450, 0},
		"in place only":        {"type: Auto, initialSizing: true", 4000, 0},
		"the same size again":  {"type: Auto, resizeMethod: InPlaceOrRecreate", 4000, 0},
		"no canary has passed": {"type: Canary, canary: {percentage: 10, observationPeriod: 1h}, " + recreate, 4000, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := onSmallNode(t, c.strategy, c.otherNode)
			w.run(5 * time.Hour)
			w.wantVerdict(v1alpha1.ReasonNodeAllocatable)
			if w.created-2 != c.evictions || len(w.resizes) > 0 {
				t.Errorf("got %d evictions and the resizes %v\n%s", w.created-2, w.resizes, w.dump())
			}
		})
	}
}

func TestTheTemplateComesFirstWhenEveryPodHasOutgrownItsNode(t *testing.T) {
	w := onSmallNode(t, "type: Auto, resizeMethod: InPlaceOrRecreate, templatePersistence: {enabled: true}", 4000)
	w.settle()
	w.wantTemplate("480m 1Gi")
}

func TestARevertThatAQuotaRefusesNamesTheQuota(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.settle()
	quota := corev1.ResourceQuota{}
	quota.Name, quota.Spec.Hard = "team", workload.Requirements(sized("10 10Gi")).Requests
	quota.Status.Used = quota.Spec.Hard
	w.tweak = func(s *snapshot.Snapshot) { s.Quotas.Value = []corev1.ResourceQuota{quota} }
	w.refuse = func(string) *snapshot.Failure {
		return &snapshot.Failure{Kind: snapshot.ResizeRefused, Message: "exceeded quota"}
	}
	w.pods[0].kill("OOMKilled")
	w.settle()
	w.wantSaid(v1alpha1.ReasonRevertFailed, "patch resourcequota team")
}

func TestAQuotaThatIsShortOfCPUDoesNotKeepTheMemoryFromGoingBack(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.settle()
	quota := corev1.ResourceQuota{}
	quota.Spec.Hard, quota.Status.Used = workload.Requirements(sized("10 10Gi")).Requests, workload.Requirements(sized("10 1Gi")).Requests
	w.tweak = func(s *snapshot.Snapshot) { s.Quotas.Value = []corev1.ResourceQuota{quota} }
	w.pods[0].kill("OOMKilled")
	w.settle()
	w.wantSizes(memoryBack)
}

func TestANodesEvictionIsHarmOnlyWhereTheChangeLoweredWhatRanShort(t *testing.T) {
	for name, c := range map[string]struct{ spec, short, row string }{
		"memory was lowered": {shrinking + auto, "memory", "Recommendation Reverted notready"},
		"memory was not":     {auto, "memory", passed},
		"the disk ran short": {shrinking + auto, "ephemeral-storage", passed},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, roomy, c.spec)
			w.run(time.Minute)
			status := &w.pods[0].edit().Status
			status.Phase, status.Reason, status.Message = corev1.PodFailed, "Evicted", "The node was low on resource: "+c.short+"."
			w.run(20 * time.Minute)
			w.wantHistory(c.row)
		})
	}
}

func TestNoPodIsLoweredBelowABoundThatWasRaisedSince(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", auto)
	w.run(10 * time.Minute)
	w.setPolicy("cpu: {minAllowed: 700m}, " + auto)
	w.replace(1)
	w.run(10 * time.Minute)
	w.wantSizes("480m 1Gi", "700m 1Gi")
	w.run(2 * time.Hour)
	w.wantSizes("700m 1Gi")
}
