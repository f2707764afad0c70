package recommend

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// rungCost is ln(1.03), the price of one rung for a large container.
	rungCost size.Ratio = 29_559
	// maxHeadroom is how far above the highest level a size may be: 80%.
	maxHeadroom size.Rung = 20
	// Steady usage gives no later reason to resize, so any excess would stay for good.
	// A fall needs the cost model's whole gain only where the highest peak is volatileRungs
	// above the usual one, and less below that.
	volatileRungs            = 30
	minGainToFall size.Ratio = 12_000
)

// costTable holds the cost of every size under one forecast.
type costTable struct {
	costModel
	// first is the rung of costs[0].
	first size.Rung
	costs []cost
	// best is the rung of the least cost.
	best size.Rung
}

// cost is what one size costs. A difference of 1% is worth about 1% of the size.
type cost struct {
	// chance is the forecast's weight above the size, or close below it.
	chance      size.Ratio
	price, risk size.Ratio
}

func (c cost) total() size.Ratio { return c.price + c.risk }

// weigh prices the rungs from the lowest level to well above the highest, and any
// others that are wanted. It is safe on whatever an edited receipt holds.
func weigh(f *v1alpha1.Forecast, r size.Resource, t costModel, wanted ...size.Rung) *costTable {
	lowest := min(max(size.Rung(f.Lowest), 0)+t.margin, size.TopRung)
	highest := min(lowest+size.Rung(len(f.Weights))-1, size.TopRung)
	largest := min(highest+maxHeadroom, size.TopRung)
	first, last := lowest, largest
	for _, rung := range wanted {
		first, last = min(first, rung), max(last, rung)
	}
	shares := make([]size.Ratio, last-first+1)
	normalize(shares[lowest-first:], f.Weights[:highest-lowest+1])

	s := &costTable{costModel: t, first: first, costs: make([]cost, len(shares))}
	spread := highest - t.margin - size.FineOf(r, f.Usual).RungAbove()
	s.gainToFall = min(max(t.gainToFall*size.Ratio(spread)/volatileRungs, minGainToFall), t.gainToFall)
	s.addTailChances(shares, size.Ratio(min(max(f.Tail, 0), int64(size.One))))
	allowance := size.FineOf(r, t.allowance) +
		size.Fine(t.usualShare.OfDown(int64(size.FineOf(r, f.Usual)))+t.peakShare.OfDown(int64(highest.Height())))
	s.addPrices(shares, allowance)
	s.best = s.cheapest(lowest, largest)
	return s
}

func normalize(shares []size.Ratio, weights []int32) {
	var total size.Ratio
	for _, weight := range weights {
		total += size.Ratio(max(weight, 0))
	}
	for i, weight := range weights {
		if weight > 0 {
			shares[i] = (size.Ratio(weight)*size.One + total/2) / total
		}
	}
}

// addTailChances counts the levels at or below each size: usage may exceed its past,
// usually by a little and seldom by a lot.
func (s *costTable) addTailChances(shares []size.Ratio, tail size.Ratio) {
	var near, far size.Ratio
	for i, share := range shares {
		near, far = near*tail/size.One+share, far*s.farTail/size.One+share
		s.costs[i].chance = near + far*s.farShare/size.One
	}
}

// addPrices adds the levels above each size, with how far above they are.
func (s *costTable) addPrices(shares []size.Ratio, allowance size.Fine) {
	var above size.Ratio
	var aboveSum int64
	priced := min(((s.first + size.Rung(len(shares)-1)).Height() + allowance).RungBelow(), size.TopRung-1)
	for i, share := range slices.Backward(shares) {
		height := (s.first + size.Rung(i)).Height()
		padded := height + allowance
		for priced.Height() > padded {
			priced--
		}
		c := &s.costs[i]
		c.price = size.Ratio(priced)*rungCost + size.Ratio(padded-priced.Height())*rungCost/size.Ratio((priced+1).Height()-priced.Height())
		c.chance += above
		unmet := (aboveSum - int64(above)*int64(height)) / int64(padded)
		c.risk = c.chance*s.perChance/size.One + size.Ratio(s.perUnmet.OfDown(unmet))
		above, aboveSum = above+share, aboveSum+int64(share)*int64(height)
	}
}

func (s *costTable) at(rung size.Rung) cost { return s.costs[rung-s.first] }

// cheapest lets the lower rung win a tie.
func (s *costTable) cheapest(from, to size.Rung) size.Rung {
	best := from
	for rung := from; rung <= to; rung++ {
		if s.at(rung).total() < s.at(best).total() {
			best = rung
		}
	}
	return best
}
