package checks

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// dataHistory offers no command to lower minimumHistory: the hold is the safe state.
var dataHistory = check.Each(view.ActiveRecords, "no decrease waits for more history", func(record view.Sized, outcome *check.Outcome) {
	receipt := record.Status.Receipt
	if receipt == nil {
		return
	}
	for _, c := range receipt.Containers {
		for _, r := range size.Resources {
			d, usage := c.Of(r), recommend.UsageOf(&receipt.Evidence, c.Name, r)
			if d == nil || usage == nil || d.Restraint != v1alpha1.RestraintHold || !slices.Contains(d.Holds, v1alpha1.HoldShortHistory) {
				continue
			}
			object := workloadObject(record.AttuneWorkload)
			outcome.Add(check.Finding{
				Object: object, Cause: "a decrease is held until usage covers metricsSource.minimumHistory",
				Detail:   fmt.Sprintf("the %s of container %s covers %s", r, c.Name, covered(recommend.CoverageOf(usage), d)),
				Fix:      "wait; if this lasts, look for gaps in the samples, or lengthen historyWindow for a Job that seldom runs",
				Commands: attune("explain", object, "--live"),
			})
			return
		}
	}
})

func covered(coverage v1alpha1.Coverage, d *v1alpha1.Derivation) string {
	if coverage.Runs != nil {
		return fmt.Sprintf("%d of %d runs", *coverage.Runs, recommend.MinimumRuns)
	}
	seconds := func(n int64) string { return text.Duration(time.Duration(n) * time.Second) }
	return seconds(coverage.Seconds) + " of " + seconds(d.Parameters.MinimumHistorySeconds)
}

// heavyStart finds containers whose request leaves out what their first minutes use.
var heavyStart = check.Each(view.ActiveRecords, "no container needs far more CPU to start than to run", func(record view.Sized, outcome *check.Outcome) {
	if record.Policy.Unseen != nil || record.Policy.Settings.StartupBoost != nil {
		return
	}
	for _, start := range recommend.HeavyStarts(record.Status.Receipt) {
		outcome.Add(check.Finding{
			Object: workloadObject(record.AttuneWorkload), Cause: "a container uses far more CPU in its first minutes than its request is sized for",
			Detail: fmt.Sprintf("container %s starts with %s", start.Container, text.Size(size.CPU, start.Peak)),
			Fix:    "give the policy's starting pods more CPU for five minutes, so that they start quickly on a busy node too",
			Effect: fmt.Sprintf("each starting container requests %v times its CPU", start.Multiplier),
			Commands: set(policyObject(record.Policy), "cpu.startupBoost",
				v1alpha1.StartupBoost{Multiplier: v1alpha1.Decimal(fmt.Sprint(start.Multiplier)), Duration: "5m"}),
		})
	}
})
