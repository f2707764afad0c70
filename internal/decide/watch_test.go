package decide_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// memoryBack and cpuBack are shrunk, with one resource at its original size.
	memoryBack = "480m/1600m 800Mi/1600Mi"
	cpuBack    = "800m/1600m 650Mi/1300Mi"
	week       = 7 * 24 * time.Hour
)

// strained gives a pod two steps of readings that end now, once the plan asks for the watch.
func (w *world) strained(pod *modelPod, step strain.Step, lastKill time.Time) {
	reading := strain.Reading{OOMEvents: true, LastOOMKill: lastKill}
	for _, ago := range []time.Duration{10 * time.Minute, 5 * time.Minute} {
		step.Start, step.End = w.now.Add(-ago), w.now.Add(5*time.Minute-ago)
		reading.Steps = append(reading.Steps, step)
	}
	if !w.plan.Watch {
		w.t.Fatalf("nothing is watched\n%s", w.dump())
	}
	w.tweak = func(s *snapshot.Snapshot) { s.Strain = snapshot.Known(strain.Readings{pod.Name: {app: reading}}) }
}

func starving() strain.Step {
	return strain.Step{Usage: new(v1alpha1.Millicores(470)), Waiting: new(90 * size.Percent), Throttled: new(size.Ratio(0))}
}

func (w *world) evictForMemory(pod *modelPod) {
	status := &pod.edit().Status
	status.Phase, status.Reason, status.Message = corev1.PodFailed, "Evicted", "The node was low on resource: memory."
	status.Conditions[0].LastTransitionTime = metav1.NewTime(w.now)
}

// loseRecord is a restore from a backup that has no status.
func (w *world) loseRecord() {
	w.record = &v1alpha1.AttuneWorkload{ObjectMeta: w.record.ObjectMeta, Spec: w.record.Spec}
}

func TestStarvationCountsAlthoughUsageHasJustRaisedTheRequest(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.run(9 * time.Hour)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Measured.Evidence.Containers[0].CPU.Latest = &v1alpha1.LatestUsage{Low: 500, High: 500}
	}
	w.settle()
	if got := w.pods[0].seen().StatusResources[app].CPURequest; got != 600 {
		t.Fatalf("usage raised the request to %v\n%s", got, w.dump())
	}
	w.strained(w.pods[0], starving(), time.Time{})
	w.settle()
	if got, harmed := w.pods[0].seen().StatusResources[app].CPURequest, w.record.Status.State.HarmedSizes; got != 800 || len(harmed) != 1 || harmed[0].Request != 480 {
		t.Fatalf("the request is %v\n%s", got, w.dump())
	}
}

func TestAChildsKillDoesNotHideStarvation(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.run(9 * time.Hour)
	w.strained(w.pods[0], starving(), w.now)
	w.settle()
	w.wantSizes(roomy)
}

func TestAHarmedResourceKeepsRoomForWhatItThenUsed(t *testing.T) {
	w := newWorld(t, 1, "3 800Mi", auto)
	w.cpu = 10
	w.run(24 * time.Hour)
	w.wantSizes("12m 800Mi")
	w.strained(w.pods[0], starving(), time.Time{})
	w.settle()
	w.tweak, w.cpu = nil, 600
	w.run(24 * time.Hour)
	w.cpu = 10
	w.run(2 * week)
	w.wantSizes("750m 800Mi")
	w.wantVerdict(verdict.ReasonHeldAfterHarm)
}

func TestStarvationIsRememberedAlthoughUsageHasRestoredTheRequest(t *testing.T) {
	w := newWorld(t, 1, roomy, auto)
	w.run(9 * time.Hour)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Measured.Evidence.Containers[0].CPU.Latest = &v1alpha1.LatestUsage{Low: 700, High: 700}
	}
	w.settle()
	w.wantSizes(roomy)
	w.strained(w.pods[0], starving(), time.Time{})
	w.settle()
	w.tweak = nil
	w.run(2 * week)
	w.wantSizes(roomy)
	if w.wantVerdict(verdict.ReasonHeldAfterHarm); w.plan.Watch {
		t.Error("the watch goes on at the original size")
	}
}

func TestHarmLongAfterAcceptancePutsItsResourceBackForGood(t *testing.T) {
	for name, c := range map[string]struct {
		hurt func(*world)
		want string
	}{
		"a kill":         {func(w *world) { w.pods[0].kill("OOMKilled") }, memoryBack},
		"a child's kill": {func(w *world) { w.strained(w.pods[0], strain.Step{}, w.now) }, memoryBack},
		"starvation":     {func(w *world) { w.strained(w.pods[0], starving(), time.Time{}) }, cpuBack},
		"an eviction":    {func(w *world) { w.evictForMemory(w.pods[0]); w.pass(); w.replace(0) }, memoryBack},
	} {
		for hold, stop := range map[string]func(*world){
			"in Auto":          func(*world) {},
			"while paused":     func(w *world) { w.setPolicy("paused: true, " + shrinking + auto) },
			"invalid settings": func(w *world) { w.setPolicy("cpu: {overhead: lots}, " + auto) },
		} {
			t.Run(name+" "+hold, func(t *testing.T) {
				w := newWorld(t, 2, roomy, shrinking+auto)
				w.run(9 * time.Hour)
				w.wantSizes(shrunk)
				stop(w)
				c.hurt(w)
				w.settle()
				if got := w.pods[0].seen().StatusResources[app]; got != sized(c.want) {
					t.Fatalf("the pod has %v\n%s", got, w.dump())
				}
				w.wantVerdict(verdict.ReasonHarmed)
				w.wantEvents(v1alpha1.ReasonReverted, 1)

				w.tweak = nil
				w.setPolicy(shrinking + auto)
				w.ask(v1alpha1.AnnotationPrefixResume, w.now.Format(time.RFC3339))
				w.run(2 * week)
				w.wantSizes(c.want)
				w.wantVerdict(verdict.ReasonHeldAfterHarm)
				w.wantUntracked()
			})
		}
	}
}

func TestThrottlingAfterAcceptancePutsTheLimitBack(t *testing.T) {
	w := newWorld(t, 2, "2/4 1Gi", "cpu: {controlledValues: RequestsAndLimits}, "+auto)
	w.run(9 * time.Hour)
	w.strained(w.pods[1], strain.Step{Throttled: new(80 * size.Percent)}, time.Time{})
	w.settle()
	w.wantSizes("2/4 1Gi")
	w.tweak = nil
	w.run(week)
	// Larger sizes than the harmful one are tried again.
	w.wantSizes("1/2 1Gi")
}

func TestAPutBackWhoseRecordWasNotStoredStillMovesTheAcceptedSize(t *testing.T) {
	w := newWorld(t, 2, "4 1Gi", auto)
	w.run(9 * time.Hour)
	stored := w.record.DeepCopy()
	w.strained(w.pods[0], starving(), time.Time{})
	w.settle()
	w.record, w.tweak = stored, nil
	w.run(3 * time.Hour)
	w.wantSizes("4 1Gi")
	if status := w.record.Status; status.State.Accepted.Sizes[app].CPURequest != 4000 || status.Containers[0].Next.CPURequest != 4000 {
		t.Error(w.dump())
	}
}

func TestAPutBackTakesWhatRoomAFullNodeHasAndWaitsForTheRest(t *testing.T) {
	for method, want := range map[string]string{"InPlaceOnly": "1375m 1Gi", "InPlaceOrRecreate": "4 1Gi"} {
		w := newWorld(t, 2, "4 1Gi", "updateStrategy: {type: Auto, resizeMethod: "+method+"}")
		w.run(9 * time.Hour)
		starved := w.pods[0]
		w.starveOnAFullNode(starved)
		w.run(time.Hour)
		w.wantSizes(want, "4 1Gi")
		if method == "InPlaceOnly" {
			w.wantVerdict(v1alpha1.ReasonRevertFailed)
			starved.obstacle, w.check = "", nil
			w.settle()
			w.wantSizes("4 1Gi")
		}
	}
}

func TestAHarmedPodOnAFullNodeIsEvictedOnlyWhereThatIsSafe(t *testing.T) {
	type scene struct {
		replicas          int
		strategy          string
		spare             corev1.Node
		requested         snapshot.Amounts
		unready, mustStay bool
	}
	for name, c := range map[string]struct {
		change func(*scene)
		// held is empty if the pod is evicted.
		held v1alpha1.Reason
	}{
		"by default":                {func(*scene) {}, ""},
		"outside the window":        {func(s *scene) { s.strategy = ", schedule: {windows: [{start: '09:00', end: '19:30'}]}" }, ""},
		"InPlaceOnly with leave":    {func(s *scene) { s.strategy = ", resizeMethod: InPlaceOnly, evictAfterHarm: true" }, ""},
		"unready, with no room":     {func(s *scene) { s.requested.CPU, s.unready = 4001, true }, ""},
		"InPlaceOnly":               {func(s *scene) { s.strategy = ", resizeMethod: InPlaceOnly" }, v1alpha1.ReasonFeatureOff},
		"turned off":                {func(s *scene) { s.strategy = ", evictAfterHarm: false" }, v1alpha1.ReasonFeatureOff},
		"no room":                   {func(s *scene) { s.requested.CPU = 4001 }, v1alpha1.ReasonNodeNeighbors},
		"room only in another zone": {func(s *scene) { s.spare.Labels = map[string]string{corev1.LabelTopologyZone: "b"} }, v1alpha1.ReasonNodeNeighbors},
		"room only on a tainted one": {func(s *scene) {
			s.spare.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
		}, v1alpha1.ReasonNodeNeighbors},
		"room only beside a replica": {func(s *scene) { s.spare.Name = "node" }, v1alpha1.ReasonNodeNeighbors},
		"the last replica":           {func(s *scene) { s.replicas = 1 }, v1alpha1.ReasonLastReplica},
		"asked not to be":            {func(s *scene) { s.mustStay = true }, v1alpha1.ReasonDoNotDisrupt},
	} {
		t.Run(name, func(t *testing.T) {
			sc := scene{replicas: 2, requested: snapshot.Amounts{CPU: 4000}}
			sc.spare.Name, sc.spare.Status.Allocatable = "spare", workload.Requirements(sized("8 8Gi")).Requests
			c.change(&sc)
			w := newWorld(t, sc.replicas, "4 1Gi", "updateStrategy: {type: Auto"+sc.strategy+"}")
			w.run(9 * time.Hour)
			starved := w.pods[0]
			if sc.mustStay {
				starved.edit().Annotations["karpenter.sh/do-not-disrupt"] = "true"
			}
			full := w.starveOnAFullNode(starved)
			crowded := w.tweak
			w.tweak = func(s *snapshot.Snapshot) {
				crowded(s)
				s.AllNodes = snapshot.Known([]*corev1.Node{full, &sc.spare})
				s.Requested = map[string]snapshot.Amounts{full.Name: {CPU: 8000}, sc.spare.Name: sc.requested}
				if pod := s.Pods.Value[0]; sc.unready && pod.Name == starved.Name {
					pod.Pod = pod.DeepCopy()
					pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
				}
			}
			w.run(5 * time.Minute)
			if evicted := !slices.Contains(w.pods, starved); evicted != (c.held == "") {
				t.Fatalf("evicted: %v\n%s", evicted, w.dump())
			} else if evicted {
				w.wantSizes("4 1Gi")
			} else {
				w.wantVerdict(c.held)
			}
		})
	}
}

// starveOnAFullNode moves a pod to a node whose other pods leave it 1500m.
func (w *world) starveOnAFullNode(starved *modelPod) *corev1.Node {
	w.strained(starved, starving(), time.Time{})
	withStrain, full := w.tweak, w.node.DeepCopy()
	full.Name, full.Status.Allocatable = "full", workload.Requirements(sized("8 8Gi")).Requests
	starved.edit().Spec.NodeName = full.Name
	w.tweak = func(s *snapshot.Snapshot) {
		withStrain(s)
		if len(w.pods) == 1 {
			delete(s.Nodes, w.node.Name)
		}
		requested := snapshot.Amounts{CPU: 6500 + starved.seen().StatusResources[app].Request(size.CPU)}
		s.Nodes[full.Name] = snapshot.Known(snapshot.Node{Node: full, Requested: snapshot.Known(requested)})
	}
	w.check = func(action plan.PodAction) {
		if action.Pod.Name == starved.Name && action.Resize[app].CPURequest > 1500 {
			starved.obstacle = "Deferred"
		}
	}
	return full
}

func TestHarmInALaterStepGoesBackAllTheWay(t *testing.T) {
	w := newWorld(t, 2, "480m 2Gi/2Gi", shrinking+auto)
	w.run(61 * time.Minute)
	if open := w.record.Status.State.Open; open == nil || open.ID < 2 {
		t.Fatalf("no second step is open\n%s", w.dump())
	}
	w.pods[0].kill("OOMKilled")
	w.settle()
	w.wantSizes("480m 2Gi/2Gi")
}

func TestHarmPutsTheTemplateAndNewPodsBack(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+"updateStrategy: {type: Auto, initialSizing: true, templatePersistence: {enabled: true}}")
	w.run(time.Hour)
	w.wantTemplate(shrunk)
	w.rollOut()
	w.run(9 * time.Hour)
	// These pods have no trial, as if they had been made long after the write.
	w.rollOut()
	w.loseRecord()
	w.run(time.Hour)
	w.pods[0].kill("OOMKilled")
	w.templateRefusal = "denied"
	w.settle()
	w.wantSizes(memoryBack)
	if got := workload.SpecSizes(&w.admitted().Spec)[app]; got != sized(memoryBack) {
		t.Errorf("a new pod has %v\n%s", got, w.dump())
	}
	w.templateRefusal = ""
	w.settle()
	w.wantTemplate(memoryBack)
	if got := w.record.Status.State.Original[app]; got != sized(roomy) {
		t.Errorf("the original size is %v", got)
	}
}

func TestAHarmedSizeOutlivesTheRecord(t *testing.T) {
	for name, loseFirst := range map[string]bool{"lost before the kill": true, "lost after it": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, roomy, shrinking+auto)
			if w.run(time.Minute); loseFirst {
				w.loseRecord()
			}
			w.pods[0].kill("OOMKilled")
			w.run(time.Minute)
			// One pod at a time, so that the copy is handed on.
			for range w.pods {
				w.replace(0)
				w.settle()
			}
			w.loseRecord()
			w.run(2 * week)
			w.wantSizes(memoryBack)
		})
	}
}

func TestAHarmedSizeIsTriedAgainOnlyOnRequest(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.run(9 * time.Hour)
	w.ask(v1alpha1.AnnotationPrefixResume, v1alpha1.ResumeHarmed+w.now.Add(-time.Hour).Format(time.RFC3339))
	w.strained(w.pods[0], starving(), time.Time{})
	w.run(time.Minute)
	w.tweak = nil
	w.loseRecord()
	w.run(week)
	w.wantSizes(cpuBack)
	w.ask(v1alpha1.AnnotationPrefixResume, v1alpha1.ResumeHarmed+w.now.Format(time.RFC3339))
	w.run(time.Hour)
	w.wantSizes(shrunk)
}

func TestHarmThatTheAgentCannotHaveCausedPutsNothingBack(t *testing.T) {
	for name, c := range map[string]struct {
		spec string
		hurt func(*world)
	}{
		"memory was not lowered": {auto, func(w *world) { w.pods[0].kill("OOMKilled") }},
		"a pod of an older template": {"updateStrategy: {type: Recommend}", func(w *world) {
			w.editTemplateOnly("800m/1600m 2Gi/4Gi")
			w.pods[0].kill("OOMKilled")
		}},
		"autoRevert is off": {shrinking + "updateStrategy: {type: Auto, autoRevert: false}", func(w *world) { w.pods[0].kill("OOMKilled") }},
	} {
		w := newWorld(t, 1, roomy, c.spec)
		w.run(9 * time.Hour)
		before := w.resizes[w.pods[0].Name]
		c.hurt(w)
		if w.run(time.Minute); w.resizes[w.pods[0].Name] != before || len(w.record.Status.State.HarmedSizes) > 0 {
			t.Errorf("%s:\n%s", name, w.dump())
		}
	}
}

func TestAnUndoDoesNotBringAHarmedSizeBack(t *testing.T) {
	w := newWorld(t, 1, "4 1Gi", auto)
	w.run(9 * time.Hour)
	w.strained(w.pods[0], starving(), time.Time{})
	w.run(time.Hour)
	w.ask(v1alpha1.AnnotationPrefixUndo, "previous@"+w.now.Format(time.RFC3339))
	w.run(week)
	w.wantSizes("4 1Gi")
}

func TestADecreaseStaysUnderObservationWhileItsGuardrailFails(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", "updateStrategy: {type: Auto, sloGuardrails: [{name: latency, query: up, threshold: '1', comparison: above}]}")
	w.breached = snapshot.Unknown[bool]("the query failed")
	w.run(5 * time.Hour)
	w.wantSizes("1 1Gi")
	w.wantVerdict(v1alpha1.ReasonCheckUnavailable)
	w.breached = snapshot.Known(true)
	w.run(10 * time.Minute)
	w.wantSizes("2 1Gi")
}

func TestAnIncreasePassesWithAWarningWhileItsGuardrailFails(t *testing.T) {
	w := newWorld(t, 2, "400m 1Gi", "updateStrategy: {type: Auto, sloGuardrails: [{name: latency, query: up, threshold: '1', comparison: above}]}")
	w.breached = snapshot.Unknown[bool]("the query failed")
	w.run(20 * time.Minute)
	w.wantHistory(passed)
	w.wantUntracked()
	w.wantVerdict(v1alpha1.ReasonCheckUnavailable)
}

func TestAWithdrawalLowersNoMemoryLimitWhereTheAPIServerRefusesThat(t *testing.T) {
	w := newWorld(t, 1, "480m 500Mi/1000Mi", shrinking+auto)
	w.tweak = func(s *snapshot.Snapshot) { s.Cluster.Minor = 33 }
	w.check = func(action plan.PodAction) {
		if action.Resize[app].MemoryLimit < action.Pod.SpecResources[app].MemoryLimit {
			t.Fatalf("the limit falls\n%s", w.dump())
		}
	}
	w.pods[0].obstacle = "Infeasible"
	w.run(time.Hour)
	if got := w.pods[0].seen().SpecResources[app]; got != sized("480m 500Mi/1300Mi") {
		t.Errorf("the spec has %v\n%s", got, w.dump())
	}
}
