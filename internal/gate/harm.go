package gate

import (
	"fmt"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
)

// harmedBefore holds a decrease for a while after harm, and for good one that ends at or
// below the size that did it.
func harmedBefore(j *Judge, m Move) verdict.List {
	for _, h := range j.d.State.HarmedSizes {
		switch {
		case h.Container != m.Container || h.Resource != m.Resource:
		case !sparse.Lowers(m.Before, m.Size, m.Resource) || !plan.IsBelow(m.Size, j.d.State.Original[m.Container], m.Resource):
		case plan.Repeats(h, m.Size):
			fix := j.d.Attune(fmt.Sprintf("Raise %[1]s.overhead or %[1]s.minAllowed. Only if the workload now needs less", m.Resource), "resume")
			fix.Effect, fix.Commands[0] = "Every size that harmed this workload may be tried again.", append(fix.Commands[0], "--retry-harmed")
			message := plan.Harmed(h) + " That size and smaller ones are not tried again."
			if h.Needed > max(h.Request, h.Limit) {
				message += " Nor is less than " + size.Format(h.Resource, h.Needed) + ", which its usage then called for."
			}
			return verdict.Block(verdict.ReasonHeldAfterHarm, message).Fix(fix)
		case j.d.Holding(h):
			return verdict.Wait(verdict.ReasonHeldAfterHarm, fmt.Sprintf("After harm (%s), the %s of container %s stays at its original size for two days.", h.Harm, h.Resource, h.Container)).
				Until(h.At.Add(plan.PutBackHold))
		}
	}
	return nil
}
