package v1alpha1

// Forecast says how likely each level of usage is in the coming hours, for the
// Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
type Forecast struct {
	// Risk is the setting that the past hours were weighed for.
	Risk Risk `json:"risk"`
	// Fit numbers the constants that gave the weights, and that price them.
	// +optional
	Fit int32 `json:"fit,omitempty"`
	// Lowest is the rung of the first weight.
	Lowest int32 `json:"lowest"`
	// Weights holds the share of each rung from Lowest up, in parts per million.
	Weights []int32 `json:"weights"`
	// Usual is the mean of the hours' peaks.
	Usual int64 `json:"usual"`
	// Tail is the share of a level's weight that still threatens one rung higher.
	Tail int64 `json:"tail"`
}
