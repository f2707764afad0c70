package decide

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// safetySteps finish or take back what was begun. They need only the pods, so
// they run with the backend down and with settings that do not resolve.
var safetySteps = []func(*pass){
	(*pass).noticeTemplate,
	(*pass).tuneHPAs,
	(*pass).adoptBornPods,
	(*pass).followTrials,
	(*pass).noticeOOMKills,
	(*pass).observe,
	(*pass).noteUnscheduled,
	(*pass).noticeHarmAtBirth,
	(*pass).revert,
	(*pass).endBoosts,
}

// sizingSteps begin new work. A pod gets at most one resize in a pass, from the
// first step that has one for it.
var sizingSteps = []func(*pass){
	(*pass).noticeResume,
	(*pass).noticeUndo,
	(*pass).bumpPods,
	(*pass).startBoosts,
	(*pass).advanceCanary,
	(*pass).noticeDrift,
	(*pass).evict,
	(*pass).closeChange,
	(*pass).recommend,
	(*pass).openChange,
	(*pass).movePods,
	(*pass).dropUnwanted,
}

// Decide returns what to do about a workload. It changes nothing in the
// snapshot, and equal snapshots give equal plans.
func Decide(snapshot *gate.Snapshot) Plan {
	p := newPass(snapshot)
	switch {
	case p.Record.DeletionTimestamp != nil:
		p.release()
		return p.plan
	case !p.Pods.Known():
		p.note(nil, p.judge.Workload(gate.Open)...)
		p.sendRestore()
		p.status.Verdicts, p.status.Activity = p.verdicts.summaries(), v1alpha1.ActivityBlocked
		p.plan.Status = *p.status
		return p.plan
	}
	for _, step := range safetySteps {
		step(p)
	}
	if p.settings != nil && p.workload != nil {
		for _, step := range sizingSteps {
			step(p)
		}
	} else {
		p.note(nil, p.judge.Workload(gate.Open)...)
	}
	p.persistTemplate()
	p.settleHPAs()
	p.report()
	return p.plan
}

// pass is the working state of one decision. Its snapshot holds a copy of the
// record, so gates see the state as the steps change it.
type pass struct {
	*gate.Snapshot

	// settings and workload are nil when unknown.
	settings *settings.Settings
	workload *workload.Workload
	salvaged *settings.Settings
	status   *v1alpha1.AttuneWorkloadStatus
	state    *v1alpha1.State
	judge    *gate.Judge
	pods     []*pod
	tunings  []*tuning
	hpaHolds []hpaHold
	verdicts tally
	plan     Plan

	// proposal is the next size, and baseline the one that it steps from. Both
	// hold only the values that the policy controls.
	proposal, baseline v1alpha1.Sizes
	// wanting is set when a change is called for that has not begun.
	wanting bool
	// evictionRefusal is why a pod could not be replaced, in history's words.
	evictionRefusal string
	historyOwned    bool
	envelopeLogged  bool
	targetSizes     v1alpha1.Sizes
	targetsOf       *v1alpha1.Receipt
}

func newPass(given *gate.Snapshot) *pass {
	snapshot, record := *given, *given.Record
	// Stored times have whole seconds, and a status must equal its stored form.
	snapshot.Now = given.Now.UTC().Truncate(time.Second)
	record.Status.State = *record.Status.State.DeepCopy()
	snapshot.Record = &record

	p := &pass{
		Snapshot: &snapshot,
		settings: snapshot.Settings.Value,
		workload: snapshot.Workload.Value,
		status:   &record.Status,
		state:    &record.Status.State,
	}
	p.judge = gate.New(p.Snapshot)
	p.pods = make([]*pod, len(snapshot.Pods.Value))
	for i, seen := range snapshot.Pods.Value {
		p.pods[i] = newPod(seen)
		// A record that was deleted and made again must not reuse a number.
		if seen.Trial != nil {
			p.state.LastID = max(p.state.LastID, min(seen.Trial.Change, maxChangeID))
		}
	}
	return p
}

// maxChangeID keeps an edited annotation from overflowing the numbering.
const maxChangeID = 1 << 40

func (p *pass) nextID() int64 {
	p.state.LastID++
	return p.state.LastID
}

func (p *pass) now() metav1.Time { return metav1.NewTime(p.Now) }

// wakeAt asks for another pass at the latest at t.
func (p *pass) wakeAt(t time.Time) {
	if t.After(p.Now) && (p.plan.Wake.IsZero() || t.Before(p.plan.Wake)) {
		p.plan.Wake = t
	}
}

// reached reports whether t has come, and otherwise asks for a pass then.
func (p *pass) reached(t time.Time) bool {
	p.wakeAt(t)
	return !t.After(p.Now)
}

func (p *pass) startCooldown() { p.state.LastChangeAt = new(p.now()) }

func (p *pass) policyGeneration() int64 {
	if p.Policy == nil {
		return 0
	}
	return p.Policy.Generation
}

// request returns what the plugin has asked for this workload, if anything.
func (p *pass) request(prefix string) string {
	if p.Policy == nil {
		return ""
	}
	return p.Policy.Annotations[prefix+p.Record.Name]
}

// command spells a plugin command for this workload, for a fix.
func (p *pass) command(verb string) string {
	return "kubectl attune " + verb + " -n " + p.Record.Namespace + " " + p.workloadName()
}
