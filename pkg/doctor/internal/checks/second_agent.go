package checks

import (
	"context"
	"fmt"
	"slices"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// secondAgent finds two installs that drive one namespace. Agents elect a leader, and hand
// shards over, only within the namespace that they run in.
func secondAgent(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := view.Agents(ctx, v)
	outcome := check.Fine("no namespace has two agents")
	// The shards of an install watch the same namespaces, and between them drive all of those.
	installs := map[string]*agentinfo.Agent{}
	var homes []string
	for i := range agents {
		if a := &agents[i]; installs[a.Namespace] == nil {
			installs[a.Namespace], homes = a, append(homes, a.Namespace)
		}
	}
	slices.Sort(homes)
	for i, first := range homes {
		for _, second := range homes[i+1:] {
			if shared := bothWatch(installs[first], installs[second], v.Namespace); shared != "" {
				outcome.Add(check.Finding{
					Severity: check.Fail,
					Cause:    fmt.Sprintf("the agents in %s and %s both drive %s, so each overwrites the other's work", first, second, shared),
					Fix:      "uninstall one of them, or give them watchNamespaces that do not overlap",
					Commands: helm("list", "--all-namespaces"),
				})
			}
		}
	}
	return outcome, err
}

// bothWatch names the namespaces in view that two agents share. It is empty if there are none.
func bothWatch(a, b *agentinfo.Agent, inView string) string {
	named := slices.Concat(a.WatchNamespaces, b.WatchNamespaces)
	if len(named) == 0 {
		return "every namespace"
	}
	named = slices.DeleteFunc(named, func(name string) bool { return !a.Watches(name) || !b.Watches(name) || inView != "" && name != inView })
	if len(named) == 0 {
		return ""
	}
	slices.Sort(named)
	return text.List(slices.Compact(named), 5)
}
