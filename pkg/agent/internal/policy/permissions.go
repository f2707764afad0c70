package policy

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/permission"
)

// needs lists what the policy needs beyond the default roles.
func (f facts) needs(agent permission.Agent) []permission.Need {
	if f.policy.Spec.Paused || f.invalid != nil {
		return nil
	}
	needs := permission.Of(f.settings, f.policy.Spec.TargetRef.WorkloadKind(), agent)
	for _, r := range f.records {
		for _, need := range append(permission.ToPersist(f.settings, r.Spec.Kind), permission.ToRestore(r)...) {
			if !slices.Contains(needs, need) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

func describeMissing(missing []permission.Need) string {
	var refused, values []string
	for _, need := range missing {
		refused, values = append(refused, need.String()), append(values, string(need.Value))
	}
	return fmt.Sprintf("The agent may not %s; see the chart's %s. The plugin's doctor command prints the helm upgrade",
		strings.Join(refused, ", or "), strings.Join(slices.Compact(values), ", "))
}
