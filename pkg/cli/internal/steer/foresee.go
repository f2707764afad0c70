package steer

import (
	"cmp"
	"context"
	"slices"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// foresight is what an undo would do to a workload, by the agent's own rules.
type foresight struct {
	// touched is set if the agent has ever changed the workload.
	touched bool
	moves   []explain.SizeMove
	// left is what would not get back without someone's help.
	left []explain.NotBack
}

// changed reports whether there is something of the agent's to take back.
func (f *foresight) changed() bool { return f.touched && len(f.moves) > 0 }

func (f *foresight) words() ui.Text {
	if len(f.moves) == 0 {
		return nil
	}
	return append(ui.Text{ui.Plain.Of(": ")}, moveWords(f.moves, f.moves)...)
}

func foresee(ctx context.Context, engine *preview.Engine, w *workloadEdit, asked *v1alpha1.UndoRequest) (f foresight) {
	spec := w.spec
	spec.Undo = asked
	// The main record comes last, since its size follows from what its pools make of the undo.
	decided := map[string]*v1alpha1.AttuneWorkload{}
	for _, record := range slices.Backward(w.records) {
		status := &record.Status
		recorded := status.State.Open != nil || slices.ContainsFunc(status.History, func(row v1alpha1.HistoryEntry) bool { return row.Result != v1alpha1.ResultFailed || row.Pods > 0 })
		// Most workloads of a large cluster may never have been changed, and cost no read.
		if !recorded && asked.To != v1alpha1.UndoTemplate && status.State.Accepted == nil && status.Watch == nil && len(w.records) == 1 &&
			sparse.ContainsAll(status.State.Original, status.State.Template) {
			continue
		}
		d := engine.Decide(ctx, nil, record)
		if d.Workload.Known() && d.Workload.Value == nil {
			continue
		}
		f.touched = f.touched || recorded
		if !d.Workload.Known() || !d.Pods.Known() {
			f.addFromRecord(w, record, asked)
			continue
		}
		facts := *d.Snapshot
		if facts.Request = snapshot.Known(spec); record.Divided() {
			facts.Records = withPools(facts.Records, decided)
		}
		facts.Record = &v1alpha1.AttuneWorkload{ObjectMeta: record.ObjectMeta, Spec: record.Spec, Status: decide.Decide(&facts).Status}
		decided[record.Name] = facts.Record
		f.addFromPods(goal.NewScope(&facts), &status.State)
		if progress := facts.Record.Status.Undo; progress != nil {
			for _, left := range progress.Left {
				// Other verdicts may be about this user's permissions, and not the agent's.
				if left.NeedsNewPod && !asked.Recreate || d.Complete && left.Why.Effect == v1alpha1.EffectBlock {
					f.left = append(f.left, explain.NotBack{Subject: summary.SubjectOf(record), Leftover: left})
				}
			}
		}
	}
	return f
}

// withPools returns a workload's records, with other versions of some pools'.
func withPools(records *snapshot.Records, pools map[string]*v1alpha1.AttuneWorkload) *snapshot.Records {
	if records == nil {
		return nil
	}
	after := &snapshot.Records{Main: records.Main}
	for _, pool := range records.Pools {
		after.Pools = append(after.Pools, cmp.Or(pools[pool.Name], pool))
	}
	return after
}

// addFromPods takes a scope in which the undo holds, and the state before it.
func (f *foresight) addFromPods(s *goal.Scope, before *v1alpha1.State) {
	f.touched = f.touched || s.Workload.Annotations[v1alpha1.AnnotationOriginalSize] != "" ||
		s.Pods.Any(func(pod *plan.Pod) bool { return pod.Trial != nil || trial.ReadInitialSize(pod.Annotations) != nil })
	if !s.Undo().HasSize() || s.Undo().AwaitsPools() || s.State.IdleSince != nil {
		return
	}
	for pod := range s.Pods.Live() {
		f.add(pod.Base, s.Undo().Of(pod))
	}
	f.add(s.State.Template, s.Undo().OfTemplate())
	if s.Divided() {
		return
	}
	// No pod need have the size that the next one would get, as between a CronJob's runs.
	next := sparse.Overlay(s.State.Original, s.Accepted().Sizes)
	if before.Accepted != nil && len(f.moves) == 0 {
		f.add(sparse.Overlay(next, before.Accepted.Sizes), next)
	}
	if before.Open != nil && len(f.moves) == 0 {
		f.add(sparse.Overlay(next, before.Open.To), next)
	}
}

// addFromRecord is for someone who may not read the workload or its pods.
func (f *foresight) addFromRecord(w *workloadEdit, record *v1alpha1.AttuneWorkload, asked *v1alpha1.UndoRequest) {
	state, has := &record.Status.State, v1alpha1.Sizes{}
	for _, c := range record.Status.Containers {
		has[c.Name] = c.Current
	}
	var to v1alpha1.Sizes
	switch {
	case record.Divided():
		// Its sizes are its pools'.
	case asked.To == v1alpha1.UndoTemplate:
		to = state.Template
	case asked.To != v1alpha1.UndoPrevious:
		to = sparse.Overlay(state.Original, asked.Sizes[record.Name])
	case state.Open != nil:
		to = state.Open.From
	case state.Accepted != nil && timeline.InNewestChange(record, w.records, asked.String(), asked.At.Time):
		to = state.Accepted.Previous
	}
	f.add(has, sparse.Overlay(has, to))
}

// add keeps, for each value, the longest way up and the longest way down.
func (f *foresight) add(from, to v1alpha1.Sizes) {
	for name := range from {
		for _, r := range size.Resources {
			was, is := from[name], to[name]
			f.addMove(explain.SizeMove{Container: name, Resource: r, From: was.Request(r), To: is.Request(r), Lowers: is.Request(r) < was.Request(r)})
			f.addMove(explain.SizeMove{Container: name, Resource: r, Limit: true, From: was.Limit(r), To: is.Limit(r), Lowers: sparse.LowersLimit(was, is, r)})
		}
	}
}

func (f *foresight) addMove(m explain.SizeMove) {
	length := func(m explain.SizeMove) int64 { return max(m.To-m.From, m.From-m.To) }
	switch i, found := slices.BinarySearchFunc(f.moves, m, compareMoves); {
	case m.From == m.To:
	case !found:
		f.moves = slices.Insert(f.moves, i, m)
	case length(m) > length(f.moves[i]):
		f.moves[i] = m
	}
}

func compareMoves(a, b explain.SizeMove) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Resource, b.Resource), rank[a.Limit]-rank[b.Limit], rank[a.Lowers]-rank[b.Lowers])
}

// moveWords words some of a workload's moves. Containers are named if all of them concern several.
func moveWords(moves, all []explain.SizeMove) ui.Text {
	pieces := make([]ui.Text, len(moves))
	for i, m := range moves {
		what := string(m.Resource)
		if m.Limit {
			what += " limit"
		}
		if all[0].Container != all[len(all)-1].Container {
			what = m.Container + " " + what
		}
		pieces[i] = ui.Text{ui.Plain.F("%s %s → ", what, render.Amount(m.Resource, m.From)), render.Moved(m.Resource, m.From, m.To)}
	}
	return render.Joined(pieces)
}
