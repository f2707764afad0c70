package settings

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Admit checks a policy that is being written, together with what it would
// inherit. It reports only what an edit of the policy caused: a default that is
// invalid by itself shows as InvalidConfig.
func Admit(in Inputs) Errors {
	errs := validate(&resolver{admitting: true}, in)
	return slices.DeleteFunc(errs, func(e Error) bool { return !e.Origin.inPolicy() })
}

// ValidatePolicy checks a policy alone. It passes whatever some defaults could
// make valid.
func ValidatePolicy(policy *v1alpha1.AttunePolicy) Errors {
	return validateAlone(Inputs{Policy: policy})
}

// ValidateDefaults checks cluster defaults alone.
func ValidateDefaults(defaults *v1alpha1.AttuneDefaults) Errors {
	return validateAlone(Inputs{ClusterDefaults: []v1alpha1.AttuneDefaults{*defaults}})
}

// ValidateNamespaceDefaults checks namespace defaults alone.
func ValidateNamespaceDefaults(defaults *v1alpha1.AttuneNamespaceDefaults) Errors {
	return validateAlone(Inputs{NamespaceDefaults: []v1alpha1.AttuneNamespaceDefaults{*defaults}})
}

func validateAlone(in Inputs) Errors { return validate(&resolver{admitting: true, alone: true}, in) }

func validate(run *resolver, in Inputs) Errors {
	run.resolve(in)
	if in.Policy == nil {
		run.nodePrices(in)
	}
	return run.errors
}
