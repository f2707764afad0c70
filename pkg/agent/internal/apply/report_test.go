package apply

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

// quotaVerdicts reads verdicts written as "Effect Object message".
func quotaVerdicts(lines ...string) (all []v1alpha1.VerdictSummary) {
	for _, line := range lines {
		words := strings.SplitN(line, " ", 3)
		all = append(all, v1alpha1.VerdictSummary{Verdict: v1alpha1.Verdict{
			Effect: v1alpha1.Effect(words[0]), Reason: v1alpha1.ReasonQuotaExceeded, Object: words[1], Message: words[2],
		}})
	}
	return all
}

func TestEachNewVerdictHasOneEventAndAMovingNumberHasNone(t *testing.T) {
	const cpu, lessCPU, memory = "Block Quota/q cpu 100m", "Block Quota/q cpu 90m", "Block Quota/q memory"
	var many []string
	for n := range 50 {
		many = append(many, fmt.Sprint("Block Quota/q ", n))
	}
	for name, c := range map[string]struct {
		old, current []string
		messages     []string
		counted      int
	}{
		"two at once":         {nil, []string{cpu, memory}, []string{"cpu 100m", "memory"}, 1},
		"a second one later":  {[]string{memory}, []string{cpu, memory}, []string{"cpu 100m"}, 0},
		"beside a new number": {[]string{cpu}, []string{lessCPU, memory}, []string{"cpu 90m", "memory"}, 0},
		"only a new number":   {[]string{cpu, memory}, []string{lessCPU, memory}, nil, 0},
		"one ends":            {[]string{cpu, memory}, []string{lessCPU}, nil, 0},
		"a wait now blocks":   {[]string{"Wait Quota/q cpu 100m"}, []string{cpu}, []string{"cpu 100m"}, 0},
		"another pod":         {[]string{"Block Pod/a a"}, []string{"Block Pod/a a", "Block Pod/b b"}, nil, 0},
		"pods of two effects": {nil, []string{"Block Pod/a a", "Block Pod/b b", "Wait Pod/c c"}, []string{"a", "c"}, 1},
		"very many":           {nil, many, []string{"0", "1", "2", "3"}, 1},
	} {
		old, counted := quotaVerdicts(c.old...), 0
		var messages, series []string
		for _, v := range newVerdicts(nil, old) {
			series = append(series, v.instance)
		}
		for _, v := range newVerdicts(old, quotaVerdicts(c.current...)) {
			if slices.Contains(series, v.instance) {
				t.Errorf("%s: %q would be lost in the series %s", name, v.Message, v.instance)
			}
			if messages, series = append(messages, v.Message), append(series, v.instance); v.first {
				counted++
			}
		}
		if !slices.Equal(messages, c.messages) || counted != c.counted {
			t.Errorf("%s: got %q, %d counted; want %q, %d counted", name, messages, counted, c.messages, c.counted)
		}
	}
}
