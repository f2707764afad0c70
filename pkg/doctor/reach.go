package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// reachIn returns the function that counts the workloads under the policies, defaults and namespaces that a script changes.
func reachIn(ctx context.Context, v *view.View) func(check.Script) int {
	// Not the view's Records: an edit reaches past the workload that was asked about.
	list, _ := view.List(ctx, v, &v1alpha1.AttuneWorkloadList{}) // without them, nothing is counted
	return func(script check.Script) int {
		changed := map[edited]bool{}
		for _, line := range script {
			changed[editedBy(line[0])] = true
		}
		beyond := func(e edited) bool { return e.namespace == "" && e != edited{} }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(changed)), beyond) || v.Namespace == "" {
			return reached(list, changed)
		}
		// Only the count goes into a bundle. A reader of one namespace gets none, and not one that is too low.
		count, _ := view.Ask(v, reachQuestion(changed), func(live *view.Live) (int, error) {
			var all v1alpha1.AttuneWorkloadList
			err := live.Reader.List(ctx, &all)
			return reached(&all, changed), view.Limit(err, "list all AttuneWorkloads")
		})
		return count
	}
}

// reachQuestion names the count in a bundle. That of the cluster's defaults takes in every cluster policy's.
func reachQuestion(changed map[edited]bool) string {
	var policies []string
	for e := range changed {
		if !changed[edited{cluster: true}] && e.policy != "" {
			policies = append(policies, " under "+e.namespace+"/"+e.policy)
		}
	}
	slices.Sort(policies)
	return "the workloads of all namespaces" + strings.Join(policies, ",")
}

func reached(list *v1alpha1.AttuneWorkloadList, changed map[edited]bool) (count int) {
	for i := range list.Items {
		namespace, policy := list.Items[i].Namespace, list.Items[i].Spec.Policy
		if policy != "" && !list.Items[i].OfPool() && (changed[edited{cluster: true}] || changed[edited{namespace: namespace}] || changed[edited{namespace: v1alpha1.RefTo(policy).Namespace(namespace), policy: policy}]) {
			count++
		}
	}
	return count
}

// workloadsAmong is the reach of commands that each act on one finding's workload.
func workloadsAmong(findings []check.Finding) int {
	workloads := map[check.Object]bool{}
	for _, f := range findings {
		if f.Effect != "" && view.IsWorkload(f.Object.Kind) {
			workloads[f.Object] = true
		}
	}
	return len(workloads)
}

// edited is a policy, a namespace or the cluster, or the zero value.
type edited struct {
	cluster           bool
	namespace, policy string
}

func editedBy(command verdict.Command) edited {
	words, namespace := slices.Clone(command), ""
	if i := slices.Index(words, "-n"); i >= 0 && i+1 < len(words) {
		namespace = words[i+1]
		words = slices.Delete(words, i, i+2)
	}
	if verdict.Starts(words, "kubectl", "attune", "resume", "--all") {
		return edited{cluster: slices.Contains(words, "-A"), namespace: namespace}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "--overwrite" })
	if len(words) < 4 || !slices.Contains([]string{"patch", "edit", "annotate", "label"}, words[1]) {
		return edited{}
	}
	switch kind := words[2]; {
	case strings.EqualFold(kind, "Namespace"):
		return edited{namespace: words[3]}
	case strings.EqualFold(kind, check.PolicyKind):
		return edited{namespace: namespace, policy: words[3]}
	case strings.EqualFold(kind, check.ClusterPolicyKind):
		return edited{policy: v1alpha1.PolicyRef{Cluster: true, Name: words[3]}.String()}
	case slices.Contains([]string{"attunenamespacedefaults", "resourcequota", "limitrange"}, strings.ToLower(kind)):
		return edited{namespace: namespace}
	default:
		return edited{cluster: strings.EqualFold(kind, "AttuneDefaults")}
	}
}
