// Package recommend turns evidence into requests. It uses integers only, so
// that any machine replays a receipt to the byte.
package recommend

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Algorithm numbers the rules of this package. A new rule raises it, and depends
// on an input that older receipts lack, so that the one chain replays them all.
const Algorithm = 3

// Knows reports whether this build has the rules that a receipt was made by.
func Knows(receipt *v1alpha1.Receipt) bool {
	return receipt.Algorithm >= 1 && receipt.Algorithm <= Algorithm
}

// Input is all that a recommendation depends on.
type Input struct {
	// Evidence may be nil before the first measurement.
	Evidence   *v1alpha1.Evidence
	Settings   *settings.Settings
	Containers []Container
	// Watched is how long the agent has watched the workload.
	Watched time.Duration
}

// Container is a container to size.
type Container struct {
	Name string
	// Baseline holds the requests that the step cap starts from.
	Baseline v1alpha1.Size
	// OOMFloor is the least memory request that an OOM bump allows.
	OOMFloor int64
	// Raised lists the requests that someone raised in the template. Each is
	// held until minimumDataPoints samples have followed the edit.
	Raised []size.Resource
	// Original holds the requests that the workload's owner gave it.
	Original v1alpha1.Size
	// RisenFrom holds the requests from which the agent itself raised the baseline.
	RisenFrom v1alpha1.Size
	// BackedUp lists the requests that went back up within BackUpHold.
	BackedUp []size.Resource
	// Killed is set if a pod's status, or the agent, saw an OOM kill within the window.
	Killed bool
}

// Draft recommends requests for every container that is not excluded. A resource
// gets no derivation while it has too few samples, or under Observe. Seal adds
// the digest, which costs more than all the steps.
func Draft(in Input) v1alpha1.Receipt {
	receipt := v1alpha1.Receipt{Algorithm: Algorithm}
	if in.Evidence != nil {
		in.Evidence.DeepCopyInto(&receipt.Evidence)
	}
	for _, container := range in.Containers {
		if _, excluded := in.Settings.Excluded(container.Name); excluded {
			continue
		}
		request := containerRequest{name: container.Name}
		if in.Settings.Update.Type != v1alpha1.UpdateObserve {
			request.cpu = in.requestFor(container, size.CPU)
			request.memory = in.requestFor(container, size.Memory)
		}
		receipt.Containers = append(receipt.Containers, request.derive(&receipt.Evidence))
	}
	slices.SortFunc(receipt.Containers, func(a, b v1alpha1.ContainerReceipt) int { return cmp.Compare(a.Name, b.Name) })
	return receipt
}

func (in *Input) requestFor(container Container, r size.Resource) *request {
	s := in.Settings
	tuning := s.For(container.Name).Of(r)
	if tuning.Uncontrolled {
		return nil
	}
	req := &request{
		baseline:   container.Baseline.Request(r),
		original:   container.Original.Request(r),
		watched:    in.Watched >= firstWeek,
		raised:     slices.Contains(container.Raised, r),
		backedUp:   slices.Contains(container.BackedUp, r),
		Parameters: parametersOf(s, tuning),
	}
	if from := container.RisenFrom.Request(r); from > 0 && max(from, req.original) < req.baseline {
		req.risenFrom = max(from, req.original)
	}
	if req.Risk = s.AdaptiveRisk(tuning); req.Risk != "" {
		req.Parameters = adaptiveParameters(req.Parameters, tuning)
	}
	if u := UsageOf(in.Evidence, container.Name, r); u != nil && CoverageOf(u).Runs != nil {
		req.FullConfidenceRuns, req.MinimumDataPoints = firstWeekRuns, requiredPoints(u, s)
	}
	if r == size.Memory {
		req.oomFloor, req.killed = container.OOMFloor, container.Killed
	}
	return req
}

// parametersOf returns those of the Percentile estimator.
func parametersOf(s *settings.Settings, tuning settings.Resource) v1alpha1.Parameters {
	p := v1alpha1.Parameters{
		Percentile:            tuning.Percentile,
		Overhead:              int64(tuning.Overhead),
		BurstSensitivity:      int64(tuning.BurstSensitivity),
		BurstWithinPeak:       true,
		FromCPURatio:          int64(tuning.FromCPURatio),
		MinAllowed:            tuning.MinAllowed,
		MaxAllowed:            tuning.MaxAllowed,
		MaxIncrease:           int64(tuning.MaxIncrease),
		MaxDecrease:           int64(tuning.MaxDecrease),
		AllowDecrease:         tuning.AllowDecrease,
		MinimumDataPoints:     s.Metrics.MinimumDataPoints,
		MinimumHistorySeconds: int64(s.Metrics.MinimumHistory / time.Second),
	}
	if tuning.Surge != nil {
		p.SurgeTrigger, p.SurgePercentile = int64(tuning.Surge.TriggerRatio), tuning.Surge.Percentile
	}
	return p
}

// Progress compares the samples of the container and resource that has fewest
// with those required. Memory that follows CPU needs none of its own, and nothing
// waits for the CPU samples of a container that sleeps.
func Progress(evidence *v1alpha1.Evidence, s *settings.Settings, containers []string) v1alpha1.Progress {
	progress := v1alpha1.Progress{Required: s.Metrics.MinimumDataPoints}
	var counts []int64
	for _, name := range containers {
		if _, excluded := s.Excluded(name); excluded {
			continue
		}
		for _, r := range size.Resources {
			if s.Controls(name, r) && s.For(name).Of(r).FromCPURatio == 0 && (r != size.CPU || !zeroCPU(evidence, name)) {
				u := UsageOf(evidence, name, r)
				count := points(u, progress.Required)
				if count >= requiredPoints(u, s) {
					count = max(count, progress.Required)
				}
				counts = append(counts, count)
			}
		}
	}
	if len(counts) > 0 {
		progress.Collected = slices.Min(counts)
	}
	return progress
}

// requiredPoints is minimumDataPoints. A short daily Job would never reach the built-in
// number within its window, so a week's runs do instead.
func requiredPoints(u *v1alpha1.Usage, s *settings.Settings) int64 {
	required := s.Metrics.MinimumDataPoints
	if u == nil || u.Points >= required || s.Metrics.MinimumDataPointsSet {
		return required
	}
	if runs := CoverageOf(u).Runs; runs != nil && *runs >= firstWeekRuns {
		return firstWeekRuns
	}
	return required
}

func zeroCPU(evidence *v1alpha1.Evidence, container string) bool {
	return evidence != nil && slices.ContainsFunc(evidence.Containers, func(c v1alpha1.ContainerEvidence) bool { return c.Name == container && c.ZeroCPU })
}

// points counts samples. A size that the backend itself gives is worth all
// that are required.
func points(usage *v1alpha1.Usage, required int64) int64 {
	switch {
	case usage == nil:
		return 0
	case usage.Given > 0:
		return max(usage.Points, required)
	}
	return usage.Points
}

// UsageOf finds one container's usage of a resource, or returns nil.
func UsageOf(evidence *v1alpha1.Evidence, container string, r size.Resource) *v1alpha1.Usage {
	if evidence == nil {
		return nil
	}
	for _, c := range evidence.Containers {
		switch {
		case c.Name != container:
		case r == size.CPU:
			return c.CPU
		default:
			return c.Memory
		}
	}
	return nil
}
