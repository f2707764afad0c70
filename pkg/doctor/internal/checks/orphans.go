package checks

import (
	"context"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// orphaned reports all the verdicts of the records that no policy has, since the
// other checks go by policy.
func orphaned(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := v.Records(ctx)
	outcome := check.Fine("no record has outlived its policy")
	for _, record := range records {
		if !record.Orphaned() {
			continue
		}
		for _, held := range record.Status.Verdicts {
			finding := verdictFinding(view.Sized{AttuneWorkload: record}, held)
			switch {
			case held.Reason == v1alpha1.ReasonCleanupBlocked:
				// The deletion check has it.
				continue
			case held.Reason == v1alpha1.ReasonOrphaned && held.Until != nil:
				finding.Fix = "it goes by itself; to drop it now, with its history"
				finding.Effect = "its pods keep their sizes, and are no longer watched for harm"
				finding.Commands = on("delete", check.Object{Kind: "AttuneWorkload", Namespace: record.Namespace, Name: record.Name})
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}
