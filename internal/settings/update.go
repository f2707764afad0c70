package settings

import (
	"fmt"
	"strconv"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Update says whether, when and where recommendations are applied.
type Update struct {
	Type v1alpha1.UpdateType
	// AdviceOnly is set where ForKind has put Recommend in place of a type that resizes.
	AdviceOnly bool
	// Cooldown is before backoff; see Backoff.
	Cooldown                time.Duration
	ManualRaiseHold         time.Duration
	AutoRevert              bool
	SafetyObservationPeriod time.Duration
	SLOGuardrails           []Guardrail
	// Canary is filled in for every type, and counts only under Canary.
	Canary               Canary
	ResizeMethod         v1alpha1.ResizeMethod
	EvictAfterHarm       bool
	MaxConcurrentResizes int32
	// PerMinute and PerCooldown limit the increases of the whole policy.
	PerMinute, PerCooldown Budget
	// Schedule is nil, and so always open, when there is none.
	Schedule *Schedule
	// InitialSizingAsked is set if someone turned InitialSizing on, and not the default.
	InitialSizing, InitialSizingAsked bool
	// AllowBurstable is qosClass: AllowBurstable.
	AllowBurstable, AddMissingRequests bool
	// TemplatePersistence is empty when it is off.
	TemplatePersistence v1alpha1.PersistWhen
	TuneHPAs            bool
	HPATargetBounds     HPATargetBounds
	Export              Export

	MaxStatusRecommendations    int
	IncludeExplanationsInStatus bool
}

// Backoff returns how many times the cooldown is waited after some reverts in a row.
func Backoff(consecutiveReverts int32) int32 {
	const maxDoublings = 4
	return 1 << min(max(consecutiveReverts, 0), maxDoublings)
}

// CooldownAfter returns the cooldown after some reverts in a row.
func (u Update) CooldownAfter(consecutiveReverts int32) time.Duration {
	return u.Cooldown * time.Duration(Backoff(consecutiveReverts))
}

// Canary describes the pods that get a change first.
type Canary struct {
	Percentage        int32
	ObservationPeriod time.Duration
	AutoPromote       bool
}

// Budget is an allowance for increases. Zero is no limit.
type Budget = size.Pair[int64]

// HPATargetBounds limits retuned utilization targets.
type HPATargetBounds = size.Pair[PercentBounds]

// PercentBounds is a range of percentages. Zero is no bound.
type PercentBounds struct {
	Min, Max int32
}

type strategy = v1alpha1.UpdateStrategy

const maxRaiseHold = 90 * 24 * time.Hour

func resolveUpdate(s stack[strategy]) (u Update) {
	u.Type = oneOf(scalar(s, "type", func(b *strategy) v1alpha1.UpdateType { return b.Type }).or("Recommend"),
		v1alpha1.UpdateObserve, v1alpha1.UpdateRecommend, v1alpha1.UpdateOneShot, v1alpha1.UpdateCanary, v1alpha1.UpdateAuto)
	u.Cooldown = scalar(s, "cooldown", func(b *strategy) v1alpha1.Duration { return b.Cooldown }).or("1h").wait("1h")
	u.ManualRaiseHold = scalar(s, "manualRaiseHold", func(b *strategy) v1alpha1.Duration { return b.ManualRaiseHold }).or("72h").duration(0, maxRaiseHold, "72h")
	u.AutoRevert = optional(s, "autoRevert", func(b *strategy) *bool { return b.AutoRevert }).or("true").on()
	u.SafetyObservationPeriod, u.Canary = resolveObservation(s, u.Type)
	u.SLOGuardrails = resolveGuardrails(s)
	method := scalar(s, "resizeMethod", func(b *strategy) v1alpha1.ResizeMethod { return b.ResizeMethod }).or("InPlaceOnly")
	u.ResizeMethod = oneOf(method, v1alpha1.InPlaceOnly, v1alpha1.InPlaceOrRecreate)
	u.EvictAfterHarm = optional(s, "evictAfterHarm", func(b *strategy) *bool { return b.EvictAfterHarm }).
		or(strconv.FormatBool(!method.set() || u.ResizeMethod == v1alpha1.InPlaceOrRecreate)).on()
	u.MaxConcurrentResizes = optional(s, "maxConcurrentResizes",
		func(b *strategy) *int32 { return b.MaxConcurrentResizes }).or("1").between(1, 50)
	u.PerMinute, u.PerCooldown = resolveBudgets(s)
	u.Schedule = resolveSchedule(descend(s, "schedule", func(b *strategy) *v1alpha1.Schedule { return b.Schedule }))
	initialSizing := optional(s, "initialSizing", func(b *strategy) *bool { return b.InitialSizing }).or(strconv.FormatBool(u.Type.Resizes()))
	u.InitialSizing = initialSizing.on()
	u.InitialSizingAsked = u.InitialSizing && initialSizing.set()
	u.AllowBurstable = oneOf(scalar(s, "qosClass", func(b *strategy) v1alpha1.QoSClassPolicy { return b.QoSClass }).or("Keep"),
		v1alpha1.QoSKeep, v1alpha1.QoSAllowBurstable) == v1alpha1.QoSAllowBurstable
	u.AddMissingRequests = optional(s, "addMissingRequests", func(b *strategy) *bool { return b.AddMissingRequests }).or("false").on()
	u.TemplatePersistence = resolvePersistence(descend(s, "templatePersistence",
		func(b *strategy) *v1alpha1.TemplatePersistence { return b.TemplatePersistence }))

	u.TuneHPAs = optional(s, "tuneHPAs", func(b *strategy) *bool { return b.TuneHPAs }).or("false").on()
	type targets = v1alpha1.HPATargetBounds
	hpa := descend(s, "hpaTargetBounds", func(b *strategy) *targets { return b.HPATargetBounds })
	u.HPATargetBounds = HPATargetBounds{
		CPU:    resolvePercentBounds(descend(hpa, "cpu", func(t *targets) *v1alpha1.PercentBounds { return &t.CPU })),
		Memory: resolvePercentBounds(descend(hpa, "memory", func(t *targets) *v1alpha1.PercentBounds { return &t.Memory })),
	}
	u.Export = resolveExport(descend(s, "export", func(b *strategy) *v1alpha1.Export { return b.Export }))
	u.MaxStatusRecommendations = int(optional(s, "maxStatusRecommendations",
		func(b *strategy) *int32 { return b.MaxStatusRecommendations }).or("100").between(0, 500))
	u.IncludeExplanationsInStatus = optional(s, "includeExplanationsInStatus",
		func(b *strategy) *bool { return b.IncludeExplanationsInStatus }).or("true").on()
	return u
}

// resolveObservation resolves the two periods, each of which defaults to the other.
func resolveObservation(s stack[strategy], mode v1alpha1.UpdateType) (safety time.Duration, canary Canary) {
	type block = v1alpha1.Canary
	canaryBlock := descend(s, "canary", func(b *strategy) *block { return b.Canary })
	period := scalar(canaryBlock, "observationPeriod", func(b *block) v1alpha1.Duration { return b.ObservationPeriod })
	if period.isZero() {
		period = period.unset()
	}
	fallback := "5m"
	if length, err := v1alpha1.Duration(period.text).Parse(); err == nil {
		fallback = string(v1alpha1.DurationOf(min(max(length, time.Minute), maxWait)))
	}
	safety = scalar(s, "safetyObservationPeriod", func(b *strategy) v1alpha1.Duration { return b.SafetyObservationPeriod }).
		or(fallback).wait("5m")

	listed := len(s.run.values)
	canary = Canary{
		Percentage:        optional(canaryBlock, "percentage", func(b *block) *int32 { return b.Percentage }).or("10").between(1, 100),
		ObservationPeriod: period.or(string(v1alpha1.DurationOf(safety))).wait("30m"),
		AutoPromote:       optional(canaryBlock, "autoPromote", func(b *block) *bool { return b.AutoPromote }).or("false").on(),
	}
	if mode != v1alpha1.UpdateCanary && !canaryBlock.present() {
		s.run.values = s.run.values[:listed]
	}
	return safety, canary
}

func resolveBudgets(s stack[strategy]) (perMinute, perCooldown Budget) {
	read := func(r size.Resource, name string, get func(*strategy) v1alpha1.Quantity) int64 {
		return scalar(s, name, get).positiveAmount(r)
	}
	perMinute.CPU = read(size.CPU, "maxCpuIncreasePerMinute",
		func(b *strategy) v1alpha1.Quantity { return b.MaxCPUIncreasePerMinute })
	perMinute.Memory = read(size.Memory, "maxMemoryIncreasePerMinute",
		func(b *strategy) v1alpha1.Quantity { return b.MaxMemoryIncreasePerMinute })
	perCooldown.CPU = read(size.CPU, "maxTotalCpuIncrease",
		func(b *strategy) v1alpha1.Quantity { return b.MaxTotalCPUIncrease })
	perCooldown.Memory = read(size.Memory, "maxTotalMemoryIncrease",
		func(b *strategy) v1alpha1.Quantity { return b.MaxTotalMemoryIncrease })
	return perMinute, perCooldown
}

func resolvePersistence(s stack[v1alpha1.TemplatePersistence]) v1alpha1.PersistWhen {
	type block = v1alpha1.TemplatePersistence
	enabled := optional(s, "enabled", func(b *block) *bool { return b.Enabled }).or("false").on()
	when := scalar(s, "when", func(b *block) v1alpha1.PersistWhen { return b.When })
	if enabled {
		when = when.or(string(v1alpha1.PersistAfterSuccessfulResize))
	}
	if moment := oneOf(when, v1alpha1.PersistAfterSuccessfulResize, v1alpha1.PersistOnRecommendation); enabled {
		return moment
	}
	return ""
}

func resolvePercentBounds(s stack[v1alpha1.PercentBounds]) PercentBounds {
	low := optional(s, "min", func(b *v1alpha1.PercentBounds) *int32 { return b.Min })
	high := optional(s, "max", func(b *v1alpha1.PercentBounds) *int32 { return b.Max })
	bounds := PercentBounds{Min: low.between(1, unbounded), Max: high.between(1, unbounded)}
	if bounds.Max > 0 && bounds.Min > bounds.Max {
		culprit := high
		if low.origin.Layer < high.origin.Layer {
			culprit = low
		}
		culprit.report(fmt.Sprintf("%s (%s) %s is above max (%s) %s",
			low.field, low.text, low.origin.phrase(), high.text, high.origin.phrase()), "{min: 50, max: 90}")
	}
	return bounds
}
