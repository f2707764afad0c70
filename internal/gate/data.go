package gate

import (
	"cmp"
	"fmt"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

func dataUnusable(j *Judge, _ plan.Action) verdict.List {
	m := j.s.Measured
	if m == nil || m.State == "" {
		if j.settings == nil || j.settings.Paused {
			// Nothing is measured then, and another gate gives the cause.
			return nil
		}
		return verdict.Wait(v1alpha1.ReasonInsufficientData, "usage has not been read yet")
	}
	doctor := j.doctor("")
	switch m.State {
	case v1alpha1.MeasurementUnavailable:
		return verdict.Wait(v1alpha1.ReasonMetricsUnavailable, cmp.Or(m.Message, "the metrics backend cannot be used")).Fix(doctor)
	case v1alpha1.MeasurementStale:
		return verdict.Wait(v1alpha1.ReasonStaleRecommendation, cmp.Or(m.Message, "the newest sample is too old to act on")).Fix(doctor)
	case v1alpha1.MeasurementAmbiguous:
		return verdict.Block(v1alpha1.ReasonAmbiguousMetrics, cmp.Or(m.Message, "the samples may belong to another workload")).Fix(doctor)
	default:
		return nil
	}
}

// tooLittleData does not give the count, which changes with every sample.
func tooLittleData(j *Judge, _ plan.Action) verdict.List {
	m, progress := j.s.Measured, j.progress()
	switch {
	case m == nil:
		return nil
	case m.State == v1alpha1.MeasurementFresh && j.d.Receipt != nil && len(j.d.Receipt.Containers) == 0:
		return verdict.Wait(v1alpha1.ReasonInsufficientData, "every container is excluded, so no usage counts").
			Advise("take one out of excludedContainers, or set excludeKnownSidecars to false")
	case m.State == v1alpha1.MeasurementEmpty:
		return verdict.Wait(v1alpha1.ReasonInsufficientData, cmp.Or(m.Message, "the metrics backend has no samples of this workload")).
			Fix(j.doctor(""))
	case m.State == v1alpha1.MeasurementFresh && progress.Collected < progress.Required:
		return verdict.Wait(v1alpha1.ReasonInsufficientData, fmt.Sprintf("a container has fewer than the %d samples required", progress.Required)).
			Advise("wait, or lower metricsSource.minimumDataPoints")
	default:
		return nil
	}
}

// minConfidence is what a size needs to reach a new pod unproven.
const minConfidence = size.One / 2

func lowConfidence(j *Judge, _ plan.Action) verdict.List {
	if j.d.State.Accepted != nil || j.d.Receipt == nil {
		return nil
	}
	for _, c := range j.d.Receipt.Containers {
		for _, d := range []*v1alpha1.Derivation{c.CPU, c.Memory} {
			if d != nil && size.Ratio(d.Confidence) < minConfidence {
				advice := "wait for more history, and keep metricsSource.historyWindow at 4d or more"
				if d.Parameters.FullConfidenceRuns > 0 {
					advice = "wait for runs on three days, and keep metricsSource.historyWindow long enough to hold them"
				}
				return verdict.Wait(v1alpha1.ReasonLowConfidence,
					fmt.Sprintf("the confidence for container %s is below %s, and no resize has proved a size yet", c.Name, minConfidence)).
					Advise(advice)
			}
		}
	}
	return nil
}
