package checks

import (
	"fmt"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

var (
	requestsPinned   = adjustmentsOf(v1alpha1.ReasonRequestClamped, "no request is held down by a limit", pinned)
	memoryLimitFloor = adjustmentsOf(v1alpha1.ReasonMemoryLimitUsageFloor, "no policy calls for a memory limit too close to the peak usage", floored)
)

// adjustmentsOf returns a check with a finding for each adjustment of one reason.
func adjustmentsOf(reason v1alpha1.Reason, fine string, finding func(view.Sized, v1alpha1.ContainerSizes, size.Resource) check.Finding) check.Func {
	return check.Each(view.ActiveRecords, fine, func(r view.Sized, outcome *check.Outcome) {
		for _, c := range r.Status.Containers {
			for _, a := range c.Adjustments {
				if a.Reason == reason {
					outcome.Add(finding(r, c, a.Resource))
				}
			}
		}
	})
}

func pinned(r view.Sized, c v1alpha1.ContainerSizes, resource size.Resource) check.Finding {
	finding := check.Finding{
		Object:   workloadObject(r.AttuneWorkload),
		Cause:    fmt.Sprintf("the %s request cannot rise as far as usage calls for, because of its limit", resource),
		Detail:   fmt.Sprintf("container %s, limit %s", c.Name, text.Size(resource, c.Current.Limit(resource))),
		Fix:      "raise the limit in the pod template, or let Attune move it",
		Effect:   fmt.Sprintf("%s limits then follow requests, down as well as up", resource),
		Commands: set(policyObject(r.Policy), string(resource)+".controlledValues", v1alpha1.RequestsAndLimits),
	}
	// A container's own entry would override that command.
	if rule := r.Policy.Settings.For(c.Name).Of(resource); rule.ControlledByEntry || rule.ControlsLimit {
		finding.Fix, finding.Effect, finding.Commands = "see what holds the limit", "", attune("explain", finding.Object)
	}
	return finding
}

func floored(r view.Sized, c v1alpha1.ContainerSizes, _ size.Resource) check.Finding {
	return check.Finding{
		Object: workloadObject(r.AttuneWorkload), Detail: "container " + c.Name,
		Cause:    "the policy calls for a memory limit too close to the peak usage, so the agent keeps it higher",
		Fix:      "raise memory.overhead, memory.percentile or memory.maxAllowed; see which step sets the size",
		Commands: attune("explain", workloadObject(r.AttuneWorkload)),
	}
}
