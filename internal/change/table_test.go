package change

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/diagram"
)

var small, large = v1alpha1.Sizes{"app": {CPURequest: 100}}, v1alpha1.Sizes{"app": {CPURequest: 200}}

func machineIn(phase Phase) *Machine {
	state := &v1alpha1.State{LastID: 2, Accepted: &v1alpha1.Accepted{Change: 1, Sizes: large.DeepCopy()}}
	switch phase {
	case Idle, unchanged:
	case Canary:
		state.Open = &v1alpha1.Change{ID: 2, From: large, To: small, Canary: &v1alpha1.CanaryState{}}
	case Spreading:
		state.Open = &v1alpha1.Change{ID: 2, From: large, To: small}
	case Reverting:
		state.Revert = &v1alpha1.Revert{Change: 2}
	}
	return New(&plan.Draft{Now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC), State: state}, func(string) bool { return true })
}

type moves = map[Phase]Phase

var (
	always      = moves{Idle: Idle, Canary: Canary, Spreading: Spreading, Reverting: Reverting}
	noneIsOpen  = moves{Idle: Idle, Reverting: Reverting}
	harmedTrial = &plan.Pod{Pod: &workload.Pod{Pod: &corev1.Pod{}}, Trial: &trial.Trial{Change: 2, Harm: v1alpha1.HarmOOMKill}}
)

// calls is the table again, read by method. A phase that a call does not list refuses it.
var calls = []struct {
	event Event
	call  func(*Machine) plan.Result
	want  moves
}{
	{Opened, func(m *Machine) plan.Result { return m.Open(&v1alpha1.Change{ID: 3}, true) }, moves{Idle: Spreading}},
	{CanaryOpened, func(m *Machine) plan.Result {
		return m.Open(&v1alpha1.Change{ID: 3, Canary: &v1alpha1.CanaryState{}}, true)
	}, moves{Idle: Canary}},
	{Promoted, (*Machine).Promote, moves{Canary: Spreading}},
	{Passed, (*Machine).Pass, moves{Spreading: Idle}},
	{CutShort, func(m *Machine) plan.Result { return m.CutShort(Superseded) }, moves{Canary: Idle, Spreading: Idle}},
	{Harmed, func(m *Machine) plan.Result { return m.Harm(harmedTrial, true) }, moves{Idle: Reverting, Canary: Reverting, Spreading: Reverting}},
	{PutBack, func(m *Machine) plan.Result {
		m.d.State.Original = v1alpha1.Sizes{"app": {CPURequest: 900}}
		return m.PutBack(v1alpha1.HarmedSize{Container: "app", Resource: size.CPU})
	}, moves{Idle: Reverting, Canary: Reverting, Spreading: Reverting, Reverting: Reverting}},
	{Reverted, (*Machine).FinishRevert, moves{Reverting: Idle}},
	{Adopted, func(m *Machine) plan.Result { return m.Adopt(small, large) }, noneIsOpen},
	{Chosen, func(m *Machine) plan.Result { return m.Undo(small, large) }, noneIsOpen},
	{Chosen, func(m *Machine) plan.Result { return m.Edit("app", size.CPU, 300, 0) }, noneIsOpen},
	{Released, (*Machine).Release, always},
	{Raised, func(m *Machine) plan.Result {
		m.d.State.Original, m.d.State.Accepted = v1alpha1.Sizes{"app": {CPURequest: 900}}, &v1alpha1.Accepted{Sizes: v1alpha1.Sizes{"app": {CPURequest: 100}}}
		m.Remember(v1alpha1.HarmedSize{Container: "app", Resource: size.CPU, At: m.d.Time()})
		out := m.RaiseHarmed()
		if m.d.State.Accepted.Sizes["app"].CPURequest != 900 {
			out.Errors = append(out.Errors, errors.New("the accepted size did not rise"))
		}
		return out
	}, always},
	{Released, func(m *Machine) plan.Result { return m.ReleaseContainer("app") }, always},
	{CooldownCaused, (*Machine).StartCooldown, always},
	{CooldownCaused, func(m *Machine) plan.Result { return m.CountRevert(v1alpha1.HarmOOMKill) }, always},
}

func TestAChangeTakesTheTransitionsOfItsTableAndNoOthers(t *testing.T) {
	walked := map[Event]bool{}
	for _, c := range calls {
		walked[c.event] = true
		for from := range always {
			m := machineIn(from)
			if got := PhaseOf(m.d.State); got != from {
				t.Fatalf("the state for %s is in phase %s", from, got)
			}
			before := m.d.State.DeepCopy()
			out := c.call(m)
			same := reflect.DeepEqual(before, m.d.State)
			if to, legal := c.want[from]; legal {
				if got := PhaseOf(m.d.State); got != to || same || len(out.Errors) > 0 {
					t.Errorf("%s in %s: got %s, want %s; unchanged: %t; errors: %v", c.event, from, got, to, same, out.Errors)
				}
			} else if !same || len(out.Errors) != 1 || !strings.HasSuffix(out.Errors[0].Error(), "cannot take the event "+string(c.event)) ||
				!reflect.DeepEqual(out, plan.Result{Errors: out.Errors}) {
				t.Errorf("%s in %s is not just refused: %+v\n%s", c.event, from, out, cmp.Diff(before, m.d.State))
			}
		}
	}
	for event := range transitions {
		if !walked[event] {
			t.Errorf("the event %s is missing from this test", event)
		}
	}
}

func TestAnEffectThatLeadsToTheWrongPhaseIsReported(t *testing.T) {
	for _, event := range []Event{Opened, Released} {
		out := machineIn(Idle).fire(event, func(s *v1alpha1.State, _ *plan.Result) { s.Revert = &v1alpha1.Revert{} })
		if len(out.Errors) != 1 {
			t.Errorf("%s: got the errors %v", event, out.Errors)
		}
	}
}

func TestTheArchitecturePageShowsTheChangesTable(t *testing.T) {
	drawn, section := diagram.Read(t, "../../docs/architecture.md", "A workload's change")
	want := map[diagram.Move]bool{}
	for event, transition := range transitions {
		var names []string
		for _, from := range transition.from {
			if names = append(names, string(from)); transition.to != unchanged {
				want[diagram.Move{From: string(from), Event: string(event), To: string(transition.to)}] = true
			}
		}
		if row := "| `" + string(event) + "` | " + strings.Join(names, ", ") + " |"; transition.to == unchanged && !strings.Contains(section, row) {
			t.Errorf("the page lacks the row %s", row)
		}
	}
	if diff := cmp.Diff(want, drawn); diff != "" {
		t.Errorf("-table +diagram:\n%s", diff)
	}
}
