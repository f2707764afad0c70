package gate

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold a size that nobody will observe or revert, on top of those of a new pod.

func agentSilent(j *Judge, _ plan.Action) verdict.List {
	since := j.s.Advising.SilentSince
	if since.IsZero() {
		return nil
	}
	return verdict.Block(verdict.ReasonAgentSilent, "the agent has not been heard of since "+clock(since)+", so its record may be out of date").Fix(j.doctor(""))
}

func servedByCopy(j *Judge, _ plan.Action) verdict.List {
	copied := j.s.Advising.ServedBy
	if copied == "" {
		return nil
	}
	return verdict.Block(verdict.ReasonServedByCopy, copied+" is a generated copy that serves in this workload's place, so its own pods show only canary traffic").
		On(copied).Advise("give this workload the size of the copy")
}

// agentResizes reports whether the workload's own policy, which a scan's is not, resizes its pods.
func agentResizes(j *Judge) bool {
	own := cmp.Or(j.s.Advising.Stored, j.settings)
	return own != nil && own.Update.Type.Resizes()
}

// accepted returns the size that a move starts from, with the values that pods have proved.
func accepted(j *Judge, m Move) v1alpha1.Size {
	if j.d.State.Accepted == nil {
		return m.Before
	}
	return sparse.Overlay(v1alpha1.Sizes{m.Container: m.Before}, j.d.State.Accepted.Sizes)[m.Container]
}

// revertedOnce gives a size no second try, unless the pods have since proved it.
func revertedOnce(j *Judge, m Move) verdict.List {
	if has := accepted(j, m); has.Request(m.Resource) == m.To && !sparse.LowersLimit(has, m.Size, m.Resource) {
		return nil
	}
	return rejectedAfter(j, 1, m)
}

func cutAfterRevert(j *Judge, m Move) verdict.List {
	if j.d.State.ConsecutiveReverts == 0 || !agentResizes(j) || !sparse.Lowers(accepted(j, m), m.Size, m.Resource) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonReverted, "The last change was reverted, so nothing is lowered until the pods have passed another.")
}

// outsidePolicy keeps a scan's own settings from overruling the bounds of a stored policy.
func outsidePolicy(j *Judge, m Move) verdict.List {
	own, r := j.s.Advising.Stored, m.Resource
	if own == nil {
		return nil
	}
	held := func(what string) verdict.List {
		return verdict.Block(verdict.ReasonOutsidePolicy, fmt.Sprintf("policy %s %s", own.Policy, what)).
			On(v1alpha1.RefTo(own.Policy).Object()).Fix(j.d.Attune("take the size that the policy gives", "diff"))
	}
	if _, excluded := own.Excluded(m.Container); excluded {
		return held("leaves container " + m.Container + " alone")
	}
	rule := own.For(m.Container).Of(r)
	if rule.Uncontrolled {
		return held(fmt.Sprintf("leaves the %s of container %s alone", r, m.Container))
	}
	was, is := m.Before.Limit(r), m.Size.Limit(r)
	for _, bound := range []struct {
		field  string
		amount int64
		passed bool
	}{
		{"minAllowed", rule.MinAllowed, m.To < min(m.From, rule.MinAllowed) || m.From == 0 && m.To < rule.MinAllowed},
		{"maxAllowed", rule.MaxAllowed, m.To > max(m.From, rule.MaxAllowed)},
		{"minLimit", rule.MinLimit, is < min(was, rule.MinLimit)},
		{"maxLimit", rule.MaxLimit, is > max(was, rule.MaxLimit)},
	} {
		if bound.amount > 0 && bound.passed {
			return held(fmt.Sprintf("has a %s.%s of %s for container %s", r, bound.field, size.Format(r, bound.amount), m.Container))
		}
	}
	return nil
}

// targetFixed holds a request whose tuned target would stay behind: the edit cannot move it, and no agent will.
func targetFixed(j *Judge, m Move) verdict.List {
	return eachTarget(j, m, func(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
		if j.s.Treatment(h) != hpa.Tuned || agentResizes(j) || !slices.Contains(j.s.Advising.FixedHPAs, h.Name) {
			return nil
		}
		return verdict.Block(verdict.ReasonHPATargetFixed,
			fmt.Sprintf("HPA %s scales at %d%% of the %s request, and its target cannot be moved in the same edit.", h.Name, target.Percent, target.Label())).
			On(hpa.Object(h.Name)).Advise("Keep the HPA in a plain manifest beside the workload, or scale on an averageValue.")
	})
}
