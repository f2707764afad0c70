package explain

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Backtest is the report of `backtest`: what settings would have done in Auto.
type Backtest struct {
	// Source names the policy or the usage file.
	Source string `json:"source"`
	// The samples after From, up to To, are scored.
	From metav1.Time `json:"from"`
	To   metav1.Time `json:"to"`
	// Sizes lists the first run's sizes in the order of their times.
	Sizes []BacktestSize `json:"sizes"`
	// Runs holds the settings as given, and then each that is compared with them.
	Runs []BacktestRun `json:"runs"`
	// Unchanged keeps the first run's first sizes throughout.
	Unchanged BacktestRun `json:"unchanged"`
	// Notes say what was assumed or left out.
	Notes []string `json:"notes,omitempty"`
	// BlindSpots say what a replay cannot see.
	BlindSpots []string `json:"blindSpots"`
}

// BacktestRun is the outcome of one choice of settings.
type BacktestRun struct {
	// Name is the value of --compare, if the run came from one.
	Name  string        `json:"name"`
	Score BacktestScore `json:"score"`
	// Containers is in the same order in every run.
	Containers []BacktestContainer `json:"containers"`
	// Blocks holds the first verdict of each reason that stopped or altered a change.
	Blocks []v1alpha1.Verdict `json:"blocks,omitempty"`
}

// BacktestContainer is one container's part of a run.
type BacktestContainer struct {
	// Workload is empty for a usage file.
	Workload  string         `json:"workload,omitempty"`
	Container string         `json:"container"`
	Replicas  int32          `json:"replicas"`
	Score     BacktestScore  `json:"score"`
	Sizes     []BacktestSize `json:"sizes"`
	// Curves are for charts, and are not encoded.
	Curves []BacktestCurve `json:"-"`
}

// BacktestCurve holds one resource's usage and request at each step from Start on.
type BacktestCurve struct {
	Resource        corev1.ResourceName
	Start           metav1.Time
	StepSeconds     int64
	Usage, Requests []int64
	// Limit is the last one, or 0.
	Limit int64
}

// BacktestSize is a container's size from a time on. It was chosen with the
// samples up to that time.
type BacktestSize struct {
	Time metav1.Time `json:"time"`
	// Workload and Container are set where a list covers several containers.
	Workload      string            `json:"workload,omitempty"`
	Container     string            `json:"container,omitempty"`
	CPURequest    v1alpha1.Quantity `json:"cpuRequest"`
	MemoryRequest v1alpha1.Quantity `json:"memoryRequest"`
	CPULimit      v1alpha1.Quantity `json:"cpuLimit,omitempty"`
	MemoryLimit   v1alpha1.Quantity `json:"memoryLimit,omitempty"`
}

// BacktestScore sets sizes against the usage that followed them. Each ratio is
// one of sums, and is 0 where nothing was used.
type BacktestScore struct {
	CPUReservedOverUsed    float64 `json:"cpuReservedOverUsed"`
	MemoryReservedOverUsed float64 `json:"memoryReservedOverUsed"`
	// CostMicros prices the requests of the scored time, in millionths of a dollar.
	CostMicros int64 `json:"costMicros"`
	// CPUAbovePercent is the share of the time with usage above the request.
	CPUAbovePercent float64 `json:"cpuAbovePercent"`
	// CPUUnmetPercent is the share of the usage that was above the request.
	CPUUnmetPercent float64 `json:"cpuUnmetPercent"`
	// Days counts each container's blocks of 24 hours that have a memory sample.
	Days                   int64 `json:"days"`
	DaysAboveMemoryRequest int64 `json:"daysAboveMemoryRequest"`
	DaysAboveMemoryLimit   int64 `json:"daysAboveMemoryLimit"`
	// Resizes counts the changes of a workload's size, however many pods it has.
	Resizes int `json:"resizes"`
}
