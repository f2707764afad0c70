package checks

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// revertRate names the workloads that make a policy Degraded.
func revertRate(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := view.ActiveRecords(ctx, v)
	outcome := check.Fine("no workload's changes keep being reverted")
	for _, r := range records {
		reverted := r.Status.State.Harms()
		if len(reverted) < verdict.DegradedReverts || !meta.IsStatusConditionTrue(r.Policy.Status.Conditions, v1alpha1.ConditionDegraded) {
			continue
		}
		if last := r.Status.State.LastChangeAt; last != nil && lastEdit(&r.Policy.ObjectMeta).After(last.Time) {
			outcome.Fine = fmt.Sprintf("policy %s is Degraded by reverts, but has been edited since the last", r.Policy.Name)
			continue
		}
		outcome.Add(revertFinding(r, reverted))
	}
	return outcome, err
}

// recentReverts names each workload's last revert of the past day, unless a change has passed since.
func recentReverts(ctx context.Context, v *view.View) (check.Outcome, error) {
	return check.Each(view.AllRecords, "no change was reverted in the past day", func(r view.Sized, outcome *check.Outcome) {
		for _, row := range slices.Backward(timeline.Of(&r.Status).Rows) {
			if v.Now.Sub(row.At()) > 24*time.Hour || row.Change != nil && row.Change.Cause == v1alpha1.CauseRecommendation && row.Change.Result == v1alpha1.ResultSuccess {
				return
			}
			if row.Event != nil && row.Event.Type == v1alpha1.EventRevert {
				object := workloadObject(r.AttuneWorkload)
				outcome.Add(check.Finding{
					Object: object, Topic: "reverted",
					Cause: fmt.Sprintf("a change was reverted at %s, after %s", row.At().UTC().Format("15:04 UTC"), timeline.Describe(row.Event.Factors)),
					Fix:   "see what was tried, and what comes next", Commands: attune("explain", object, "--short"),
				})
				return
			}
		}
	})(ctx, v)
}

// mostFrequent breaks a tie in favour of the latest.
func mostFrequent(all []v1alpha1.Harm) (harm v1alpha1.Harm) {
	counts := map[v1alpha1.Harm]int{}
	for _, h := range all {
		counts[h]++
	}
	for _, h := range slices.Backward(all) {
		if counts[h] > counts[harm] {
			harm = h
		}
	}
	return harm
}

func revertFinding(r view.Sized, reverted []v1alpha1.Harm) check.Finding {
	harm := mostFrequent(reverted)
	finding := check.Finding{
		Severity: check.Fail, Object: workloadObject(r.AttuneWorkload),
		Cause:  fmt.Sprintf("changes keep being reverted, most often for %s", harm),
		Detail: fmt.Sprintf("%d of the last %d", len(reverted), len(r.Status.State.Outcomes)),
	}
	raise := func(resource size.Resource) check.Script {
		const step = 20
		finding.Effect = fmt.Sprintf("%s requests get %d%% more of the usage on top", resource, step)
		overhead := r.Policy.Settings.For("").Of(resource).Overhead / size.Percent
		return set(policyObject(r.Policy), string(resource)+".overhead", strconv.FormatInt(int64(overhead)+step, 10))
	}
	switch {
	case harm == v1alpha1.HarmOOMKill:
		finding.Fix, finding.Commands = "leave more memory above the usage", raise(size.Memory)
	case harm == v1alpha1.HarmThrottle || harm == v1alpha1.HarmStarvation:
		finding.Fix, finding.Commands = "leave more CPU above the usage", raise(size.CPU)
	case strings.HasPrefix(string(harm), "slo:"):
		finding.Fix, finding.Commands = "check the guardrail's query and threshold, or raise the overhead", on("edit", sourceOfField(r.Policy, "updateStrategy.sloGuardrails"))
	default:
		finding.Fix = "check the application's logs and probes at the sizes that were tried, then set minAllowed above them"
		finding.Commands = attune("history", finding.Object)
	}
	return finding
}
