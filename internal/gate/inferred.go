package gate

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates are for the workloads that are known only by their pods.

// kindNotAsked stands in for modeForbids where the policy has a mode that resizes other kinds.
func kindNotAsked(j *Judge) verdict.List {
	ref := v1alpha1.TargetRefTo(j.d.Ref.Kind, j.d.Ref.Name)
	return verdict.Block(verdict.ReasonKindNotResized,
		fmt.Sprintf("a %s only gets advice unless a policy names its kind, since its owner may undo a resize", j.d.Ref.Kind)).On(j.policy()).
		Fix(verdict.Run(fmt.Sprintf("set the size at its source, or write a policy with apiGroup %q and kind %s in its targetRef", ref.APIGroup, ref.Kind),
			"", verdict.Kubectl("attune", "diff", "-n", j.d.Namespace, j.d.Name())))
}

// unevenPods holds a request that the owner sets differently from pod to pod: it is rolling
// out an edit, or its pods have different roles.
func unevenPods(j *Judge, m Move) verdict.List {
	if w := j.workload; w == nil || !w.Inferred() || !slices.Contains(w.Members.Uneven[m.Container], m.Resource) {
		return nil
	}
	return verdict.Block(verdict.ReasonUnevenPods,
		fmt.Sprintf("The pods were created with different %s for container %s, so one size may not suit them all.", m.Resource, m.Container)).
		On(j.workload.String()).Advise("wait for the owner's rollout to end, or give the pods of each role their own value of the label " + v1alpha1.LabelWorkload)
}

// ownerReplacesPods has no backoff, since each further try would restart a pod.
func ownerReplacesPods(j *Judge, _ plan.Action) verdict.List {
	conflict := j.d.Conflict(v1alpha1.ConflictReplacement)
	if j.workload == nil || conflict.Count < EditWarCount {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonEditWar, fmt.Sprintf("%d pods were replaced soon after they got a new size, so the agent has stopped.", conflict.Count)).
		On(j.workload.String()).Fix(j.d.Attune("Set the size in "+j.workload.Source()+" instead. If something else replaced them", "resume"))
}
