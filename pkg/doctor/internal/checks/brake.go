package checks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// brake reports each namespace in which decreases are stopped, also if none is called for.
func brake(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := view.AllRecords(ctx, v)
	outcome, reported, waiting := check.Fine("the brake has not stopped decreases"), map[string]bool{}, 0
	for _, r := range records {
		b := r.Status.State.Brake
		if b.Waiting {
			waiting++
		}
		if b.Stop.End().IsZero() || reported[r.Namespace] {
			continue
		}
		reported[r.Namespace] = true
		cause, scope := "the brake has stopped decreases, since several of the namespace's lowered workloads were harmed within an hour", inNamespace(r.Namespace)
		if b.Stop.Everywhere != nil {
			cause, scope = "the brake has stopped decreases everywhere, since lowered workloads were harmed in three namespaces", []string{"-A"}
		}
		outcome.Add(check.Finding{
			Severity: check.Fail, Object: check.Object{Kind: "Namespace", Name: r.Namespace}, Cause: cause,
			Detail:   "until " + b.Stop.End().UTC().Format(time.RFC3339),
			Fix:      "find what the reverts have in common, then resume",
			Effect:   "decreases start again, and every pause and undo there ends",
			Commands: slices.Concat(kubectl(append([]string{"attune", "history"}, scope...)...), kubectl(append([]string{"attune", "resume", "--all"}, scope...)...)),
		})
	}
	if waiting > 0 {
		outcome.Fine += fmt.Sprintf("; it has %s in line for a place", text.Plural(waiting, "workload"))
	}
	return outcome, err
}
