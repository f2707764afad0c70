package checks

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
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
