package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// shadowed finds policies that lose every workload. Losing only some is often
// intended.
func shadowed(ctx context.Context, v *view.View) (check.Outcome, error) {
	all, err := selections(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	list, err := view.List(ctx, v, &v1alpha1.AttunePolicyList{})
	candidates := map[string][]candidate{}
	for i := range list.Items {
		policy := &list.Items[i]
		if target, invalid := settings.TargetOf(policy.Spec.TargetRef); invalid == nil {
			candidates[policy.Namespace] = append(candidates[policy.Namespace], candidate{policy, target})
		}
	}
	outcome := check.Fine("no policy loses all its workloads to another")
	for _, s := range all {
		if w, winner := s.lostTo(candidates[s.Namespace]); winner != nil {
			outcome.Add(shadowedBy(s, w, winner))
		}
	}
	return outcome, err
}

type candidate struct {
	policy *v1alpha1.AttunePolicy
	target settings.Target
}

// lostTo returns a lost workload and its winner, or nil if the policy wins any.
func (s selection) lostTo(candidates []candidate) (lost *workload.Workload, winner *v1alpha1.AttunePolicy) {
	for _, lost = range sizable(s.matched) {
		var claims []*v1alpha1.AttunePolicy
		for _, r := range candidates {
			if lost.SelectedBy(r.target) {
				claims = append(claims, r.policy)
			}
		}
		if winner = settings.Winner(claims); winner == nil || winner.Name == s.Name {
			return nil, nil
		}
	}
	return lost, winner
}

func shadowedBy(s selection, w *workload.Workload, winner *v1alpha1.AttunePolicy) check.Finding {
	why := fmt.Sprintf("weight %d against %d", settings.Weight(winner), settings.Weight(s.AttunePolicy))
	if settings.Weight(winner) == settings.Weight(s.AttunePolicy) {
		why = "equal weight, first by name"
	}
	return check.Finding{
		Object: policyObject(s.Policy), Topic: "the policy sizes nothing, because another wins its workloads",
		Cause: fmt.Sprintf("the policy sizes nothing: %s goes to policy %q (%s)", w, winner.Name, why),
		Fix:   "give it the higher weight, or delete it", Commands: on("delete", policyObject(s.Policy)),
		Effect: "the policy goes, and its workloads stay with the other",
	}
}

var containerNames = check.Each(selections, "every container that a policy names exists", func(s selection, outcome *check.Outcome) {
	present := map[string]bool{}
	for _, w := range sizable(s.matched) {
		for name := range w.TemplateSizes() {
			present[name] = true
		}
	}
	if names := slices.Sorted(maps.Keys(present)); len(names) > 0 {
		outcome.Findings = slices.Concat(outcome.Findings, s.mistypedContainers(names), s.allExcluded(names))
	}
})

// mistypedContainers reports only near misses, since an unknown name may be that
// of a sidecar that a webhook injects.
func (s selection) mistypedContainers(names []string) (findings []check.Finding) {
	written := slices.Clone(s.Spec.ExcludedContainers)
	for _, entry := range s.Spec.ContainerPolicies {
		written = append(written, entry.ContainerName)
	}
	unnamed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(written, name) })
	for i, name := range written {
		nearest, similar := text.Nearest(name, unnamed)
		if !similar || name == v1alpha1.AnyContainer || slices.Contains(names, name) || len(name) > len(nearest)+2 {
			continue
		}
		field, path := "excludedContainers", fmt.Sprintf("/spec/excludedContainers/%d", i)
		if entry := i - len(s.Spec.ExcludedContainers); entry >= 0 {
			field, path = "containerPolicies", fmt.Sprintf("/spec/containerPolicies/%d/containerName", entry)
		}
		findings = append(findings, check.Finding{
			Object: policyObject(s.Policy),
			Cause:  fmt.Sprintf("%s names container %q, which no workload has; did you mean %q?", field, name, nearest),
			Fix:    "correct the name", Commands: operation{opReplace, path, []byte(compact(nearest))}.command(policyObject(s.Policy)),
			Effect: "the setting then applies to that container",
		})
	}
	return findings
}

func (s selection) allExcluded(names []string) []check.Finding {
	var why settings.Exclusion
	for _, name := range slices.Backward(names) {
		var excluded bool
		if why, excluded = s.Settings.Excluded(name); !excluded {
			return nil
		}
	}
	object := policyObject(s.Policy)
	command := set(object, "excludeKnownSidecars", false)
	if why == settings.ExcludedByName {
		command = set(object, "excludedContainers", slices.DeleteFunc(slices.Clone(s.Spec.ExcludedContainers), func(name string) bool { return name == names[0] }))
	}
	return []check.Finding{{
		Object: object, Topic: "every container is excluded",
		Cause:  fmt.Sprintf("every container is excluded, so nothing is sized (%s: %s)", names[0], why),
		Effect: "such containers are then sized",
		Fix:    "include one", Commands: command,
	}}
}

var pausedPolicies = check.Each(view.Policies, "no policy is paused", func(p *view.Policy, outcome *check.Outcome) {
	if p.Spec.Paused && p.DeletionTimestamp == nil {
		outcome.Add(check.Finding{
			Object: policyObject(p), Cause: "the policy is paused, so nothing is measured or resized",
			Effect: "usage is read again, and changes start if the policy resizes",
			Fix:    "when the time has come, resume it", Commands: set(policyObject(p), "paused", false),
		})
	}
})

func stuckDeletion(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	outcome := check.Fine("no policy or record is stuck in deletion")
	// Without the records, a stuck policy is still named, with no cause.
	records, _ := v.Records(ctx)
	explained := map[types.NamespacedName]bool{}
	for _, record := range records {
		for _, held := range verdict.Find(&record.Status, v1alpha1.ReasonCleanupBlocked) {
			outcome.Add(verdictFinding(view.Sized{AttuneWorkload: record}, held))
			explained[types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}] = true
		}
	}
	for _, p := range policies {
		held := slices.Index(p.Finalizers, v1alpha1.Finalizer)
		if p.DeletionTimestamp == nil || held < 0 {
			continue
		}
		if (explained[p.Key()] || v.Now.Sub(p.DeletionTimestamp.Time) < agentTimeout) && hasLiveAgent(ctx, v, p.Namespace) {
			continue
		}
		outcome.Add(check.Finding{
			Object: policyObject(p), Detail: "deleted " + text.Relative(p.DeletionTimestamp.Time, v.Now),
			Cause:    "the policy is stuck in deletion, waiting for the agent to clean its pods",
			Fix:      "get the agent working; if it is gone for good, let the policy go, and the pods keep their annotations",
			Effect:   "the policy is deleted, and its pods keep their sizes",
			Commands: operation{Op: opRemove, Path: fmt.Sprintf("/metadata/finalizers/%d", held)}.command(policyObject(p)),
		})
	}
	return outcome, nil
}

// hasLiveAgent reports whether a live agent may be working in a namespace.
func hasLiveAgent(ctx context.Context, v *view.View, namespace string) bool {
	agents, err := view.Agents(ctx, v)
	return err != nil || slices.ContainsFunc(agents, func(a agentinfo.Agent) bool { return a.Alive(v.Now) && a.Drives(namespace) })
}
