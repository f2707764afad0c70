// Package proposal turns advice into what is published: the values that a
// repository should get, a pull request's text, and a ConfigMap's data.
package proposal

import (
	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Subject is a record with the facts about its workload.
type Subject struct {
	*snapshot.Snapshot

	// Advice is nil until Advise, and after it for a record with no suggestion or no workload.
	Advice *advice.Advice

	// before holds the rows that ByPool lists before this one for the same workload.
	before []Subject
}

// IDOf identifies a record's workload.
func IDOf(record *v1alpha1.AttuneWorkload) edit.Workload {
	return edit.Workload{Kind: record.Spec.Kind, Namespace: record.Namespace, Name: record.Spec.Name}
}

// ID identifies the workload.
func (s Subject) ID() edit.Workload { return IDOf(s.Record) }

// Advise returns the subject with the advice for one destination.
func (s Subject) Advise(options advice.Options) Subject {
	if s.Workload.Value != nil && advice.Suggests(&s.Record.Status) {
		s.Advice = decide.Advise(s.Snapshot, options)
	}
	return s
}

// Current reports whether the record has a suggestion that rests on fresh data
// and on the policy as it is now. The agent publishes nothing from any other.
func (s Subject) Current(policy *v1alpha1.AttunePolicy) bool {
	status := &s.Record.Status
	return s.Workload.Value != nil && status.Measurement.State == v1alpha1.MeasurementFresh && status.PolicyGeneration == policy.Generation &&
		advice.Suggests(status)
}

// Changed keeps the values of to that are worth writing over from, and zeroes
// the rest. A limit that moves takes its request along, which the template may
// have left to follow it.
func Changed(from, to v1alpha1.Size, minChange size.Ratio) v1alpha1.Size {
	var changed v1alpha1.Size
	for _, r := range size.Resources {
		moved := func(f edit.Field, share size.Ratio) bool {
			return f.Of(to, r) > 0 && edit.Differs(f.Of(from, r), f.Of(to, r), share)
		}
		switch {
		case !moved(edit.Request, minChange) && !moved(edit.Limit, minChange):
		case moved(edit.Limit, 0):
			changed = changed.With(r, to.Request(r), to.Limit(r))
		default:
			changed = changed.With(r, to.Request(r), 0)
		}
	}
	return changed
}

// below picks the moves that are less than a share of the template's value.
func below(minChange size.Ratio) func(from, to v1alpha1.Size) bool {
	return func(from, to v1alpha1.Size) bool { return Changed(from, to, minChange) == v1alpha1.Size{} }
}

// toWrite returns the advised values that differ from the template's.
func (s Subject) toWrite() v1alpha1.Sizes {
	sizes := v1alpha1.Sizes{}
	for _, c := range s.Advice.Changes() {
		if changed := Changed(s.Advice.From[c.Container], c.To, 0); changed != (v1alpha1.Size{}) {
			sizes[c.Container] = changed
		}
	}
	if pod, grows := s.Advice.PodChange(); grows && len(sizes) > 0 {
		sizes[edit.PodLevel] = Changed(pod.From, pod.To, 0)
	}
	return sizes
}

// Drift is how a policy's templates differ from their advice, as far as the cluster shows.
type Drift struct {
	// Subjects holds those with a current suggestion, and Unknown names the others.
	Subjects []Subject
	Unknown  []edit.Workload
	Targets  []edit.Target
}

// DriftOf compares the templates of a policy that has pull requests on.
func DriftOf(policy *v1alpha1.AttunePolicy, pr *settings.PullRequest, subjects []Subject) Drift {
	var drift Drift
	quotas := advice.Quotas{}
	for _, s := range subjects {
		// One that is scaled to zero may be back within minutes, and its request should not come and go.
		if !s.Current(policy) || s.Workload.Value.Replicas == 0 && !s.Workload.Value.Batch {
			drift.Unknown = append(drift.Unknown, s.ID())
			continue
		}
		s = s.Advise(advice.Options{Quotas: quotas, Skips: below(pr.MinChange)})
		drift.Subjects = append(drift.Subjects, s)
		if sizes := s.toWrite(); len(sizes) > 0 {
			drift.Targets = append(drift.Targets, edit.Target{Workload: s.ID(), Sizes: sizes})
		}
	}
	return drift
}

// Holds lists, a line each, what the gates keep from some subjects' templates.
func Holds(subjects []Subject) (lines []string) {
	for _, s := range subjects {
		for _, line := range s.holds() {
			lines = append(lines, s.Workload.Value.String()+" "+line)
		}
	}
	return lines
}

func (s Subject) holds() (lines []string) {
	for _, h := range s.Advice.Held {
		lines = append(lines, h.Describe()+" is held ("+string(h.Verdicts[0].Reason)+"): "+h.Verdicts[0].Message)
	}
	return lines
}
