package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const maxHistoryRows = 50

// change is a history entry with its workload.
type change struct {
	workload string
	*v1alpha1.HistoryEntry
}

func newestFirst(a, b change) int {
	return cmp.Or(b.At.Compare(a.At.Time), cmp.Compare(b.workload, a.workload), cmp.Compare(b.ID, a.ID))
}

// history returns the newest rows of all records, oldest first.
func (f facts) history() []v1alpha1.ResizeHistoryEntry {
	var newest []change
	for _, r := range f.records {
		for i := range slices.Backward(r.Status.History) {
			c := change{r.Spec.Name, &r.Status.History[i]}
			at, _ := slices.BinarySearchFunc(newest, c, newestFirst)
			if at == maxHistoryRows {
				break // the record's other entries are older still
			}
			newest = slices.Insert(newest[:min(len(newest), maxHistoryRows-1)], at, c)
		}
	}
	var rows []v1alpha1.ResizeHistoryEntry
	for _, c := range slices.Backward(newest) {
		rows = append(rows, c.rows()...)
	}
	return rows[max(len(rows)-maxHistoryRows, 0):]
}

// rows gives one for each resource that a change moved, and at least one.
func (c change) rows() []v1alpha1.ResizeHistoryEntry {
	row := v1alpha1.ResizeHistoryEntry{
		Timestamp: c.At, Workload: c.workload, Method: string(c.Method), Result: string(c.Result),
		Reason: cmp.Or(c.Reason, string(c.Cause)),
	}
	if move := c.HPA; move != nil {
		row.Container, row.Resource = move.Container, move.Resource
		row.Reason = fmt.Sprintf("HPA %s: %d%% to %d%%", move.HPA, move.From, move.To)
	}
	var rows []v1alpha1.ResizeHistoryEntry
	for _, container := range slices.Sorted(maps.Keys(c.To)) {
		from, to := c.From[container], c.To[container]
		for _, r := range size.Resources {
			limitMoved := to.Limit(r) != 0 && to.Limit(r) != from.Limit(r)
			if to.Request(r) != 0 && (to.Request(r) != from.Request(r) || limitMoved) {
				row.Container, row.Resource = container, r
				row.From, row.To = v1alpha1.Quantity(size.Format(r, from.Request(r))), v1alpha1.Quantity(size.Format(r, to.Request(r)))
				rows = append(rows, row)
			}
		}
	}
	if len(rows) == 0 {
		return append(rows, row)
	}
	return rows
}
