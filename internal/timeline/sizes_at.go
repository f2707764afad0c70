package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// A record keeps this many rows of history, with this many containers over all of them.
const (
	KeptRows          = 200
	KeptRowContainers = 1000
)

// RowContainers is what a row counts as.
func RowContainers(row *v1alpha1.HistoryEntry) int { return max(len(row.To), len(row.Factors)) }

// move is a moment at which some values went from one size to another.
type move struct {
	at       time.Time
	from, to v1alpha1.Sizes
	// follows is set where pods only caught up with a size, so that from was not the workload's.
	follows bool
}

// SizesAt returns the size that one record's pods had at a time. It is not known for one before KnownSince.
func SizesAt(status *v1alpha1.AttuneWorkloadStatus, at time.Time) (_ v1alpha1.Sizes, known bool) {
	if at.Before(KnownSince(status)) {
		return nil, false
	}
	sizes := maps.Clone(status.State.Original)
	if accepted := status.State.Accepted; accepted != nil {
		sizes = sparse.Overlay(sizes, accepted.Sizes)
	}
	moves := movesOf(status)
	first, _ := slices.BinarySearchFunc(moves, at.Add(time.Nanosecond), func(m move, at time.Time) int { return m.at.Compare(at) })
	// A value is where its last move until then took it or, failing that, where its next began.
	for _, follows := range []bool{true, false} {
		for _, m := range slices.Backward(moves[first:]) {
			if m.follows == follows {
				m.put(sizes, m.from)
			}
		}
	}
	for _, m := range moves[:first] {
		m.put(sizes, m.to)
	}
	return sizes, true
}

// KnownSince is when a record's history begins to tell its pods' sizes, or zero if it has all of them.
func KnownSince(status *v1alpha1.AttuneWorkloadStatus) (since time.Time) {
	if rows := status.History; len(rows) > 0 && mayHaveDropped(rows) {
		since = rows[0].At.Time
	}
	if taken := status.State.PodsSince; taken != nil && taken.After(since) {
		return taken.Time
	}
	return since
}

// put gives the values that the move touches those of one of its sides.
func (m move) put(sizes, side v1alpha1.Sizes) {
	for _, touched := range []v1alpha1.Sizes{m.from, m.to} {
		for name, r := range sparse.Values(touched) {
			has, present := sizes[name]
			limit := has.Limit(r)
			if touched[name].Limit(r) > 0 {
				limit = side[name].Limit(r)
			}
			if present {
				sizes[name] = has.With(r, side[name].Request(r), limit)
			}
		}
	}
}

func mayHaveDropped(rows []v1alpha1.HistoryEntry) bool {
	total, largest := 0, 0
	for i := range rows {
		total, largest = total+RowContainers(&rows[i]), max(largest, RowContainers(&rows[i]))
	}
	return len(rows) >= KeptRows || total+largest > KeptRowContainers
}

// movesOf returns the moves in the order of their times.
func movesOf(status *v1alpha1.AttuneWorkloadStatus) (moves []move) {
	// Other records may have moved the size between such a time and this one's turn.
	outdated := func(end metav1.Time) bool { return !end.IsZero() && end.Before(status.State.PodsSince) }
	for _, row := range status.History {
		if row.Result == v1alpha1.ResultFailed || row.Cause == v1alpha1.CauseStartupBoost || row.Method != v1alpha1.MethodInPlace && row.Method != v1alpha1.MethodAdmission {
			continue
		}
		follows := row.Cause == v1alpha1.CauseCatchUp || row.Cause == v1alpha1.CauseInitialSizing
		reverted := row.Result == v1alpha1.ResultReverted && row.Cause != v1alpha1.CauseHarm && row.EndedAt != nil
		if follows && reverted || outdated(ptr.Deref(row.EndedAt, metav1.Time{})) {
			continue
		}
		if moves = append(moves, move{ptr.Deref(row.FirstAt, row.At).Time, row.From, row.To, follows}); reverted {
			moves = append(moves, move{at: row.EndedAt.Time, from: row.To, to: row.From})
		}
	}
	for _, e := range status.Timeline.Events {
		if e.Type == v1alpha1.EventTemplateEdit && !outdated(e.At) {
			moves = append(moves, move{at: e.At.Time, from: e.From, to: e.To})
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.at.Unix(), b.at.Unix()) })
	return moves
}
