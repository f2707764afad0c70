package decide_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
)

// story gives each row of the timeline as "ID kind: why". It fails the test if an ID is used twice.
func (w *world) story() (rows []string) {
	w.t.Helper()
	story, seen := timeline.Of(&w.record.Status), map[string]bool{}
	for _, row := range story.Rows {
		kind := "Change"
		if row.Event != nil {
			kind = string(row.Event.Type)
		}
		if rows = append(rows, fmt.Sprintf("%s %s: %s", row.Ref(), kind, story.Why(row))); seen[row.Ref()] {
			w.t.Fatalf("two rows have the ID %s: %q", row.Ref(), rows)
		}
		seen[row.Ref()] = true
	}
	return rows
}

func TestTheTimelineGivesEachChangeItsCause(t *testing.T) {
	const (
		right    = "480m 650Mi"
		starved  = "it waited for CPU 90% of the time and used 470m, under a request of 480m"
		overhead = "cpu.overhead 20 → 50, set in AttunePolicy/web"
	)
	edit := func(spec string) func(*world) { return func(w *world) { w.setPolicy(spec + auto) } }
	for name, c := range map[string]struct {
		template, policy string
		// Each step is followed by an hour and a half.
		steps []func(*world)
		want  string
	}{
		"a setting": {right, "", []func(*world){edit(`cpu: {overhead: "50"}, `)}, `
			0.1 SettingEdit: ` + overhead + `
			1 Change: ` + overhead},
		"a setting that is removed": {"600m 650Mi", `cpu: {overhead: "50"}, `, []func(*world){edit("")}, `
			0.1 SettingEdit: cpu.overhead 50 → 20, since it is no longer set
			1 Change: cpu.overhead 50 → 20, since it is no longer set`},
		"a container's setting": {right, "", []func(*world){edit(`containerPolicies: [{containerName: app, cpu: {minAllowed: 600m}}], `)}, `
			0.1 SettingEdit: containerPolicies[app].cpu.minAllowed 1m → 600m, set in AttunePolicy/web
			1 Change: containerPolicies[app].cpu.minAllowed 1m → 600m, set in AttunePolicy/web`},
		"a setting that usage must be read again for": {right, "", []func(*world){func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) { s.Measured.Evidence.Containers[0].CPU = nil }
			edit(`cpu: {overhead: "50"}, `)(w)
		}, func(w *world) { w.tweak = nil }}, `
			0.1 SettingEdit: ` + overhead + `
			1 Change: ` + overhead},
		"usage": {right, "", []func(*world){func(w *world) { w.cpu = 500 }}, `
			1 Change: usage: p95 400m → 500m`},
		"both": {right, "", []func(*world){func(w *world) { w.cpu = 440; edit(`cpu: {overhead: "50"}, `)(w) }}, `
			0.1 SettingEdit: ` + overhead + `
			1 Change: ` + overhead + ` (70% of the move); usage: p95 400m → 440m (30% of the move)`},
		"steps": {"4 650Mi", "", []func(*world){func(*world) {}}, `
			1 Change: usage (p95 400m) calls for 480m; step 1 of 3 to 480m
			2 Change: step 2 of 3 to 480m, begun by change 1
			3 Change: step 3 of 3 to 480m, begun by change 1`},
		"a setting that waited": {right, "", []func(*world){edit(`paused: true, cpu: {overhead: "50"}, `), edit(`cpu: {overhead: "50"}, `)}, `
			0.1 SettingEdit: paused false → true, set in AttunePolicy/web; ` + overhead + `
			0.2 Hold: Paused on AttunePolicy/web: the policy is paused
			0.3 SettingEdit: paused true → false, since it is no longer set
			1 Change: ` + overhead + `; it had waited for the end of Paused`},
		"a rule that is lifted": {"480m 800Mi", "", []func(*world){edit(`memory: {allowDecrease: true}, `)}, `
			0.1 SettingEdit: memory.allowDecrease false → true, set in AttunePolicy/web
			1 Change: memory.allowDecrease false → true, set in AttunePolicy/web; usage (p99 500Mi) calls for 650Mi`},
		"a limit's setting": {"480m/4 650Mi", "", []func(*world){edit(`cpu: {controlledValues: RequestsAndLimits, maxLimit: "2"}, `)}, `
			0.1 SettingEdit: cpu.controlledValues RequestsOnly → RequestsAndLimits, set in AttunePolicy/web; cpu.maxLimit unset → 2, set in AttunePolicy/web
			1 Change: cpu.controlledValues RequestsOnly → RequestsAndLimits, set in AttunePolicy/web; cpu.maxLimit unset → 2, set in AttunePolicy/web`},
		"another window": {right, "", []func(*world){func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) {
				s.Measured.Evidence.Query.Start.Time = s.Measured.Evidence.Query.End.Add(-14 * 24 * time.Hour)
			}
			w.cpu = 500
			edit(`metricsSource: {historyWindow: 14d}, `)(w)
		}}, `
			0.1 SettingEdit: metricsSource.historyWindow 7d → 14d, set in AttunePolicy/web
			1 Change: metricsSource.historyWindow 7d → 14d, set in AttunePolicy/web; usage: p95 400m → 500m`},
		"a window that moves usage and history": {right, "", []func(*world){func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) {
				evidence := s.Measured.Evidence
				evidence.Query.Start.Time = evidence.Query.End.Add(-48 * time.Hour)
				evidence.Containers[0].CPU.Points, evidence.Containers[0].CPU.Oldest = 576, evidence.Query.Start
			}
			w.cpu = 450
			edit(`metricsSource: {historyWindow: 2d}, `)(w)
		}}, `
			0.1 SettingEdit: metricsSource.historyWindow 7d → 2d, set in AttunePolicy/web
			1 Change: metricsSource.historyWindow 7d → 2d, set in AttunePolicy/web; the history that usage covers 7d → 2d (78% of the move); ` +
			`usage: p95 400m → 450m (22% of the move); step 1 of 2 to 816m
			2 Change: step 2 of 2 to 816m, begun by change 1`},
		"a kill on trial": {"480m 800Mi", "", []func(*world){func(w *world) {
			edit(`memory: {allowDecrease: true}, `)(w)
			w.run(time.Minute)
			w.pods[1].kill("OOMKilled")
		}}, `
			0.1 SettingEdit: memory.allowDecrease false → true, set in AttunePolicy/web
			1 Change: memory.allowDecrease false → true, set in AttunePolicy/web; usage (p99 500Mi) calls for 650Mi
			1.1 Kill: an OOM kill of container app in pod web-002
			1.2 Revert: after an OOM kill of container app in pod web-002`},
		"a bump": {right, `memory: {oomBump: {}}, `, []func(*world){func(w *world) { w.pods[1].kill("OOMKilled") }}, `
			0.1 Kill: an OOM kill of container app in pod web-002
			1 Change: memory.oomBump: an OOM kill of container app in pod web-002`},
		"starvation": {"800m 650Mi", "", []func(*world){func(w *world) { w.strained(w.pods[0], starving(), time.Time{}) }}, `
			1 Change: usage (p95 400m) calls for 480m
			2 Change: back to the original size: CPU starvation of container app in pod web-001: ` + starved + `
			2.1 Hold: HeldAfterHarm: Container app of pod web-001 came to harm (starvation) with a cpu request of 480m, at 2026-03-02T12:30:00Z: ` + starved +
			`. That size and smaller ones are not tried again`},
		"outgrown": {"800m 650Mi", "", []func(*world){func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) {
				s.Measured.Evidence.Containers[0].CPU.Latest = &v1alpha1.LatestUsage{Low: 500, High: 500}
			}
		}}, `
			1 Change: usage (p95 400m) calls for 480m
			2 Change: back up at once: usage of 500m outgrew the lowered 480m`},
		"a new pod": {"800m 650Mi", "", []func(*world){func(w *world) { w.replace(0) }}, `
			1 Change: usage (p95 400m) calls for 480m
			1.1 Change: a pod lacked the accepted size: the size of change 1`},
		"a template edit": {right, "", []func(*world){func(w *world) { w.edit("350m 650Mi") }}, `
			1.1 TemplateEdit: the pod template was edited
			2 Change: usage (p95 400m) calls for 480m; the pod template was edited`},
		"a pod edit": {"800m 650Mi", "", []func(*world){func(w *world) { w.pods[0].resizeByHand("300m 650Mi") }}, `
			1 Change: usage (p95 400m) calls for 480m
			1.1 PodEdit: a pod was resized by kubectl-patch
			2 Change: drift: a pod was resized by kubectl-patch`},
		"an undo": {"800m 650Mi", "", []func(*world){func(w *world) { w.ask(v1alpha1.AnnotationPrefixUndo, "previous@2026-03-02T12:00:00Z") }}, `
			1 Change: usage (p95 400m) calls for 480m
			2 Change: someone asked for an undo
			2.1 Hold: UndoHeld: The size is held since an undo`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, c.template, c.policy+auto)
			w.run(90 * time.Minute)
			for _, step := range c.steps {
				step(w)
				w.run(90 * time.Minute)
			}
			if got, want := strings.Join(w.story(), "\n"), strings.ReplaceAll(c.want[1:], "\t", ""); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if w.record.Status.Timeline.Basis != nil {
				t.Error("the record keeps a receipt that nothing will be compared with")
			}
		})
	}
}

func TestACauseOutlivesItsReceiptAndTheTimelineStaysSmall(t *testing.T) {
	w := newWorld(t, 2, "480m 650Mi", auto)
	w.hurried = true
	w.run(time.Hour)
	for i := range 30 {
		spec := fmt.Sprintf(`cpu: {overhead: "%d"}, `, 50-30*(i%2)) + auto
		w.setPolicy("paused: true, " + spec)
		w.run(time.Minute)
		w.setPolicy(spec)
		w.run(time.Hour)
	}
	status := &w.record.Status
	if why := timeline.Why(&status.History[0]); status.PastReceipts[0].Change == 1 || !strings.HasPrefix(why, "cpu.overhead 20 → 50") {
		t.Errorf("change 1 has the cause %q, and the oldest receipt is of %d", why, status.PastReceipts[0].Change)
	}
	w.story()
	if stored, _ := json.Marshal(status.Timeline); len(status.Timeline.Events) > 61 || len(stored) > 20*1024 {
		t.Errorf("%d events take %d bytes", len(status.Timeline.Events), len(stored))
	}
	if w.pass() {
		t.Error("a pass with no news wrote something")
	}
}

func TestARowKeepsWhenItsFirstPodGotTheSize(t *testing.T) {
	w := newWorld(t, 2, "800m 650Mi", auto)
	w.run(time.Hour)
	first := w.now
	w.replace(0)
	w.run(6 * time.Hour)
	w.replace(0)
	w.run(time.Hour)
	row := timeline.Row{Change: &w.record.Status.History[1]}
	if !row.Overlaps(first.Add(-time.Minute), first.Add(time.Minute)) || strings.Join(row.Change.PodNames, " ") != "web-003 web-004" {
		t.Errorf("got %+v", row.Change)
	}
}

func TestRepeatedKillsShareARow(t *testing.T) {
	w := newWorld(t, 2, "480m 650Mi", auto)
	for i := range 6 {
		w.run(time.Minute)
		w.pods[i%2].kill("OOMKilled")
	}
	w.settle()
	if events := w.record.Status.Timeline.Events; len(events) != 1 || events[0].Repeats != 5 || events[0].Pods != 2 {
		t.Errorf("got %+v", events)
	}
}
