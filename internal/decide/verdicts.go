package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	maxSamplePods = 3
	// maxVerdicts bounds the record when many nodes each have an objection.
	maxVerdicts = 30
	// budgetRecheck is how often to look at a budget, whose refill no watch shows.
	budgetRecheck = 10 * time.Second
)

// tally counts verdicts by reason and object, keeping the first one's text.
type tally struct {
	index map[verdictKey]int
	list  []v1alpha1.VerdictSummary
	seen  map[podVerdictKey]bool
}

type verdictKey struct {
	reason v1alpha1.Reason
	object string
}

type podVerdictKey struct {
	verdictKey

	pod string
}

// note records verdicts on a pod, or on the whole workload if it is nil.
func (p *pass) note(on *pod, verdicts ...v1alpha1.Verdict) {
	for _, v := range verdicts {
		if v.Until != nil {
			p.wakeAt(v.Until.Time)
		}
		if v.Reason == v1alpha1.ReasonBudgetExhausted {
			p.wakeAt(p.Now.Add(budgetRecheck))
		}
		name := ""
		if on != nil {
			name = on.Name
		}
		p.verdicts.add(v, name)
	}
}

func (t *tally) add(v v1alpha1.Verdict, pod string) {
	if t.index == nil {
		t.index, t.seen = map[verdictKey]int{}, map[podVerdictKey]bool{}
	}
	key := verdictKey{v.Reason, v.Object}
	if v.Object == "Pod/"+pod {
		key.object = ""
	}
	i, found := t.index[key]
	if !found {
		i = len(t.list)
		t.index[key] = i
		t.list = append(t.list, v1alpha1.VerdictSummary{Verdict: v})
	}
	if pod == "" || t.seen[podVerdictKey{key, pod}] {
		return
	}
	t.seen[podVerdictKey{key, pod}] = true
	summary := &t.list[i]
	summary.Pods++
	if len(summary.SamplePods) < maxSamplePods {
		summary.SamplePods = append(summary.SamplePods, pod)
	}
}

func (t *tally) has(match func(v1alpha1.Verdict) bool) bool {
	return slices.ContainsFunc(t.list, func(s v1alpha1.VerdictSummary) bool { return match(s.Verdict) })
}

// summaries puts blockers first. Where it must cut, every reason keeps a place.
func (t *tally) summaries() []v1alpha1.VerdictSummary {
	var kept []v1alpha1.VerdictSummary
	reasons := map[v1alpha1.Reason]bool{}
	for _, s := range t.list {
		if len(kept) < maxVerdicts || !reasons[s.Reason] {
			kept = append(kept, s)
		}
		reasons[s.Reason] = true
	}
	order := []v1alpha1.Effect{v1alpha1.EffectBlock, v1alpha1.EffectWait, v1alpha1.EffectWarn}
	slices.SortStableFunc(kept, func(a, b v1alpha1.VerdictSummary) int {
		return cmp.Compare(slices.Index(order, a.Effect), slices.Index(order, b.Effect))
	})
	return kept
}

func block(reason v1alpha1.Reason, message, fix string) v1alpha1.Verdict {
	return v1alpha1.Verdict{Effect: v1alpha1.EffectBlock, Reason: reason, Message: message, Fix: fix}
}

func warn(reason v1alpha1.Reason, message, fix string) v1alpha1.Verdict {
	return v1alpha1.Verdict{Effect: v1alpha1.EffectWarn, Reason: reason, Message: message, Fix: fix}
}

// wait makes a verdict that ends at until, or at an unknown time if that is zero.
func wait(reason v1alpha1.Reason, message string, until time.Time) v1alpha1.Verdict {
	v := v1alpha1.Verdict{Effect: v1alpha1.EffectWait, Reason: reason, Message: message}
	if !until.IsZero() {
		v.Until = new(metav1.NewTime(until))
	}
	return v
}

func (p *pass) workloadName() string {
	return strings.ToLower(string(p.Record.Spec.Kind)) + "/" + p.Record.Spec.Name
}

func (p *pass) announce(reason v1alpha1.Reason, format string, args ...any) {
	p.plan.Events = append(p.plan.Events, Event{Reason: reason, Message: p.workloadName() + ": " + fmt.Sprintf(format, args...)})
}

func (p *pass) alarm(reason v1alpha1.Reason, detail, format string, args ...any) {
	p.announce(reason, format, args...)
	event := &p.plan.Events[len(p.plan.Events)-1]
	event.Warning, event.Detail = true, detail
}
