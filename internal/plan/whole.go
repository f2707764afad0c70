package plan

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Whole answers for a workload over all its records, and gives the same answers in each. A step asks it
// about whatever the pools share: the replicas, the template and the turn to evict. A Draft's Pods and State are one record's.
type Whole struct{ d *Draft }

// Pods returns the pods of all the workload's records.
func (w Whole) Pods() Pods {
	if len(w.d.Others) == 0 {
		return w.d.Pods
	}
	return slices.Concat(w.d.Pods, w.d.Others)
}

// mainState has what the workload has only once.
func (w Whole) mainState() *v1alpha1.State {
	if w.d.OfPool() && w.d.Records != nil && w.d.Records.Main != nil {
		return &w.d.Records.Main.Status.State
	}
	return w.d.State
}

// LastWrite returns the agent's last write to the template, which only the main record makes.
func (w Whole) LastWrite() *v1alpha1.TemplateWrite { return w.mainState().TemplateWrite }

// UndoWroteTemplate reports whether that write is the undo's.
func (w Whole) UndoWroteTemplate() bool {
	main := w.mainState()
	return main.Undo != "" && main.Accepted != nil && main.TemplateWrite != nil && main.TemplateWrite.Change == main.Accepted.Change
}

// OtherRecords returns the workload's started records but this one, as they are stored.
func (w Whole) OtherRecords() (others []*v1alpha1.AttuneWorkload) {
	if len(w.d.Records.Partitions()) == 0 {
		return nil
	}
	for _, record := range append([]*v1alpha1.AttuneWorkload{w.d.Records.Main}, w.d.Records.Pools...) {
		if record.Spec.Partition != w.d.Ref.Partition && record.Started() {
			others = append(others, record)
		}
	}
	return others
}

// Evictions returns the last eviction of each of the workload's records that has one.
func (w Whole) Evictions() (all []*v1alpha1.Eviction) {
	if w.d.State.Eviction != nil {
		all = append(all, w.d.State.Eviction)
	}
	for _, record := range w.OtherRecords() {
		if last := record.Status.State.Eviction; last != nil {
			all = append(all, last)
		}
	}
	return all
}
