package checks

import (
	"context"

	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// withoutEmptyPasses skips the checks on resizes that find nothing where there
// is no agent to resize. They still run, since a removed agent can leave faults
// behind, and a user who may not look for the agent keeps their results.
func withoutEmptyPasses(list []check.Check) []check.Check {
	for i, c := range list {
		if c.Group != groupResizes {
			continue
		}
		list[i].Run = func(ctx context.Context, v *view.View) (check.Outcome, error) {
			outcome, err := c.Run(ctx, v)
			if err == nil && len(outcome.Findings) == 0 && outcome.Skipped == "" && noAgent(ctx, v) {
				return check.Skip("there is no agent"), nil
			}
			return outcome, err
		}
	}
	return list
}

func noAgent(ctx context.Context, v *view.View) bool {
	agents, err := view.Agents(ctx, v)
	return err == nil && len(agents) == 0
}
