package selection

import (
	"errors"
	"strings"
	"testing"

	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
)

func FuzzParseTarget(f *testing.F) {
	for _, typed := range []string{"web", "deploy/web", "Deployment.apps web", "ap/web", "pod/", "a/b/c", "Cluster.postgresql.cnpg.io/db"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		target, err := ParseTarget(strings.Split(typed, " "))
		if err != nil {
			if problem, ok := errors.AsType[*session.Problem](err); !ok || problem.Fix(nil) == "" {
				t.Fatalf("an error without a fix: %v", err)
			}
			return
		}
		// The zero Target would mean every workload.
		if target.Name == "" || !strings.HasSuffix(typed, target.Name) {
			t.Fatalf("got %+v", target)
		}
		if target.Kind != nil {
			if again, err := ParseTarget([]string{summary.ShortName(target.Kind.Name, target.Name)}); err != nil ||
				again.Name != target.Name || again.form != target.form || again.Kind.Singular() != target.Kind.Singular() {
				t.Fatalf("%+v is read back as %+v (%v)", target, again, err)
			}
		}
	})
}
