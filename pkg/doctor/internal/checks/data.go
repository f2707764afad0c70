package checks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// measurementFinding splits the agent's message, which is the problem, "; " and the fix.
func measurementFinding(r view.Sized, severity check.Severity) check.Finding {
	m := r.Status.Measurement
	problem, fix, _ := strings.Cut(m.Message, "; ")
	finding := check.Finding{Severity: severity, Object: workloadObject(r.AttuneWorkload), Cause: problem, Fix: fix}
	if fix == "" {
		finding.Fix, finding.Commands = "see the query and its answer", attune("explain", finding.Object)
	}
	return finding
}

var dataFresh = check.Each(view.ActiveRecords, "no running workload's samples are missing or stale", func(r view.Sized, outcome *check.Outcome) {
	m := r.Status.Measurement
	switch {
	case m.State == v1alpha1.MeasurementStale && r.Status.Pods.Total > 0:
		finding := measurementFinding(r, check.Warn)
		finding.Cause = "the data is stale, so nothing is resized: " + finding.Cause
		outcome.Add(finding)
	case m.State == v1alpha1.MeasurementFresh && m.Cause == usage.CauseStale:
		finding := measurementFinding(r, check.Warn)
		finding.Cause = "one resource's data is stale: " + finding.Cause
		outcome.Add(finding)
	case m.Cause == usage.CauseNoSamples && r.Status.Pods.Total > 0:
		if known := verdict.Find(&r.Status, verdict.ReasonNotMeasurable); len(known) > 0 {
			finding := verdictFinding(r, known[0])
			finding.Severity = check.Warn
			outcome.Add(finding)
			return
		}
		object := workloadObject(r.AttuneWorkload)
		outcome.Add(check.Finding{
			Object: object, Cause: "the backend has no samples for the workload's pods, though they run",
			Fix:      "wait a few steps if they are new; otherwise check that their nodes are scraped, and try the query that this shows",
			Commands: attune("explain", object),
		})
	}
})

// dataQuality reports every other flaw that the agent found in an answer.
var dataQuality = check.Each(view.ActiveRecords, "no samples are ambiguous, capped or partial", func(r view.Sized, outcome *check.Outcome) {
	switch m := r.Status.Measurement; {
	case m.State == v1alpha1.MeasurementAmbiguous:
		outcome.Add(measurementFinding(r, check.Fail))
	case m.State != v1alpha1.MeasurementUnavailable && m.Cause != "" && m.Cause != usage.CauseStale && m.Cause != usage.CauseNoSamples:
		outcome.Add(measurementFinding(r, check.Warn))
	}
})

func dataPoints(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := view.ActiveRecords(ctx, v)
	outcome := check.Fine("no workload is waiting for more samples")
	// One command for each policy must do for all of its workloads.
	fewest := map[*view.Policy]int64{}
	var short []view.Sized
	for _, r := range records {
		progress := r.Status.Progress
		if progress.Collected >= progress.Required || (r.Status.Measurement.State != v1alpha1.MeasurementFresh && r.Status.Pods.Total > 0) ||
			r.Status.Measurement.State == "" || r.Status.Measurement.State == v1alpha1.MeasurementUnavailable {
			continue
		}
		short = append(short, r)
		if held := progress.Collected; held > 0 && (fewest[r.Policy] == 0 || held < fewest[r.Policy]) {
			fewest[r.Policy] = held
		}
	}
	for _, r := range short {
		finding := check.Finding{
			Object: workloadObject(r.AttuneWorkload), Detail: progressOf(r),
			Cause: "there is too little data for a recommendation", Fix: "wait, or accept a less certain first answer",
		}
		if held := fewest[r.Policy]; held > 0 {
			finding.Effect = "a request may rise on fewer samples; a decrease still waits for minimumHistory"
			finding.Commands = set(policyObject(r.Policy), "metricsSource.minimumDataPoints", held)
		}
		outcome.Add(finding)
	}
	return outcome, err
}

func progressOf(r view.Sized) string {
	progress, kind := r.Status.Progress, r.Spec.Kind
	held := fmt.Sprintf("%s of %s", text.Count(progress.Collected), text.Plural(progress.Required, "point"))
	switch {
	case kind == v1alpha1.KindJob || kind == v1alpha1.KindCronJob || recommend.OfRuns(r.Status.Receipt):
		return held + ", more with each run"
	case r.Status.Pods.Total == 0:
		return held + ", and no pod runs"
	case r.Policy.Unseen != nil:
		return held
	}
	return held + ", enough in " + text.Duration(time.Duration(progress.Required-progress.Collected)*r.Policy.Settings.Metrics.QueryStep)
}
