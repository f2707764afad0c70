package recommend

import (
	"cmp"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// minChange is the smallest change that is worth a resize.
const minChange = 10 * size.Percent

// Significant reports whether a change passes the 10% filter.
func Significant(from, to int64) bool {
	return from != to && max(to-from, from-to) >= minChange.Of(from)
}

// clamp applies the floors and then the ceiling, which wins over both.
func (c *chain) clamp(amount int64) (int64, v1alpha1.Bound) {
	var bound v1alpha1.Bound
	// A request of zero would mean no request.
	if floor := max(c.MinAllowed, size.Unit(c.resource)); amount < floor {
		amount, bound = floor, v1alpha1.BoundMin
	}
	if amount < c.oomFloor {
		amount, bound = c.oomFloor, v1alpha1.BoundOOMFloor
	}
	if c.MaxAllowed > 0 && amount > c.MaxAllowed {
		amount, bound = c.MaxAllowed, v1alpha1.BoundMax
	}
	return amount, bound
}

var boundNotes = map[v1alpha1.Bound]string{
	"":                     "within bounds",
	v1alpha1.BoundMin:      "raised to minAllowed",
	v1alpha1.BoundOOMFloor: "raised to the OOM floor",
	v1alpha1.BoundMax:      "lowered to maxAllowed",
}

func bounds(c *chain) v1alpha1.Step {
	if c.lasting == 0 {
		c.lasting = c.rounded()
	}
	c.lasting, _ = c.clamp(c.lasting)
	c.out.Target, c.out.Bound = c.clamp(c.rounded())
	return v1alpha1.Step{Name: v1alpha1.StepBounds, After: c.out.Target, Note: boundNotes[c.out.Bound]}
}

func changeFilter(c *chain) v1alpha1.Step {
	c.out.Uncapped, c.out.Restraint = c.worthwhile()
	c.out.Uncapped = max(c.out.Uncapped, c.out.BackUp)
	c.out.Next = max(c.capped(c.out.Uncapped), c.out.BackUp)
	switch {
	case c.out.Next < c.out.Uncapped:
		c.out.Restraint = v1alpha1.RestraintMaxIncrease
	case c.out.Next > c.out.Uncapped:
		c.out.Restraint = v1alpha1.RestraintMaxDecrease
	case c.out.Next == c.out.Target:
		c.out.Restraint = ""
	}
	return v1alpha1.Step{Name: v1alpha1.StepChangeFilter, After: c.out.Next, Note: filterNote(c.resource, &c.out)}
}

// worthwhile returns the request to move to, before the cap on a step.
func (c *chain) worthwhile() (want int64, restraint v1alpha1.Restraint) {
	want = c.out.Target
	switch {
	case c.baseline <= 0:
		return want, ""
	case want < c.baseline:
		if want, restraint = c.lowest(); want == c.baseline {
			return want, restraint
		}
	case want > c.baseline && !c.AllowDecrease && c.lasting < want:
		want, restraint = max(c.lasting, c.baseline), v1alpha1.RestraintConfidenceMargin
	}
	if _, outside := c.clamp(c.baseline); outside != "" || c.tooLittle(want) == "" {
		return want, restraint
	}
	return c.baseline, cmp.Or(c.tooLittle(c.out.Target), restraint)
}

// lowest returns how far the request may fall towards a lower target, and the rule
// that stops it there.
func (c *chain) lowest() (want int64, restraint v1alpha1.Restraint) {
	switch {
	case !c.AllowDecrease && c.risenFrom <= 0:
		return c.baseline, v1alpha1.RestraintNoDecrease
	case len(c.out.Holds) > 0:
		return c.baseline, v1alpha1.RestraintHold
	}
	want = c.out.Target
	floor := func(least int64, rule v1alpha1.Restraint) {
		if want < least {
			want, restraint = least, rule
		}
	}
	if !c.AllowDecrease {
		floor(c.risenFrom, v1alpha1.RestraintNoDecrease)
	}
	floor(c.firstWeekFloor(), v1alpha1.RestraintFirstWeek)
	if c.outgrows(want) {
		floor(min(c.latestNeed(), c.ceiling()), v1alpha1.RestraintLatestUsage)
	}
	return min(want, c.baseline), restraint
}

// tooLittle names the rule by which a move is not worth a resize, if it is not.
func (c *chain) tooLittle(want int64) v1alpha1.Restraint {
	switch {
	case c.costTable == nil && !Significant(c.baseline, want):
		return v1alpha1.RestraintMinChange
	case c.costTable != nil && c.gain() <= c.minGain(want):
		return v1alpha1.RestraintSmallGain
	}
	return ""
}

// capped limits a step. The cap is rounded towards the baseline, but allows at
// least one unit, or a request of 1m could never rise.
func (c *chain) capped(want int64) int64 {
	r, from := c.resource, c.baseline
	switch {
	case from <= 0, want > from && c.MaxIncrease == 0, want < from && c.MaxDecrease == 0:
		return want
	case want > from:
		highest := size.RoundDown(r, from+size.Ratio(c.MaxIncrease).OfDown(from))
		return min(want, max(highest, size.RoundUp(r, from+1), c.oomFloor))
	default:
		lowest := size.RoundUp(r, from-size.Ratio(c.MaxDecrease).OfDown(from))
		return max(want, min(lowest, size.RoundDown(r, from-1)))
	}
}

func filterNote(r size.Resource, d *v1alpha1.Derivation) string {
	from := size.Format(r, d.Baseline)
	if d.BackUp > 0 && d.Next == d.BackUp {
		return "in one move from " + from
	}
	switch d.Restraint {
	case v1alpha1.RestraintMinChange:
		return "within " + formatPercent(int64(minChange)) + " of " + from
	case v1alpha1.RestraintSmallGain:
		return "too little to gain over " + from
	case v1alpha1.RestraintMaxIncrease:
		if d.Next == d.OOMFloor {
			return "up to the OOM floor from " + from
		}
		return "at most +" + formatPercent(d.Parameters.MaxIncrease) + " from " + from
	case v1alpha1.RestraintMaxDecrease:
		return "at most -" + formatPercent(d.Parameters.MaxDecrease) + " from " + from
	case v1alpha1.RestraintNoDecrease:
		return "allowDecrease=false keeps " + size.Format(r, d.Next)
	case v1alpha1.RestraintLatestUsage:
		return "not below what it uses now"
	case v1alpha1.RestraintFirstWeek:
		return "half of " + size.Format(r, d.Original) + " or more in the first week"
	case v1alpha1.RestraintHold:
		return "held: " + holdTexts[d.Holds[0]].short
	case v1alpha1.RestraintConfidenceMargin:
		return "allowDecrease=false: no confidence margin"
	}
	switch {
	case d.Baseline <= 0:
		return "no request to step from"
	case d.Baseline == d.Next:
		return "already at the target"
	}
	return "one step from " + from
}
