package fleet

import (
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/stored"
)

func TestEachReleasesPoliciesStillGiveItsReport(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		then := []byte(stored.Objects[corev1.ConfigMap](set, "fleet-report")[0].Data[reportKey])
		var head struct {
			Cluster         string
			UpdatedAt       time.Time
			WatchNamespaces []string
		}
		if err := json.Unmarshal(then, &head); err != nil {
			t.Fatal(err)
		}
		now := &Report{SchemaVersion: schemaVersion, Cluster: head.Cluster, UpdatedAt: head.UpdatedAt, WatchNamespaces: head.WatchNamespaces}
		for _, policy := range stored.Objects[*v1alpha1.AttunePolicy](set, "attunepolicies") {
			now.add(policy)
		}
		if set.Has("attuneclusterpolicies") {
			now.add(stored.Objects[*v1alpha1.AttuneClusterPolicy](set, "attuneclusterpolicies")[0].In(""))
		}
		stored.Keeps(t, reportKey, then, json.RawMessage(now.encode()))
	})
}
