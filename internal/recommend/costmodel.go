package recommend

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// costModel holds the costs that Adaptive gives to reserving and to running short. The price
// of a size is the logarithm of the size plus an allowance.
type costModel struct {
	// margin lifts every level of the forecast.
	margin size.Rung
	// The allowance makes headroom cheap where there is little to save: in a small
	// container, and far below the workload's own usual and highest peaks.
	allowance             int64
	usualShare, peakShare size.Ratio
	// farShare of each level counts against sizes well above it, and falls by farTail a rung.
	farShare, farTail size.Ratio
	// perChance prices the chance of running short, and perUnmet how far short.
	perChance, perUnmet size.Ratio
	// A resize must gain more than these.
	gainToRise, gainToFall size.Ratio
}

type costModelKey struct {
	resource size.Resource
	risk     v1alpha1.Risk
	fit      int32
}

// costModels only grow: a stored forecast is priced by the fit that it names.
var costModels = map[costModelKey]costModel{
	{size.CPU, v1alpha1.RiskLow, 1}: {
		allowance: 27, usualShare: 17_000, peakShare: 245_000, farShare: 1660, farTail: 969_000,
		perChance: 139 * size.One, perUnmet: 83 * size.One, gainToRise: 2 * size.One, gainToFall: 18_000,
	},
	{size.CPU, v1alpha1.RiskModerate, 1}: moderateCPU,
	{size.Memory, v1alpha1.RiskLow, 1}: {
		margin: 1, allowance: 1200 * size.Mi, usualShare: 360_000, farShare: 270, farTail: 959_000,
		perChance: 43 * size.One, perUnmet: 70_000, gainToRise: 600_000, gainToFall: 74_000,
	},
	{size.Memory, v1alpha1.RiskModerate, 1}: {
		margin: 1, allowance: 235 * size.Mi, usualShare: 630_000, farShare: 1840, farTail: 938_000,
		perChance: 25 * size.One, perUnmet: 36_000, gainToRise: 71_000, gainToFall: 220_000,
	},

	{size.CPU, v1alpha1.RiskLow, 0}: {
		allowance: 16, usualShare: 40_000, peakShare: 240_000, farShare: 7500, farTail: 940_000,
		perChance: 48 * size.One, perUnmet: 23 * size.One, gainToRise: 800_000, gainToFall: 12_000,
	},
	{size.CPU, v1alpha1.RiskModerate, 0}: moderateCPU,
	{size.Memory, v1alpha1.RiskLow, 0}: {
		margin: 1, allowance: 370 * size.Mi, usualShare: size.One, farShare: 900, farTail: 961_000,
		perChance: 56 * size.One, perUnmet: 85_000, gainToRise: 800_000, gainToFall: 75_000,
	},
	{size.Memory, v1alpha1.RiskModerate, 0}: {
		margin: 1, allowance: 400 * size.Mi, usualShare: 630_000, farShare: 2800, farTail: 974_000,
		perChance: 17 * size.One, perUnmet: 30_000, gainToRise: 26_000, gainToFall: 110_000,
	},
}

var moderateCPU = costModel{
	allowance: 24, usualShare: 310_000, peakShare: 170_000, farShare: 2450, farTail: 917_000,
	perChance: 2_200_000, perUnmet: 2_300_000, gainToRise: 500_000, gainToFall: 12_000,
}
