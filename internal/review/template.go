package review

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
)

// Template returns the findings that need no usage, apart from those of Quotas.
func (c *Change) Template() []Finding {
	after := c.podOf(c.Proposed)
	findings := slices.Concat(c.invalid(after), c.outOfRange(after))
	if c.Live.Workload != nil {
		before := c.podOf(c.Live)
		findings = slices.Concat(findings, c.class(before, after), c.scalingPoints(before, after))
	}
	return findings
}

// leastMemory is less than any process needs. An amount under it has lost its unit, or has m for Mi.
const leastMemory = size.Mi

func (c *Change) invalid(after pod) (findings []Finding) {
	spec := &c.Proposed.Template.Spec
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		s := after.sizes[container.Name]
		for _, r := range size.Resources {
			if request, limit := s.Request(r), s.Limit(r); limit > 0 && request > limit {
				whose := "its limit"
				if _, written := container.Resources.Limits[r]; !written {
					whose = "a LimitRange's default limit"
				}
				findings = append(findings, Field{container.Name, r, false}.finding(InvalidSize, Error,
					"The %s request of %s is above %s of %s, which the API server refuses.", noun(r), text.Size(r, request), whose, text.Size(r, limit)).
					fix("Set a limit of at least the request."))
			}
		}
		for i, list := range []corev1.ResourceList{container.Resources.Requests, container.Resources.Limits} {
			if written := list[size.Memory]; written.Sign() > 0 && written.Value() < leastMemory {
				findings = append(findings, Field{container.Name, size.Memory, i == 1}.finding(InvalidSize, Error,
					"The memory %s of %s is %s.", [...]string{"request", "limit"}[i], &written, text.Plural(written.Value(), "byte")).
					fix("Write the unit as Mi or Gi. A bare number is bytes, and m is thousandths of one."))
			}
		}
	}
	return findings
}

func (c *Change) outOfRange(after pod) (findings []Finding) {
	for _, v := range shape.Violations(after.spec, nil, c.Proposed.LimitRanges, false) {
		field := Field{v.Container, v.Resource, v.Limit}
		if v.Container == "" {
			field = c.edited(v.Limit, v.Resource)
		}
		finding := field.finding(LimitRangeViolated, Error, "LimitRange %s would refuse the pods: %s.", v.Range, v.Message).
			fix("Keep the size within it, or edit it in the same change.")
		finding.Container = v.Container
		findings = append(findings, finding)
	}
	return findings
}

// classes has the class that is evicted first at the front.
var classes = []corev1.PodQOSClass{corev1.PodQOSBestEffort, corev1.PodQOSBurstable, corev1.PodQOSGuaranteed}

func (c *Change) class(before, after pod) []Finding {
	was, is := workload.QoS(before.spec, before.sizes), workload.QoS(after.spec, after.sizes)
	if was == is {
		return nil
	}
	finding := c.edited(false, size.Resources[:]...).finding(QoSClassChange, Note, "The pods' QoS class goes from %s to %s.", was, is).onPod()
	switch {
	case slices.Index(classes, is) > slices.Index(classes, was):
		return []Finding{finding}
	case was == corev1.PodQOSGuaranteed:
		finding = finding.fix("To stay Guaranteed, give every container CPU and memory limits that equal its requests.")
	default:
		finding = finding.fix("Give the containers requests.")
	}
	finding.Severity, finding.Message = Warning, finding.Message+" A node that runs short evicts them sooner."
	return []Finding{finding}
}

// Quotas returns, for each of a namespace's changes, the findings of the quotas that would
// refuse its pods. The changes count together, as they are applied together.
func Quotas(quotas []corev1.ResourceQuota, changes []*Change) [][]Finding {
	findings, rollouts := make([][]Finding, len(changes)), make([]gate.Rollout, len(changes))
	if len(quotas) == 0 {
		return findings
	}
	for i, c := range changes {
		after := c.podOf(c.Proposed)
		rollouts[i] = gate.Rollout{Workload: c.Proposed.Workload, Spec: after.spec, Sizes: after.sizes, Pods: c.Pods, Resized: true, Scaled: true}
		if c.Live.Workload != nil {
			rollouts[i].Resized, rollouts[i].Scaled = !maps.Equal(c.podOf(c.Live).sizes, after.sizes), c.Live.Replicas != c.Proposed.Replicas
		}
	}
	for i := range quotas {
		for _, refusal := range gate.QuotaRefusals(&quotas[i], rollouts) {
			field := Field{refusal.Container, refusal.Resource, refusal.Limit}
			if c := changes[refusal.Rollout]; field.Container == "" && field.Resource != "" {
				field = c.edited(field.Limit, field.Resource)
			}
			finding := field.finding(QuotaExceeded, Error, "ResourceQuota %s would refuse the pods: %s.", quotas[i].Name, refusal.Message).fix("%s", refusal.Fix)
			finding.Container = refusal.Container
			findings[refusal.Rollout] = append(findings[refusal.Rollout], finding)
		}
	}
	return findings
}
