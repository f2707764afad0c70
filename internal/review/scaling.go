package review

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (p pod) scaled() hpa.Pod {
	running := v1alpha1.Sizes{}
	for container := range workload.Containers(p.spec) {
		running[container.Name] = p.sizes[container.Name]
	}
	return hpa.Pod{Spec: p.spec, Sizes: running}
}

// scalingPoints compares the usage at which each utilization target is reached. Any
// other target means the same at every size.
func (c *Change) scalingPoints(before, after pod) (findings []Finding) {
	for i := range c.Proposed.HPAs {
		is := &c.Proposed.HPAs[i]
		same := slices.IndexFunc(c.Live.HPAs, func(h hpa.Autoscaler) bool { return h.Name == is.Name })
		if same < 0 || hpa.TreatmentOf(is, false) == hpa.Ignored {
			continue
		}
		for _, target := range hpa.Targets(is) {
			from := hpa.ScalingUsage(&c.Live.HPAs[same], target.HPAMetric, before.scaled(), c.Cluster)
			to := hpa.ScalingUsage(is, target.HPAMetric, after.scaled(), c.Cluster)
			if from > 0 && max(to-from, from-to) > hpa.Tolerance.Of(from) {
				findings = append(findings, c.moved(target, hpa.OwnTargets(&c.Live.HPAs[same]), after, from, to))
			}
		}
	}
	return findings
}

func (c *Change) moved(target hpa.Target, earlier []hpa.Target, after pod, from, to int64) Finding {
	r, field := target.Resource, c.edited(false, target.Resource)
	if target.Container != "" {
		field = Field{target.Container, r, false}
	}
	share, computable := hpa.ShareOf(target.HPAMetric, []hpa.Pod{after.scaled()}, c.Cluster)
	if !computable {
		return field.finding(ScalingPointMoved, Error, "HPA %s could no longer scale on %s: it needs a request in each container that it counts.", target.HPA, noun(r)).
			fix("Give them %s requests, or scale on an AverageValue.", noun(r)).onPod()
	}
	finding := field.finding(ScalingPointMoved, Note, "HPA %s would scale at %s of %s a pod, and scales at %s today.",
		target.HPA, text.Rough(r, to), noun(r), text.Rough(r, from)).onPod()
	// Whoever edits the target too has thought of it.
	if !slices.Contains(earlier, target) {
		return finding
	}
	finding.Severity = Warning
	if share.Limit > 0 && from >= share.Limit {
		return finding.fix("The new limit is too low for today's point. Raise it, or lower the HPA's target in the same change.")
	}
	return finding.fix("To scale as today, set its target to %d%% in the same change, or to an AverageValue of %s.",
		max(1, size.MulDivDown(from, 100, share.Request)), size.Format(r, from))
}
