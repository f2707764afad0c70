package settings

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// HoursPerMonth is a twelfth of a year.
const HoursPerMonth = 730

// Prices are dollars per hour. As ratios, they count millionths of a dollar.
type Prices struct {
	CPUPerCoreHour, MemoryPerGiBHour size.Ratio
}

// MonthlyMicros prices an amount for a month, in millionths of a dollar.
func (p Prices) MonthlyMicros(r size.Resource, amount int64) int64 {
	if r == size.CPU {
		return size.MulDivDown(amount, int64(p.CPUPerCoreHour)*HoursPerMonth, size.Core)
	}
	return size.MulDivDown(amount, int64(p.MemoryPerGiBHour)*HoursPerMonth, size.Gi)
}

func resolvePrices(s stack[v1alpha1.CostPricing]) Prices {
	type block = v1alpha1.CostPricing
	const maxPrice = 1_000_000 * size.One
	return Prices{
		CPUPerCoreHour: scalar(s, "cpuPerCoreHour", func(b *block) v1alpha1.Decimal { return b.CPUPerCoreHour }).
			or("0.031").ratio(0, maxPrice, "0.031"),
		MemoryPerGiBHour: scalar(s, "memoryPerGiBHour", func(b *block) v1alpha1.Decimal { return b.MemoryPerGiBHour }).
			or("0.004").ratio(0, maxPrice, "0.004"),
	}
}
