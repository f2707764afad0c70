package checks

import (
	"context"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

// webhookGrants is what the chart's _webhooks.tpl gives. Those rules name the
// release's objects, so they are not in the generated role.
func webhookGrants(ctx context.Context, v *view.View, agent agentinfo.Agent) (grants []grant) {
	name := agent.Flags.WebhookName
	if !agent.Flags.EnableWebhooks || name == "" {
		return nil
	}
	installed, _ := installedWebhooks(ctx, v) // The webhooks check reports an error.
	serves := false
	for _, c := range webhookKinds {
		verbs := []string{"get"}
		if slices.ContainsFunc(installed, func(w webhook) bool { return w.Kind == c.name && w.Name == name }) {
			serves, verbs = true, append(verbs, "update")
		}
		grants = append(grants, grant{Group: registration.GroupName, Resource: c.resource, Names: []string{name}, Verbs: verbs})
	}
	if !serves {
		return grants
	}
	certificate := grant{Resource: "secrets", Names: []string{name + "-webhook"}, Namespace: agent.Namespace, Verbs: []string{"get"}}
	if agent.Flags.WebhookIssueCertificate {
		certificate.Verbs = append(certificate.Verbs, "update")
		grants = append(grants, grant{Resource: "secrets", Namespace: agent.Namespace, Verbs: []string{"create"}})
	}
	if len(agent.WatchNamespaces) > 0 {
		// Policies are validated in every namespace.
		grants = append(grants, grant{Group: v1alpha1.GroupVersion.Group, Resource: "attunenamespacedefaults", Verbs: []string{"list"}})
	}
	return append(grants, certificate)
}
