package view

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Policy is a policy with what it resolves to.
type Policy struct {
	*v1alpha1.AttunePolicy

	Inputs settings.Inputs
	// Settings has the built-in value in place of each of the Errors.
	Settings *settings.Settings
	Errors   settings.Errors
	// Unseen is set when defaults that may apply could not be read.
	Unseen error
	// AgentNamespace is set for a cluster policy, whose Secrets are there.
	AgentNamespace string
}

// Key identifies the policy.
func (p *Policy) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Namespace, Name: p.Name}
}

// Active reports whether the agent is meant to be working on the policy.
func (p *Policy) Active() bool { return !p.Spec.Paused && p.DeletionTimestamp == nil }

// Acts reports whether the policy asks for any size to be changed.
func (p *Policy) Acts() bool {
	u := &p.Settings.Update
	return u.Type.Resizes() || u.TemplatePersistence != "" || u.InitialSizingAsked
}

// Defaults returns the defaults in view. Those that may not be read are left out,
// with an error that IsUnavailable knows.
func (v *View) Defaults(ctx context.Context) (settings.Inputs, error) {
	local, localErr := List(ctx, v, &v1alpha1.AttuneNamespaceDefaultsList{})
	cluster, clusterErr := List(ctx, v, &v1alpha1.AttuneDefaultsList{}, Everywhere)
	inputs := settings.Inputs{NamespaceDefaults: local.Items, ClusterDefaults: cluster.Items}
	if localErr != nil && (clusterErr == nil || !IsUnavailable(localErr)) {
		return inputs, localErr
	}
	return inputs, clusterErr
}

// Policies returns the policies in view. A cluster policy is there once for each namespace in which it has records.
func Policies(ctx context.Context, v *View) ([]*Policy, error) {
	return Once(v, "policies", func() ([]*Policy, error) {
		list, err := List(ctx, v, &v1alpha1.AttunePolicyList{})
		if err != nil {
			return nil, err
		}
		defaults, unseen := v.Defaults(ctx)
		if unseen != nil && !IsUnavailable(unseen) {
			return nil, unseen
		}
		var policies []*Policy
		for i := range list.Items {
			if policy := &list.Items[i]; v.Policy == "" && v.Record == nil || policy.Name == v.Policy {
				defaults.Policy = policy
				policies = append(policies, resolve(defaults, unseen))
			}
		}
		wide, err := clusterPoliciesInView(ctx, v, defaults, unseen)
		return append(policies, wide...), err
	})
}

func resolve(inputs settings.Inputs, unseen error) *Policy {
	p := &Policy{AttunePolicy: inputs.Policy, Inputs: inputs, Unseen: unseen}
	var err error
	if p.Settings, err = settings.Resolve(inputs); err == nil {
		return p
	}
	p.Settings = settings.Salvage(inputs)
	p.Errors, _ = errors.AsType[settings.Errors](err)
	if unseen != nil {
		// The unseen defaults may be just what makes it valid.
		p.Errors = settings.ValidatePolicy(inputs.Policy)
	}
	return p
}

// Sized is a record with its policy.
type Sized struct {
	*v1alpha1.AttuneWorkload

	Policy *Policy
}

// ActiveRecords returns the records of active policies. Others are no longer measured.
func ActiveRecords(ctx context.Context, v *View) ([]Sized, error) {
	return Once(v, "sized", func() ([]Sized, error) {
		all, err := AllRecords(ctx, v)
		return slices.DeleteFunc(slices.Clone(all), func(r Sized) bool { return !r.Policy.Active() }), err
	})
}

// AllRecords is ActiveRecords with paused policies too, whose reverts still run.
func AllRecords(ctx context.Context, v *View) ([]Sized, error) {
	return Once(v, "recorded", func() (all []Sized, err error) {
		records, err := v.Records(ctx)
		if err != nil {
			return nil, err
		}
		policies, err := Policies(ctx, v)
		byKey := make(map[types.NamespacedName]*Policy, len(policies))
		for _, p := range policies {
			byKey[p.Key()] = p
		}
		for _, record := range records {
			p := byKey[types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}]
			if p != nil && record.DeletionTimestamp == nil {
				all = append(all, Sized{record, p})
			}
		}
		return all, err
	})
}
