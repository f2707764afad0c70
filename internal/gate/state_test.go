package gate

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

// These cases cover the gates that read the stored state and the claims of a pass.

type draftEdit = func(*plan.Draft)

func ago(d time.Duration) metav1.Time { return metav1.NewTime(noon.Add(-d)) }

func inConflict(over v1alpha1.ConflictTarget, count int32, since time.Duration) draftEdit {
	return func(d *plan.Draft) {
		d.State.FieldConflicts = []v1alpha1.FieldConflict{{Over: over, Count: count, Active: true, At: ago(since), Manager: "argocd"}}
	}
}

func templateWritten(phase trial.Phase, proven bool) draftEdit {
	return func(d *plan.Draft) {
		d.State.TemplateWrite = &v1alpha1.TemplateWrite{Change: 4, Done: true, Proven: proven}
		d.Pods[0].Trial = &trial.Trial{Change: 4, Cause: v1alpha1.CauseTemplate, Phase: phase, From: d.Pods[0].Base, To: d.Pods[0].Base}
	}
}

func templatePutBack(since time.Duration) draftEdit {
	return func(d *plan.Draft) {
		d.State.TemplateWrite, d.State.LastChangeAt = &v1alpha1.TemplateWrite{Done: true, Undone: true}, new(ago(since))
	}
}

var cpuMetric = v1alpha1.HPAMetric{HPA: "web", Resource: size.CPU}

// following has the HPA's target at 60%, and a next step that moves one request.
func following(wanted int32, to string, edit func(*v1alpha1.HPATarget)) draftEdit {
	return func(d *plan.Draft) {
		target := v1alpha1.HPATarget{HPAMetric: cpuMetric, Stored: true, Percent: 60, Wanted: wanted}
		if edit != nil {
			edit(&target)
		}
		d.Tuned = []plan.TunedTarget{{HPATarget: target, Base: hpa.Base{Percent: 60, Request: 1500}}}
		d.Recommendation = plan.Recommendation{From: podspec.Sizes(usual), To: podspec.Sizes(to)}
	}
}

func disputed(target *v1alpha1.HPATarget) { target.DisputedAt = new(ago(time.Minute)) }
func putBack(target *v1alpha1.HPATarget)  { disputed(target); target.Undone = true }

func optIn(h *autoscaler) { h.Annotations = map[string]string{v1alpha1.AnnotationAutoTune: "true"} }

func spoilBase(h *autoscaler) {
	optIn(h)
	for _, key := range hpa.BaseKeys(cpuMetric) {
		h.Annotations[key] = "lots"
	}
}

func judging(scene func(*snapshot.Snapshot), edit draftEdit) (*Judge, *plan.Draft) {
	s := healthy(usual)
	if s.Record.Spec = (v1alpha1.AttuneWorkloadSpec{Kind: v1alpha1.KindDeployment, Name: "web"}); scene != nil {
		scene(s)
	}
	d := plan.NewDraft(s)
	if edit != nil {
		edit(d)
	}
	return For(s, d), d
}

func TestGatesOnWhatAWorkloadHasBeenThrough(t *testing.T) {
	t.Parallel()
	type verdicts = map[plan.Action]string
	for _, c := range []struct {
		name  string
		scene func(*snapshot.Snapshot)
		edit  draftEdit
		// An action that want does not list gets no verdict.
		want   verdicts
		phrase string
	}{
		{"an undo", nil, func(d *plan.Draft) { d.State.Undo = "previous" }, verdicts{plan.Opens | plan.BackUp: "Block:UndoHeld"}, "attune resume -n shop deployment/web"},
		{"a revert", nil, func(d *plan.Draft) { d.State.Revert = &v1alpha1.Revert{} }, verdicts{plan.Opens | plan.BackUp: "Wait:Reverted"}, ""},
		{"an earlier revert", nil, func(d *plan.Draft) { d.State.ConsecutiveReverts = 1 }, verdicts{plan.AdmitUnproven: "Wait:Reverted"}, "template's size"},
		{"no canary yet", mode(v1alpha1.UpdateCanary), nil, verdicts{plan.AdmitUnproven: "Wait:CanaryInProgress"}, ""},
		{"a template on trial", nil, templateWritten(trial.Observing, false), verdicts{plan.Opens | plan.Persist: "Wait:Observing"}, ""},
		{"its pod has passed", nil, templateWritten(trial.Passed, false), nil, ""},
		{"a proven template", nil, templateWritten(trial.Observing, true), nil, ""},
		{"a template put back", nil, templatePutBack(time.Minute),
			verdicts{plan.Opens: "Wait:CooldownActive", plan.Persists: "Wait:TemplateUndone"}, "12:59:00"},
		{"a cooldown later", nil, templatePutBack(time.Hour), nil, ""},
		{"a pod just drifted", nil, inConflict(v1alpha1.ConflictPods, 2, time.Minute), verdicts{plan.Persist: "Wait:CooldownActive"}, "12:59:00"},
		{"a war over pods", nil, inConflict(v1alpha1.ConflictPods, 3, time.Hour), verdicts{plan.Opens | plan.BackUp: "Block:EditWar"}, "15:00:00"},
		{"over the template", nil, inConflict(v1alpha1.ConflictTemplate, 4, time.Hour), verdicts{plan.Persists: "Block:EditWar"}, "19:00:00"},
		{"over a target", nil, inConflict(v1alpha1.ConflictHPA, 99, time.Hour), verdicts{plan.RetuneHPA | plan.FollowHPA: "Block:EditWar"}, "2026-03-07 11:00:00"},
		{"its backoff is over", nil, inConflict(v1alpha1.ConflictPods, 3, 4*time.Hour), nil, ""},
		{"a target lags", scaledBy(optIn), following(90, down, nil), verdicts{plan.Opens: "Wait:HPATargetPending"}, "cpu target of HPA web"},
		{"and only memory moves", scaledBy(optIn), following(90, "1/4 2Gi/2Gi", nil), nil, ""},
		{"a target has followed", scaledBy(optIn), following(60, down, nil), nil, ""},
		{"a target put back", scaledBy(optIn), following(90, usual, putBack), verdicts{plan.FollowHPA: "Block:HPATargetUndone"}, "averageValue of 900m"},
		{"an unreadable base", scaledBy(spoilBase), nil, verdicts{plan.FollowHPA: "Block:HPABaseUnreadable"}, "annotate hpa web"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j, _ := judging(c.scene, c.edit)
			for _, a := range actions {
				want, phrase := "", ""
				for some, verdicts := range c.want {
					if a.Is(some) {
						want, phrase = verdicts, c.phrase
					}
				}
				expect(t, j.Workload(a), want, phrase)
			}
		})
	}
}

func TestGatesOnOneRequest(t *testing.T) {
	t.Parallel()
	reverted := func(count int32, harm v1alpha1.Harm) draftEdit {
		return func(d *plan.Draft) {
			d.State.Rejections = []v1alpha1.Rejection{{Container: "app", Resource: size.CPU, Request: 500, Count: count, Harm: harm}}
		}
	}
	owned := scaledBy(func(h *autoscaler) {
		h.OwnerReferences = []metav1.OwnerReference{{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "web", Controller: new(true)}}
	})
	for _, c := range []struct {
		name            string
		scene           func(*snapshot.Snapshot)
		edit            draftEdit
		to              int64
		open, recommend string
	}{
		{"two reverts", nil, reverted(2, v1alpha1.HarmRestart), 500, "", ""},
		{"three", nil, reverted(3, v1alpha1.HarmRestart), 500, "Block:SizeRejected", "Block:SizeRejected"},
		{"one kill", nil, reverted(1, v1alpha1.HarmOOMKill), 500, "Block:SizeRejected", "Block:SizeRejected"},
		{"two kills", nil, reverted(2, v1alpha1.HarmOOMKill), 500, "Block:SizeRejected", "Block:SizeRejected"},
		{"about the same size", nil, reverted(3, v1alpha1.HarmRestart), 520, "Block:SizeRejected", "Block:SizeRejected"},
		{"a still smaller one", nil, reverted(3, v1alpha1.HarmRestart), 100, "Block:SizeRejected", "Block:SizeRejected"},
		{"a larger one", nil, reverted(3, v1alpha1.HarmRestart), 700, "", ""},
		{"an owned HPA", owned, nil, 500, "Block:HPAOwned", "Warn:HPAOwned"},
		{"and no move", owned, nil, 1000, "", ""},
		{"a disputed target", scaledBy(optIn), following(90, down, disputed), 500, "Wait:HPATargetPending", "Warn:HPATargetPending"},
		{"a target put back", scaledBy(optIn), following(90, down, putBack), 500, "Block:HPATargetUndone", "Warn:HPATargetUndone"},
		{"an unreadable base", scaledBy(spoilBase), nil, 500, "Block:HPABaseUnreadable", "Warn:HPABaseUnreadable"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j, _ := judging(c.scene, c.edit)
			move := Move{Container: "app", Resource: size.CPU, From: 1000, To: c.to}
			expect(t, j.Value(plan.Open, move), c.open, "")
			expect(t, j.Value(plan.Recommend, move), c.recommend, "")
			move.Resource = size.Memory
			expect(t, j.Value(plan.Open, move), "", "")
		})
	}
}

func TestGatesOnWhatAPodHasBeenThrough(t *testing.T) {
	t.Parallel()
	tried := func(phase trial.Phase, refusal *trial.Refusal) draftEdit {
		return func(d *plan.Draft) {
			d.Pods[0].Trial = &trial.Trial{Change: 4, Phase: phase, From: podspec.Sizes(down), To: podspec.Sizes(usual), Refusal: refusal}
		}
	}
	refused := func(allocatable string, capacity bool, until time.Time) draftEdit {
		return tried(trial.Infeasible, &trial.Refusal{Sizes: podspec.Sizes(up), Allocatable: podspec.Sizes(allocatable)["app"], Capacity: capacity, Until: until})
	}
	for _, c := range []struct {
		name         string
		action       plan.Action
		edit         draftEdit
		want, phrase string
	}{
		{"too large for the node", plan.Resize, refused("8 7Gi", true, time.Time{}), "Block:InfeasibleBlocked", "larger node"},
		{"refused for another cause", plan.Bump, refused("8 7Gi", false, time.Time{}), "Block:InfeasibleBlocked", "pod template"},
		{"the node has changed", plan.Resize, refused("4 7Gi", true, time.Time{}), "", ""},
		{"stuck", plan.Resize, refused("8 7Gi", false, noon.Add(time.Hour)), "Wait:ResizeStuck", "13:00:00"},
		{"stuck long ago", plan.Resize, refused("8 7Gi", false, noon), "", ""},
		{"under observation", plan.Resize, tried(trial.Observing, nil), "Wait:EarlierChange", ""},
		{"an undo replaces that", plan.Undo, tried(trial.Observing, nil), "", ""},
		{"but not a revert", plan.Undo, tried(trial.Reverting, nil), "Wait:EarlierChange", ""},
		{"passed", plan.Resize, tried(trial.Passed, nil), "", ""},
		{"claimed in this pass", plan.CatchUp, func(d *plan.Draft) { d.Pods[0].Taken = true }, "Wait:EarlierChange", ""},
		{"boosted", plan.Resize, func(d *plan.Draft) {
			d.Pods[0].Boost = &trial.Boost{From: podspec.Sizes(down), To: podspec.Sizes(usual), Until: noon.Add(time.Minute)}
		}, "Wait:StartupBoosted", "12:01:00"},
		{"drifted during the change", plan.Resize, func(d *plan.Draft) {
			tried(trial.Overridden, nil)(d)
			d.State.Open, d.Pods[0].Drifted = &v1alpha1.Change{ID: 4}, true
		}, "Wait:Drifted", ""},
		{"a replacement would be the same", plan.Evict, func(d *plan.Draft) { d.State.Template = podspec.Sizes(usual) }, "Block:EvictionBlocked", "would not help"},
		{"the template has the size", plan.Evict, func(d *plan.Draft) { d.State.Template = podspec.Sizes(up) }, "", ""},
		{"the last eviction was in vain", plan.Evict, func(d *plan.Draft) {
			d.State.Template = podspec.Sizes(up)
			d.State.Eviction = &v1alpha1.Eviction{Pod: "web-9", From: podspec.Sizes(usual), To: podspec.Sizes(up), ReplacementUnchanged: true}
		}, "Block:EvictionBlocked", "web-9 was evicted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j, d := judging(nil, c.edit)
			expect(t, j.Pod(Propose(c.action, d.Pods[0], podspec.Sizes(up))), c.want, c.phrase)
			expect(t, j.Pod(Propose(plan.Revert, d.Pods[0], podspec.Sizes(up))), "", "")
		})
	}
}

func TestASnapshotThatNobodyFilledInHoldsEveryWrite(t *testing.T) {
	t.Parallel()
	// With settings and a workload alone, the facts about the surroundings still hold them.
	full := healthy(usual)
	partial := &snapshot.Snapshot{Now: noon, Record: full.Record, Cluster: full.Cluster, Measured: full.Measured, Settings: full.Settings, Workload: full.Workload}
	for _, a := range actions {
		if !a.Is(writes) {
			continue
		}
		if got := New(&snapshot.Snapshot{}).Workload(a); got.AllowsInTurn() {
			t.Errorf("%b is allowed: %v", a, got)
		}
		got := New(partial).Workload(a)
		for _, reason := range []v1alpha1.Reason{v1alpha1.ReasonNamespaceFrozen, v1alpha1.ReasonHPAListUnavailable, v1alpha1.ReasonVPAListUnavailable} {
			// No freeze holds an undo.
			if want := reason != v1alpha1.ReasonNamespaceFrozen || !a.Is(plan.Undoes); got.AllowsInTurn() || got.Has(reason) != want {
				t.Errorf("%b is not held by %s: %v", a, reason, got)
			}
		}
	}
}

func TestAQuotaThatIsShortOfBothResourcesNamesBoth(t *testing.T) {
	t.Parallel()
	s := healthy(usual)
	quota(corev1.ResourceCPU, "4", "4")(s)
	q := &s.Quotas.Value[0]
	q.Spec.Hard, q.Status.Used = podspec.List("4 4Gi"), podspec.List("4 4Gi")
	got := New(s).Pod(propose(s, plan.Resize, 0, "2/4 2Gi/2Gi"))
	for _, phrase := range []string{"cpu needs 1 more", "memory needs 1Gi more"} {
		expect(t, got, "Block:ResourceQuotaExceeded Block:ResourceQuotaExceeded", phrase)
	}
}

func TestANameInAFixStaysOneWordInAShell(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"web; echo $(echo gotcha)", "it's `echo gotcha`", `a "b" * $HOME #`} {
		s := healthy(usual)
		both(restartOn(size.CPU), pdb(3, 3, 3))(s)
		s.PDBs.Value[0].Name = name
		got := New(s).Pod(propose(s, plan.Resize, 0, up))
		expect(t, got, "Block:DisruptionBudget", "")
		_, stored, _ := strings.Cut(got[0].Fix, ": ")
		for _, line := range []string{stored, verdict.Shell(verdict.FixOf(got[0]).Commands[0], nil)} {
			out, err := exec.CommandContext(t.Context(), "sh", "-c", `kubectl() { printf '%s\n' "$@"; }; `+line).CombinedOutput()
			if want := "-n\nshop\nedit\npdb\n" + name + "\n"; err != nil || string(out) != want {
				t.Errorf("%s gives the words %q, want %q: %v", line, out, want, err)
			}
		}
	}
}
