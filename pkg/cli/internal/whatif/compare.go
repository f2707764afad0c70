package whatif

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// Sides is one workload before and after an edit. A side is nil where it has no policy.
type Sides struct {
	Before, After *explain.Recommendation
	// Receipt has the usage behind After.
	Receipt  *v1alpha1.Receipt
	Settings []explain.SettingChange
}

// Compare totals both sides, and lists the workloads that differ, the riskiest first.
func Compare(all []Sides) *explain.Preview {
	p := &explain.Preview{Settings: []explain.PreviewedSetting{}, Workloads: []explain.PreviewedWorkload{}, Held: []explain.HeldTotal{}}
	for _, s := range all {
		if s.Before != nil {
			summary.Count(&p.Before, new([]explain.HeldTotal), s.Before)
		}
		if s.After != nil {
			summary.Count(&p.After, &p.Held, s.After)
		}
		for _, change := range s.Settings {
			countSetting(p, change)
		}
		if s.Before == nil && s.After == nil {
			continue
		}
		if w := s.compare(); differs(&w) {
			p.Workloads = append(p.Workloads, w)
		} else if !cmp.Or(s.After, s.Before).Counted {
			p.Unchanged++
		}
	}
	p.MonthlyCostChangeMicros = summary.Net(p.Before.WorkloadSavings) - summary.Net(p.After.WorkloadSavings)
	slices.SortStableFunc(p.Workloads, byRisk)
	return p
}

func countSetting(p *explain.Preview, change explain.SettingChange) {
	i := slices.IndexFunc(p.Settings, func(s explain.PreviewedSetting) bool { return s.SettingChange == change })
	if i < 0 {
		i, p.Settings = len(p.Settings), append(p.Settings, explain.PreviewedSetting{SettingChange: change})
	}
	p.Settings[i].Workloads++
}

func (s Sides) compare() explain.PreviewedWorkload {
	none, some := &explain.Recommendation{}, cmp.Or(s.After, s.Before)
	before, after := cmp.Or(s.Before, none), cmp.Or(s.After, none)
	w := explain.PreviewedWorkload{
		Subject: some.Subject, PolicyBefore: before.Policy, ModeBefore: before.Mode, ModeAfter: after.Mode, Containers: []explain.PreviewedContainer{},
		MonthlyCostChangeMicros: summary.Net(before.Savings) - summary.Net(after.Savings),
	}
	w.Policy = after.Policy
	for _, c := range slices.Concat(after.Containers, before.Containers) {
		if slices.ContainsFunc(w.Containers, func(seen explain.PreviewedContainer) bool { return seen.Name == c.Name }) {
			continue
		}
		was, is := containerIn(before, c.Name), containerIn(after, c.Name)
		previewed := explain.PreviewedContainer{
			Name: c.Name, Current: c.Current, Before: wanted(was, c.Current), After: wanted(is, c.Current), HeldBefore: was.Held, Held: is.Held,
		}
		if after.Mode.Resizes() && is.Next != nil && *is.Next != c.Current {
			previewed.Next = is.Next
		}
		w.Containers = append(w.Containers, previewed)
	}
	w.Risk = riskOf(&w, s.Receipt)
	return w
}

func containerIn(w *explain.Recommendation, name string) *v1alpha1.ContainerSizes {
	if i := slices.IndexFunc(w.Containers, func(c explain.ContainerRecommendation) bool { return c.Name == name }); i >= 0 {
		return &w.Containers[i].ContainerSizes
	}
	return &v1alpha1.ContainerSizes{}
}

// wanted leaves a container with no suggestion as it is.
func wanted(c *v1alpha1.ContainerSizes, current v1alpha1.Size) v1alpha1.Size {
	if c.Suggested == nil {
		return current
	}
	return advice.Wanted(c)
}

// heldBy returns the reason that holds a resource, or "".
func heldBy(held []v1alpha1.HeldSize, r size.Resource) v1alpha1.Reason {
	if i := slices.IndexFunc(held, func(h v1alpha1.HeldSize) bool { return h.Resource == r }); i >= 0 {
		return held[i].Reason
	}
	return ""
}

func startsResizing(w *explain.PreviewedWorkload) bool {
	return w.ModeAfter.Resizes() && !w.ModeBefore.Resizes()
}

// value is a request or a limit of one container.
type value struct {
	*explain.PreviewedContainer

	resource size.Resource
	limit    bool
}

func (v value) of(s v1alpha1.Size) int64 {
	if v.limit {
		return s.Limit(v.resource)
	}
	return s.Request(v.resource)
}

func (v value) String() string {
	if v.limit {
		return string(v.resource) + " limit"
	}
	return string(v.resource)
}

// next returns the first step of running pods, or 0 if they keep the value.
func (v value) next() int64 {
	if v.Next == nil || heldBy(v.Held, v.resource) != "" || v.of(*v.Next) == v.of(v.Current) {
		return 0
	}
	return v.of(*v.Next)
}

// affected returns the values that the edit moves, holds, frees or starts to apply.
func affected(w *explain.PreviewedWorkload) (values []value) {
	for i := range w.Containers {
		for _, r := range size.Resources {
			for _, v := range []value{{&w.Containers[i], r, false}, {&w.Containers[i], r, true}} {
				due := v.of(v.After) != v.of(v.Current)
				if v.of(v.Before) != v.of(v.After) || due && (startsResizing(w) || heldBy(v.HeldBefore, r) != heldBy(v.Held, r)) {
					values = append(values, v)
				}
			}
		}
	}
	return values
}

func differs(w *explain.PreviewedWorkload) bool {
	return w.Policy != w.PolicyBefore || w.ModeBefore != w.ModeAfter || w.MonthlyCostChangeMicros != 0 || len(affected(w)) > 0
}

// riskOf finds the gravest cut that would go ahead, from the pods' size or from today's suggestion.
func riskOf(w *explain.PreviewedWorkload, receipt *v1alpha1.Receipt) (worst *explain.PreviewRisk) {
	for _, v := range affected(w) {
		after, before := v.of(v.After), v.of(v.Before)
		if startsResizing(w) || heldBy(v.HeldBefore, v.resource) != "" {
			before = max(before, v.of(v.Current))
		}
		if receipt == nil || after == 0 || after >= before || heldBy(v.Held, v.resource) != "" {
			continue
		}
		usage := cmp.Or(recommend.UsageOf(&receipt.Evidence, v.Name, v.resource), &v1alpha1.Usage{})
		measure, used := "peak", usage.AnyPodPeak()
		if v.resource == size.CPU && !v.limit {
			// A burst past a CPU request does no harm.
			measure, used = "p95", max(usage.Window.P95, usage.BusiestHour.P95)
		}
		ratio := size.RatioOf(used, after)
		risk := &explain.PreviewRisk{
			Container: v.Name, Resource: v.resource, Limit: v.limit, Ratio: int64(ratio),
			Message: fmt.Sprintf("%s %s is %s of it", measure, text.Rough(v.resource, used), text.Percent(ratio)),
		}
		if compareRisks(risk, worst) < 0 {
			worst = risk
		}
	}
	return worst
}

// gravity puts limits, which kill or throttle, before requests, and memory before CPU.
func gravity(risk *explain.PreviewRisk) int {
	switch {
	case risk == nil:
		return 0
	case risk.Limit && risk.Resource == size.Memory:
		return 4
	case risk.Limit:
		return 3
	case risk.Resource == size.Memory:
		return 2
	}
	return 1
}

func compareRisks(a, b *explain.PreviewRisk) int {
	if a == nil || b == nil {
		return cmp.Compare(gravity(b), gravity(a))
	}
	return cmp.Or(cmp.Compare(gravity(b), gravity(a)), cmp.Compare(b.Ratio, a.Ratio))
}

// byRisk orders those that lower nothing by how much their cost changes.
func byRisk(a, b explain.PreviewedWorkload) int {
	abs := func(n int64) int64 { return max(n, -n) }
	return cmp.Or(compareRisks(a.Risk, b.Risk), cmp.Compare(abs(b.MonthlyCostChangeMicros), abs(a.MonthlyCostChangeMicros)))
}

// Ranked orders subjects as a preview does, and the others after them.
func Ranked[T any](p *explain.Preview, items []T, subjectOf func(T) explain.Subject) {
	ranks := make(map[explain.Subject]int, len(p.Workloads))
	for i, w := range p.Workloads {
		ranks[w.Subject] = i - len(p.Workloads)
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(ranks[subjectOf(a)], ranks[subjectOf(b)]) })
}
