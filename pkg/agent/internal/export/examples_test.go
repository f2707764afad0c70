package export

import (
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestTheExamplesAreValid(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	files, err := filepath.Glob("../../../../examples/gitops/*.yaml")
	b.must(err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		b.must(err)
		b.Apply(string(content))
	}
	var policies v1alpha1.AttunePolicyList
	b.must(b.loop.client.List(t.Context(), &policies, client.InNamespace(b.Name)))
	if len(policies.Items) != len(files) || len(files) == 0 {
		t.Fatalf("%d policies from %v", len(policies.Items), files)
	}
	for i := range policies.Items {
		_, err := b.loop.Gatherer.Settings(t.Context(), &policies.Items[i])
		b.must(err)
	}
}
