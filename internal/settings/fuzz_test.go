package settings

import (
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

func FuzzAStandInStaysOneWhateverItsRecordSays(f *testing.F) {
	f.Add("", "cpu.percentile", "99")
	f.Add("app", "memory.maxAllowed", `1Gi"}`)
	f.Add("", "excludedContainers", "a, b")
	f.Fuzz(func(t *testing.T, container, field, value string) {
		record := &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Policy: "acp/all"}}
		record.Status.Timeline.Settings = []v1alpha1.SettingValue{{Container: container, Field: field, Value: value}}
		policy := StandIn(record, Inputs{})
		if !policy.Unread() || Salvage(Inputs{Policy: policy}) == nil {
			t.Errorf("got %+v", policy.Spec)
		}
	})
}
