package gate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAnAutoscalerHoldsOnlyItsOwnValues(t *testing.T) {
	t.Parallel()
	type policies = map[string]snapshot.VPAContainer
	sizedBy := func(vpa snapshot.VPA) func(*snapshot.Snapshot) {
		return func(s *snapshot.Snapshot) { s.VPAs.Value = []snapshot.VPA{vpa} }
	}
	annotated := func(word string) func(*snapshot.Snapshot) {
		return scaledBy(func(h *autoscaler) { h.Annotations = map[string]string{v1alpha1.AnnotationAutoTune: word} })
	}
	tuneAll := func(s *snapshot.Snapshot) { s.Settings.Value.Update.TuneHPAs = true }
	owned := scaledBy(func(h *autoscaler) {
		h.OwnerReferences = []metav1.OwnerReference{{Kind: "ScaledObject", Name: "web", Controller: new(true)}}
	})
	onlyMemory := snapshot.VPAContainer{Spared: []size.Resource{size.CPU}}
	for name, c := range map[string]struct {
		edit                func(*snapshot.Snapshot)
		cpu, memory, phrase string
	}{
		"an untuned HPA":           {annotated(""), "Block:HPAConflict", "", "kubectl -n shop annotate --overwrite hpa web attune.io/auto-tune=true"},
		"a tuned one":              {annotated("true"), "", "", ""},
		"an ignored one":           {annotated("ignore"), "", "", ""},
		"tuneHPAs":                 {both(annotated(""), tuneAll), "", "", ""},
		"one that opts out":        {both(annotated("false"), tuneAll), "Block:HPAConflict", "", ""},
		"an owned one":             {both(owned, tuneAll), "Block:HPAOwned", "", "In ScaledObject/web"},
		"a shared one":             {both(annotated("true"), func(s *snapshot.Snapshot) { s.SharedHPAs = []string{"web"} }), "Block:HPAConflict", "", "AverageValue"},
		"a VPA with no mode":       {sizedBy(snapshot.VPA{}), "Block:VPAConflict", "Block:VPAConflict", "updateMode Recreate"},
		"one that is off":          {sizedBy(snapshot.VPA{UpdateMode: "Off"}), "", "", ""},
		"but boosts":               {sizedBy(snapshot.VPA{UpdateMode: "Off", Boosts: true}), "Block:VPAConflict", "", "startupBoost"},
		"one for memory":           {sizedBy(snapshot.VPA{Containers: policies{"*": onlyMemory}}), "", "Block:VPAConflict", ""},
		"one for other containers": {sizedBy(snapshot.VPA{Containers: policies{"*": {}, "app": {Spared: size.Resources[:]}}}), "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := healthy("1 1Gi")
			c.edit(s)
			for _, a := range []plan.Action{plan.Open, plan.Resize, plan.CatchUp, plan.Undo, plan.Bump, plan.Boost, plan.Persist, plan.Admit, plan.AdmitFloor} {
				expect(t, New(s).Value(a, Move{Container: "app", Resource: size.CPU, From: 1000, To: 500}), c.cpu, c.phrase)
				expect(t, New(s).Value(a, Move{Container: "app", Resource: size.Memory, From: 1 << 30, To: 1 << 29}), c.memory, "")
			}
		})
	}
}

func TestAnUntunedHPALetsARequestReturnToItsOriginal(t *testing.T) {
	t.Parallel()
	s := healthy("1 1Gi")
	scaledBy(func(*autoscaler) {})(s)
	s.Record.Status.State.Original = v1alpha1.Sizes{"app": {CPURequest: 1000}}
	for _, c := range []struct {
		action   plan.Action
		from, to int64
		want     string
	}{
		{plan.Undo, 300, 1000, ""},
		{plan.BackUp, 300, 600, ""},
		{plan.Undo, 1500, 1000, ""},
		{plan.Open, 300, 1001, "Block:HPAConflict"},
		{plan.Undo, 600, 300, "Block:HPAConflict"},
		{plan.Boost, 300, 600, "Block:HPAConflict"},
		{plan.Recommend, 1000, 300, "Warn:HPAConflict"},
	} {
		expect(t, New(s).Value(c.action, Move{Container: "app", Resource: size.CPU, From: c.from, To: c.to}), c.want, "")
	}
}
