package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// shortLines is the most that --short prints: one screen of a classic terminal.
const shortLines = 24

// brevity says how much of the opening is left out.
type brevity int

const (
	whole    brevity = iota
	brief            // no pod names, effects of fixes or remarks
	briefer          // no fixes, and a paragraph for each verdict
	briefest         // of the verdicts, only their reasons
)

// printOpening gives the answer: what last happened, what comes next, and what holds it.
func (v *view) printOpening(p *ui.Printer, w *explain.Workload) {
	v.printTitle(p, w)
	v.printWhatIf(p)
	v.printAgent(p)
	past := pastView{now: v.now, wide: v.wide, brevity: v.brevity}
	past.printPodResize(p, v.Pod, w)
	past.printRecent(p, w)
	if w.Outlook != nil || v.WhatIf != nil {
		v.printOutlook(p, w)
	}
}

// printShort prints as much as fits. draw is called once for each try.
func (v *view) printShort(p *ui.Printer, draw func(*ui.Printer)) {
	for v.brevity = whole; v.brevity < briefest; v.brevity++ {
		var tried bytes.Buffer
		if draw(p.To(&tried)); bytes.Count(tried.Bytes(), []byte("\n")) <= shortLines {
			break
		}
	}
	p.AtMost(shortLines, ui.Dim.Of("… leave out --short for the rest"), draw)
}

// printKept says what keeps each request from following its usage, where no verdict does.
func (v *view) printKept(p *ui.Printer, w *explain.Workload) {
	var kept []string
	for i := range w.Containers {
		c := &w.Containers[i]
		for _, r := range size.Resources {
			if why := v.keptBy(w, c, r); why != "" {
				name := string(r)
				if len(w.Containers) > 1 {
					name = c.Name + " " + name
				}
				kept = append(kept, fmt.Sprintf("%s stays at %s%s", name, text.Size(r, c.Current.Request(r)), text.Sentence(why)))
			}
		}
	}
	for _, note := range w.Notes {
		if note.Reason == summary.NoteExcluded {
			kept = append(kept, fmt.Sprintf("%s is left alone: %s.", note.Container, note.Message))
		}
	}
	const most = 4
	label := "Kept:"
	for i, line := range kept {
		if i == most && len(kept) > most+1 && !v.wide {
			p.Field("", recentWidth, ui.Dim.F("and %d more; -o wide lists them.", len(kept)-most))
			break
		}
		p.Field(label, recentWidth, ui.Prose(line)...)
		label = ""
	}
}

// keptBy is empty for a request that moves, or that is what its usage calls for.
func (v *view) keptBy(w *explain.Workload, c *explain.ContainerRecommendation, r size.Resource) string {
	d, current := w.Receipt.Derivation(c.Name, r), c.Current.Request(r)
	if c.Uncontrolled == r {
		return ": controlledResources leaves it out"
	}
	// Under an open change, the baseline is the size that the pods have left.
	if d == nil || c.Next == nil || c.Next.Request(r) != current || d.Next == current && d.Baseline != current {
		return ""
	}
	target := ", not " + text.Size(r, d.Target) + ": "
	if d.Next != current {
		i := slices.IndexFunc(c.Adjustments, func(a v1alpha1.Adjustment) bool { return a.Resource == r })
		if i < 0 {
			return ""
		}
		return ", with a target of " + text.Size(r, d.Target) + ": " + c.Adjustments[i].Message
	}
	switch {
	case d.Restraint == v1alpha1.RestraintNoDecrease:
		return target + recommend.Gap(r, d) + v.originOf(c.Name, r, "allowDecrease")
	case d.Bound == v1alpha1.BoundOOMFloor && !recommend.Significant(current, d.Target):
		return ": that is its floor after an OOM kill"
	case d.Bound != "" && !recommend.Significant(current, d.Target):
		field := string(d.Bound) + "Allowed"
		i := slices.IndexFunc(d.Steps, func(s v1alpha1.Step) bool { return s.Name == v1alpha1.StepBounds })
		return fmt.Sprintf(", not %s: %s.%s is %s%s", text.Size(r, d.Steps[max(i, 0)].Before), r, field, text.Size(r, d.Target), v.originOf(c.Name, r, field))
	case d.Restraint != "":
		return target + recommend.Gap(r, d)
	}
	return ""
}

// originOf says where a container's setting was set, in brackets.
func (v *view) originOf(container string, r size.Resource, field string) string {
	for _, entry := range []string{container, v1alpha1.AnyContainer, ""} {
		for _, setting := range cmp.Or(v.Policy, &explain.Policy{}).Settings {
			if setting.Container == entry && setting.Field == string(r)+"."+field {
				return " (" + strings.Replace(setting.Origin, "policy", "set in the policy", 1) + ")"
			}
		}
	}
	return ""
}
