package chart_test

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"attune.io/attune/test/sandbox"
)

func TestRequeueJitterIsADurationOrZero(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"1m30s", "0"} {
		args := render[appsv1.Deployment](t, "Deployment", "--set=requeueJitter="+value)[0].Spec.Template.Spec.Containers[0].Args
		if !slices.Contains(args, "--requeue-jitter="+value) {
			t.Errorf("%s gives %v", value, args)
		}
	}
	for _, value := range []string{"30", "-5s", "soon"} {
		if _, err := sandbox.RenderChart(t.Context(), "--set=requeueJitter="+value); err == nil || !strings.Contains(err.Error(), "requeueJitter") {
			t.Errorf("%s: got %v", value, err)
		}
	}
}
