package shape_test

import (
	"maps"
	"testing"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
)

func TestKeepClass(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ present, to, want string }{
		{"500m/1 1Gi/1Gi", "800m/1 1Gi/1Gi", "800m/1 1Gi/1Gi"},
		{"500m/1 512Mi/1Gi", "1/1 1Gi/1Gi", "999m/1 1Gi/1Gi"},
		{"1/1 512Mi/1Gi", "1/1 1Gi/1Gi", "1/1 1023Mi/1Gi"},
		{"500m/500m 512Mi/512Mi", "800m/1 1Gi/2Gi", "1/1 2Gi/2Gi"},
	} {
		spec := podspec.Spec(c.present)
		got := shape.KeepClass(podspec.Sizes(c.to), shape.Destination{Spec: spec, Present: workload.SpecSizes(spec), Live: true})
		if !maps.Equal(got, podspec.Sizes(c.want)) {
			t.Errorf("from %s to %s gave %v, want %s", c.present, c.to, got, c.want)
		}
	}
}
