package workload_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestRecordNamesAreLegalAndDistinct(t *testing.T) {
	t.Parallel()
	if got := workload.RecordName(v1alpha1.KindDeployment, "web"); got != "deployment-web" {
		t.Errorf("got %s", got)
	}
	long := strings.Repeat("a.", 126)
	lookalike := strings.TrimPrefix(workload.RecordName(v1alpha1.KindDeployment, long+"a"), "deployment-")
	seen := map[string]bool{}
	kinds := []v1alpha1.WorkloadKind{
		"Cluster.postgresql.cnpg.io", "Cluster.apps.kubeblocks.io", "StatefulSet.apps.kruise.io", "ReplicationController", v1alpha1.KindLabelled,
	}
	for _, kind := range workload.Kinds {
		if kinds = append(kinds, kind.Name); v1alpha1.KindIn(kind.GVK.Group, kind.Name) != kind.Name || !kind.Name.Known() {
			t.Errorf("%s in its own group is another kind", kind.Name)
		}
	}
	for _, kind := range kinds {
		for _, name := range []string{"cache", "api.v2", "api-v2", long + "a", long + "b", long[:51] + "b", long[:52] + "b", lookalike, "Odd_Name"} {
			record := workload.RecordName(kind, name)
			problems := slices.Concat(validation.IsDNS1123Subdomain(record), validation.IsQualifiedName(v1alpha1.AnnotationPrefixUndo+record))
			if seen[record] || len(problems) > 0 {
				t.Errorf("%s/%s gives %s: taken %t, %v", kind, name, record, seen[record], problems)
			}
			seen[record] = true
		}
	}
}
