package checks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// unforced holds the commands that stop at a conflict, by field manager. Argo CD and Flux force theirs.
var unforced = map[string]string{"helm": "helm upgrade", "kubectl": "kubectl apply --server-side"}

// applyConflicts finds the templates and HPAs in which the agent manages a field that a
// server-side apply may set. It looks beyond the policies, since the agent may be gone.
func applyConflicts(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("the agent manages no field of what Helm 4 or kubectl applies on the server")
	autoscalers, err := scalers(ctx, v)
	for _, s := range autoscalers {
		addApplyConflict(&outcome, s.object(), s.ManagedFields, workload.ManagesTarget, "spec.metrics, which the agent wrote")
	}
	for i := range workload.Kinds {
		byNamespace, unread := v.Workloads(ctx, &workload.Kinds[i])
		if !meta.IsNoMatchError(unread) {
			err = cmp.Or(err, unread)
		}
		for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
			for _, w := range byNamespace[namespace] {
				object := check.Object{Kind: string(w.Kind), Namespace: namespace, Name: w.Name}
				addApplyConflict(&outcome, object, w.ManagedFields, workload.ManagesSize, "a request or limit that the agent wrote")
			}
		}
	}
	return outcome, err
}

func addApplyConflict(outcome *check.Outcome, object check.Object, managers []metav1.ManagedFieldsEntry, holds func(metav1.ManagedFieldsEntry) bool, field string) {
	ours := slices.IndexFunc(managers, func(entry metav1.ManagedFieldsEntry) bool { return workload.IsAgents(entry) && holds(entry) })
	theirs := slices.IndexFunc(managers, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && unforced[entry.Manager] != ""
	})
	if ours < 0 || theirs < 0 {
		return
	}
	patch := fmt.Sprintf(`[{"op":"test","path":"/metadata/managedFields/%d/manager","value":%q},{"op":"remove","path":"/metadata/managedFields/%[1]d"}]`, ours, workload.FieldManager)
	outcome.Add(check.Finding{
		Object: object,
		Cause:  fmt.Sprintf("`%s` fails on a conflict if it changes %s", unforced[managers[theirs].Manager], field),
		Fix:    "give it --force-conflicts, or take the fields from the agent until its next write", Commands: on("patch", object, "--type", "json", "-p", patch),
		Effect: "only the object's managedFields change, and no size or target",
	})
}
