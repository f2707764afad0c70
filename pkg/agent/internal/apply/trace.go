package apply

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// trace writes a decision to the debug log, and its arithmetic one level below.
func trace(logger logr.Logger, s *snapshot.Snapshot, plan *plan.Plan) {
	if logger = logger.V(1); !logger.Enabled() {
		return
	}
	status := &plan.Status
	logger = logger.WithValues("policy", s.Record.Spec.Policy)
	logger.Info("Decided", "activity", status.Activity, "pods", status.Pods.Total, "podActions", len(plan.Pods),
		"data", status.Measurement.State, "dataNote", status.Measurement.Message)
	for _, v := range status.Verdicts {
		logger.Info("Verdict", "effect", v.Effect, "reason", v.Reason, "pods", v.Pods, "detail", v.Message)
	}
	traceExclusions(logger, s)
	for _, c := range status.Containers {
		traceContainer(logger.WithValues("container", c.Name), c, cmp.Or(status.Receipt, &v1alpha1.Receipt{}))
	}
}

func traceExclusions(logger logr.Logger, s *snapshot.Snapshot) {
	resolved := s.Settings.Value
	if resolved == nil || s.Workload.Value == nil {
		return
	}
	// A mesh's sidecar is injected, so only the pods have it.
	containers := s.Workload.Value.TemplateSizes()
	for _, pod := range s.Pods.Value {
		maps.Copy(containers, pod.SpecResources)
	}
	for _, name := range slices.Sorted(maps.Keys(containers)) {
		if reason, excluded := resolved.Excluded(name); excluded {
			logger.Info("Left a container alone", "container", name, "reason", reason)
		}
	}
}

func traceContainer(logger logr.Logger, c v1alpha1.ContainerSizes, receipt *v1alpha1.Receipt) {
	points := func(r size.Resource) int64 {
		if usage := recommend.UsageOf(&receipt.Evidence, c.Name, r); usage != nil {
			return usage.Points
		}
		return 0
	}
	logger.Info("Measured", "cpuPoints", points(size.CPU), "memPoints", points(size.Memory))
	if c.Next == nil || c.Target == nil {
		return
	}
	logger.Info("Recommended", "current", c.Current, "next", *c.Next, "target", *c.Target)
	for _, adjustment := range c.Adjustments {
		logger.Info("Adjusted", "resource", adjustment.Resource, "reason", adjustment.Reason, "detail", adjustment.Message)
	}
	for _, r := range size.Resources {
		if derivation := receipt.Derivation(c.Name, r); derivation != nil {
			for _, step := range derivation.Steps {
				logger.V(1).Info("Step", "resource", r, "step", step.Name, "result", size.Format(r, step.After), "note", step.Note)
			}
		}
	}
}
