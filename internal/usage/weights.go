package usage

import (
	"math"
	"sync"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// weightParams says how much each past hour counts towards a forecast. A plain hour
// that has just ended weighs 1. Half-lives are in hours, or in rungs.
type weightParams struct {
	halfLife float64
	// The coming hours of earlier days weigh daily times more, and those of earlier
	// weeks get weekly on top. Both halve with each lookAhead hours to go.
	daily, weekly, lookAhead float64
	// The last hours get recent on top.
	recent, recentHalfLife float64
	// An hour weighs up to alike times more if the usage before it was like the
	// present. Likeness halves with the distance above or below, and some lingers
	// from hour to hour.
	alike, halfAbove, halfBelow, lingering float64
	// peakShare of an hour's weight goes to its peak, and the rest to its mean.
	peakShare float64
	// breakout is the weight of a newest sample above the last hour's peak, as a
	// share of all the rest.
	breakout float64
	// The chance of exceeding a level halves with each tailRungs of headroom. That grows by
	// tailPerSpread for each rung from the usual peak to the highest, and by tailPerLead for
	// each by which the highest day leads the next two.
	tailRungs, tailPerSpread, tailPerLead float64
}

// Fit numbers the present weights, so that package recommend knows their prices.
const Fit = 1

type weightKey struct {
	resource size.Resource
	risk     v1alpha1.Risk
}

// weightTables were fitted to traces together with the cost models of package recommend.
// docs/adaptive.md has the method and the results.
var weightTables = map[weightKey]func() *weightTable{
	{size.CPU, v1alpha1.RiskLow}: precomputed(weightParams{
		halfLife: 235, daily: 88, weekly: 0.14, lookAhead: 1.6, recent: 170, recentHalfLife: 5.2,
		alike: 32, halfAbove: 13, halfBelow: 17, lingering: 0.13, peakShare: 0.15, breakout: 0.19, tailRungs: 0.01,
	}),
	{size.CPU, v1alpha1.RiskModerate}: precomputed(weightParams{
		halfLife: 120, daily: 5, weekly: 2, lookAhead: 2.6, recent: 1100, recentHalfLife: 0.5,
		alike: 21, halfAbove: 24, halfBelow: 13, lingering: 0.3, peakShare: 0.24, breakout: 0.09, tailRungs: 0.05,
	}),
	{size.Memory, v1alpha1.RiskLow}: precomputed(weightParams{
		halfLife: 1200, daily: 13, weekly: 12, lookAhead: 2.5, recent: 700, recentHalfLife: 0.3,
		alike: 38, halfAbove: 12, halfBelow: 7.5, lingering: 0.68, peakShare: 1, tailRungs: 0.1, tailPerSpread: 0.041, tailPerLead: 0.035,
	}),
	{size.Memory, v1alpha1.RiskModerate}: precomputed(weightParams{
		halfLife: 124, daily: 7.3, weekly: 8.8, lookAhead: 0.72, recent: 8, recentHalfLife: 1.2,
		alike: 23, halfAbove: 9.6, halfBelow: 20, lingering: 0.15, peakShare: 1, tailRungs: 0.037, tailPerSpread: 0.006, tailPerLead: 0.026,
	}),
}

const (
	hoursPerDay, hoursPerWeek = 24, 168
	// oldestAge is that of the longest historyWindow's first hour.
	oldestAge = 720
	// lateShare is the daily weight of the hour just gone, since a daily job may run late.
	lateShare = 0.3
)

// weightTable is weightParams with its powers precomputed.
type weightTable struct {
	weightParams

	byCalendar, byRecency [oldestAge + 1]float64
	// byDistance has the likeness of equal rungs in its middle.
	byDistance [2*size.TopRung + 1]float64
}

func halved(distance, halfLife float64) float64 { return math.Exp2(-distance / halfLife) }

func precomputed(h weightParams) func() *weightTable {
	return sync.OnceValue(func() *weightTable {
		w := &weightTable{weightParams: h}
		for age := range w.byCalendar {
			// Yesterday, the hour that is now beginning has age 23.
			coming := func(period int) float64 { return halved(float64(period-1-age%period), h.lookAhead) }
			daily := coming(hoursPerDay)
			if age > 0 && age%hoursPerDay == 0 {
				daily = max(daily, lateShare)
			}
			w.byCalendar[age] = halved(float64(age), h.halfLife)*(1+h.daily*daily) + h.weekly*coming(hoursPerWeek)
			w.byRecency[age] = h.recent * halved(float64(age), h.recentHalfLife)
		}
		for distance := range size.TopRung + 1 {
			w.byDistance[size.TopRung+distance] = halved(float64(distance), h.halfAbove)
			w.byDistance[size.TopRung-distance] = halved(float64(distance), h.halfBelow)
		}
		return w
	})
}
