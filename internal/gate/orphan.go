package gate

import (
	"cmp"
	"fmt"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// orphaned holds all new work while no policy has the workload, and says when its record goes.
func orphaned(j *Judge, _ plan.Action) verdict.List {
	if !j.s.Orphaned {
		return nil
	}
	o, former := cmp.Or(j.d.State.Orphan, &v1alpha1.Orphan{}), cmp.Or(j.d.Ref.Policy, j.d.Ref.FormerPolicy)
	lost := fmt.Sprintf("Policy %s no longer sizes the workload", former)
	if j.workload != nil && j.workload.Skipped() {
		lost = "The workload has " + v1alpha1.AnnotationSkip + "=true"
	}
	if o.Until == nil {
		return verdict.Block(v1alpha1.ReasonOrphaned, lost+", but it still has sizes that the agent gave it. They are watched for harm, and nothing is lowered. "+
			"The record goes 30 days after the pods are back at their original size.").Fix(j.d.UndoToOriginal(j.wayBack()))
	}
	state := lost + ", and the agent never changed its pods."
	if o.AbsentSince != nil {
		state = "The workload is gone."
	} else if o.Changed {
		state = lost + ", and its pods are back at their original size."
	}
	return verdict.Wait(v1alpha1.ReasonOrphaned, fmt.Sprintf("%s The record is kept for a later policy until %s.", state, clock(o.Until.Time))).Until(o.Until.Time)
}

func (j *Judge) wayBack() string {
	step := "replace the pods"
	if j.workload != nil && j.workload.Annotations[v1alpha1.AnnotationOriginalSize] != "" {
		step = "give the pod template the original size from the annotation " + v1alpha1.AnnotationOriginalSize
	}
	return "To go on, let a policy select the workload. To go back, " + step + ", or"
}

// clock gives a time with its year, so that a message stays the same from day to day.
func clock(t time.Time) string { return text.Clock(t, time.Time{}) }
