// Package timeline finds and words the causes of changes, and lists a record's changes
// and events as one story. All of it is output: no decision reads it.
package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// justBefore is how soon after a hold's end a change is said to have waited for it.
const justBefore = 5 * time.Minute

// Move is a change to be explained.
type Move struct {
	// Status holds the past, without the change itself.
	Status  *v1alpha1.AttuneWorkloadStatus
	Receipt *v1alpha1.Receipt
	// Settings is nil for a move of the past, when it is not known where they were set.
	Settings   *settings.Settings
	Containers []v1alpha1.ContainerSizes
	From, To   v1alpha1.Sizes
	At         time.Time
}

// earlier is what a move is compared with. Without an earlier change, only the receipt may be set.
type earlier struct {
	receipt *v1alpha1.Receipt
	row     v1alpha1.HistoryEntry
}

// Factors says what caused the move.
func (m Move) Factors() (factors []v1alpha1.Factor) {
	before := m.earlier()
	_, moved := sparse.Changed(m.From, m.To)
	for name, r := range sparse.Values(moved) {
		factors = append(factors, m.ofValue(before, name, r)...)
	}
	if len(moved) == 0 {
		factors = []v1alpha1.Factor{{Input: v1alpha1.InputReplicas}}
	}
	return append(factors, m.whyNow(before)...)
}

// earlier passes over a change that was dropped before it had a row, whose cause would be lost.
func (m Move) earlier() earlier {
	for i, past := range slices.Backward(m.Status.PastReceipts) {
		if row := RowOf(m.Status, past.Change); row != nil {
			return earlier{&m.Status.PastReceipts[i].Receipt, *row}
		}
	}
	return earlier{receipt: m.Status.Timeline.Basis}
}

// RowOf returns a change's own row or, failing that, the first that carried its size. It may be nil.
func RowOf(status *v1alpha1.AttuneWorkloadStatus, change int64) *v1alpha1.HistoryEntry {
	carries := func(f v1alpha1.Factor) bool { return f.Input == v1alpha1.InputFollows && f.Change == change }
	var found *v1alpha1.HistoryEntry
	for i := range status.History {
		switch row := &status.History[i]; {
		case change == 0:
		case row.ID == change && row.Part == 0:
			return row
		case found == nil && (row.ID == change || slices.ContainsFunc(row.Factors, carries)):
			found = row
		}
	}
	return found
}

func (m Move) ofValue(before earlier, name string, r size.Resource) (factors []v1alpha1.Factor) {
	d := m.Receipt.Derivation(name, r)
	from, to := m.From[name], m.To[name]
	if from.Request(r) != to.Request(r) {
		for _, f := range recommend.Attribute(before.receipt, m.Receipt, name, r) {
			// One edit may lie behind several factors.
			factors = append(factors, slices.DeleteFunc(m.trace(before, f), func(traced v1alpha1.Factor) bool { return slices.Contains(factors, traced) })...)
		}
	}
	if len(factors) > 0 && !slices.ContainsFunc(factors, func(f v1alpha1.Factor) bool { return f.Input == v1alpha1.InputStep }) {
		if steps := recommend.StepsLeft(r, d); steps > 1 {
			factors = append(factors, v1alpha1.Factor{Input: v1alpha1.InputStep, Step: 1, Steps: steps, To: size.Format(r, d.Uncapped)})
		}
	}
	if to.Limit(r) != from.Limit(r) {
		factors = append(factors, m.editsOf(before.row.At.Time, func(field string) bool {
			block, own, _ := strings.Cut(field, ".")
			return block == string(r) && slices.Contains(limitSettings, own)
		}, name)...)
	}
	if d == nil || d.Next != to.Request(r) || len(factors) == 0 {
		factors = append(factors, m.adjustments(name, r)...)
	}
	for i := range factors {
		factors[i].Container, factors[i].Resource = name, r
	}
	return factors
}

// limitSettings move a limit, and are not among the chain's inputs.
var limitSettings = []string{"controlledValues", "limitMultiplier", "minLimit", "maxLimit", "decreaseUsageMarginPercent"}

// trace follows a factor of the chain back to where it came from.
func (m Move) trace(before earlier, f v1alpha1.Factor) []v1alpha1.Factor {
	switch f.Input {
	case v1alpha1.InputSetting:
		if m.Settings == nil {
			break
		}
		value, set := m.Settings.InEffect(f.Container, f.Name)
		if block, own, _ := strings.Cut(f.Name, "."); !set && (own == "maxIncreasePercent" || own == "maxDecreasePercent") {
			value, _ = m.Settings.InEffect(f.Container, block+".maxChangePercent")
		}
		f.Name = settings.Path(value.Container, value.Field)
		f.Origin, f.Manager = m.Settings.SetBy(value)
	case v1alpha1.InputUsage, v1alpha1.InputHistory:
		if !recommend.SameQuestion(before.receipt.Evidence.Query, m.Receipt.Evidence.Query) {
			// The usage is that of another window, or of other series.
			return append(m.editsOf(cmp.Or(before.row.At.Time, before.receipt.Evidence.Query.End.Time), changesTheQuestion, f.Container), f)
		}
	case v1alpha1.InputGap:
		return m.traceGap(before, f)
	default:
	}
	return []v1alpha1.Factor{f}
}

func changesTheQuestion(field string) bool {
	return strings.HasPrefix(field, "metricsSource.") && !strings.HasPrefix(field, "metricsSource.minimum")
}

// traceGap says why a request is not at a target that the earlier receipt had too.
func (m Move) traceGap(before earlier, gap v1alpha1.Factor) []v1alpha1.Factor {
	name, r, row := gap.Container, gap.Resource, before.row
	old, d := before.receipt.Derivation(name, r), m.Receipt.Derivation(name, r)
	if edit := m.lastSizeEdit(row.At.Time, name, r); edit != nil && (old == nil || old.Next != d.Baseline) {
		return []v1alpha1.Factor{gap, *edit}
	}
	switch from, to := row.From[name].Request(r), row.To[name].Request(r); {
	case old == nil || from == to:
	case to == d.Baseline && old.Next != old.Uncapped:
		step := v1alpha1.Factor{Input: v1alpha1.InputStep, Step: 2, Change: row.ID, To: size.Format(r, d.Uncapped), SharePercent: gap.SharePercent}
		for _, f := range row.Factors {
			if f.Input == v1alpha1.InputStep && f.Container == name && f.Resource == r {
				step.Step, step.Change = f.Step+1, cmp.Or(f.Change, row.ID)
			}
		}
		step.Steps = step.Step - 1 + recommend.StepsLeft(r, d)
		return []v1alpha1.Factor{step}
	case from == d.Baseline:
		return []v1alpha1.Factor{gap, {Input: v1alpha1.InputRetry, Change: row.ID}}
	}
	return []v1alpha1.Factor{gap}
}

func (m Move) lastSizeEdit(since time.Time, name string, r size.Resource) *v1alpha1.Factor {
	for _, e := range slices.Backward(m.Status.Timeline.Events) {
		if (e.Type == v1alpha1.EventTemplateEdit || e.Type == v1alpha1.EventPodEdit) && !e.At.Time.Before(since) && e.To[name].Request(r) > 0 && len(e.Factors) > 0 {
			return &e.Factors[0]
		}
	}
	return nil
}

// editsOf returns the net edits, since a time, of some settings that reach a container.
func (m Move) editsOf(since time.Time, matches func(field string) bool, container string) (edits []v1alpha1.Factor) {
	for _, e := range m.Status.Timeline.Events {
		for _, f := range e.Factors {
			field := strings.TrimPrefix(f.Name, settings.Path(f.Container, ""))
			reaches := f.Container == "" || f.Container == container || f.Container == v1alpha1.AnyContainer
			if e.Type != v1alpha1.EventSettingEdit || e.At.Time.Before(since) || !reaches || !matches(field) {
				continue
			}
			if i := slices.IndexFunc(edits, func(first v1alpha1.Factor) bool { return first.Name == f.Name }); i >= 0 {
				f.From, edits = edits[i].From, slices.Delete(edits, i, i+1)
			}
			if f.From != f.To || f.To == "" {
				edits = append(edits, f)
			}
		}
	}
	return edits
}

func (m Move) adjustments(name string, r size.Resource) (factors []v1alpha1.Factor) {
	for _, c := range m.Containers {
		for _, a := range c.Adjustments {
			if c.Name == name && a.Resource == r {
				factors = append(factors, v1alpha1.Factor{Input: v1alpha1.InputAdjustment, Name: string(a.Reason), Detail: a.Message})
			}
		}
	}
	return factors
}

// whyNow names what let a change that was called for begin.
func (m Move) whyNow(before earlier) []v1alpha1.Factor {
	since := m.At.Add(-justBefore)
	if before.row.At.After(since) {
		since = before.row.At.Add(time.Second)
	}
	factors := m.editsOf(since, func(field string) bool { return field == "updateStrategy.type" || field == "updateStrategy.cooldown" }, "")
	for _, e := range m.Status.Timeline.Events {
		if reason := Holds(&e); reason != "" && e.EndedAt != nil && !e.EndedAt.Time.Before(since) {
			factors = append(factors, v1alpha1.Factor{Input: v1alpha1.InputLifted, Name: string(reason)})
		}
	}
	return factors
}
