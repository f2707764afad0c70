package settings

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

func loadAdaptive(t *testing.T, spec string) *Settings {
	t.Helper()
	var policy v1alpha1.AttunePolicy
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &policy.Spec); err != nil {
		t.Fatal(err)
	}
	s, err := Resolve(Inputs{Policy: &policy})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachRiskInUseIsListedOnce(t *testing.T) {
	s := loadAdaptive(t, `cpu: {estimator: Adaptive, risk: Moderate}, memory: {estimator: Adaptive, memoryFromCpuRatio: "2"},
		containerPolicies: [{containerName: a, cpu: {risk: Low}}, {containerName: b, cpu: {minAllowed: 1}}]`)
	if got := fmt.Sprint(s.AdaptiveRisks(size.CPU), s.AdaptiveRisks(size.Memory)); got != "[Low Moderate] []" {
		t.Errorf("the risks of CPU and memory are %s", got)
	}
}

func TestWhatKeepsAnAdaptiveSizeFromRisingIsAWarning(t *testing.T) {
	const adaptive = "cpu: {estimator: Adaptive}, "
	for spec, want := range map[string]string{
		adaptive + "updateStrategy: {type: Auto}":                                                   "",
		adaptive + "updateStrategy: {type: Auto, cooldown: 6h}":                                     "a cooldown above 1h",
		adaptive + "updateStrategy: {type: Auto, schedule: {daysOfWeek: [Monday]}}":                 "outside updateStrategy.schedule",
		adaptive + "updateStrategy: {type: OneShot}":                                                "only one pod per cooldown",
		"cpu: {estimator: Adaptive, maxChangePercent: 20}":                                          "a cap on increases",
		"cpu: {estimator: Adaptive, maxDecreasePercent: 20}":                                        "",
		"memory: {estimator: Adaptive}, updateStrategy: {type: Auto, cooldown: 6h}":                 "",
		"containerPolicies: [{containerName: a, " + adaptive + "}], updateStrategy: {cooldown: 2h}": "a cooldown above 1h",
	} {
		got := loadAdaptive(t, spec).Warnings()
		if len(got) != min(len(want), 1) || want != "" && !strings.Contains(got[0].Message, want) {
			t.Errorf("%s: %v, want %q", spec, got, want)
		}
	}
}
