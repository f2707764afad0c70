// Package webhook answers the API server's admission requests: it validates
// policies and defaults, and sizes new pods.
package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Validator denies the policies and defaults that the agent could not use.
type Validator struct {
	// Live asks the API server, so that it sees defaults applied a moment ago,
	// and those of namespaces that the agent does not watch.
	Live *gather.Gatherer
	// Reviewer asks the API server what an object's author may do.
	Reviewer client.Writer
	Watches  func(namespace string) bool
}

// Handle implements admission.Handler.
func (v *Validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	if request.Operation == admissionv1.Delete {
		return admission.Allowed("")
	}
	switch request.Kind.Kind {
	case "AttunePolicy":
		return review(request, func(policy, old *v1alpha1.AttunePolicy) admission.Response {
			return v.policy(ctx, request, policy, old)
		})
	case "AttuneClusterPolicy":
		return review(request, func(policy, old *v1alpha1.AttuneClusterPolicy) admission.Response {
			return v.clusterPolicy(ctx, request, policy, old)
		})
	case "AttuneDefaults":
		return review(request, func(defaults, old *v1alpha1.AttuneDefaults) admission.Response {
			return answer(request, newErrors(settings.ValidateDefaults, defaults, old), settings.DefaultsWarnings(defaults.Spec))
		})
	case "AttuneNamespaceDefaults":
		return review(request, func(defaults, old *v1alpha1.AttuneNamespaceDefaults) admission.Response {
			return v.namespaceDefaults(ctx, request, defaults, old)
		})
	default:
		return admission.Errored(http.StatusBadRequest, fmt.Errorf("kind %s is not one that Attune validates", request.Kind.Kind))
	}
}

func (v *Validator) policy(ctx context.Context, request admission.Request, policy, old *v1alpha1.AttunePolicy) admission.Response {
	in, unread := v.Live.Inputs(ctx, policy)
	with := func(policy *v1alpha1.AttunePolicy) settings.Inputs {
		edited := in
		edited.Policy = policy
		return edited
	}
	var before []settings.SecretUse
	if old != nil {
		before = settings.Salvage(with(old)).SecretUses(settings.LayerPolicy)
	}
	resolved := settings.Salvage(in)
	forbidden, err := v.secretErrors(ctx, request, resolved.SecretUses(settings.LayerPolicy), before)
	switch {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case unread == nil:
		withDefaults := func(policy *v1alpha1.AttunePolicy) settings.Errors { return settings.Admit(with(policy)) }
		return answer(request, append(newErrors(withDefaults, policy, old), forbidden...), resolved.Warnings())
	case settings.BoundByDefaults(policy) && (old == nil || !settings.BoundByDefaults(old)):
		return admission.Denied(fmt.Sprintf("the policy must be checked against its defaults, and the agent %v; "+
			"restore its access (see the plugin's doctor command), or set minAllowed beside maxAllowed and historyWindow beside a surge window", unread))
	}
	return answer(request, append(newErrors(settings.ValidatePolicy, policy, old), forbidden...), nil).
		WithWarnings(fmt.Sprintf("the policy was checked without its defaults: the agent %v", unread))
}

// clusterPolicy checks one with the cluster's defaults. Those of a namespace could not make it valid in all.
func (v *Validator) clusterPolicy(ctx context.Context, request admission.Request, policy, old *v1alpha1.AttuneClusterPolicy) admission.Response {
	var defaults v1alpha1.AttuneDefaultsList
	if err := v.Live.Reader.List(ctx, &defaults); err != nil && !gather.Gone(err) {
		alone := func(policy *v1alpha1.AttuneClusterPolicy) settings.Errors {
			return settings.ValidatePolicy(policy.In(""))
		}
		return answer(request, newErrors(alone, policy, old), nil).
			WithWarnings(fmt.Sprintf("the policy was checked without its defaults: the agent %v", &gather.ReadError{Action: "list AttuneDefaults", Err: err}))
	}
	with := func(policy *v1alpha1.AttuneClusterPolicy) settings.Inputs {
		return settings.Inputs{Policy: policy.In(""), ClusterDefaults: defaults.Items}
	}
	admit := func(policy *v1alpha1.AttuneClusterPolicy) settings.Errors { return settings.Admit(with(policy)) }
	return answer(request, newErrors(admit, policy, old), settings.Salvage(with(policy)).Warnings())
}

func (v *Validator) namespaceDefaults(ctx context.Context, request admission.Request, defaults, old *v1alpha1.AttuneNamespaceDefaults) admission.Response {
	var policies v1alpha1.AttunePolicyList
	if v.Watches(request.Namespace) {
		if err := v.Live.Reader.List(ctx, &policies, client.InNamespace(request.Namespace)); err != nil {
			return admission.Errored(http.StatusInternalServerError, fmt.Errorf("list the policies that inherit these defaults: %w", err))
		}
	}
	forbidden, err := v.secretErrors(ctx, request, secretsUnder(defaults, policies.Items), secretsUnder(old, policies.Items))
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return answer(request, append(newErrors(settings.ValidateNamespaceDefaults, defaults, old), forbidden...), settings.DefaultsWarnings(defaults.Spec))
}

// review decodes a request for judge. The old object is nil at a creation.
func review[T any](request admission.Request, judge func(object, old *T) admission.Response) admission.Response {
	object, old := new(T), new(T)
	if err := json.Unmarshal(request.Object.Raw, object); err != nil {
		return admission.Errored(http.StatusBadRequest, fmt.Errorf("read the %s: %w", request.Kind.Kind, err))
	}
	if json.Unmarshal(request.OldObject.Raw, old) != nil {
		old = nil
	}
	return judge(object, old)
}

// newErrors leaves out what was already wrong with the stored object.
func newErrors[T any](validate func(*T) settings.Errors, object, old *T) settings.Errors {
	if old == nil {
		return validate(object)
	}
	return validate(object).Except(validate(old))
}

func answer(request admission.Request, errs settings.Errors, warnings []settings.Warning) admission.Response {
	if len(errs) > 0 {
		invalid := apierrors.NewInvalid(schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, request.Name, errs.FieldErrors())
		return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &invalid.ErrStatus}}
	}
	response := admission.Allowed("")
	for _, warning := range warnings {
		response = response.WithWarnings(warning.Message)
	}
	return response
}
