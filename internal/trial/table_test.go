package trial

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/test/diagram"
)

// allowed is the table again, read by phase. The empty phase is a trial that is being made.
var allowed = map[Phase]map[Event]Phase{
	"": {SizeChosen: Applying, CreatedAtSize: Observing, PutBackChosen: Reverting},
	Applying: {
		SizeApplied: Observing, RevertChosen: Reverting, WithdrawChosen: Withdrawing,
		ResizedByOther: Overridden, RunSucceeded: Passed, RunHarmed: Reverted, RunEnded: Abandoned,
	},
	Observing: {
		SizeBumped: Applying, NoHarmFound: Passed, RevertChosen: Reverting,
		ResizedByOther: Overridden, RunSucceeded: Passed, RunHarmed: Reverted, RunEnded: Abandoned,
	},
	Reverting: {
		RevertApplied: Reverted, RevertNeedless: Abandoned, WithdrawChosen: Withdrawing,
		ResizedByOther: Overridden, RunHarmed: Reverted, RunEnded: Abandoned,
	},
	Withdrawing: {
		RefusalRemoved: Infeasible, UnwantedRemoved: Abandoned,
		ResizedByOther: Overridden, RunHarmed: Reverted, RunEnded: Abandoned,
	},
	Passed:   {SizeBumped: Applying, LateHarmFound: Observing, RevertChosen: Reverting, RunHarmed: Reverted},
	Reverted: {}, Infeasible: {}, Overridden: {}, Abandoned: {},
	"FromAnotherVersion": {},
}

func TestATrialTakesTheTransitionsOfItsTableAndNoOthers(t *testing.T) {
	events := map[Event]bool{"NoSuchEvent": true}
	for event, transition := range transitions {
		events[event] = true
		for _, phase := range append(slices.Clone(transition.from), transition.to) {
			if allowed[phase] == nil {
				t.Errorf("the phase %s is missing from this test", phase)
			}
		}
	}
	for _, moves := range allowed {
		for event := range moves {
			events[event] = true
		}
	}
	for from, moves := range allowed {
		for event := range events {
			got, want := Trial{Change: 7, Phase: from}, Trial{Change: 7, Phase: from}
			to, legal := moves[event]
			if legal {
				want.Phase = to
			}
			if err := got.Advance(event); (err == nil) != legal || !reflect.DeepEqual(got, want) {
				t.Errorf("%s in phase %q: got %+v and the error %v, want phase %q", event, from, got, err, want.Phase)
			}
		}
	}
}

func TestTheArchitecturePageShowsTheTrialsTable(t *testing.T) {
	// These end most phases, so the page lists them under the diagram.
	listed := []Event{ResizedByOther, RunSucceeded, RunHarmed, RunEnded}
	drawn, section := diagram.Read(t, "../../docs/architecture.md", "A pod's trial")
	want := map[diagram.Move]bool{}
	for _, event := range slices.Sorted(maps.Keys(transitions)) {
		transition := transitions[event]
		var names []string
		for _, from := range transition.from {
			if names = append(names, string(from)); !slices.Contains(listed, event) {
				want[diagram.Move{From: string(from), Event: string(event), To: string(transition.to)}] = true
			}
		}
		row := " | " + strings.Join(names, ", ") + " | " + string(transition.to) + " |"
		if slices.Contains(listed, event) && !strings.Contains(section, "| `"+string(event)+"`"+row) {
			t.Errorf("the page lacks the row of %s:%s", event, row)
		}
	}
	if diff := cmp.Diff(want, drawn); diff != "" {
		t.Errorf("-table +diagram:\n%s", diff)
	}
}
