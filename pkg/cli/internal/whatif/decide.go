package whatif

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// pair is one workload today and after the edit. A side is nil where it has no policy.
type pair struct {
	today, after *snapshot.Snapshot
	settings     []explain.SettingChange
	// query is set if the stored evidence does not serve.
	query bool
}

func (e *edit) compare(ctx context.Context, records []v1alpha1.AttuneWorkload) (*Outcome, error) {
	var pairs []*pair
	for i := range records {
		p, err := e.pair(ctx, &records[i])
		if err != nil {
			return nil, err
		}
		if p.today != nil || p.after != nil {
			pairs = append(pairs, p.byPool()...)
		}
	}
	queries := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return !p.query })
	if err := e.measure(ctx, queries); err != nil {
		return nil, err
	}
	outcome, sides := &Outcome{Engine: e.after}, make([]Sides, len(pairs))
	for i, p := range pairs {
		// Today is decided again too, so that only the edit makes the difference.
		reached := p.today != p.after
		sides[i].Settings = p.settings
		if p.today != nil {
			sides[i].Before = e.side(p.today, reached)
		}
		if sides[i].After = sides[i].Before; reached {
			sides[i].After = nil
		}
		if p.after == nil {
			continue
		}
		if reached {
			sides[i].After = e.side(p.after, true)
		}
		sides[i].Receipt = p.after.Record.Status.Receipt
		if !p.after.Record.OfPool() {
			outcome.Subjects = append(outcome.Subjects, proposal.Subject{Snapshot: p.after})
		}
	}
	e.after.Skip(e.today.Skipped...)
	outcome.Preview = Compare(sides)
	outcome.Preview.Queried, outcome.Preview.Skipped = len(queries), e.after.Skipped
	return outcome, nil
}

// pair gives a workload that the edit does not reach the same snapshot on both sides.
func (e *edit) pair(ctx context.Context, record *v1alpha1.AttuneWorkload) (*pair, error) {
	p, was := &pair{}, e.today.SettingsOf(ctx, record)
	facts := e.today.Subject(ctx, record, was).Snapshot
	if facts.Workload.Value == nil {
		if !facts.Workload.Known() {
			e.today.Skip(facts.Workload.Why())
		}
		return p, nil
	}
	facts.Measured = snapshot.Stored(record)
	if stored, _ := e.today.Gatherer.PolicyOf(ctx, record); stored != nil {
		p.today = facts
		facts.SetPolicy(stored)
	}
	policy, is := e.winner(ctx, facts.Workload.Value, record.Spec.Policy)
	if policy == nil {
		return p, nil
	} else if is.Invalid != nil && was.Invalid == nil {
		return nil, invalid(policy, is)
	}
	if p.today != nil {
		key := [2]client.ObjectKey{{Namespace: record.Namespace, Name: record.Spec.Policy}, client.ObjectKeyFromObject(policy)}
		if _, known := e.changes[key]; !known {
			e.changes[key] = SettingChanges(was, is)
		}
		if p.settings = e.changes[key]; is.Invalid != nil || was.Invalid == nil && reflect.DeepEqual(was.Settings, is.Settings) {
			p.after, p.settings = p.today, nil
			return p, nil
		}
	}
	after, moved := *facts, *record
	moved.Spec.Policy, after.Record, after.Settings = policy.Name, &moved, snapshot.Known(is.Settings)
	after.SetPolicy(policy)
	p.after, p.query = &after, p.today == nil || facts.Measured == nil || !preview.SameQuestion(was.Settings, is.Settings, facts)
	return p, nil
}

func (e *edit) measure(ctx context.Context, pairs []*pair) (failure error) {
	if len(pairs) == 0 {
		return nil
	} else if e.Cluster.Client == nil {
		return session.Problemf("this preview needs other samples than the saved cluster holds").Fixf("Run it against the cluster itself.")
	}
	subjects, largest := make([]usage.Subject, len(pairs)), e.today.Gatherer.LargestNode(ctx)
	for i, p := range pairs {
		w := p.after.Workload.Value
		subjects[i] = gather.InPool(usage.Subject{
			Settings: p.after.Settings.Value, Workload: w, PodNames: e.today.Gatherer.PodNames(ctx, w),
			Pods: p.after.Pods.Value, Raises: p.after.Record.Status.State.Raises, LargestNode: largest,
		}, p.after)
	}
	open.MeasureEach(ctx, e.after.Now, subjects, e.after.Metrics, func(i int, result open.Result) {
		if result.Err != nil {
			failure = cmp.Or(failure, preview.Unreachable(subjects[i].Settings, result.Err))
		}
		after := pairs[i].after
		after.Measured, after.Record.Status.Receipt = &snapshot.Measured{Measurement: result.Measurement, Evidence: result.Evidence}, nil
		// These samples do not rest on the agent.
		after.Advising.SilentSince = time.Time{}
	})
	return failure
}

// side returns a snapshot's recommendation. With again, its record first gets the status of one more pass.
func (e *edit) side(s *snapshot.Snapshot, again bool) *explain.Recommendation {
	if again {
		status := decide.Decide(s).Status
		if !s.Record.OfPool() {
			// A pool's is a copy already, which its main record reads.
			s.Record = new(*s.Record)
		}
		s.Record.Status = status
	}
	if len(s.Records.Partitions()) > 0 && !s.Record.OfPool() {
		// Its pools are the rows.
		return nil
	}
	return new(summary.Previewed(summary.Advised(proposal.Subject{Snapshot: s}.Advise(advice.Options{}), e.Cluster.Connection)))
}

// SettingChanges lists the values that differ, for display.
func SettingChanges(today, proposed preview.Resolved) []explain.SettingChange {
	changes, before := []explain.SettingChange{}, today.Listed()
	for _, setting := range proposed.Listed() {
		change := explain.SettingChange{Setting: setting}
		if i := slices.IndexFunc(before, func(s explain.Setting) bool { return s.Field == setting.Field && s.Container == setting.Container }); i >= 0 {
			change.Today = before[i].Value
			before = slices.Delete(before, i, i+1)
		}
		if change.Today != change.Value {
			changes = append(changes, change)
		}
	}
	for _, dropped := range before {
		changes = append(changes, explain.SettingChange{Setting: explain.Setting{Container: dropped.Container, Field: dropped.Field}, Today: dropped.Value})
	}
	return changes
}
