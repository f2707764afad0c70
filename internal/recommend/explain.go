package recommend

import (
	"fmt"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Gap says what holds a derivation's next size apart from its target, as a
// clause that names the setting. It is empty if they are equal.
func Gap(r size.Resource, d *v1alpha1.Derivation) string {
	switch d.Restraint {
	case v1alpha1.RestraintMinChange:
		return fmt.Sprintf("the target is within %s of the present request, which is not worth a resize",
			formatPercent(int64(minChange)))
	case v1alpha1.RestraintSmallGain:
		return "the present request costs too little more, in price plus risk, to be worth a resize"
	case v1alpha1.RestraintMaxIncrease:
		return fmt.Sprintf("one step adds at most %s (%s.maxIncreasePercent or maxChangePercent)",
			formatPercent(d.Parameters.MaxIncrease), r)
	case v1alpha1.RestraintMaxDecrease:
		return fmt.Sprintf("one step takes off at most %s (%s.maxDecreasePercent or maxChangePercent)",
			formatPercent(d.Parameters.MaxDecrease), r)
	case v1alpha1.RestraintNoDecrease:
		if d.RisenFrom > 0 {
			return fmt.Sprintf("%s.allowDecrease is false, so only the agent's own rise above %s is taken back", r, size.Format(r, d.RisenFrom))
		}
		return fmt.Sprintf("%s.allowDecrease is false", r)
	case v1alpha1.RestraintLatestUsage:
		return "usage is above the target now, so a request that low would have to go back up at once"
	case v1alpha1.RestraintFirstWeek:
		return fmt.Sprintf("the request stays at half of the original %s or more until usage covers six days, six runs of a Job or "+
			"the whole window, or the agent has watched for a week (metricsSource.minimumHistory: 0s lifts this)", size.Format(r, d.Original))
	case v1alpha1.RestraintConfidenceMargin:
		return fmt.Sprintf("%s.allowDecrease is false, so the margin for a short history is left out of a rise", r)
	case v1alpha1.RestraintHold:
		return "no decrease: " + text.Join(d.Holds, "; also, ", DescribeHold)
	}
	return string(d.Restraint)
}

// Explanation summarizes a container's derivations for a policy's status. It is
// nil if there are none.
func Explanation(c v1alpha1.ContainerReceipt) *v1alpha1.Explanation {
	if c.CPU == nil && c.Memory == nil {
		return nil
	}
	return &v1alpha1.Explanation{CPU: explainResource(size.CPU, c.CPU), Memory: explainResource(size.Memory, c.Memory)}
}

func explainResource(r size.Resource, d *v1alpha1.Derivation) *v1alpha1.ResourceExplanation {
	if d == nil {
		return nil
	}
	quantity := func(amount int64) v1alpha1.Quantity { return v1alpha1.Quantity(size.Format(r, amount)) }
	e := &v1alpha1.ResourceExplanation{
		AfterBounds:         quantity(d.Target),
		ChangeFilterApplied: string(d.Restraint),
		AfterChangeFilter:   quantity(d.Next),
		Final:               quantity(d.Next),
	}
	var adjustments []string
	for _, s := range d.Steps {
		after, factor := quantity(s.After), v1alpha1.Decimal(formatRatio(max(s.Factor, 0)))
		switch s.Name {
		case v1alpha1.StepPercentile:
			e.RawPercentile = after
		case v1alpha1.StepSurge, v1alpha1.StepAdaptive, v1alpha1.StepVPATarget, v1alpha1.StepFromCPU:
			e.RawPercentile = after
			adjustments = append(adjustments, string(s.Name)+": "+s.Note)
		case v1alpha1.StepOverhead:
			e.AfterOverhead = after
		case v1alpha1.StepBurst:
			e.BurstFactor, e.AfterBurst = factor, after
		case v1alpha1.StepConfidence:
			e.ConfidenceFactor, e.AfterConfidence = factor, after
		case v1alpha1.StepBounds:
			if d.Bound == v1alpha1.BoundOOMFloor {
				adjustments = append(adjustments, "oomBump: "+s.Note)
			} else {
				e.BoundsApplied = string(d.Bound)
			}
		case v1alpha1.StepBackUp:
			adjustments = append(adjustments, string(s.Name)+": "+s.Note)
		case v1alpha1.StepChangeFilter:
			if d.Restraint == v1alpha1.RestraintNoDecrease || d.Restraint == v1alpha1.RestraintHold ||
				d.Restraint == v1alpha1.RestraintConfidenceMargin || d.Restraint == v1alpha1.RestraintFirstWeek {
				adjustments = append(adjustments, s.Note)
			}
		}
	}
	e.FinalAdjustment = strings.Join(adjustments, "; ")
	return e
}
