package recommend

import (
	"cmp"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// cappedAbove is the share of throttled periods from which usage shows the
// limit and not the demand.
const cappedAbove = 50 * size.Percent

// Throttled reports whether the CPU limit caps a container's usage.
func Throttled(cpu *v1alpha1.Usage) bool { return cpu != nil && cpu.Throttled > int64(cappedAbove) }

// holds lists the reasons to think that the samples understate the need.
func (c *chain) holds(evidence *v1alpha1.Evidence) []v1alpha1.Hold {
	source := c.source()
	sinceEdit := cmp.Or(c.usage, source).PointsSinceEdit
	var holds []v1alpha1.Hold
	add := func(hold v1alpha1.Hold, applies bool) {
		if applies {
			holds = append(holds, hold)
		}
	}
	add(v1alpha1.HoldOOMKilled, c.killed || c.usage != nil && c.usage.KilledAt != nil)
	add(v1alpha1.HoldStarved, source.StarvedAt != nil && source.ThrottledAt == nil)
	add(v1alpha1.HoldBackedUp, c.backedUp && c.Risk == "")
	add(v1alpha1.HoldTemplateRaised, c.raised && sinceEdit < c.MinimumDataPoints)
	add(v1alpha1.HoldRunsTooShort, source.TooShort)
	add(v1alpha1.HoldThrottled, Throttled(source) || source.ThrottledAt != nil)
	add(v1alpha1.HoldSeriesCapped, evidence.Capped)
	add(v1alpha1.HoldPartialAnswer, evidence.Partial)
	add(v1alpha1.HoldStale, source.Coverage != nil && source.Coverage.Stale)
	add(v1alpha1.HoldShortHistory, !c.covers(c.MinimumHistorySeconds, MinimumRuns))
	return holds
}

var holdTexts = map[v1alpha1.Hold]struct{ short, long string }{
	v1alpha1.HoldOOMKilled: {
		"it was OOM-killed",
		"the container, or one of its processes, was OOM-killed within the history window, and samples miss what it needed then",
	},
	v1alpha1.HoldStarved: {
		"it was starved of CPU",
		"the container was starved of CPU within the history window, and used less than it needed then",
	},
	v1alpha1.HoldBackedUp: {
		"it just went back up",
		"usage outgrew a lowered request, which went back up less than two days ago",
	},
	v1alpha1.HoldStale: {
		"its samples have stopped",
		"this resource's samples have stopped, though the workload has had a pod; run kubectl attune doctor",
	},
	v1alpha1.HoldShortHistory: {
		"too little history",
		"usage does not cover metricsSource.minimumHistory yet, with samples in four fifths of the time that the workload had a pod; " +
			"a Job needs three runs in the historyWindow",
	},
	v1alpha1.HoldTemplateRaised: {
		"the template was just raised",
		"someone raised the template's request, and fewer than minimumDataPoints samples have followed; " +
			"set minAllowed to keep it for longer",
	},
	v1alpha1.HoldRunsTooShort: {
		"runs are too short to measure",
		"runs end too soon for their samples to show their usage; scrape more often, or size this workload by hand",
	},
	v1alpha1.HoldThrottled: {
		"the CPU limit caps usage",
		"usage is capped by the CPU limit, which has throttled over half of all periods; " +
			"raise the limit, or set cpu.controlledValues to RequestsAndLimits",
	},
	v1alpha1.HoldSeriesCapped: {
		"series were dropped",
		"series were dropped at the series cap; use podAggregation Max, or raise --max-prometheus-series",
	},
	v1alpha1.HoldPartialAnswer: {
		"the answer was partial",
		"the backend said that its answer may be incomplete; the hold ends with the next whole answer",
	},
}

// DescribeHold gives a hold's cause and its fix, as a clause.
func DescribeHold(hold v1alpha1.Hold) string {
	if text, known := holdTexts[hold]; known {
		return text.long
	}
	return string(hold)
}
