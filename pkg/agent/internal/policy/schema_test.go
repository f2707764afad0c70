package policy

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestTheSchemaRefusesWhatItCan(t *testing.T) {
	h := newHarness(t)
	for spec, want := range map[string]string{
		"targetRef: {kind: Deployment}":                          "exactly one of name and selector",
		"targetRef: {kind: Deployment, name: web, selector: {}}": "exactly one of name and selector",
		"targetRef: {kind: deploy, name: web}":                   `"Deployment"`,
		"weight: 0":                                              "greater than or equal to 1",
		"cpu: {percentile: 80}":                                  `"95"`,
		"cpu: {overhead: lots}":                                  "spec.cpu.overhead",
		"memory: {maxAllowed: 2GB}":                              "spec.memory.maxAllowed",
		"memory: {maxAllowed: 1e999999999}":                      "spec.memory.maxAllowed",
		"metricsSource: {historyWindow: 7 days}":                 "a duration such as 90s",
		"metricsSource: {historyWindow: 0s}":                     "historyWindow must be at least 1h",
		"metricsSource: {queryStep: 2h}":                         "for example 5m",
		"metricsSource: {prometheus: {}, vpa: {name: web}}":      "at most one of",
		"updateStrategy: {cooldown: 0s}":                         "cooldown must be at least 1m, or omit the field for the default",
		"updateStrategy: {sloGuardrails: [{name: a, query: up, threshold: 1, evaluationWindow: 0s}]}": "evaluationWindow must be at least 1m",
		`updateStrategy: {schedule: {windows: [{start: "02:00", end: "02:00"}]}}`:                     "never opens",
		`updateStrategy: {schedule: {windows: [{start: 2am, end: "06:00"}]}}`:                         "such as 02:00",
		"updateStrategy: {hpaTargetBounds: {cpu: {min: 90, max: 50}}}":                                "min must not be above max",
		"containerPolicies: [{containerName: app}, {containerName: app}]":                             "uplicate",
	} {
		if !strings.HasPrefix(spec, "targetRef") {
			spec = targetWeb + ", " + spec
		}
		err := h.TryApply("{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: bad}, spec: {" + spec + "}}")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestWhateverTheSchemaAcceptsCanBeListed(t *testing.T) {
	h := newHarness(t)
	specs := []string{
		`cpu: {overhead: 20, burstSensitivity: "0.5", minAllowed: 1, maxAllowed: "1.5"}, memory: {minAllowed: 129e6, maxAllowed: 1.1Gi}`,
		"metricsSource: {historyWindow: 1d12h}, updateStrategy: {cooldown: 2w, safetyObservationPeriod: 1.5h}",
		"updateStrategy: {cooldown: 99999999999999999999w}",
		`cpu: {overhead: -5, maxAllowed: -1, minAllowed: "9e99"}, memory: {overhead: "99999999999999999999999", surge: {}, oomBump: {}}`,
	}
	for i, spec := range specs {
		h.policy(fmt.Sprint("case-", i), targetWeb+", "+spec)
	}
	var list v1alpha1.AttunePolicyList
	h.must(h.Sandbox.Client.List(t.Context(), &list, client.InNamespace(h.Name)))
	if len(list.Items) != len(specs) || list.Items[0].Spec.CPU.Overhead != "20" || list.Items[3].Spec.Memory.Surge == nil {
		t.Errorf("listed %+v", list.Items)
	}
}

func TestKubectlExplainIsAReference(t *testing.T) {
	h := newHarness(t)
	h.Eventually("the schema is published", func() error {
		result := h.Sandbox.Kubectl(t, "explain", "attunepolicy.spec.memory.oomBump")
		if !strings.Contains(result.Stdout, "Default: 100Mi") {
			return fmt.Errorf("kubectl explain gives %+v", result)
		}
		return nil
	})
}
