package gate

import (
	"cmp"
	"fmt"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

func dataUnusable(j *Judge, _ Action) []v1alpha1.Verdict {
	m := j.s.Measured
	if m == nil || m.State == "" {
		if j.settings == nil || j.settings.Paused {
			// Nothing is measured then, and another gate gives the cause.
			return nil
		}
		return wait(v1alpha1.ReasonInsufficientData, "", "usage has not been read yet", "")
	}
	doctor := "kubectl attune doctor -n " + j.namespace()
	switch m.State {
	case v1alpha1.MeasurementUnavailable:
		return wait(v1alpha1.ReasonMetricsUnavailable, "", cmp.Or(m.Message, "the metrics backend cannot be used"), doctor)
	case v1alpha1.MeasurementStale:
		return wait(v1alpha1.ReasonStaleRecommendation, "", cmp.Or(m.Message, "the newest sample is too old to act on"), doctor)
	case v1alpha1.MeasurementAmbiguous:
		return block(v1alpha1.ReasonAmbiguousMetrics, "", cmp.Or(m.Message, "the samples may belong to another workload"), doctor)
	default:
		return nil
	}
}

// tooLittleData leaves the count to the record's progress, which changes with
// every sample.
func tooLittleData(j *Judge, _ Action) []v1alpha1.Verdict {
	m, progress := j.s.Measured, j.status.Progress
	switch {
	case m == nil:
		return nil
	case m.State == v1alpha1.MeasurementEmpty:
		return wait(v1alpha1.ReasonInsufficientData, "", cmp.Or(m.Message, "the metrics backend has no samples of this workload"),
			"kubectl attune doctor -n "+j.namespace())
	case m.State == v1alpha1.MeasurementFresh && progress.Collected < progress.Required:
		return wait(v1alpha1.ReasonInsufficientData, "", fmt.Sprintf("a container has fewer than the %d samples required", progress.Required),
			"wait, or lower metricsSource.minimumDataPoints")
	default:
		return nil
	}
}

// leastConfidence is what a size needs to reach a new pod unproven.
const leastConfidence = size.One / 2

func lowConfidence(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.status.State.Accepted != nil || j.status.Receipt == nil {
		return nil
	}
	for _, c := range j.status.Receipt.Containers {
		for _, d := range []*v1alpha1.Derivation{c.CPU, c.Memory} {
			if d != nil && size.Ratio(d.Confidence) < leastConfidence {
				return wait(v1alpha1.ReasonLowConfidence, "",
					fmt.Sprintf("the confidence for container %s is below %s, and no resize has proved a size yet", c.Name, leastConfidence),
					"wait for more history, and keep metricsSource.historyWindow at 4d or more")
			}
		}
	}
	return nil
}
