package checks

import (
	"context"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func ledgerServed(served map[string]view.Resource) bool {
	return served["attuneledgers"].Served && served["attuneledgerarchives"].Served
}

// ledgerKept goes by what the agent says, since only it knows whether there is anything to store.
func ledgerKept(ctx context.Context, v *view.View) (check.Outcome, error) {
	served, err := v.Served(ctx, v1alpha1.GroupVersion)
	if err != nil {
		return check.Outcome{}, err
	}
	if !ledgerServed(served) {
		return check.Found(check.Finding{
			Cause: "the CRDs of the ledger are not installed, so what is saved is not recorded",
			Fix:   "Helm does not upgrade CRDs; apply them from a checkout of the agent's release", Commands: applyCRDs, Effect: crdsApplied,
		}), nil
	}
	agents, err := view.Agents(ctx, v)
	outcome := check.Fine("no write to the ledger of savings is failing")
	for _, agent := range agents {
		for _, upkeep := range agent.Upkeep {
			if upkeep.Duty == agentinfo.DutyLedger && (v.Namespace == "" || v.Namespace == upkeep.Name) {
				outcome.Add(check.Finding{
					Severity: check.Fail, Object: check.Object{Kind: upkeep.Kind, Name: upkeep.Name},
					Cause: "the agent cannot store the ledger of savings: " + upkeep.Message,
					Fix: "apply the CRDs and the chart of the newest release that has run here, and let quotas and admission policies pass " +
						"AttuneLedgers; the agent keeps trying, and loses what waits if it restarts",
					Commands: agentLogs(agent),
				})
			}
		}
	}
	return outcome, err
}
