package webhook

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// secretErrors denies each new or redirected use of a Secret that the author
// may not read. The agent would otherwise send it wherever the author says.
func (v *Validator) secretErrors(ctx context.Context, request admission.Request, uses, before []settings.SecretUse) (settings.Errors, error) {
	var errs settings.Errors
	checked := slices.Clone(before)
	for _, use := range uses {
		if use.Name == "" || slices.ContainsFunc(checked, use.SameAs) {
			continue
		}
		checked = append(checked, use)
		allowed, err := v.mayRead(ctx, request, use.Name)
		if err != nil {
			return nil, fmt.Errorf("check whether you may get Secret %s; see the plugin's doctor command: %w", use.Name, err)
		}
		if !allowed {
			errs = append(errs, settings.Error{Field: use.Field, Value: use.Name, Origin: use.Origin, Problem: fmt.Sprintf(
				"%s may not get this Secret in namespace %s, so may not name it or change where it is sent; ask someone who may",
				request.UserInfo.Username, request.Namespace)})
		}
	}
	return errs, nil
}

func (v *Validator) mayRead(ctx context.Context, request admission.Request, secret string) (bool, error) {
	author := request.UserInfo
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: author.Username, UID: author.UID, Groups: author.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: request.Namespace, Name: secret},
	}}
	for key, values := range author.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	err := v.Reviewer.Create(ctx, review)
	return review.Status.Allowed, err
}

// secretsUnder lists the Secrets that defaults name, and those of the policies
// that inherit an address from them. Defaults that are not the first by name
// count too, since deleting another object would put them in force.
func secretsUnder(defaults *v1alpha1.AttuneNamespaceDefaults, policies []v1alpha1.AttunePolicy) []settings.SecretUse {
	var in settings.Inputs
	if defaults != nil {
		in.NamespaceDefaults = []v1alpha1.AttuneNamespaceDefaults{*defaults}
	}
	uses := settings.Salvage(in).SecretUses(settings.LayerNamespaceDefaults)
	for i := range policies {
		in.Policy = &policies[i]
		uses = append(uses, settings.Salvage(in).SecretUses(settings.LayerPolicy)...)
	}
	return uses
}
