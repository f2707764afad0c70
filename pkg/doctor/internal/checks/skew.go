package checks

import (
	"fmt"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// unevenUsage finds workloads that no single size suits: it either starves the
// busy pod, or is wasted on the others.
var unevenUsage = check.Each(view.ActiveRecords, "no pod uses far more than its fellows", func(record view.Sized, outcome *check.Outcome) {
	receipt := record.Status.Receipt
	// Where each pool has its own size, only a pool's own pods are compared.
	if receipt == nil || record.Divided() {
		return
	}
	for _, c := range receipt.Containers {
		for _, r := range size.Resources {
			usage := recommend.UsageOf(&receipt.Evidence, c.Name, r)
			if usage == nil || usage.Skew == nil {
				continue
			}
			skew, object := usage.Skew, workloadObject(record.AttuneWorkload)
			outcome.Add(check.Finding{
				Object: object, Cause: fmt.Sprintf("one pod uses far more %s than the others, and all get one size", r),
				Detail: fmt.Sprintf("container %s of %s uses %s, and the median is %s",
					c.Name, skew.Pod, text.Size(r, skew.Busiest), text.Size(r, skew.Typical)),
				Fix:      "spread the load, or give the busy pod a workload of its own",
				Commands: attune("explain", object),
			})
		}
	}
})
