package recommend

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// A start is heavy from this many times the target, and this much above it.
	heavyStartFactor = 2
	heavyStartMargin = 250
	// maxBoost is the highest cpu.startupBoost.multiplier.
	maxBoost = 10
)

// HeavyStart is a container whose first minutes use far more CPU than its target.
type HeavyStart struct {
	Container string
	// Peak is what they use, and Multiplier is the boost that comes nearest to it.
	Peak, Multiplier int64
}

// HeavyStarts lists the containers that a startup boost would help. The receipt may be nil.
func HeavyStarts(receipt *v1alpha1.Receipt) (found []HeavyStart) {
	if receipt == nil {
		return nil
	}
	for _, c := range receipt.Containers {
		usage := UsageOf(&receipt.Evidence, c.Name, size.CPU)
		if c.CPU == nil || usage == nil || usage.StartPeak <= usage.Peak {
			continue
		}
		if target := c.CPU.Target; usage.StartPeak >= max(heavyStartFactor*target, target+heavyStartMargin) {
			found = append(found, HeavyStart{c.Name, usage.StartPeak, min(size.MulDivUp(usage.StartPeak, 1, target), maxBoost)})
		}
	}
	return found
}
