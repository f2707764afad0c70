package checks

import (
	"context"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// clearCredentials judges each object alone: a credential that a nearer layer
// overrides can be read all the same.
func clearCredentials(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("no policy or defaults hold a credential in clear")
	judge := func(o check.Object, in settings.Inputs) {
		for _, e := range settings.Salvage(in).Exposures() {
			outcome.Add(check.Finding{
				Object: o, Cause: e.Problem(), Fix: e.Fix + "; then replace the credential, which may have been read", Commands: on("edit", o),
			})
		}
	}
	defaults, _ := v.Defaults(ctx) // The defaults check reports the error.
	for _, d := range defaults.ClusterDefaults {
		judge(check.Object{Kind: "AttuneDefaults", Name: d.Name}, settings.Inputs{ClusterDefaults: []v1alpha1.AttuneDefaults{d}})
	}
	for _, d := range defaults.NamespaceDefaults {
		judge(check.Object{Kind: "AttuneNamespaceDefaults", Namespace: d.Namespace, Name: d.Name},
			settings.Inputs{NamespaceDefaults: []v1alpha1.AttuneNamespaceDefaults{d}})
	}
	policies, err := view.Policies(ctx, v)
	for _, p := range policies {
		judge(policyObject(p), settings.Inputs{Policy: p.AttunePolicy})
	}
	return outcome, err
}
