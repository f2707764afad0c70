package report

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// WhatIf reports what a policy that is not stored would do. It uses the agent's
// evidence where the policy would measure alike, and otherwise queries the backend.
// only, if it names a workload, leaves out the others.
func (e *Explainer) WhatIf(ctx context.Context, policy *v1alpha1.AttunePolicy, only Target, live bool) (*explain.Report, error) {
	proposed := e.resolve(ctx, policy)
	if proposed.invalid != nil {
		return nil, session.Problemf("the policy would be invalid: %w", proposed.invalid)
	}
	records, err := e.recordsUnder(ctx, policy, only)
	if err != nil {
		return nil, err
	}
	// With no CRDs there are no policies, and a preview needs none.
	policies, _ := Policies(ctx, e.reader, policy.Namespace)
	e.describe(ctx, policy)
	e.report.WhatIf = e.settingChanges(ctx, named(policies, policy.Name), proposed)

	decisions := make([]*decision, len(records))
	var probes []*probe
	for i, record := range records {
		decisions[i] = e.decide(ctx, policy, record)
		if live || !e.measuredAlike(ctx, decisions[i], named(policies, record.Spec.Policy)) {
			probes = append(probes, &probe{index: i, decision: decisions[i]})
		}
	}
	if len(probes) > 0 && e.cluster.Client == nil {
		return nil, session.Problemf("this preview needs other samples than the saved cluster holds").Fixf("Run it against the cluster itself.")
	}
	if probes = e.measure(ctx, probes); e.failure != nil {
		return nil, e.failure
	}
	for _, p := range probes {
		decisions[p.index] = p.remeasured()
	}
	for i, record := range records {
		e.report.Workloads = append(e.report.Workloads, e.previewed(ctx, record, decisions[i], policies))
	}
	for _, p := range probes {
		if live {
			e.report.Workloads[p.index].Live = p.live()
		}
	}
	return e.finish(ctx), nil
}

// PolicyOf returns a copy of the policy behind a selection, to be edited for a preview.
func (e *Explainer) PolicyOf(ctx context.Context, selection Selection) (*v1alpha1.AttunePolicy, error) {
	policy := e.policyOf(ctx, selection)
	if policy == nil {
		return nil, session.Problemf("there is no policy to start from: %s", text.List(e.report.Skipped, 1))
	}
	return policy.DeepCopy(), nil
}

func named(policies []v1alpha1.AttunePolicy, name string) *v1alpha1.AttunePolicy {
	for i := range policies {
		if policies[i].Name == name {
			return &policies[i]
		}
	}
	return nil
}

// recordsUnder returns the record of each workload that a policy selects, or an
// empty one where the agent has none.
func (e *Explainer) recordsUnder(ctx context.Context, policy *v1alpha1.AttunePolicy, only Target) ([]*v1alpha1.AttuneWorkload, error) {
	targets, err := (&gather.Gatherer{Reader: e.reader}).Targets(ctx, policy)
	if err != nil {
		return nil, e.cluster.Explain(err)
	}
	stored, err := finder{e.reader, policy.Namespace}.records(ctx)
	if err != nil && !gather.Gone(err) {
		e.skip((&gather.ReadError{Action: "list AttuneWorkloads", Err: err}).Error())
	}
	var records []*v1alpha1.AttuneWorkload
	for _, w := range targets {
		if w.Skipped() || only.Kind != nil && (only.Kind.Name != w.Kind || only.Name != w.Name) {
			continue
		}
		record := &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: policy.Namespace, Name: workload.RecordName(w.Kind, w.Name)},
			Spec:       v1alpha1.AttuneWorkloadSpec{Kind: w.Kind, Name: w.Name},
		}
		if i := slices.IndexFunc(stored, func(r v1alpha1.AttuneWorkload) bool { return r.Name == record.Name }); i >= 0 {
			record = &stored[i]
		}
		records = append(records, record)
	}
	if len(records) == 0 {
		return nil, session.Problemf("policy %q would select no such %s in namespace %q", policy.Name, policy.Spec.TargetRef.Kind, policy.Namespace).
			Fixf("Check its targetRef, and -n.")
	}
	return records, nil
}

// measuredAlike reports whether the record's evidence answers the proposed policy's question.
func (e *Explainer) measuredAlike(ctx context.Context, d *decision, today *v1alpha1.AttunePolicy) bool {
	if today == nil || d.Record.Status.Receipt == nil || d.Workload.Value == nil || d.Settings.Value == nil {
		return false
	}
	question := func(s *settings.Settings) string {
		return fmt.Sprint(open.KeyOf(s), usage.Subject{Settings: s, Workload: d.Workload.Value, Pods: d.Pods.Value}.Request())
	}
	return question(e.resolve(ctx, today).Settings) == question(d.Settings.Value)
}

func (e *Explainer) settingChanges(ctx context.Context, today *v1alpha1.AttunePolicy, proposed resolved) *explain.WhatIf {
	whatIf := &explain.WhatIf{New: today == nil, Settings: []explain.SettingChange{}}
	if today == nil {
		return whatIf
	}
	before := e.resolve(ctx, today).list()
	for _, setting := range proposed.list() {
		change := explain.SettingChange{Setting: setting}
		if i := slices.IndexFunc(before, func(s explain.Setting) bool { return s.Field == setting.Field && s.Container == setting.Container }); i >= 0 {
			change.Today = before[i].Value
			before = slices.Delete(before, i, i+1)
		}
		if change.Today != change.Value {
			whatIf.Settings = append(whatIf.Settings, change)
		}
	}
	for _, dropped := range before {
		whatIf.Settings = append(whatIf.Settings, explain.SettingChange{
			Setting: explain.Setting{Container: dropped.Container, Field: dropped.Field}, Today: dropped.Value,
		})
	}
	return whatIf
}

func (e *Explainer) previewed(ctx context.Context, record *v1alpha1.AttuneWorkload, d *decision, policies []v1alpha1.AttunePolicy) explain.Workload {
	status, subject := &d.plan.Status, SubjectOf(record)
	subject.Policy = d.Policy.Name
	w := explain.Workload{
		Recommendation: recommendationOf(subject, status), Receipt: status.Receipt, State: record.Status.State,
		EditAt: e.editAt(ctx, d),
	}
	unchanged := *status
	unchanged.State = record.Status.State
	w.Notes = notesOf(&unchanged, d, e.now)
	if d.whole {
		w.Activity, w.Outlook = outlookOf(status, d)
	} else {
		w.Activity = ""
	}
	if today := &record.Status; record.Spec.Policy != "" {
		w.Today = &explain.Today{Recommendation: recommendationOf(SubjectOf(record), today), Receipt: today.Receipt}
		if today.Receipt != nil {
			w.Replay = replayOf(today.Receipt, nil)
		}
	}
	rivals := []*v1alpha1.AttunePolicy{d.Policy}
	for i := range policies {
		if target := d.Workload.Value; target != nil && policies[i].Name != d.Policy.Name && settings.Matches(&policies[i], target.Kind, target.Name, target.Labels) {
			rivals = append(rivals, &policies[i])
		}
	}
	if winner := settings.Winner(rivals); winner != nil && winner != d.Policy {
		w.Notes = append(w.Notes, explain.Note{Reason: NoteOutranked, Warning: true, Message: fmt.Sprintf(
			"Policy %s would keep this workload. To take it, set a weight above %d.", winner.Name, settings.Weight(winner))})
	}
	return w
}

// UndoPreview returns the change that an annotation on the policy would make the
// agent start, by the agent's own rules. It is empty if that cannot be told.
func (e *Explainer) UndoPreview(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload, request string) (from, to v1alpha1.Sizes, held []v1alpha1.VerdictSummary) {
	asked := policy.DeepCopy()
	metav1.SetMetaDataAnnotation(&asked.ObjectMeta, v1alpha1.AnnotationPrefixUndo+record.Name, request)
	d := e.decide(ctx, asked, record)
	if state := d.plan.Status.State; state.Undo == request && state.Accepted != nil {
		from, to = state.Accepted.Previous, state.Accepted.Sizes
	}
	for _, verdict := range d.plan.Status.Verdicts {
		if d.whole && verdict.Effect == v1alpha1.EffectBlock && verdict.Pods > 0 {
			held = append(held, verdict)
		}
	}
	return from, to, held
}
