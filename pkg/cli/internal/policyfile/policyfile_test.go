package policyfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"attune.io/attune/pkg/cli/internal/session"
)

const (
	policyAsYAML = "apiVersion: attune.io/v1alpha1\nkind: AttunePolicy\nmetadata:\n  name: web\nspec:\n  cpu: {percentile: 99, allowDecrease: true}\n"
	policyAsJSON = `{"apiVersion": "attune.io\/v1alpha1", "kind": "AttunePolicy",
	"metadata": {"name": "web", "annotations": {"note": "\ud83d\ude00"}}, "spec": {"cpu": {"percentile": 99}}}`
)

func TestAPolicyIsReadAsPeopleSaveIt(t *testing.T) {
	for name, content := range map[string]string{
		"Windows":           "\ufeff" + strings.ReplaceAll(policyAsYAML, "\n", "\r\n"),
		"among others":      "---\n# nothing\n---\nkind: Service\n---\n" + policyAsYAML,
		"numbers":           policyAsYAML + "  memory: {overhead: 20, burstSensitivity: \"0.2\", minAllowed: 129e6}\n",
		"a merge key":       strings.SplitN(policyAsYAML, "  cpu", 2)[0] + "  memory: &both {percentile: 95, overhead: 20}\n  cpu:\n    <<: *both\n    percentile: 99\n  weight:\n",
		"JSON with escapes": policyAsJSON,
		"JSON with a point": `{"kind": "AttunePolicy", "metadata": {"name": "web"}, "spec": {"cpu": {"percentile": 99.0}}}`,
		"kubectl's list":    "kind: List\nitems:\n- " + strings.ReplaceAll(policyAsYAML, "\n", "\n  "),
		"the API's list":    `{"kind": "AttunePolicyList", "items": [` + policyAsJSON + `]}`,
	} {
		if policy, err := readPolicy(strings.NewReader(content), "f", ""); err != nil || *policy.Policy.Spec.CPU.Percentile != 99 {
			t.Errorf("%s: got %+v, %v", name, policy, err)
		}
	}
}

func TestAFaultyPolicyFileGetsItsCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(policyAsYAML, old, replacement, 1) }
	for says, content := range map[string]string{
		"spec.cpu.percentile must be a whole number, and not a string":  with("99", `"99"`),
		"spec.cpu.allowDecrease must be true or false":                  with("true", `"true"`),
		`only the kind "attunepolicy"`:                                  with("AttunePolicy", "attunepolicy"),
		"must be attune.io/v1alpha1":                                    with("v1alpha1", "v1"),
		`metadata.name "My web" may hold only`:                          with("web", "My web"),
		`spec.cpu.burstSensitivity needs quotes, as in "0.2"`:           with("percentile: 99", "burstSensitivity: 0.2"),
		"spec.containerPolicies[0].cpu.minAllowed needs quotes":         policyAsYAML + "  containerPolicies: [{containerName: app, cpu: {minAllowed: .5}}]\n",
		"line 7: spec.excludedContainers should have at most 100 items": policyAsYAML + "  excludedContainers: [" + names(101) + "]\n",
		`line 9: spec.containerPolicies[1] repeats "a"`:                 policyAsYAML + "  containerPolicies:\n  - containerName: a\n  - containerName: a\n",
		`line 7: spec.updateStrategy.cooldown is "1 hour"`:              policyAsYAML + "  updateStrategy: {cooldown: 1 hour}\n",
		`line 48: unknown field "spec.cpu.percentil"`:                   strings.Repeat("kind: Service\n---\n", 21) + with("percentile", "percentil"),
		`line 9: there is no kind "AttuneDefault"`:                      policyAsYAML + "---\n" + with("AttunePolicy", "AttuneDefault"),
		"line 1: the document has no kind":                              "- a list\n---\n" + policyAsYAML,
		"Line 6 has no-break spaces":                                    with("  cpu", "\u00a0\u00a0cpu"),
		"Line 1 is a Markdown fence":                                    "```yaml\n" + policyAsYAML + "```\n",
	} {
		_, err := readPolicy(strings.NewReader(content), "f", "")
		if problem, ok := errors.AsType[*session.Problem](err); !ok || !strings.Contains(problem.Error()+problem.Fix(nil), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func names(count int) string {
	var all []string
	for i := range count {
		all = append(all, fmt.Sprint("c", i))
	}
	return strings.Join(all, ", ")
}
