package view

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
)

// Agents returns the agents that are alive or, with none, those that were.
func Agents(ctx context.Context, v *View) ([]agentinfo.Agent, error) {
	return Once(v, "agents", func() ([]agentinfo.Agent, error) {
		agents, err := agentinfo.Find(ctx, v.Reader, "")
		if err != nil {
			// Someone without cluster-wide access may still be let in there.
			if agents, _ = agentinfo.Find(ctx, v.Reader, agentinfo.UsualNamespace); len(agents) == 0 {
				return nil, Limit(err, "read the agent's Lease")
			}
		}
		if len(agents) > 0 && agents[0].Alive(v.Now) {
			agents = slices.DeleteFunc(agents, func(a agentinfo.Agent) bool { return !a.Alive(v.Now) })
		}
		return agents, nil
	})
}

// AgentPods returns the agent's pods, in any namespace.
func (v *View) AgentPods(ctx context.Context) ([]corev1.Pod, error) {
	list, err := List(ctx, v, &corev1.PodList{}, Everywhere, client.MatchingLabels{"app.kubernetes.io/name": "attune"})
	return list.Items, err
}
