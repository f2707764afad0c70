package recommend

import (
	"slices"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// adaptiveParameters drops what only Percentile uses, and the built-in caps:
// Adaptive is safe because it can rise in one move.
func adaptiveParameters(p v1alpha1.Parameters, tuning settings.Resource) v1alpha1.Parameters {
	p.Percentile, p.Overhead, p.BurstSensitivity, p.SurgeTrigger, p.SurgePercentile = 0, 0, 0, 0, 0
	p.BurstWithinPeak = false
	if !tuning.IncreaseCapSet {
		p.MaxIncrease = 0
	}
	if !tuning.DecreaseCapSet {
		p.MaxDecrease = 0
	}
	return p
}

// forecast returns the one that the chain's risk calls for. It is nil until the
// usage has been summarized under the present settings.
func (c *chain) forecast() *v1alpha1.Forecast {
	if c.usage == nil {
		return nil
	}
	i := slices.IndexFunc(c.usage.Forecasts, func(f v1alpha1.Forecast) bool {
		_, priced := costModels[costModelKey{c.resource, f.Risk, f.Fit}]
		return f.Risk == c.Risk && priced && len(f.Weights) > 0
	})
	if i < 0 {
		return nil
	}
	return &c.usage.Forecasts[i]
}

func (c *chain) weigh(wanted ...size.Rung) *costTable {
	f := c.forecast()
	return weigh(f, c.resource, costModels[costModelKey{c.resource, f.Risk, f.Fit}], wanted...)
}

// adaptive starts from the size at which price plus risk is least.
func adaptive(c *chain) v1alpha1.Step {
	c.costTable = c.weigh(c.baselineRung())
	return c.start(v1alpha1.StepAdaptive, c.costTable.best.Height().Amount(c.resource),
		"least price plus risk for the coming hours, at risk "+string(c.Risk))
}

// baselineRung takes the margin for a short history off the baseline, wherever the
// target gets one, so that the two are weighed alike.
func (c *chain) baselineRung() size.Rung {
	baseline := c.baseline
	if c.AllowDecrease {
		_, margin := c.confidenceLevel()
		baseline = size.MulDivUp(baseline, int64(size.One), int64(size.One+margin))
	}
	return size.FineOf(c.resource, baseline).RungBelow()
}

// gain is how much less the best size costs than the baseline.
func (c *chain) gain() size.Ratio {
	return c.costTable.at(c.baselineRung()).total() - c.costTable.at(c.costTable.best).total()
}

// minGain is what a resize in some direction must gain.
func (c *chain) minGain(want int64) size.Ratio {
	if want > c.baseline {
		return c.costTable.gainToRise
	}
	return c.costTable.gainToFall
}

// Lasting returns a receipt whose sizes suit the days to come, for a place where they
// cannot rise again within hours. Percentile then stands in for Adaptive.
func Lasting(receipt *v1alpha1.Receipt, s *settings.Settings) *v1alpha1.Receipt {
	if receipt == nil {
		return nil
	}
	lasting := receipt
	for i, c := range receipt.Containers {
		req, adapted := requestsIn(c), false
		for r, one := range map[size.Resource]*request{size.CPU: req.cpu, size.Memory: req.memory} {
			if one != nil && one.Risk != "" {
				one.Parameters, adapted = parametersOf(s, s.For(c.Name).Of(r)), true
			}
		}
		if !adapted {
			continue
		}
		if lasting == receipt {
			lasting = &v1alpha1.Receipt{Algorithm: receipt.Algorithm, Evidence: receipt.Evidence, Containers: slices.Clone(receipt.Containers)}
		}
		lasting.Containers[i] = req.derive(&receipt.Evidence)
	}
	return lasting
}
