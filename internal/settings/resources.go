package settings

import (
	"fmt"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

type (
	tuning       = v1alpha1.Tuning
	memoryTuning = v1alpha1.MemoryTuning
	policyWide   = v1alpha1.PolicyWide
)

// resourceDefaults are the built-in values in which CPU and memory differ.
var resourceDefaults = map[size.Resource]struct{ percentile, overhead, minAllowed, maxChange, allowDecrease string }{
	size.CPU:    {"95", "20", "1m", "50", "true"},
	size.Memory: {"99", "30", "4Mi", "30", "false"},
}

// resourceLayers holds the cpu and memory blocks of every layer.
type resourceLayers struct {
	cpu        stack[v1alpha1.CPUPolicy]
	memory     stack[v1alpha1.MemoryPolicy]
	controlled stack[resourceList]
}

func resourceLayersOf(s stack[spec]) resourceLayers {
	return resourceLayers{
		cpu:        descend(s, "cpu", func(d *spec) *v1alpha1.CPUPolicy { return &d.CPU }),
		memory:     descend(s, "memory", func(d *spec) *v1alpha1.MemoryPolicy { return &d.Memory }),
		controlled: descend(s, "", func(d *spec) *resourceList { return &d.ControlledResources }),
	}
}

func (l resourceLayers) cpuTuning() stack[tuning] {
	return descend(l.cpu, "", func(c *v1alpha1.CPUPolicy) *tuning { return &c.Tuning })
}

func (l resourceLayers) memoryTuning() stack[memoryTuning] {
	return descend(l.memory, "", func(m *v1alpha1.MemoryPolicy) *memoryTuning { return &m.MemoryTuning })
}

func (l resourceLayers) resolve(s *Settings, history setting) {
	var controlled setting
	s.CPU, controlled = resolveTuning(l.cpuTuning(), size.CPU)
	wide := descend(l.cpu, "", func(c *v1alpha1.CPUPolicy) *policyWide { return &c.PolicyWide })
	s.CPU.LimitMultiplier = resolveMultiplier(wide, controlled)
	s.CPU.Surge = resolveSurge(wide, history, s.Metrics.HistoryWindow)
	s.StartupBoost = resolveBoost(descend(l.cpu, "startupBoost",
		func(c *v1alpha1.CPUPolicy) *v1alpha1.StartupBoost { return c.StartupBoost }))

	s.Memory, controlled = resolveMemoryTuning(l.memoryTuning())
	wide = descend(l.memory, "", func(m *v1alpha1.MemoryPolicy) *policyWide { return &m.PolicyWide })
	s.Memory.LimitMultiplier = resolveMultiplier(wide, controlled)
	s.Memory.Surge = resolveSurge(wide, history, s.Metrics.HistoryWindow)
	s.OOMBump = resolveBump(descend(l.memory, "oomBump",
		func(m *v1alpha1.MemoryPolicy) *v1alpha1.OOMBump { return m.OOMBump }))

	both := Container{CPU: s.CPU, Memory: s.Memory}
	resolveControlled(l.controlled, &both)
	s.CPU, s.Memory = both.CPU, both.Memory
}

// resolveContainers resolves each containerPolicies entry over "*" and the rest.
func (l resourceLayers) resolveContainers(s *Settings, policy *v1alpha1.AttunePolicy) {
	type entry = v1alpha1.ContainerPolicy
	run, written := l.cpu.run, policy.Spec.ContainerPolicies
	named := func(name string) stack[entry] {
		for i := range written {
			if written[i].ContainerName == name {
				return stack[entry]{layers: []layered[entry]{{Origin{LayerContainer, name}, &written[i]}}}
			}
		}
		return stack[entry]{}
	}
	s.containers = make(map[string]Container, len(written))
	for _, e := range written {
		name := setting{run: run, field: "containerPolicies", text: e.ContainerName, origin: originOf(policy)}
		if _, repeated := s.containers[name.text]; repeated || name.text != v1alpha1.AnyContainer && !isLabel(name.text) {
			name.reject(`needs a different containerName in each entry: a whole name or "*"`, "containerName: app")
			continue
		}
		run.container = name.text
		entries := named(v1alpha1.AnyContainer).under(named(name.text))
		cpu, _ := resolveTuning(l.cpuTuning().under(descend(entries, "", func(e *entry) *tuning { return &e.CPU })), size.CPU)
		memory, _ := resolveMemoryTuning(l.memoryTuning().under(descend(entries, "", func(e *entry) *memoryTuning { return &e.Memory })))
		both := Container{CPU: cpu.sharing(s.CPU), Memory: memory.sharing(s.Memory)}
		resolveControlled(l.controlled.under(descend(entries, "", func(e *entry) *resourceList { return &e.ControlledResources })), &both)
		s.containers[name.text] = both
	}
	run.container = ""
}

// sharing adds the settings that a container cannot override.
func (r Resource) sharing(wide Resource) Resource {
	r.Surge = wide.Surge
	if r.ControlsLimit {
		r.LimitMultiplier = wide.LimitMultiplier
	}
	return r
}

func resolveTuning(s stack[tuning], r size.Resource) (out Resource, controlled setting) {
	defaults := resourceDefaults[r]
	out.Estimator = oneOf(scalar(s, "estimator", func(t *tuning) v1alpha1.Estimator { return t.Estimator }).or("Percentile"),
		v1alpha1.EstimatorPercentile, v1alpha1.EstimatorAdaptive)
	out.Risk = oneOf(scalar(s, "risk", func(t *tuning) v1alpha1.Risk { return t.Risk }).or("Low"),
		v1alpha1.RiskLow, v1alpha1.RiskModerate)
	out.Percentile = optional(s, "percentile", func(t *tuning) *int32 { return t.Percentile }).
		or(defaults.percentile).percentile()
	out.Overhead = scalar(s, "overhead", func(t *tuning) v1alpha1.Decimal { return t.Overhead }).
		or(defaults.overhead).ratio(0, 1000*size.One, defaults.overhead) / 100
	out.BurstSensitivity = scalar(s, "burstSensitivity", func(t *tuning) v1alpha1.Decimal { return t.BurstSensitivity }).
		or("0.1").ratio(0, size.One, "0.1")
	out.MinAllowed, out.MaxAllowed = resolveBounds(r,
		scalar(s, "minAllowed", func(t *tuning) v1alpha1.Quantity { return t.MinAllowed }).or(defaults.minAllowed),
		scalar(s, "maxAllowed", func(t *tuning) v1alpha1.Quantity { return t.MaxAllowed }))

	both := optional(s, "maxChangePercent", func(t *tuning) *int32 { return t.MaxChangePercent }).or(defaults.maxChange)
	up := optional(s, "maxIncreasePercent", func(t *tuning) *int32 { return t.MaxIncreasePercent })
	down := optional(s, "maxDecreasePercent", func(t *tuning) *int32 { return t.MaxDecreasePercent })
	out.MaxIncrease = both.percent(1, 100)
	out.MaxDecrease = out.MaxIncrease
	if share := up.percent(1, 10000); share > 0 {
		out.MaxIncrease = share
	}
	if share := down.percent(1, 100); share > 0 {
		out.MaxDecrease = share
	}
	out.IncreaseCapSet, out.DecreaseCapSet = both.set() || up.set(), both.set() || down.set()

	out.AllowDecrease = optional(s, "allowDecrease", func(t *tuning) *bool { return t.AllowDecrease }).
		or(defaults.allowDecrease).on()
	controlled = scalar(s, "controlledValues", func(t *tuning) v1alpha1.ControlledValues { return t.ControlledValues }).
		or(string(v1alpha1.RequestsOnly))
	out.ControlsLimit = oneOf(controlled, v1alpha1.RequestsOnly, v1alpha1.RequestsAndLimits) == v1alpha1.RequestsAndLimits
	out.ControlledByEntry = controlled.origin.Layer == LayerContainer
	out.MinLimit, out.MaxLimit = resolveBounds(r,
		scalar(s, "minLimit", func(t *tuning) v1alpha1.Quantity { return t.MinLimit }),
		scalar(s, "maxLimit", func(t *tuning) v1alpha1.Quantity { return t.MaxLimit }))
	return out, controlled
}

func resolveMemoryTuning(s stack[memoryTuning]) (out Resource, controlled setting) {
	out, controlled = resolveTuning(descend(s, "", func(m *memoryTuning) *tuning { return &m.Tuning }), size.Memory)
	out.DecreaseUsageMargin = optional(s, "decreaseUsageMarginPercent",
		func(m *memoryTuning) *int32 { return m.DecreaseUsageMarginPercent }).or("10").percent(0, 100)
	out.FromCPURatio = scalar(s, "memoryFromCpuRatio", func(m *memoryTuning) v1alpha1.Decimal { return m.MemoryFromCPURatio }).
		ratioAbove(0, 1000*size.One, "2")
	return out, controlled
}

// resolveBounds reports a minimum above a maximum. If two objects disagree and
// both are stored, the maximum wins instead: an edit of the defaults must not
// stop every policy that has a low ceiling.
func resolveBounds(r size.Resource, low, high setting) (minimum, maximum int64) {
	minimum, maximum = low.amount(r), high.amount(r)
	if maximum == 0 || minimum <= maximum || !low.set() {
		return minimum, maximum
	}
	if low.run.admitting || low.origin == high.origin {
		lowName, highName := low.field[len(r)+1:], high.field[len(r)+1:]
		culprit, example := high, highName+": "+low.text
		if low.origin.Layer < high.origin.Layer {
			culprit, example = low, lowName+": "+high.text
		}
		culprit.report(fmt.Sprintf("%s %s (%s) %s is above %s (%s) %s", r,
			lowName, low.text, low.origin.phrase(), highName, high.text, high.origin.phrase()), example)
	}
	return minimum, maximum
}

func resolveMultiplier(s stack[policyWide], controlled setting) size.Ratio {
	multiplier := scalar(s, "limitMultiplier", func(p *policyWide) v1alpha1.Decimal { return p.LimitMultiplier })
	requestsOnly := controlled.text == string(v1alpha1.RequestsOnly)
	if !multiplier.set() || requestsOnly && controlled.origin.Layer < multiplier.origin.Layer {
		return 0 // a nearer RequestsOnly declines an inherited multiplier
	}
	ratio := multiplier.ratio(size.One, 100*size.One, "2")
	if !requestsOnly {
		return ratio
	}
	example := controlled.field + ": RequestsAndLimits"
	switch {
	case s.run.alone && !controlled.set():
	case s.run.admitting:
		multiplier.reject("requires "+controlled.field+" RequestsAndLimits, or remove the multiplier", example)
	default:
		multiplier.reject("cannot be set when "+controlled.field+" is RequestsOnly", example)
	}
	return 0
}

// listBlock lists a block that is on merely by being there.
func listBlock[T any](s stack[T]) setting {
	block := setting{run: s.run, field: s.path[:len(s.path)-1], text: "on", origin: s.layers[0].origin}
	block.list()
	return block
}

func resolveSurge(wide stack[policyWide], history setting, historyLength time.Duration) *Surge {
	type block = v1alpha1.Surge
	s := descend(wide, "surge", func(p *policyWide) *block { return p.Surge })
	if !s.present() {
		return nil
	}
	listBlock(s)
	window := scalar(s, "window", func(b *block) v1alpha1.Duration { return b.Window }).or("30m")
	surge := &Surge{
		TriggerRatio: scalar(s, "triggerRatio", func(b *block) v1alpha1.Decimal { return b.TriggerRatio }).
			or("1.5").ratioAbove(size.One, 100*size.One, "1.5"),
		Percentile: optional(s, "percentile", func(b *block) *int32 { return b.Percentile }).or("99").percentile(),
		Window:     window.duration(5*time.Minute, maxHistory, "30m"),
	}
	switch {
	case surge.Window <= historyLength || s.run.alone && !history.set():
	case history.origin.Layer < window.origin.Layer:
		history.reject(fmt.Sprintf("must not be shorter than %s (%s %s)", window.field, window.text, window.origin.phrase()), window.text)
	default:
		window.reject(fmt.Sprintf("must not be longer than %s (%s %s)", history.field, history.text, history.origin.phrase()), "30m")
	}
	return surge
}

func resolveBoost(s stack[v1alpha1.StartupBoost]) *StartupBoost {
	type block = v1alpha1.StartupBoost
	if !s.present() {
		return nil
	}
	origin := listBlock(s).origin
	multiplier := scalar(s, "multiplier", func(b *block) v1alpha1.Decimal { return b.Multiplier })
	duration := scalar(s, "duration", func(b *block) v1alpha1.Duration { return b.Duration })
	if !s.run.alone {
		multiplier.require(origin, `"2"`)
		duration.require(origin, "2m")
	}
	boost := &StartupBoost{
		Multiplier: multiplier.ratioAbove(size.One, 10*size.One, "2"),
		Duration:   duration.duration(10*time.Second, time.Hour, "2m"),
		ExcludeFromHistory: optional(s, "excludeFromHistory",
			func(b *block) *bool { return b.ExcludeFromHistory }).or("false").on(),
	}
	if boost.Multiplier == 0 || boost.Duration == 0 {
		return nil
	}
	return boost
}

func resolveBump(s stack[v1alpha1.OOMBump]) *OOMBump {
	type block = v1alpha1.OOMBump
	if !s.present() {
		return nil
	}
	listBlock(s)
	return &OOMBump{
		Ratio: scalar(s, "ratio", func(b *block) v1alpha1.Decimal { return b.Ratio }).
			or("1.2").ratioAbove(size.One, 10*size.One, "1.2"),
		MinBump:  scalar(s, "minBump", func(b *block) v1alpha1.Quantity { return b.MinBump }).or("100Mi").amount(size.Memory),
		MaxBumps: optional(s, "maxBumps", func(b *block) *int32 { return b.MaxBumps }).or("3").between(1, 100),
		Hold: scalar(s, "hold", func(b *block) v1alpha1.Duration { return b.Hold }).
			or("24h").duration(time.Minute, maxWait, "24h"),
	}
}
