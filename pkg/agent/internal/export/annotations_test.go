package export

import (
	"maps"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAnnotationsCopyTheRequestAndAreNotFoughtOver(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitHub)
	_, status := b.expect(v1alpha1.GitOpsPullRequestOpen, true)
	b.expect(v1alpha1.GitOpsPullRequestOpen, false)
	var policy v1alpha1.AttunePolicy
	b.Get("shop", &policy)
	for key, want := range map[string]string{
		"attune.io/gitops-pr-url": status.URL, "attune.io/gitops-pr-drift": status.DriftFingerprint,
		"attune.io/gitops-pr-last-attempt": status.LastAttempt.UTC().Format(time.RFC3339),
	} {
		if got := policy.Annotations[key]; got != want || got == "" {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}

	policy.Annotations = map[string]string{"team": "shop"}
	b.must(b.Sandbox.Client.Update(t.Context(), &policy))
	_, later := b.expect(v1alpha1.GitOpsPullRequestOpen, false)
	var after v1alpha1.AttunePolicy
	if b.Get("shop", &after); !maps.Equal(after.Annotations, policy.Annotations) || later.URL != status.URL {
		t.Errorf("after their removal, the annotations are %v and the request is %s", after.Annotations, later.URL)
	}
}
