package checks

import (
	"context"
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const requestResource = "attunerequests"

// undoFinished reports what an undo has yet to take back, and a cluster in which none can be asked for.
func undoFinished(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := v.Records(ctx)
	outcome := check.Fine("no undo is unfinished")
	if served, unread := v.Served(ctx, v1alpha1.GroupVersion); unread == nil && !served[requestResource].Served {
		outcome.Add(check.Finding{
			Cause: "there is no CRD for " + requestResource + ", so a workload can be paused or undone only through an AttunePolicy",
			Fix:   "apply the CRDs from a checkout of the release", Commands: applyCRDs, Effect: crdsApplied,
		})
	}
	for _, record := range records {
		progress := record.Status.Undo
		if progress == nil {
			continue
		}
		var reported []string
		for _, left := range progress.Left {
			if slices.Contains(reported, left.Why.Message) {
				continue
			}
			reported = append(reported, left.Why.Message)
			var objects []string
			for _, alike := range progress.Left {
				if alike.Why.Message == left.Why.Message {
					objects = append(objects, strings.ToLower(alike.Object))
				}
			}
			finding := verdictFinding(view.Sized{AttuneWorkload: record}, v1alpha1.VerdictSummary{Verdict: left.Why})
			finding.Cause, finding.Detail = "an undo is not finished: "+finding.Cause, text.List(objects, maxPodsNamed)
			if left.NeedsNewPod && !progress.Recreate {
				finding.Fix, finding.Effect = "replace the pods that cannot go back in place", "they are evicted, one at a time and within their PodDisruptionBudgets"
				finding.Commands = attune("undo", finding.Object, "--recreate")
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}

// paused reports the policies and the workloads that someone has paused.
func paused(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome, err := pausedPolicies(ctx, v)
	if err != nil {
		return outcome, err
	}
	records, err := view.ActiveRecords(ctx, v)
	for _, r := range records {
		if object := workloadObject(r.AttuneWorkload); r.Status.State.Paused {
			outcome.Add(check.Finding{
				Object: object, Cause: "the workload is paused, so it is not resized", Effect: "changes start if its policy resizes, and any undo ends",
				Fix: "when the time has come, resume it", Commands: attune("resume", object),
			})
		}
	}
	return outcome, err
}
