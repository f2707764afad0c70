package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/api/v1alpha1"
)

func policyWrittenBy(t *testing.T, spec string, managers ...string) *Settings {
	t.Helper()
	policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &policy.Spec); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(managers); i += 2 {
		policy.ManagedFields = append(policy.ManagedFields, metav1.ManagedFieldsEntry{
			Manager: managers[i], FieldsV1: metav1.NewFieldsV1(managers[i+1]), Time: new(metav1.NewTime(time.Unix(int64(i), 0))),
		})
	}
	return Salvage(Inputs{Policy: policy})
}

func TestAValuesManagerIsTheOneThatOwnsItsField(t *testing.T) {
	s := policyWrittenBy(t, `runtimeProfile: java, cpu: {overhead: "30", percentile: 90}, containerPolicies: [{containerName: app, cpu: {minAllowed: "1"}}]`,
		"helm", `{"f:spec":{"f:runtimeProfile":{},"f:cpu":{".":{},"f:overhead":{}},"f:containerPolicies":{}}}`,
		"tuner", `{"f:spec":{"f:cpu":{"f:percentile":{}}}}`,
		"labeller", `{"f:metadata":{"f:labels":{}},"f:spec":{"f:cpu":{}}}`)
	for field, want := range map[string]string{
		"cpu.overhead":      "AttunePolicy/web helm",
		"cpu.percentile":    "AttunePolicy/web tuner",
		"cpu.minAllowed":    "AttunePolicy/web helm",
		"memory.overhead":   "runtimeProfile java of AttunePolicy/web helm",
		"memory.percentile": "built-in ",
	} {
		value, _ := s.InEffect("app", field)
		if object, manager := s.SetBy(value); object+" "+manager != want {
			t.Errorf("%s is set in %s by %q, want %s", field, object, manager, want)
		}
	}
}

func TestARecordKeepsNoTextThatDescribesABackend(t *testing.T) {
	chosen := func(tenant string) string {
		return fmt.Sprint(policyWrittenBy(t, `metricsSource: {historyWindow: 3d, prometheus: {address: "http://`+tenant+`", matchers: {team: `+tenant+`}}}`).Chosen())
	}
	if kept := chosen("acme"); strings.Contains(kept, "acme") || !strings.Contains(kept, "3d") || kept == chosen("other") {
		t.Errorf("got %s, and for another backend %s", kept, chosen("other"))
	}
}
