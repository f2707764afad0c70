package shape_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
)

func TestResizePatchHoldsOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, spec, to string
		minor          int
		patch          string
	}{
		{"by name", "injected: 1 1Gi, app: 1/2 1Gi", "injected: 1 1Gi, app: 500m/2 1Gi", 34,
			`{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"500m"}}}]}}`},
		{"by value", "0.5/1 129e6/1.1Gi", "500m/1000m 129M/1.1Gi", 34, ""},
		{"a sidecar", "1, side: 1/1", "1, side: 2/2", 33,
			`{"spec":{"initContainers":[{"name":"side","resources":{"limits":{"cpu":"2"},"requests":{"cpu":"2"}}}]}}`},
		{"no sidecar on 1.32", "1, side: 1", "1, side: 2", 32, ""},
		{"no plain init container", "1, init: 1", "init: 2", 37, ""},
		{"a fractional request under its lowered limit", "- 1.1Gi/2Gi", "- 1.1Gi/1.1Gi", 34,
			`{"spec":{"containers":[{"name":"app","resources":{"limits":{"memory":"1181116006"},"requests":{"memory":"1181116006"}}}]}}`},
		{"within the pod-level resources", "pod: 2/4, app: 1", "2", 36, `{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}]}}`},
		{"pod-level resources cover the sum of requests and the largest limit", "pod: 2/3, app: 1/3, log: 1/3", "2/4, log: 1/3", 36,
			`{"spec":{"containers":[{"name":"app","resources":{"limits":{"cpu":"4"},"requests":{"cpu":"2"}}}],"resources":{"limits":{"cpu":"4"},"requests":{"cpu":"3"}}}}`},
		{"Guaranteed pod-level resources stay so", "pod: 1/1 1Gi/1Gi, app: 1", "2", 37,
			`{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}],"resources":{"limits":{"cpu":"2"},"requests":{"cpu":"2"}}}}`},
	} {
		pod := &corev1.Pod{Spec: *podspec.Spec(c.spec)}
		if got := string(shape.ResizePatch(pod, podspec.Sizes(c.to), workload.Cluster{Minor: c.minor})); got != c.patch {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.patch)
		}
	}
}

func TestApplyTouchesOnlyCPUAndMemory(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, spec, to, result string }{
		{"a request is added", "-/2", "1/2 1Gi", "1/2 1Gi"},
		{"a request that follows its limit stays out", "-/2", "3/3", "-/3"},
		{"a request is pinned when its limit leaves", "-/2", "2/3", "2/3"},
		{"a restore removes what was added", "1/2 1Gi", "1/2", "1/2"},
		{"a written zero stays", "0/2", "0/2 1Gi", "0/2 1Gi"},
		{"other containers stay", "1/2, log: 1", "2/2", "2/2, log: 1"},
		{"pod-level resources grow", "pod: 1, app: 1/4", "2/4", "pod: 2, app: 2/4"},
	} {
		got, want := podspec.Spec(c.spec), podspec.Spec(c.result)
		for _, spec := range []*corev1.PodSpec{got, want} {
			spec.Containers[0].Resources.Limits["nvidia.com/gpu"] = resource.MustParse("1")
		}
		shape.Apply(got, podspec.Sizes(c.to))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
