package checks

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// release is the Helm release that installed the agent.
type release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// FullName begins the names of its objects.
	FullName string `json:"fullName"`
	// OwnRoles is set if the agent's roles are known not to be Helm's.
	OwnRoles bool `json:"ownRoles,omitempty"`
}

// releaseOf reads the labels of the agent's ClusterRole. If it may not, it assumes the usual name.
func releaseOf(ctx context.Context, v *view.View, agent agentinfo.Agent) release {
	usual := release{Name: "attune", Namespace: agent.Namespace, FullName: cmp.Or(agent.Flags.WebhookName, "attune")}
	found, err := view.Ask(v, "the release of "+usual.FullName, func(live *view.Live) (release, error) {
		found := usual
		role, err := live.API.RbacV1().ClusterRoles().Get(ctx, usual.FullName, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return found, view.Limit(err, "read the agent's ClusterRole")
		}
		found.Name = cmp.Or(role.Labels["app.kubernetes.io/instance"], usual.Name)
		found.OwnRoles = role.Labels["app.kubernetes.io/managed-by"] != "Helm"
		return found, nil
	})
	if err != nil {
		return usual
	}
	return found
}

// upgrade returns the command that changes some values, and keeps the others.
func (r release) upgrade(flag string, values ...string) check.Script {
	words := []string{"upgrade", r.Name, "charts/attune", "-n", r.Namespace, "--reset-then-reuse-values"}
	for _, value := range values {
		words = append(words, flag, value)
	}
	return helm(words...)
}
