package decide_test

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// FuzzRequests annotates the policy while a canary of one pod awaits promotion.
func FuzzRequests(f *testing.F) {
	f.Add("1", "", "")
	f.Add(" 1\n", "", "2026-03-02T12:00:00Z")
	f.Add("01", "", "now")
	f.Add("1", "template@2026-03-02T12:00:00Z", "")
	f.Add("", "@", "@")
	f.Fuzz(func(t *testing.T, promote, undo, resume string) {
		w := newWorld(t, 2, "800m 1Gi", "updateStrategy: {type: Canary, canary: {percentage: 50, observationPeriod: 10m}}")
		w.run(11 * time.Minute)
		w.wantVerdict(v1alpha1.ReasonAwaitingPromotion)
		for prefix, text := range map[string]string{
			v1alpha1.AnnotationPrefixPromote: promote, v1alpha1.AnnotationPrefixUndo: undo, v1alpha1.AnnotationPrefixResume: resume,
		} {
			// The API server stores nothing else.
			w.ask(prefix, strings.ToValidUTF8(text, "?"))
		}
		w.run(time.Minute)
		switch {
		case undo != "":
			w.wantSizes("800m 1Gi")
		case strings.TrimSpace(promote) == "1":
			w.wantSizes("480m 1Gi")
		default:
			w.wantSizes("480m 1Gi", "800m 1Gi")
		}
	})
}

// FuzzEditedAnnotations has someone rewrite one pod's annotations. Whatever they say,
// the agent comes to rest, and takes no request away.
func FuzzEditedAnnotations(f *testing.F) {
	const (
		from = `"from":{"app":{"cpuRequest":"900m","memoryRequest":"1Gi"}},`
		to   = `"to":{"app":{"cpuRequest":"800m","memoryRequest":"1Gi"}},"at":"2026-03-02T11:00:00Z"`
	)
	f.Add(`{"change":1,"phase":"Observing",`+from+to+`}`, "")
	f.Add(`{"change":9223372036854775807,"phase":"Applying","harm":"oomkill","from":{"gone":{}},`+to+`}`, "")
	f.Add(`{"phase":"Withdrawing","from":{"app":{}},`+to+`}`, `{`+from+to+`,"until":"2026-03-02T11:02:00Z"}`)
	f.Add(`{"phase":"Withdrawing","from":{"app":{}},`+to+`}`, `{`+from+`"to":{"app":{"memoryRequest":"1Gi"}},"until":"2026-03-02T11:02:00Z"}`)
	f.Add("{", `{"from":{"app":{}},`+to+`}`)
	f.Fuzz(func(t *testing.T, trial, boost string) {
		w := newWorld(t, 2, "800m 1Gi", auto)
		pod := w.pods[0].edit()
		pod.Labels = map[string]string{v1alpha1.LabelTracked: "true"}
		pod.Annotations = map[string]string{v1alpha1.AnnotationTrial: trial, v1alpha1.AnnotationStartupBoost: boost}
		w.run(15 * time.Minute)
		for _, pod := range w.pods {
			if has := pod.seen().SpecResources[app]; has.CPURequest <= 0 || has.MemoryRequest <= 0 {
				t.Fatalf("pod %s has %v\n%s", pod.Name, has, w.dump())
			}
		}
		if w.record.Status.State.LastID < 0 {
			t.Fatalf("the numbering has overflowed\n%s", w.dump())
		}
	})
}
