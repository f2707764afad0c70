package recommend

import (
	"fmt"
	"math"

	"attune.io/attune/internal/text"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// burstRatio is how far the peak must exceed the 95th percentile to count.
	burstRatio = 3
	// fullConfidenceDays of history give full confidence.
	fullConfidenceDays = 7
	// minSurgePoints keeps one spike from counting as a surge.
	minSurgePoints = 3
)

// PercentileOf picks one of the percentiles that a policy can choose.
func PercentileOf(all v1alpha1.Percentiles, p int32) int64 {
	switch p {
	case 50:
		return all.P50
	case 90:
		return all.P90
	case 95:
		return all.P95
	}
	return all.P99
}

func percentile(c *chain) v1alpha1.Step {
	window, hour := PercentileOf(c.usage.Window, c.Percentile), PercentileOf(c.usage.BusiestHour, c.Percentile)
	long := max(window, hour)
	if short, surging := c.surge(long); surging {
		return c.start(v1alpha1.StepSurge, short,
			fmt.Sprintf("recent p%d; the long p%d is %s", c.SurgePercentile, c.Percentile, c.format(long)))
	}
	if hour > window {
		return c.start(v1alpha1.StepPercentile, hour, fmt.Sprintf("p%d of the busiest hour", c.Percentile))
	}
	return c.start(v1alpha1.StepPercentile, window, fmt.Sprintf("p%d of the whole window", c.Percentile))
}

func (c *chain) surge(long int64) (short int64, surging bool) {
	recent := c.usage.Surge
	if c.SurgeTrigger == 0 || recent == nil || recent.Points < minSurgePoints || 2*recent.Points < recent.Steps {
		return 0, false
	}
	short = PercentileOf(recent.Percentiles, c.SurgePercentile)
	return short, short > long && short >= size.Ratio(c.SurgeTrigger).Of(long)
}

func vpaTarget(c *chain) v1alpha1.Step {
	c.out.Confidence = int64(size.One)
	return c.start(v1alpha1.StepVPATarget, c.usage.Given, "the VPA's target, at full confidence")
}

// fromCPU follows CPU's target, not its next size, so that each resource steps
// towards a fixed point under its own caps.
func fromCPU(c *chain) v1alpha1.Step {
	memoryFor := func(cpu int64) int64 {
		return size.MulDivUp(size.MulDivUp(cpu, c.FromCPURatio, 1), size.Gi, size.Core*int64(size.One))
	}
	c.out.Confidence = c.cpu.out.Confidence
	c.lasting = size.RoundUp(size.Memory, memoryFor(c.cpu.lasting))
	return c.start(v1alpha1.StepFromCPU, memoryFor(c.cpu.out.Target),
		fmt.Sprintf("%s GiB a core for %s of CPU", size.Ratio(c.FromCPURatio), c.cpu.format(c.cpu.out.Target)))
}

func overhead(c *chain) v1alpha1.Step {
	return c.add(v1alpha1.StepOverhead, size.Ratio(c.Overhead), "+"+formatPercent(c.Overhead))
}

func burst(c *chain) v1alpha1.Step {
	// An idle container's percentile may round to zero.
	peak, usual := min(c.usage.Peak, size.Max), min(max(c.usage.Window.P95, size.Unit(c.resource)), size.Max)
	if peak <= burstRatio*usual {
		return c.add(v1alpha1.StepBurst, 0, fmt.Sprintf("peak %s is within %d x p95", c.format(peak), burstRatio))
	}
	share := size.Ratio(size.Ratio(c.BurstSensitivity).OfDown(int64(log2(peak, usual))))
	if c.BurstWithinPeak {
		ceiling := max((size.One + size.Ratio(c.Overhead)).Of(size.MulDivDown(peak, c.fineness(), 1)), c.value)
		if (size.One + share).Of(c.value) > ceiling {
			factor := size.RatioOf(ceiling, c.value)
			c.value = ceiling
			return v1alpha1.Step{
				Name: v1alpha1.StepBurst, After: c.rounded(), Factor: int64(factor), Note: "up to the peak of " + c.format(peak) + " with its overhead",
			}
		}
	}
	return c.add(v1alpha1.StepBurst, share,
		fmt.Sprintf("+%s: peak %s is %s x p95", formatPercent(tenths(share)), c.format(peak), truncate(size.RatioOf(peak, usual), 1)))
}

// confidenceLevel grows with the history, and the margin for a short one shrinks with it.
func (c *chain) confidenceLevel() (confidenceLevel, margin size.Ratio) {
	const secondsPerDay, hoursPerDay = 86400, 24
	// Whole seconds are all that a stored receipt keeps.
	spanned := size.RatioOf(c.usage.Newest.Unix()-c.usage.Oldest.Unix(), secondsPerDay)
	sampled := fullConfidenceDays * size.One
	if c.usage.Points < fullConfidenceDays*fullConfidenceDays*hoursPerDay {
		sampled = sqrt(c.usage.Points, hoursPerDay)
	}
	confidenceLevel = max(min(spanned, sampled)/fullConfidenceDays, c.confidenceOfRuns(spanned))
	uncertainty := size.One - confidenceLevel
	return confidenceLevel, size.Ratio(uncertainty.OfDown(int64(uncertainty)))
}

// confidenceOfRuns lets each finished run of a Job stand for its day. Many runs on
// one day show no more of the week than one does.
func (c *chain) confidenceOfRuns(days size.Ratio) size.Ratio {
	runs, full := CoverageOf(c.usage).Runs, min(c.FullConfidenceRuns, math.MaxInt32)
	if runs == nil || full <= 0 {
		return 0
	}
	return max(0, min(size.Ratio(min(max(*runs, 0), full))*size.One, days+size.One)) / size.Ratio(full)
}

func confidence(c *chain) v1alpha1.Step {
	confidenceLevel, share := c.confidenceLevel()
	c.out.Confidence, c.lasting = int64(confidenceLevel), max(c.rounded(), 1)
	var runs string
	if counted := CoverageOf(c.usage).Runs; counted != nil && c.FullConfidenceRuns > 0 {
		runs = ", after " + text.Plural(*counted, "run")
	}
	if share == 0 {
		return c.add(v1alpha1.StepConfidence, 0, "full confidence"+runs)
	}
	return c.add(v1alpha1.StepConfidence, share,
		fmt.Sprintf("+%s at confidence %s%s", formatPercent(tenths(share)), ConfidenceOf(int64(confidenceLevel)), runs))
}

// ConfidenceOf formats a derivation's confidence to the nearest hundredth.
func ConfidenceOf(confidence int64) v1alpha1.Decimal {
	return v1alpha1.Decimal(truncate(size.Ratio(confidence)+size.Percent/2, 2).String())
}

func formatPercent(share int64) string { return size.Ratio(share*100).String() + "%" }

// tenths rounds a share to a tenth of a percent.
func tenths(share size.Ratio) int64 { return int64(truncate(share+size.Percent/20, 3)) }

func truncate(r size.Ratio, places int) size.Ratio {
	unit := size.One
	for range places {
		unit /= 10
	}
	return r - r%unit
}
