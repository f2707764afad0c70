package release_test

import (
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// The examples run one after another, since some hold the cluster's defaults.
func TestEveryExampleIsAcceptedAndResolvesWithNoWarning(t *testing.T) {
	files, err := filepath.Glob("../../examples/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			ns := sandbox.Shared(t).Namespace(t)
			inputs, policies := applyExample(t, ns, file)
			for _, policy := range policies {
				inputs.Policy = policy
				resolved, err := settings.Resolve(inputs)
				if err != nil {
					t.Fatal(err)
				}
				if warnings := resolved.Warnings(); len(warnings) > 0 {
					t.Errorf("warnings: %v", warnings)
				}
			}
		})
	}
}

// applyExample returns what the API server stored. With no policy it gives a nil one, which
// resolves the defaults alone.
func applyExample(t *testing.T, ns *sandbox.Namespace, file string) (inputs settings.Inputs, policies []*v1alpha1.AttunePolicy) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := sandbox.Decode(string(text))
	if err != nil {
		t.Fatal(err)
	}
	cluster := ns.Sandbox.Client
	for _, object := range objects {
		object.SetNamespace(ns.Name)
		if err := cluster.Create(t.Context(), object, client.FieldValidation("Strict")); err != nil {
			t.Fatal(err)
		}
		switch object.GetKind() {
		case "AttunePolicy":
			policies = append(policies, &v1alpha1.AttunePolicy{})
			ns.Get(object.GetName(), policies[len(policies)-1])
		case "AttuneClusterPolicy":
			stored := &v1alpha1.AttuneClusterPolicy{}
			ns.Get(object.GetName(), stored)
			policies = append(policies, stored.In(ns.Name))
			if err := cluster.Delete(t.Context(), object); err != nil {
				t.Fatal(err)
			}
		case "AttuneNamespaceDefaults":
			inputs.NamespaceDefaults = make([]v1alpha1.AttuneNamespaceDefaults, 1)
			ns.Get(object.GetName(), &inputs.NamespaceDefaults[0])
		case "AttuneDefaults":
			inputs.ClusterDefaults = make([]v1alpha1.AttuneDefaults, 1)
			ns.Get(object.GetName(), &inputs.ClusterDefaults[0])
			if err := cluster.Delete(t.Context(), object); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(policies) == 0 {
		policies = append(policies, nil)
	}
	return inputs, policies
}
