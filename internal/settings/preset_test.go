package settings

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

func layeredInputs(t *testing.T, policy, defaults string) Inputs {
	t.Helper()
	in := Inputs{Policy: &v1alpha1.AttunePolicy{}, ClusterDefaults: make([]v1alpha1.AttuneDefaults, 1)}
	in.Policy.Name, in.ClusterDefaults[0].Name = "web", "global"
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+policy+"}"), &in.Policy.Spec); err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte("{"+defaults+"}"), &in.ClusterDefaults[0].Spec); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestAPresetLiesJustAboveTheBuiltInValues(t *testing.T) {
	const aggressive = "preset: Aggressive"
	for _, c := range []struct{ policy, defaults, field, want string }{
		{"", "", "preset", "Conservative, built-in"},
		{"", "", "updateStrategy.qosClass", "Keep, built-in"},
		{aggressive, "", "memory.allowDecrease", "true, preset Aggressive"},
		{aggressive, "", "memory.oomBump", "on, preset Aggressive"},
		{aggressive, "", "updateStrategy.qosClass", "AllowBurstable, preset Aggressive"},
		{aggressive, "", "updateStrategy.addMissingRequests", "true, preset Aggressive"},
		{aggressive, "", "updateStrategy.type", "Recommend, built-in"},
		{"", aggressive, "updateStrategy.tuneHPAs", "true, preset Aggressive"},
		{"preset: Conservative", aggressive, "updateStrategy.tuneHPAs", "false, built-in"},
		{aggressive, "memory: {allowDecrease: false}", "memory.allowDecrease", `false, AttuneDefaults "global"`},
		{"runtimeProfile: java", aggressive, "memory.allowDecrease", "false, runtimeProfile java"},
		{aggressive + ", memory: {oomBump: {maxBumps: 5}}", "", "memory.oomBump.maxBumps", "5, policy"},
	} {
		s, err := Resolve(layeredInputs(t, c.policy, c.defaults))
		if err != nil {
			t.Fatal(err)
		}
		if v, _ := s.Lookup(c.field); v.Text+", "+v.Origin.String() != c.want {
			t.Errorf("%+v: got %+v", c, v)
		}
	}
	s, _ := Resolve(layeredInputs(t, "", aggressive))
	v, _ := s.Lookup("memory.allowDecrease")
	if object, _ := s.SetBy(v); object != "preset Aggressive of AttuneDefaults/global" || len(s.Warnings()) > 0 {
		t.Errorf("it is set by %s, with the warnings %v", object, s.Warnings())
	}
}

func TestControlledResources(t *testing.T) {
	const entries = `containerPolicies: [{containerName: "*", controlledResources: [cpu]}, {containerName: app, controlledResources: [memory, cpu]}, {containerName: log}]`
	for _, c := range []struct{ policy, defaults, container, want string }{
		{"", "", "app", "cpu memory"},
		{"", "controlledResources: [memory]", "app", "memory"},
		{"controlledResources: [cpu]", "controlledResources: [memory]", "app", "cpu"},
		{"controlledResources: [memory], " + entries, "", "app", "cpu memory"},
		{"controlledResources: [memory], " + entries, "", "log", "cpu"},
		{"", "", "istio-proxy", ""},
	} {
		s, err := Resolve(layeredInputs(t, c.policy, c.defaults))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range size.Resources {
			if s.Controls(c.container, r) {
				got = append(got, string(r))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestBadPresetsAndResourcesNameTheirFix(t *testing.T) {
	for policy, want := range map[string]string{
		"preset: aggressive":                                                    "must be one of Conservative, Aggressive",
		"updateStrategy: {qosClass: Burstable}":                                 "must be one of Keep, AllowBurstable",
		"controlledResources: []":                                               "excludedContainers",
		"controlledResources: ['cpu,memory']":                                   "one to an item",
		"containerPolicies: [{containerName: app, controlledResources: [gpu]}]": "containerPolicies[app].controlledResources may hold only cpu and memory",
		"controlledResources: [memory], memory: {memoryFromCpuRatio: '2'}":      "must hold cpu",
	} {
		if _, err := Resolve(layeredInputs(t, policy, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", policy, err, want)
		}
	}
}
