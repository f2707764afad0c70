// Package decide turns a Snapshot into a Plan, by running the steps of its parts in
// order. The agent carries the plan out, and the plugin shows it.
package decide

import (
	"slices"

	"attune.io/attune/internal/decide/apply"
	"attune.io/attune/internal/decide/boost"
	"attune.io/attune/internal/decide/brake"
	"attune.io/attune/internal/decide/creation"
	"attune.io/attune/internal/decide/fields"
	"attune.io/attune/internal/decide/hpa"
	"attune.io/attune/internal/decide/oom"
	"attune.io/attune/internal/decide/operator"
	"attune.io/attune/internal/decide/original"
	"attune.io/attune/internal/decide/orphan"
	"attune.io/attune/internal/decide/pools"
	"attune.io/attune/internal/decide/safety"
	"attune.io/attune/internal/decide/sizing"
	"attune.io/attune/internal/decide/status"
	"attune.io/attune/internal/decide/steer"
	"attune.io/attune/internal/decide/surge"
	"attune.io/attune/internal/decide/template"
	"attune.io/attune/internal/decide/unwatched"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// step looks at the scope, makes its claims there, and returns the rest of what it decided.
type step func(*goal.Scope) plan.Result

// finishing steps finish or take back what was begun. They need only the pods, so
// they run with the backend down and with settings that do not resolve.
var finishing = []step{
	steer.ReadPause,
	template.NoticeEdits,
	forAllPods(original.Keep),
	creation.NoticePinning,
	operator.NoticeReplacements,
	brake.Read,
	apply.NoticeRaises,
	inMain(hpa.Read),
	template.TrackNewPods,
	withoutSettings(safety.Follow),
	oom.NoticeKills,
	withoutSettings(safety.Observe),
	template.NoteUnscheduled,
	withoutSettings(safety.Revert),
	boost.End,
	creation.ShrinkUnscheduled,
	unwatched.GiveBack,
	surge.Finish,
}

// starting steps begin new work. A pod gets at most one resize in a pass, from the
// first step that has one for it.
var starting = []step{
	steer.FollowRequests,
	oom.Bump,
	boost.Start,
	apply.AdvanceCanary,
	apply.NoticeDrift,
	apply.Recreate,
	surge.Start,
	apply.Evict,
	apply.Close,
	sizing.Recommend,
	apply.BackUp(sizing.Recommend),
	apply.Open(sizing.Recommend),
	apply.Move,
	apply.DropUnwanted,
}

// dividedStarting takes their place in a main record whose pools have records of their own. It
// opens no change, and has a pod only until its pool has a record. An undo reaches that pod too.
var dividedStarting = []step{
	steer.FollowRequests, oom.Bump, boost.Start, pools.Follow, pools.NoteUnstarted,
	apply.Recreate, apply.FollowEviction, forAllPods(sizing.Recommend), whileUndoing(apply.Move),
}

// undoing steps are the starting steps that a person has asked for. They need no policy and no valid settings.
var undoing = []step{steer.FollowRequests, pools.Follow, apply.Recreate, whileUndoing(apply.Move)}

// following steps bring other objects into line with the pods.
var following = []step{
	inMain(forAllPods(template.FollowRollout), forAllPods(template.Persist), hpa.Write, hpa.Settle, hpa.NoteHolds),
	creation.Report,
	inMain(fields.GiveBack),
	original.CopyHarmedSizes,
	operator.KeepCreatedSize,
	forAllPods(brake.Count),
}

// releasing steps let go of a workload whose record is deleted or has expired.
var releasing = []step{inMain(hpa.Release, template.Release, fields.GiveBack), withoutSettings(safety.Release), surge.Release}

var (
	allSteps     = slices.Concat(finishing, starting, following)
	dividedSteps = slices.Concat(finishing, dividedStarting, following)
	idleSteps    = slices.Concat(finishing, []step{steer.FollowRequests, apply.Recreate, apply.FollowEviction, apply.Close}, following)
	unsizedSteps = slices.Concat(finishing, undoing, []step{sayWhyNot}, following)
	orphanSteps  = slices.Concat(finishing, undoing, []step{apply.Abandon, orphan.Track, sayWhyOrphaned}, following)
)

// Decide returns what to do about a workload. It changes nothing in the snapshot,
// and equal snapshots give equal plans.
func Decide(given *snapshot.Snapshot) plan.Plan {
	s := goal.NewScope(given)
	steps, report := allSteps, status.Report
	orphan.Track(s)
	decided := pools.Divide(s)
	decided.Add(pools.TrackIdle(s))
	leaving := given.Record.DeletionTimestamp != nil || orphan.Expired(s) || pools.Expired(s)
	switch {
	case leaving:
		steps, report = releasing, status.Releasing
	case !given.Pods.Known():
		steps, report = []step{sayWhyNot, template.Restore}, status.Blind
	case given.Orphaned:
		steps, report = orphanSteps, status.Orphaned
	case s.Sizing() && s.State.IdleSince != nil:
		steps = idleSteps
	case !s.Sizing(), s.OfPool() && !pools.Current(s):
		steps = unsizedSteps
	case s.Divided():
		steps = dividedSteps
	}
	for _, step := range steps {
		decided.Add(step(s))
	}
	next := report(s, &decided)
	p := s.Plan(&decided, next)
	p.Released = leaving && !decided.Pending
	return p
}

// sayWhyNot reports what keeps any change from starting.
func sayWhyNot(s *goal.Scope) (out plan.Result) {
	out.Note(nil, s.Judge.Workload(plan.Open))
	return out
}

// sayWhyOrphaned leaves out the gates on changes, since none is considered.
func sayWhyOrphaned(s *goal.Scope) (out plan.Result) {
	out.Note(nil, s.Judge.Workload(plan.FollowPolicy))
	return out
}

func whileUndoing(run step) step {
	return func(s *goal.Scope) (out plan.Result) {
		if s.Undo().HasSize() && !s.Undo().AwaitsPools() && s.Workload != nil {
			out = run(s)
		}
		return out
	}
}

// withoutSettings gives a safety step copies of the few values that it needs.
func withoutSettings(run func(safety.Input) plan.Result) step {
	return func(s *goal.Scope) plan.Result {
		update := &s.Settings.Update
		in := safety.Input{
			Draft: s.Draft, Change: s.Change, PodsUnread: s.Snapshot.Pods.Why(), CheckResults: s.Snapshot.CheckResults, Strain: s.Snapshot.Strain.Value,
			Period: update.SafetyObservationPeriod, AutoRevert: update.AutoRevert,
			Legal: func(pod *plan.Pod, to v1alpha1.Sizes) bool {
				return s.Judge.Pod(gate.Propose(plan.Repair, pod, to)).Allows()
			},
		}
		if s.Valid {
			in.ThrottleWindow = s.Settings.Metrics.RateWindow
			for _, slo := range update.SLOGuardrails {
				in.SLOs, in.SLOWindow = true, max(in.SLOWindow, slo.EvaluationWindow)
			}
		}
		if s.Resizes() || !s.Valid {
			in.Floors = s.ExactFloors()
		}
		return run(in)
	}
}
