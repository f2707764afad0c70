package gate

import (
	"fmt"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates keep a template write from breaking a rollout, and report one that is broken.

func stopsEveryPod(j *Judge, _ *write) verdict.List {
	if !j.workload.StopsEveryPod() {
		return nil
	}
	advice := "add a replica, or lower maxUnavailable"
	if j.workload.Kind == v1alpha1.KindDeployment {
		advice = "use the strategy RollingUpdate with a maxUnavailable below the replicas"
	}
	return verdict.Block(verdict.ReasonRolloutStopsAllPods, "writing the pod template would start a rollout that stops every pod at once").On(j.workload.String()).
		Fix(j.d.Attune(advice+", or put the size in the template at a time that suits you", "diff"))
}

func rolloutStalled(j *Judge, _ plan.Action) verdict.List {
	var message string
	switch w := j.workload; {
	case w == nil:
		return nil
	case w.CannotCreate != "":
		message = "its controller cannot create pods: " + text.Shorten(text.Clean(w.CannotCreate), plan.MaxMessage)
	case w.PastDeadline && w.Rollout != "":
		message = "its rollout has made no progress within progressDeadlineSeconds"
	default:
		return nil
	}
	return verdict.Block(verdict.ReasonRolloutStalled, message).On(j.workload.String()).Fix(j.kubectl("find what keeps its pods from starting", "", "describe", j.target()))
}

// restoredHold is how long the template is left alone after no pod could be created from it.
const restoredHold = 24 * time.Hour

func templateRestored(j *Judge, _ plan.Action) verdict.List {
	write := j.d.State.TemplateWrite
	if !j.sizing() || j.settings.Update.TemplatePersistence == "" || write == nil || !write.Restore || write.StalledSince == nil ||
		write.Done && sparse.ContainsAll(j.d.State.Template, write.From) {
		return nil
	}
	message := fmt.Sprintf("No pod could be created from the written template (%s), so it was restored. %s", sparse.Describe(write.To, write.From), plan.Sentence(write.Stall))
	verdicts := verdict.Warn(verdict.ReasonTemplateRestored, message)
	if until := write.StalledSince.Add(restoredHold); until.After(j.d.Now) {
		verdicts = verdict.Block(verdict.ReasonTemplateRestored, message).Until(until)
	}
	return verdicts.On(j.workload.String()).Advise("Keep minAllowed and maxAllowed within what the cluster's rules allow a new pod. The next size is written a day later at the earliest.")
}
