package checks

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/charts"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestTheAgentsOwnWritesToAPolicyAreNoEdit(t *testing.T) {
	edited := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	later := new(metav1.NewTime(edited.Add(time.Hour)))
	policy := &metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{
		{Manager: "kubectl", Time: new(metav1.NewTime(edited))},
		{Manager: workload.FieldManager, Time: later},
		{Manager: "other", Subresource: "status", Time: later},
	}}
	if got := lastEdit(policy); !got.Equal(edited) {
		t.Errorf("the last edit was at %s, want %s", got, edited)
	}
}

func TestAPluginFromTheChartsCheckoutSuitsItsAgent(t *testing.T) {
	_, rest, _ := strings.Cut(string(charts.Chart), "appVersion: ")
	own, _, _ := strings.Cut(rest, "\n")
	for versions, want := range map[[2]string]bool{
		{"dev", own}: true, {"v0.0.0-20260302090000-0123456789ab+dirty", own}: true, {"dev", "v0.0.1"}: false, {"v0.0.1", own}: false,
	} {
		if builtFor(versions[0], versions[1]) != want {
			t.Errorf("for %q, want %t", versions, want)
		}
	}
}

func TestOnlyATemplateThatWasWrittenNeedsTheRightToRestoreIt(t *testing.T) {
	template := v1alpha1.Sizes{"app": {CPURequest: 1000, MemoryLimit: 512}}
	for name, c := range map[string]struct {
		original v1alpha1.Sizes
		written  bool
	}{
		"an injected container":   {original: v1alpha1.Sizes{"app": template["app"], "proxy": {CPURequest: 100}}},
		"a LimitRange's defaults": {original: v1alpha1.Sizes{"app": {CPURequest: 1000, CPULimit: 2000, MemoryRequest: 512, MemoryLimit: 512}}},
		"a cut":                   {v1alpha1.Sizes{"app": {CPURequest: 2000, MemoryLimit: 512}}, true},
	} {
		record := &v1alpha1.AttuneWorkload{}
		record.Spec.Kind, record.Status.State = v1alpha1.KindDeployment, v1alpha1.State{Template: template, Original: c.original}
		if got := demandsOf(record); (len(got) > 0) != c.written {
			t.Errorf("%s gives %v", name, got)
		}
	}
}
