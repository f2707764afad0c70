package proposal

import (
	"strings"
	"testing"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAPullRequestWarnsOfASizeThatFitsNoNode(t *testing.T) {
	s := subject("web")
	r := Request{Policy: &v1alpha1.AttunePolicy{}, Subjects: []Subject{s}}
	r.Result.Changes = []edit.Change{{Workload: s.ID(), Container: "app", Resource: size.CPU, Field: edit.Request, Amount: 500}}
	for _, tc := range []struct {
		nodes []snapshot.Amounts
		warns bool
	}{{nil, false}, {[]snapshot.Amounts{{CPU: 400}}, true}, {[]snapshot.Amounts{{CPU: 400}, {CPU: 500}}, false}} {
		if r.Nodes = tc.nodes; strings.Contains(r.Body(), "needs 500m cpu, and the largest node has 400m") != tc.warns {
			t.Errorf("on the nodes %v:\n%s", tc.nodes, r.Body())
		}
	}
}
