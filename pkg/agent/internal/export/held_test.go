package export

import (
	"strings"
	"testing"

	"attune.io/attune/internal/forge"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
)

const scaledWeb = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {attune.io/auto-tune: "false"}}
spec:
  scaleTargetRef: {kind: Deployment, name: web}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
`

func TestAnHPAInTheRepositoryHoldsARequestOrMovesWithIt(t *testing.T) {
	t.Parallel()
	const file = "apps/hpa.yaml"
	b := newForgeBench(t, v1alpha1.ProviderGitHub)
	b.repository.Commit("main", forgetest.Files{file: scaledWeb})
	if condition, _ := b.expect(v1alpha1.GitOpsSizesHeld, false); !strings.Contains(condition.Message, "Deployment/web app cpu 1 to 200m is held (HPAConflict)") {
		t.Errorf("the message is %q", condition.Message)
	}

	tuned := strings.Replace(scaledWeb, "false", "true", 1)
	b.repository.Commit("main", forgetest.Files{file: tuned})
	b.expect(open, true)
	b.wantOnBranch("200m")
	if got := b.repository.Checkout(b.branch())[file]; got != strings.Replace(tuned, "60", "300", 1) {
		t.Errorf("the HPA is\n%s", got)
	}
	if body := b.requests(forge.Open)[0].Body; !strings.Contains(body, "from 60% to 300%") {
		t.Errorf("the body is\n%s", body)
	}
}
