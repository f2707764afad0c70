package checks

import (
	"context"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func memoryLimitFloor(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := v.Sized(ctx)
	outcome := check.Fine("no policy calls for a memory limit too close to the peak usage")
	for _, r := range records {
		for _, c := range r.Status.Containers {
			for _, a := range c.Adjustments {
				if a.Reason != v1alpha1.ReasonMemoryLimitUsageFloor {
					continue
				}
				object := workloadObject(r.AttuneWorkload)
				outcome.Add(check.Finding{
					Object: object, Detail: "container " + c.Name,
					Cause:    "the policy calls for a memory limit too close to the peak usage, so the agent keeps it higher",
					Fix:      "raise memory.overhead, memory.percentile or memory.maxAllowed; see which step sets the size",
					Commands: []string{attune("explain", object)},
				})
			}
		}
	}
	return outcome, err
}
