package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const briskAuto = "updateStrategy: {type: Auto, cooldown: 5m, manualRaiseHold: 0s, safetyObservationPeriod: 1m}"

// fitting is one pod that already has the size that its usage calls for.
func fitting(name string) sandbox.Deployment {
	d := web(1)
	d.Name, d.Containers[0].CPU = name, "240m"
	return d
}

// resizeAs resizes an app's first pod as another writer would.
func (w *world) resizeAs(manager, app, requests string) {
	w.t.Helper()
	patch := `{"spec":{"containers":[{"name":"app","resources":{"requests":` + requests + `}}]}}`
	w.must(w.Sandbox.Client.SubResource("resize").Patch(w.t.Context(), w.Pods(app)[0],
		client.RawPatch(types.StrategicMergePatchType, []byte(patch)), client.FieldOwner(manager)))
}

// provokeEditWar undoes the CPU request of a fitting web until the agent stops.
func (w *world) provokeEditWar(manager string) v1alpha1.VerdictSummary {
	w.t.Helper()
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)
	for range 2 {
		w.resizeAs(manager, "web", `{"cpu":"450m"}`)
		w.awaitCondition("web", v1alpha1.ConditionSynced, string(v1alpha1.ReasonDrifted))
		w.awaitMetric(0, compliance, "workload=web")
		w.awaitSize("web", "450m", "1Gi")

		w.advance(5 * time.Minute)
		w.awaitSize("web", "240m", "1Gi")
		w.awaitMetric(1, compliance, "workload=web")
		w.Eventually("the correction has passed", func() error {
			var record v1alpha1.AttuneWorkload
			if w.Get(webRecord, &record); record.Status.Activity != v1alpha1.ActivitySettled {
				w.advance(10 * time.Second)
				return fmt.Errorf("the activity is %s", record.Status.Activity)
			}
			return nil
		})
		w.awaitHealthy("web")
	}
	w.resizeAs(manager, "web", `{"cpu":"450m"}`)
	return w.awaitVerdict(webRecord, v1alpha1.ReasonEditWar)
}

// awaitPass has the agent look at web again, and waits until it has.
func (w *world) awaitPass() {
	w.t.Helper()
	passes, err := w.metric("attune_reconcile_duration_seconds", []string{"controller=apply"})
	w.must(err)
	w.must(w.annotate(w.Pods("web")[0], "looked-at", w.clock.Now().String()))
	w.Eventually("a pass has ended", func() error { return w.atLeast(passes+1, "attune_reconcile_duration_seconds", "controller=apply") })
}

func TestAnEditWarIsNamedAndEndsByResumeOrByItself(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*world){
		"resume": func(w *world) {
			policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: "web"}}
			w.must(w.annotate(policy, v1alpha1.AnnotationPrefixResume+webRecord, w.clock.Now().UTC().Format(time.RFC3339)))
		},
		"backoff": func(w *world) { w.advance(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Deploy(fitting("web"))
			w.policy("web", briskAuto)
			w.start()
			w.provokeEditWar("other-sizer")

			w.advance(10 * time.Minute)
			w.awaitPass()
			w.awaitCondition("web", v1alpha1.ConditionSynced, string(v1alpha1.ReasonEditWar))
			w.awaitMetric(1, "attune_edit_war", "manager=other-sizer")
			w.awaitMetric(0, compliance)
			w.awaitSize("web", "450m", "1Gi")

			end(w)
			w.awaitSize("web", "240m", "1Gi")
			w.awaitMetric(absent, "attune_edit_war")
			w.awaitMetric(1, compliance)
		})
	}
}

func TestARaiseByHandIsHeldWithAnEventAndThenSteppedDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(fitting("web"))
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 10m, manualRaiseHold: 40m, safetyObservationPeriod: 1m}")
	w.start()
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)

	w.resizeAs("kubectl", "web", `{"cpu":"900m"}`)
	held := w.awaitVerdict(webRecord, v1alpha1.ReasonManualRaiseHeld)
	until := held.Until.UTC().Format("2 Jan 2006 15:04 UTC")
	if note := w.awaitEvents(v1alpha1.ReasonManualRaiseHeld)[0].Note; !strings.Contains(note, "900m") || !strings.Contains(note, until) {
		t.Errorf("the event %q does not say until %s", note, until)
	}
	w.awaitSize("web", "900m", "1Gi")
	w.Eventually("the pod holds the raise", func() error { return want(len(trial.ReadManualRaises(w.Pods("web")[0].Annotations)), 1) })
	w.stop()
	w.advance(30 * time.Minute)
	w.start()
	w.awaitMetric(1, compliance)
	w.awaitPass()
	w.must(w.checkSize("web", "900m", "1Gi"))

	w.advance(10 * time.Minute)
	w.awaitSize("web", "450m", "1Gi")
	w.observe(webRecord, 1)
	w.advance(5 * time.Minute)
	w.awaitSize("web", "240m", "1Gi")
}

func TestAnEmergencyIncreaseOfMemoryStaysAndIsNoDrift(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(fitting("web"))
	w.policy("web", briskAuto)
	w.start()
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)

	w.resizeAs("kubectl", "web", `{"memory":"3Gi"}`)
	w.awaitRecord(webRecord, "the increase is seen", func(s *status) bool { return s.Containers[0].Current.MemoryRequest.String() == "3Gi" })
	w.advance(30 * time.Minute)
	w.awaitPass()
	w.awaitMetric(1, compliance)
	w.must(w.checkSize("web", "240m", "3Gi"))
}

func TestTheGaugeExistsOnlyWhileAPolicyResizesTheWorkload(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"skipped", "deleted", "relabelled", "kept"} {
		w.Deploy(fitting(name))
	}
	const selector = "{kind: Deployment, selector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}"
	w.policyFor("all", selector, auto)
	w.start()
	w.awaitMetric(4, compliance)

	deployment := func(name string) *appsv1.Deployment {
		return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: name}}
	}
	w.must(w.annotate(deployment("skipped"), v1alpha1.AnnotationSkip, "true"))
	w.must(w.Sandbox.Client.Delete(t.Context(), deployment("deleted")))
	w.must(w.Sandbox.Client.Patch(t.Context(), deployment("relabelled"), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"team":"a"}}}`))))
	for _, name := range []string{"skipped", "deleted", "relabelled"} {
		w.awaitMetric(absent, compliance, "workload="+name)
		w.awaitMetric(absent, "attune_confidence", "workload="+name)
	}

	for _, mode := range []string{"Recommend", "Observe"} {
		w.policyFor("all", selector, auto)
		w.awaitMetric(1, compliance, "namespace="+w.Name, "policy=all", "kind=Deployment", "workload=kept")
		w.policyFor("all", selector, "updateStrategy: {type: "+mode+"}")
		w.awaitMetric(absent, compliance)
		w.Eventually("the Synced condition goes too", func() error {
			var policy v1alpha1.AttunePolicy
			if w.Get("all", &policy); slices.ContainsFunc(policy.Status.Conditions, func(c metav1.Condition) bool { return c.Type == v1alpha1.ConditionSynced }) {
				return fmt.Errorf("the conditions are %+v", policy.Status.Conditions)
			}
			return nil
		})
	}
}
