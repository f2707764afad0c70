package check

import (
	"strings"
	"testing"

	"attune.io/attune/internal/review"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/cli/internal/manifest"
)

func FuzzAManifestIsTakenOrRefusedWithItsLine(f *testing.F) {
	f.Add("---\n# Source: a/b.yaml\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {strategy: {rollingUpdate: {maxSurge: 50%}},\n" +
		"template: {spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}}}}")
	f.Add("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a}, spec: {workloadRef: {kind: Deployment, name: a}}}")
	f.Add("{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}}\n---\n{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{max: {cpu: x}}]}}")
	f.Fuzz(func(t *testing.T, content string) {
		text, _ := manifest.Text(strings.NewReader(content))
		var r fileReader
		if err := r.take("f", text, func(manifest.Object) origin { return written("f") }); err != nil {
			if !strings.HasPrefix(err.Error(), "cannot read f: line ") {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		all, _ := r.arrange("shop")
		for _, w := range all {
			if err := w.scale(4); err != nil {
				t.Fatal(err)
			}
			for _, c := range w.Template.Spec.Containers {
				if _, line := w.locate(&manifest.Finder{}, review.Field{Container: c.Name, Resource: size.CPU}); line < 1 {
					t.Fatalf("container %q is on line %d", c.Name, line)
				}
			}
		}
	})
}
