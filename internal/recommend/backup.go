package recommend

import (
	"fmt"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// BackUpHold is how long a request that went back up is not lowered, so that it
// does not flap. By then the percentiles show the usage, if it lasted.
const BackUpHold = 48 * time.Hour

// ceiling is the most that a request goes back up to.
func (c *chain) ceiling() int64 {
	if c.MaxAllowed > 0 {
		return min(c.original, c.MaxAllowed)
	}
	return c.original
}

// outgrows reports whether usage has stayed above a request that is below the original.
func (c *chain) outgrows(request int64) bool {
	return request > 0 && request < c.ceiling() && c.usage != nil && c.usage.Latest != nil && c.usage.Latest.Low > request
}

// latestNeed is the request that the latest usage calls for.
func (c *chain) latestNeed() int64 {
	return size.RoundUp(c.resource, (size.One + max(size.Ratio(c.Overhead), minChange)).Of(c.usage.Latest.High))
}

// backUp raises the target to what the latest usage calls for, as far as the original.
// The window's percentiles would take hours to show it.
func backUp(c *chain) v1alpha1.Step {
	latest := min(c.usage.Latest.High, size.Max)
	c.out.BackUp = min(max(c.latestNeed(), c.lasting), c.ceiling())
	if c.out.BackUp > c.out.Target {
		c.out.Target, c.out.Bound = c.out.BackUp, ""
	}
	c.lasting = max(c.lasting, c.out.BackUp)
	return v1alpha1.Step{Name: v1alpha1.StepBackUp, After: c.out.Target, Note: fmt.Sprintf(
		"usage of %s is above the lowered %s: back to %s at once", c.format(latest), size.Format(c.resource, c.baseline), size.Format(c.resource, c.out.BackUp))}
}

// Outgrown reports whether a receipt's latest usage would send some request back up.
func Outgrown(receipt *v1alpha1.Receipt, container string, r size.Resource, request int64) bool {
	d := receipt.Derivation(container, r)
	return d != nil && (&chain{resource: r, request: requestIn(d), usage: UsageOf(&receipt.Evidence, container, r)}).outgrows(request)
}
