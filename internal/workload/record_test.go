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
	for _, kind := range workload.Kinds {
		for _, name := range []string{"cache", "api.v2", "api-v2", long + "a", long + "b", long[:51] + "b", long[:52] + "b", lookalike, "Odd_Name"} {
			record := workload.RecordName(kind.Name, name)
			problems := slices.Concat(validation.IsDNS1123Subdomain(record), validation.IsQualifiedName(v1alpha1.AnnotationPrefixUndo+record))
			if seen[record] || len(problems) > 0 {
				t.Errorf("%s/%s gives %s: taken %t, %v", kind.Name, name, record, seen[record], problems)
			}
			seen[record] = true
		}
	}
}
