// Package verdict builds verdicts and their fixes, and holds the catalogue of
// reasons.
package verdict

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// List is what a gate or a step has to say. The constructors return a list of
// one, and the methods that set a field set it on each.
type List []v1alpha1.Verdict

// Block holds an action until someone acts.
func Block(reason v1alpha1.Reason, message string) List {
	return List{{Effect: v1alpha1.EffectBlock, Reason: reason, Message: message}}
}

// Wait holds an action until something ends by itself.
func Wait(reason v1alpha1.Reason, message string) List {
	return List{{Effect: v1alpha1.EffectWait, Reason: reason, Message: message}}
}

// Warn lets an action go ahead.
func Warn(reason v1alpha1.Reason, message string) List {
	return List{{Effect: v1alpha1.EffectWarn, Reason: reason, Message: message}}
}

// On names the object at fault, as Kind/name.
func (l List) On(object string) List {
	for i := range l {
		l[i].Object = object
	}
	return l
}

// Until says when a wait ends, rounded up to the second that a record can
// store. The zero time means that the end is not known.
func (l List) Until(end time.Time) List {
	for i := range l {
		if !end.IsZero() {
			l[i].Until = new(metav1.NewTime(end.Add(time.Second - 1).Truncate(time.Second).UTC()))
		}
	}
	return l
}

// Fix says what would lift the verdict.
func (l List) Fix(fix Fix) List {
	for i := range l {
		if l[i].Fix = Render(fix, nil); len(fix.Commands) > 0 {
			l[i].Remedy = &fix
		}
	}
	return l
}

// Advise is Fix for advice that has no command.
func (l List) Advise(text string) List { return l.Fix(Fix{Text: text}) }

// Allows reports whether the verdicts are warnings at most.
func (l List) Allows() bool {
	return !slices.ContainsFunc(l, func(v v1alpha1.Verdict) bool { return v.Effect != v1alpha1.EffectWarn })
}

// FirstHold returns the first verdict that is no warning. There must be one.
func (l List) FirstHold() v1alpha1.Verdict {
	return l[slices.IndexFunc(l, func(v v1alpha1.Verdict) bool { return v.Effect != v1alpha1.EffectWarn })]
}

// Without returns the verdicts that have another reason.
func (l List) Without(reason v1alpha1.Reason) List {
	return slices.DeleteFunc(slices.Clone(l), func(v v1alpha1.Verdict) bool { return v.Reason == reason })
}

// AllowsInTurn reports whether an action only has to wait for its turn, if at all.
func (l List) AllowsInTurn() bool {
	return !slices.ContainsFunc(l, func(v v1alpha1.Verdict) bool {
		return v.Effect == v1alpha1.EffectBlock || v.Effect == v1alpha1.EffectWait && !Lookup(v.Reason).Queues
	})
}

// Lasting returns the verdicts that will not end by themselves, for showing what would
// hold an action that nobody proposes yet.
func (l List) Lasting() List {
	return slices.DeleteFunc(slices.Clone(l), func(v v1alpha1.Verdict) bool { return v.Effect == v1alpha1.EffectWait })
}

// Has reports whether a verdict has the reason.
func (l List) Has(reason v1alpha1.Reason) bool {
	return slices.ContainsFunc(l, func(v v1alpha1.Verdict) bool { return v.Reason == reason })
}

// Find returns the verdicts of a status that have the reason.
func Find(status *v1alpha1.AttuneWorkloadStatus, reason v1alpha1.Reason) (found []v1alpha1.VerdictSummary) {
	for _, v := range status.Verdicts {
		if v.Reason == reason {
			found = append(found, v)
		}
	}
	return found
}
