package doctor

import (
	"context"
	"slices"
	"strings"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// reachIn returns the function that counts the workloads in view whose settings a script changes.
func reachIn(ctx context.Context, v *view.View) func(check.Script) int {
	// Not the view's Records: an edit reaches past the workload that was asked about.
	list, _ := view.List(ctx, v, &v1alpha1.AttuneWorkloadList{}) // without them, nothing is counted
	return func(script check.Script) (count int) {
		changed := map[edited]bool{}
		for _, line := range script {
			changed[editedBy(line[0])] = true
		}
		for i := range list.Items {
			namespace, policy := list.Items[i].Namespace, list.Items[i].Spec.Policy
			if policy != "" && (changed[edited{cluster: true}] || changed[edited{namespace: namespace}] || changed[edited{namespace: namespace, policy: policy}]) {
				count++
			}
		}
		return count
	}
}

// edited is one layer of settings, or the zero value.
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
	if len(words) < 4 || !slices.Contains([]string{"patch", "edit", "delete"}, words[1]) {
		return edited{}
	}
	switch kind := words[2]; {
	case strings.EqualFold(kind, check.PolicyKind):
		return edited{namespace: namespace, policy: words[3]}
	case strings.EqualFold(kind, "AttuneNamespaceDefaults"):
		return edited{namespace: namespace}
	default:
		return edited{cluster: strings.EqualFold(kind, "AttuneDefaults")}
	}
}
