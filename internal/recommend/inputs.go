package recommend

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// side is all that a receipt holds for one resource's chain.
type side struct {
	request
	resource        size.Resource
	algorithm       int32
	usage           v1alpha1.Usage
	coverage        v1alpha1.Coverage
	partial, capped bool
}

// input is a part of a side that can change alone.
type input struct {
	kind v1alpha1.Input
	// name is a setting's field or a hold. A field with no dot is in the resource's block.
	name string
	take func(into, from *side)
	show func(*side) string
}

func setting[V comparable](name string, field func(*side) *V, show func(size.Resource, V) string) input {
	return input{
		v1alpha1.InputSetting, name,
		func(into, from *side) { *field(into) = *field(from) },
		func(s *side) string { return show(s.resource, *field(s)) },
	}
}

func hold(name v1alpha1.Hold, take func(into, from *side), applies func(*side) bool) input {
	return input{v1alpha1.InputHold, string(name), take, func(s *side) string {
		if applies(s) {
			return "on"
		}
		return ""
	}}
}

func asPercent(_ size.Resource, share int64) string { return formatRatio(share * 100) }
func asRatio(_ size.Resource, ratio int64) string   { return formatRatio(ratio) }
func asNumber[N text.Integer](_ size.Resource, n N) string {
	return strconv.FormatInt(int64(n), 10)
}

func asDuration(_ size.Resource, seconds int64) string {
	return text.Duration(time.Duration(seconds) * time.Second)
}

// orUnset is for a setting that is off at zero.
func orUnset(show func(size.Resource, int64) string) func(size.Resource, int64) string {
	return func(r size.Resource, value int64) string {
		if value == 0 {
			return ""
		}
		return show(r, value)
	}
}

// bundles change several settings at once. Each is taken out before the inputs are compared.
var bundles = []input{
	{v1alpha1.InputAlgorithm, "", func(into, from *side) {
		into.algorithm, into.BurstWithinPeak, into.MinimumHistorySeconds = from.algorithm, from.BurstWithinPeak, from.MinimumHistorySeconds
		into.original, into.risenFrom, into.watched = from.original, from.risenFrom, from.watched
		into.FullConfidenceRuns = from.FullConfidenceRuns
	}, func(s *side) string { return asNumber(s.resource, s.algorithm) }},
	// Memory that follows CPU has no estimator of its own.
	{v1alpha1.InputSetting, "memoryFromCpuRatio", func(into, from *side) {
		if into.FromCPURatio = from.FromCPURatio; into.Risk != from.Risk {
			takeEstimator(into, from)
		}
	}, func(s *side) string { return orUnset(asRatio)(s.resource, s.FromCPURatio) }},
	{v1alpha1.InputSetting, "estimator", takeEstimator, func(s *side) string {
		if s.Risk != "" {
			return string(v1alpha1.EstimatorAdaptive)
		}
		return string(v1alpha1.EstimatorPercentile)
	}},
	{v1alpha1.InputSetting, "surge", func(into, from *side) {
		into.SurgeTrigger, into.SurgePercentile = from.SurgeTrigger, from.SurgePercentile
	}, func(s *side) string {
		if s.SurgeTrigger > 0 {
			return "on"
		}
		return ""
	}},
}

func takeEstimator(into, from *side) {
	into.Risk, into.Percentile, into.Overhead, into.BurstSensitivity = from.Risk, from.Percentile, from.Overhead, from.BurstSensitivity
	into.BurstWithinPeak, into.SurgeTrigger, into.SurgePercentile = from.BurstWithinPeak, from.SurgeTrigger, from.SurgePercentile
	// Adaptive drops a cap that nobody set. Two caps that differ are an edit of their own.
	if into.MaxIncrease == 0 || from.MaxIncrease == 0 {
		into.MaxIncrease = from.MaxIncrease
	}
	if into.MaxDecrease == 0 || from.MaxDecrease == 0 {
		into.MaxDecrease = from.MaxDecrease
	}
}

// inputs holds everything else that a chain reads, but for the baseline.
var inputs = []input{
	setting("risk", func(s *side) *v1alpha1.Risk { return &s.Risk }, func(_ size.Resource, risk v1alpha1.Risk) string { return string(risk) }),
	setting("percentile", func(s *side) *int32 { return &s.Percentile }, asNumber),
	setting("overhead", func(s *side) *int64 { return &s.Overhead }, asPercent),
	setting("burstSensitivity", func(s *side) *int64 { return &s.BurstSensitivity }, asRatio),
	setting("surge.triggerRatio", func(s *side) *int64 { return &s.SurgeTrigger }, asRatio),
	setting("surge.percentile", func(s *side) *int32 { return &s.SurgePercentile }, asNumber),
	setting("minAllowed", func(s *side) *int64 { return &s.MinAllowed }, orUnset(size.Format)),
	setting("maxAllowed", func(s *side) *int64 { return &s.MaxAllowed }, orUnset(size.Format)),
	setting("maxIncreasePercent", func(s *side) *int64 { return &s.MaxIncrease }, orUnset(asPercent)),
	setting("maxDecreasePercent", func(s *side) *int64 { return &s.MaxDecrease }, orUnset(asPercent)),
	setting("allowDecrease", func(s *side) *bool { return &s.AllowDecrease }, func(_ size.Resource, on bool) string { return strconv.FormatBool(on) }),
	setting(sourceBlock+"minimumDataPoints", func(s *side) *int64 { return &s.MinimumDataPoints }, asNumber),
	setting(sourceBlock+"minimumHistory", func(s *side) *int64 { return &s.MinimumHistorySeconds }, asDuration),

	{kind: v1alpha1.InputUsage, take: func(into, from *side) {
		u, f := &into.usage, &from.usage
		u.Window, u.BusiestHour, u.Peak, u.Surge, u.Forecasts, u.Given, u.Latest = f.Window, f.BusiestHour, f.Peak, f.Surge, f.Forecasts, f.Given, f.Latest
	}},
	{v1alpha1.InputHistory, "", func(into, from *side) {
		into.usage.Points, into.usage.Oldest, into.usage.Newest, into.watched = from.usage.Points, from.usage.Oldest, from.usage.Newest, from.watched
		into.coverage.Seconds, into.coverage.WholeWindow, into.coverage.Runs = from.coverage.Seconds, from.coverage.WholeWindow, from.coverage.Runs
		into.FullConfidenceRuns = from.FullConfidenceRuns
	}, func(s *side) string { return asDuration(s.resource, s.coverage.Seconds) }},
	{v1alpha1.InputOOMFloor, "", func(into, from *side) { into.oomFloor = from.oomFloor },
		func(s *side) string { return orUnset(size.Format)(s.resource, s.oomFloor) }},
	{v1alpha1.InputOriginal, "", func(into, from *side) { into.original, into.risenFrom = from.original, from.risenFrom },
		func(s *side) string { return orUnset(size.Format)(s.resource, cmp.Or(s.risenFrom, s.original)) }},

	hold(v1alpha1.HoldOOMKilled, func(into, from *side) { into.killed, into.usage.KilledAt = from.killed, from.usage.KilledAt },
		func(s *side) bool { return s.killed }),
	hold(v1alpha1.HoldStarved, func(into, from *side) { into.usage.StarvedAt = from.usage.StarvedAt },
		func(s *side) bool { return s.usage.StarvedAt != nil }),
	hold(v1alpha1.HoldThrottled, func(into, from *side) {
		into.usage.Throttled, into.usage.ThrottledAt = from.usage.Throttled, from.usage.ThrottledAt
	},
		func(s *side) bool { return Throttled(&s.usage) || s.usage.ThrottledAt != nil }),
	hold(v1alpha1.HoldBackedUp, func(into, from *side) { into.backedUp = from.backedUp }, func(s *side) bool { return s.backedUp }),
	hold(v1alpha1.HoldTemplateRaised, func(into, from *side) {
		into.raised, into.usage.PointsSinceEdit = from.raised, from.usage.PointsSinceEdit
	},
		func(s *side) bool { return s.raised }),
	hold(v1alpha1.HoldRunsTooShort, func(into, from *side) { into.usage.TooShort = from.usage.TooShort }, func(s *side) bool { return s.usage.TooShort }),
	hold(v1alpha1.HoldSeriesCapped, func(into, from *side) { into.capped = from.capped }, func(s *side) bool { return s.capped }),
	hold(v1alpha1.HoldPartialAnswer, func(into, from *side) { into.partial = from.partial }, func(s *side) bool { return s.partial }),
	hold(v1alpha1.HoldStale, func(into, from *side) { into.coverage.Stale = from.coverage.Stale }, func(s *side) bool { return s.coverage.Stale }),
}

// sourceBlock begins the settings that are not a resource's own.
const sourceBlock = "metricsSource."

// figure is one number that describes some usage.
type figure struct {
	name   string
	amount int64
}

// figures lists what a chain with the settings of rules reads of some usage, the main figure first.
func (s *side) figures(rules *side) []figure {
	u, p := &s.usage, cmp.Or(rules.Percentile, 95)
	all := []figure{{"p" + asNumber(s.resource, p), max(PercentileOf(u.Window, p), PercentileOf(u.BusiestHour, p))}, {"peak", u.Peak}, {}, {}, {}}
	if u.Given > 0 || rules.usage.Given > 0 {
		all[0] = figure{"VPA target", cmp.Or(u.Given, all[0].amount)}
	}
	if u.Surge != nil && rules.SurgeTrigger > 0 {
		all[2] = figure{"recent p" + asNumber(s.resource, rules.SurgePercentile), PercentileOf(u.Surge.Percentiles, rules.SurgePercentile)}
	}
	if c := (&chain{resource: s.resource, request: &rules.request, usage: u}); c.forecast() != nil {
		all[3] = figure{"forecast", c.weigh().best.Height().Amount(s.resource)}
	}
	if u.Latest != nil {
		all[4] = figure{"latest", u.Latest.High}
	}
	return all
}

// movedFigure picks the figure that best shows how usage changed: the first that moved by
// a twentieth, or else the first that moved at all.
func movedFigure(was, is *side) (name, from, to string) {
	// The earlier settings read other figures, which count in a replay too.
	before, after := slices.Concat(was.figures(is), was.figures(was)), slices.Concat(is.figures(is), is.figures(was))
	best := 0
search:
	for _, least := range []size.Ratio{minChange / 2, 0} {
		for i, a := range before {
			if b := after[i]; a.name != "" && b.name != "" && max(a.amount-b.amount, b.amount-a.amount) > least.Of(a.amount) {
				best = i
				break search
			}
		}
	}
	return after[best].name, format(is.resource, before[best].amount), format(is.resource, after[best].amount)
}
