package recommend

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// step moves a chain's value and says what it did. The chain fills in Before.
type step func(*chain) v1alpha1.Step

// stepsFor is the one place that chooses an estimator. Its steps set the value
// and the confidence; bounds makes that the target, and a filter the next size.
func stepsFor(c *chain) []step {
	var steps []step
	switch {
	case c.cpu != nil:
		steps = []step{fromCPU, bounds}
	case c.usage.Given > 0:
		steps = []step{vpaTarget, overhead, bounds}
	case c.Risk != "":
		steps = []step{adaptive, confidence, bounds}
	default:
		steps = []step{percentile, overhead, burst, confidence, bounds}
	}
	if c.outgrows(c.baseline) {
		steps = append(steps, backUp)
	}
	return append(steps, changeFilter)
}

// request is the input of one derivation, apart from the evidence. Draft
// builds it from settings and Replay from a receipt.
type request struct {
	v1alpha1.Parameters
	baseline, oomFloor, original, risenFrom int64
	watched                                 bool
	// These give holds, which are all that a receipt keeps of them.
	raised, backedUp, killed bool
}

func requestIn(d *v1alpha1.Derivation) *request {
	if d == nil {
		return nil
	}
	return &request{
		Parameters: d.Parameters, baseline: d.Baseline, oomFloor: d.OOMFloor,
		original: d.Original, risenFrom: d.RisenFrom, watched: d.WatchedAWeek,
		raised:   slices.Contains(d.Holds, v1alpha1.HoldTemplateRaised),
		backedUp: slices.Contains(d.Holds, v1alpha1.HoldBackedUp),
		killed:   slices.Contains(d.Holds, v1alpha1.HoldOOMKilled),
	}
}

type containerRequest struct {
	name        string
	cpu, memory *request
}

func requestsIn(c v1alpha1.ContainerReceipt) containerRequest {
	return containerRequest{name: c.Name, cpu: requestIn(c.CPU), memory: requestIn(c.Memory)}
}

func (req containerRequest) derive(evidence *v1alpha1.Evidence) v1alpha1.ContainerReceipt {
	receipt := v1alpha1.ContainerReceipt{Name: req.name}
	cpu := &chain{resource: size.CPU, request: req.cpu, usage: UsageOf(evidence, req.name, size.CPU)}
	if cpu.hasData() {
		receipt.CPU = cpu.run(evidence)
	}
	memory := &chain{resource: size.Memory, request: req.memory, usage: UsageOf(evidence, req.name, size.Memory)}
	switch {
	case req.memory != nil && req.memory.FromCPURatio > 0:
		if receipt.CPU != nil {
			memory.cpu = cpu
			receipt.Memory = memory.run(evidence)
		}
	case memory.hasData():
		receipt.Memory = memory.run(evidence)
	}
	return receipt
}

// chain is one derivation under way.
type chain struct {
	*request
	resource size.Resource
	// usage may be nil where memory follows CPU.
	usage *v1alpha1.Usage
	// cpu is the finished chain that memory follows, if it does.
	cpu *chain
	// costTable is set once Adaptive has weighed the sizes.
	costTable *costTable

	// value counts thousandths of a millicore, or bytes, so that rounding up at
	// each step does not inflate a small size.
	value int64
	// lasting is the request without the margin for a short history. It is zero
	// until a step adds such a margin, or until the bounds.
	lasting int64
	out     v1alpha1.Derivation
}

// source is the usage that sets the size.
func (c *chain) source() *v1alpha1.Usage {
	if c.cpu != nil {
		return c.cpu.usage
	}
	return c.usage
}

func (c *chain) hasData() bool {
	return c.request != nil && points(c.usage, c.MinimumDataPoints) >= max(c.MinimumDataPoints, 1) &&
		(c.Risk == "" || c.forecast() != nil)
}

func (c *chain) run(evidence *v1alpha1.Evidence) *v1alpha1.Derivation {
	c.out = v1alpha1.Derivation{
		Parameters: c.Parameters, Baseline: c.baseline, OOMFloor: c.oomFloor, Holds: c.holds(evidence),
		Original: c.original, RisenFrom: c.risenFrom, WatchedAWeek: c.watched,
	}
	var before int64
	for _, apply := range stepsFor(c) {
		done := apply(c)
		done.Before, before = before, done.After
		c.out.Steps = append(c.out.Steps, done)
	}
	return &c.out
}

func (c *chain) fineness() int64 {
	if c.resource == size.CPU {
		return 1000
	}
	return 1
}

// start is the first step of a chain.
func (c *chain) start(name v1alpha1.StepName, amount int64, note string) v1alpha1.Step {
	c.value = size.MulDivDown(amount, c.fineness(), 1)
	return v1alpha1.Step{Name: name, After: c.rounded(), Note: note}
}

// add is a step that adds a share of the value.
func (c *chain) add(name v1alpha1.StepName, share size.Ratio, note string) v1alpha1.Step {
	factor := size.One + share
	c.value = factor.Of(c.value)
	return v1alpha1.Step{Name: name, After: c.rounded(), Factor: int64(factor), Note: note}
}

func (c *chain) rounded() int64 {
	return size.RoundUp(c.resource, size.MulDivUp(c.value, 1, c.fineness()))
}

func (c *chain) format(amount int64) string { return format(c.resource, amount) }

// format writes an amount for a note: memory in whole Mi, rounded up.
func format(r size.Resource, amount int64) string { return size.Format(r, size.RoundUp(r, amount)) }
