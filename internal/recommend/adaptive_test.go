package recommend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	adaptiveCPU    = "cpu: {estimator: Adaptive}"
	adaptiveMemory = "memory: {estimator: Adaptive, allowDecrease: true}"
)

// forecastsOf gives both risks one forecast: a level, with a share of it at twice the level.
func forecastsOf(r size.Resource, level int64, doubled int32) []v1alpha1.Forecast {
	lowest, highest := size.FineOf(r, level).RungAbove(), size.FineOf(r, 2*level).RungAbove()
	weights := []int32{int32(size.One) - doubled}
	if doubled > 0 {
		weights = append(append(weights, make([]int32, highest-lowest-1)...), doubled)
	}
	low := v1alpha1.Forecast{Risk: v1alpha1.RiskLow, Lowest: int32(lowest), Weights: weights, Usual: level, Tail: 10_000}
	moderate := low
	moderate.Risk = v1alpha1.RiskModerate
	return []v1alpha1.Forecast{low, moderate}
}

// foreseeing forecasts 400m and 500Mi, and then makes more edits.
func foreseeing(doubled int32, edits ...func(*scene)) func(*scene) {
	return func(s *scene) {
		for _, edit := range edits {
			edit(s)
		}
		s.cpu.Forecasts, s.memory.Forecasts = forecastsOf(size.CPU, 400, doubled), forecastsOf(size.Memory, 500*mi, doubled)
	}
}

// refitted is foreseeing, with the forecasts of fit 1.
func refitted(doubled int32) func(*scene) {
	return func(s *scene) {
		foreseeing(doubled)(s)
		for i := range s.cpu.Forecasts {
			s.cpu.Forecasts[i].Fit, s.memory.Forecasts[i].Fit = 1, 1
		}
	}
}

func (g generator) forecast(r size.Resource, risk v1alpha1.Risk) v1alpha1.Forecast {
	f := v1alpha1.Forecast{Risk: risk, Fit: g.Int32N(2), Lowest: g.Int32N(350), Usual: g.amount(r), Tail: g.Int64N(800_000)}
	for range 1 + g.IntN(60) {
		f.Weights = append(f.Weights, int32(g.sometimes(g.Int64N(1<<g.IntN(18)))))
	}
	f.Weights[0] += 10_000
	return f
}

// documentedCost is docs/adaptive.md's formula, in floating point.
func documentedCost(f *v1alpha1.Forecast, r size.Resource, t costModel, rung int) float64 {
	ratio := func(value size.Ratio) float64 { return float64(value) / 1e6 }
	height := func(rung int) float64 { return math.Pow(1.03, float64(rung)) }
	lowest, unit := int(f.Lowest)+int(t.margin), float64(size.Unit(r))
	padded := height(rung) + (float64(t.allowance)+ratio(t.usualShare)*float64(f.Usual))/unit + ratio(t.peakShare)*height(lowest+len(f.Weights)-1)
	var total, chance, unmet float64
	for i, weight := range f.Weights {
		w, headroom := float64(weight), float64(rung-lowest-i)
		if total += w; headroom < 0 {
			chance, unmet = chance+w, unmet+w*(height(lowest+i)-height(rung))
		} else {
			chance += w * (math.Pow(ratio(size.Ratio(f.Tail)), headroom) + ratio(t.farShare)*math.Pow(ratio(t.farTail), headroom))
		}
	}
	return math.Log(padded) + (ratio(t.perChance)*chance+ratio(t.perUnmet)*unmet/padded)/total
}

func TestAdaptiveChoosesTheLeastOfTheDocumentedCost(t *testing.T) {
	for key, costModel := range costModels {
		for seed := range uint64(40) {
			f := generator{rand.New(rand.NewPCG(seed, 9))}.forecast(key.resource, key.risk)
			s := weigh(&f, key.resource, costModel)
			chosen := documentedCost(&f, key.resource, costModel, int(s.best))
			for i := range s.costs {
				if other := documentedCost(&f, key.resource, costModel, int(s.first)+i); other < chosen-0.001 {
					t.Fatalf("%v, seed %d: rung %d costs %f, but rung %d only %f", key, seed, s.best, chosen, int(s.first)+i, other)
				}
			}
		}
	}
}

func TestAChoiceShowsACostlierSizeOnEachSide(t *testing.T) {
	for _, level := range []int64{3, 400, 64_000} {
		receipt := computeCase(t, adaptiveCPU, func(s *scene) { s.cpu.Forecasts = forecastsOf(size.CPU, level, 1000) })
		choice := ChoiceIn(&receipt, "app", size.CPU)
		option := func(role Role) Option {
			return choice.Options[slices.IndexFunc(choice.Options, func(o Option) bool { return o.Role == role })]
		}
		smaller, chosen, larger, present := option(RoleSmaller), option(RoleChosen), option(RoleLarger), option(RolePresent)
		if chosen.Request != receipt.Derivation("app", size.CPU).Target || smaller.Request >= chosen.Request || larger.Request <= chosen.Request ||
			smaller.Price+smaller.Risk <= chosen.Risk || larger.Price+larger.Risk < chosen.Risk || choice.Gain != present.Price+present.Risk-chosen.Risk {
			t.Errorf("at %dm: %+v", level, choice)
		}
		if ChoiceIn(&receipt, "app", size.Memory) != nil {
			t.Error("Percentile has a choice to show")
		}
	}
}
