package recommend

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Choice sets the size that Adaptive chose beside others.
type Choice struct {
	// Options are in rising order.
	Options []Option
	// Gain is how much less the chosen size costs than the present one, and Needed
	// is what a resize must gain. Both are 0 where there is no move to make.
	Gain, Needed size.Ratio
}

// Option is one size as Adaptive weighed it.
type Option struct {
	Role Role
	// Request is before the margin for a short history, and before the bounds.
	Request int64
	// Chance is the forecast's weight above the request, or close below it.
	Chance size.Ratio
	// Price is relative to the chosen size's. The least sum of Price and Risk wins.
	Price, Risk size.Ratio
}

// Role says why an option is shown.
type Role string

// The roles.
const (
	RoleSmaller Role = "smaller"
	RoleChosen  Role = "chosen"
	RoleLarger  Role = "larger"
	RolePresent Role = "present"
)

// neighbourRungs puts the smaller and the larger option about 10% away.
const neighbourRungs = 3

// ChoiceIn weighs a receipt's forecast again. It returns nil unless Adaptive, by
// this build's rules, sized the resource.
func ChoiceIn(receipt *v1alpha1.Receipt, container string, r size.Resource) *Choice {
	d := receipt.Derivation(container, r)
	if d == nil || !Knows(receipt) {
		return nil
	}
	c := &chain{resource: r, request: requestIn(d), usage: UsageOf(&receipt.Evidence, container, r)}
	if c.forecast() == nil {
		return nil
	}
	best, present := c.weigh().best, c.baselineRung()
	chosen := best.Height().Amount(r)
	// At a few millicores, several rungs round to one request.
	smaller := min(max(best-neighbourRungs, 0), size.FineOf(r, chosen-size.Unit(r)).RungBelow())
	larger := max(min(best+neighbourRungs, size.TopRung), size.FineOf(r, chosen+size.Unit(r)).RungBelow())
	c.costTable = c.weigh(smaller, larger, present)

	choice := &Choice{}
	add := func(role Role, rung size.Rung) {
		cost, request := c.costTable.at(rung), rung.Height().Amount(r)
		if role == RoleChosen || request != chosen {
			choice.Options = append(choice.Options, Option{
				Role: role, Request: request, Chance: min(cost.chance, size.One), Price: cost.price - c.costTable.at(best).price, Risk: cost.risk,
			})
		}
	}
	add(RoleSmaller, smaller)
	add(RoleChosen, best)
	add(RoleLarger, larger)
	if d.Baseline > 0 && d.Baseline != d.Target && present.Height().Amount(r) != chosen {
		add(RolePresent, present)
		choice.Gain, choice.Needed = c.gain(), c.minGain(d.Target)
	}
	slices.SortStableFunc(choice.Options, func(a, b Option) int { return cmp.Compare(a.Request, b.Request) })
	return choice
}
