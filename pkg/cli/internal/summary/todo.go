package summary

import (
	"cmp"
	"slices"
	"strings"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// remedyOf has the setting that lifts a reason, with what it may cost.
var remedyOf = map[v1alpha1.Reason]struct {
	settings.Switch

	risk string
}{
	v1alpha1.ReasonHPAConflict: {settings.TuneHPAs,
		"The agent rewrites each HPA's target, so that it scales at the same usage. A sync from Git may put the target back, which holds the request again."},
	v1alpha1.ReasonQoSClassChange: {settings.AllowBurstable,
		"New pods are Burstable, so a node that runs out of memory kills them sooner. Running pods wait for their next rollout."},
	explain.ReasonMemoryDecreaseOff: {settings.LowerMemory,
		"A container that outgrows its lower request is evicted first when its node is short of memory. Limits fall only where they are controlled."},
}

// toDoOf gives each reason that holds part of a workload its edit. A setting is offered only
// if the agent's own rules, run again with it, lift that hold.
func toDoOf(s proposal.Subject, w *explain.Recommendation, connection ui.Connection) (list []explain.HeldTotal) {
	for _, h := range w.Held {
		i := slices.IndexFunc(list, func(t explain.HeldTotal) bool { return t.Reason == h.Reason })
		if i < 0 {
			fix := verdict.FixOf(h.Verdicts[0])
			i, list = len(list), append(list, explain.HeldTotal{Reason: h.Reason, Edit: explain.Edit{Text: fix.Text, Commands: fix.Commands}, Risk: fix.Effect})
		}
		savings.Sum(&list[i].WorkloadSavings, h.Savings)
	}
	if s.Advice == nil || s.Advising.Partial || s.Settings.Value == nil {
		return list
	}
	for i := range list {
		if remedy, has := remedyOf[list[i].Reason]; has {
			if after := adviceWith(s, remedy.Switch, false); heldFor(after, list[i].Reason) < heldFor(s.Advice, list[i].Reason) {
				offer(&list[i], s, after, connection)
			}
		}
	}
	if keepsMemory(s.Record.Status.Receipt) {
		after, kept := adviceWith(s, settings.LowerMemory, true), explain.HeldTotal{Reason: explain.ReasonMemoryDecreaseOff}
		was, is := possible(s.Advice), possible(after)
		kept.MemoryReduction, kept.MonthlySavingsMicros = is.MemoryReduction-was.MemoryReduction, max(0, is.MonthlySavingsMicros-was.MonthlySavingsMicros)
		if kept.MemoryReduction > 0 {
			offer(&kept, s, after, connection)
			list = append(list, kept)
		}
	}
	return list
}

func keepsMemory(receipt *v1alpha1.Receipt) bool {
	return receipt != nil && slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool {
		d := c.Of(size.Memory)
		return d != nil && d.Restraint == v1alpha1.RestraintNoDecrease
	})
}

// adviceWith judges a workload again under a setting. With recompute, the chain runs again on the stored evidence.
func adviceWith(s proposal.Subject, setting settings.Switch, recompute bool) *advice.Advice {
	facts, record := *s.Snapshot, *s.Record
	facts.Settings, facts.Record = snapshot.Known(s.Settings.Value.With(setting)), &record
	if recompute {
		facts.Measured = &snapshot.Measured{Measurement: record.Status.Measurement, Evidence: &record.Status.Receipt.Evidence}
		record.Status.Containers = decide.Decide(&facts).Status.Containers
	}
	return decide.Advise(&facts, advice.Options{})
}

func heldFor(a *advice.Advice, reason v1alpha1.Reason) (count int) {
	for _, h := range a.Held {
		if h.Verdicts.Has(reason) {
			count++
		}
	}
	return count
}

// possible is what some advice would save if no gate held any of it.
func possible(a *advice.Advice) v1alpha1.WorkloadSavings {
	all := a.Savings
	for _, h := range a.Held {
		savings.Sum(&all, h.Worth)
	}
	return all
}

// offer makes a setting the item's edit. A scan's settings are those of no stored policy, so it has none to patch.
func offer(item *explain.HeldTotal, s proposal.Subject, after *advice.Advice, connection ui.Connection) {
	remedy, config := remedyOf[item.Reason], s.Settings.Value
	net := func(a *advice.Advice) int64 { return a.Savings.MonthlySavingsMicros - a.Savings.MonthlyIncreaseMicros }
	item.Edit, item.Risk = explain.Edit{Setting: remedy.Assignment(), FreesMicros: net(after) - net(s.Advice)}, remedy.risk
	if value, _ := config.Lookup(remedy.Field); value.Origin.Layer != settings.LayerBuiltIn && value.Origin.Layer != settings.LayerPreset {
		item.Risk += overrides
	}
	if s.Advising.Stored != nil || s.Record.Spec.Policy == "" || s.Record.Spec.Policy != config.Policy {
		return
	}
	policy := v1alpha1.RefTo(config.Policy)
	command := verdict.Kubectl("patch", strings.ToLower(policy.Kind()), policy.Name, "--type", "merge", "-p", remedy.Patch())
	if !policy.Cluster {
		command = slices.Insert(command, 1, "-n", s.Record.Namespace)
	}
	item.Edit.Commands = []v1alpha1.Command{append(command, connection...)}
}

// Previewed takes the patches out of a workload's to-do list. Its figures are for settings that no stored policy has.
func Previewed(w explain.Recommendation) explain.Recommendation {
	for i := range w.ToDo {
		if edit := &w.ToDo[i].Edit; edit.Setting != "" {
			edit.Commands = nil
		}
	}
	return w
}

const overrides = " It overrides a value that someone has set, which explain shows."

// Count adds a workload to a total, and its holds to the to-do list, which keeps the largest saving first.
func Count(total *explain.Total, held *[]explain.HeldTotal, w *explain.Recommendation) {
	AddAdvised(total, w)
	for _, own := range w.ToDo {
		i := slices.IndexFunc(*held, func(t explain.HeldTotal) bool { return t.Reason == own.Reason })
		first := i < 0
		if first {
			i, *held = len(*held), append(*held, explain.HeldTotal{Reason: own.Reason})
		}
		item := &(*held)[i]
		whole := w.Subject
		if whole.Pool = ""; w.Pool == "" && !w.Counted || !slices.Contains(item.Subjects, whole) {
			item.Workloads, item.Subjects = item.Workloads+1, append(item.Subjects, whole)
		}
		savings.Sum(&item.WorkloadSavings, own.WorkloadSavings)
		joinEdits(item, &own, first)
	}
	slices.SortStableFunc(*held, func(a, b explain.HeldTotal) int { return cmp.Compare(Net(b.WorkloadSavings), Net(a.WorkloadSavings)) })
}

// joinEdits keeps one edit for a reason: a setting if that helps any workload, and otherwise the first workload's fix.
func joinEdits(item, own *explain.HeldTotal, first bool) {
	edit := &item.Edit
	if first || edit.Setting == "" && own.Edit.Setting != "" {
		*edit, item.Risk = explain.Edit{Text: own.Edit.Text, Setting: own.Edit.Setting}, own.Risk
	}
	if edit.Setting != own.Edit.Setting || edit.Setting == "" && (edit.Text != own.Edit.Text || item.Risk != own.Risk) {
		return
	}
	edit.FreesMicros += own.Edit.FreesMicros
	if strings.HasSuffix(own.Risk, overrides) {
		item.Risk = own.Risk
	}
	for _, command := range own.Edit.Commands {
		if at, listed := slices.BinarySearchFunc(edit.Commands, command, slices.Compare); !listed {
			edit.Commands = slices.Insert(edit.Commands, at, command)
		}
	}
}
