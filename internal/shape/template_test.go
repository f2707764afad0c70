package shape_test

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// A Rollout is stored as it was typed, so any parent of a value may be absent.
func TestATemplatePatchTouchesOnlyTheValuesThatChange(t *testing.T) {
	const gi = v1alpha1.Bytes(size.Gi)
	for _, c := range []struct {
		before string
		to     v1alpha1.Size
		after  string
	}{
		{"containers: [{name: app}]", v1alpha1.Size{CPURequest: 300}, "containers: [{name: app, resources: {requests: {cpu: 300m}}}]"},
		{
			"containers: [{name: app, resources: {limits: {cpu: 2}}}]", v1alpha1.Size{CPURequest: 300, CPULimit: 2000},
			"containers: [{name: app, resources: {limits: {cpu: 2}, requests: {cpu: 300m}}}]",
		},
		{
			"containers: [{name: other}, {name: app, resources: {requests: {cpu: '0.5', memory: 1024Mi, example.com/gpu: 1}}}]",
			v1alpha1.Size{CPURequest: 300, MemoryRequest: gi},
			"containers: [{name: other}, {name: app, resources: {requests: {cpu: 300m, memory: 1024Mi, example.com/gpu: 1}}}]",
		},
		{
			"containers: [{name: app, resources: {requests: {cpu: 300m, memory: 1Gi}}}]", v1alpha1.Size{MemoryRequest: gi},
			"containers: [{name: app, resources: {requests: {memory: 1Gi}}}]",
		},
		{
			"containers: [{name: app, resources: {requests: {cpu: 1, memory: 1000}, limits: {memory: 1301300m}}}]",
			v1alpha1.Size{CPURequest: 300, MemoryRequest: 1000, MemoryLimit: 1301},
			"containers: [{name: app, resources: {requests: {cpu: 300m, memory: 1000}, limits: {memory: 1301300m}}}]",
		},
		{
			"initContainers: [{name: setup}, {name: app, restartPolicy: Always, resources: {requests: {cpu: 1}}}]", v1alpha1.Size{CPURequest: 300},
			"initContainers: [{name: setup}, {name: app, restartPolicy: Always, resources: {requests: {cpu: 300m}}}]",
		},
		{
			"resources: {requests: {cpu: 1}}, containers: [{name: app, resources: {requests: {cpu: 1}}}]", v1alpha1.Size{CPURequest: 1500},
			"resources: {requests: {cpu: 1500m}}, containers: [{name: app, resources: {requests: {cpu: 1500m}}}]",
		},
	} {
		before, after := rolloutWith(t, c.before), rolloutWith(t, c.after)
		to := v1alpha1.Sizes{"app": c.to}
		patch, err := jsonpatch.DecodePatch(shape.TemplatePatch(readWorkload(t, before), nil, to))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := patch.Apply(before); err != nil || !jsonpatch.Equal(got, after) {
			t.Errorf("%s became %s: %v", c.before, got, err)
		}
		if again := shape.TemplatePatch(readWorkload(t, after), nil, to); again != nil {
			t.Errorf("%s is patched again: %s", c.after, again)
		}
	}
}

func TestTheOriginalSizeOutlivesOurWritesAndFollowsTheOwners(t *testing.T) {
	const gi = 1 << 30
	object := rolloutWith(t, "containers: [{name: app, resources: {requests: {cpu: 2, memory: 1Gi}}}]")
	write := func(cpu v1alpha1.Millicores, memory v1alpha1.Bytes, ours bool) *workload.Workload {
		w := readWorkload(t, object)
		original := w.OriginalSizes()
		if !ours {
			w.Annotations, original = nil, nil
		}
		patch, err := jsonpatch.DecodePatch(shape.TemplatePatch(w, original, v1alpha1.Sizes{"app": {CPURequest: cpu, MemoryRequest: memory}}))
		if err == nil {
			object, err = patch.Apply(object)
		}
		if err != nil {
			t.Fatal(err)
		}
		return readWorkload(t, object)
	}
	for i, c := range []struct {
		cpu       v1alpha1.Millicores
		memory    v1alpha1.Bytes
		ours      bool
		want      v1alpha1.Size
		annotated bool
	}{
		{1000, gi / 2, true, v1alpha1.Size{CPURequest: 2000, MemoryRequest: gi}, true},
		{500, gi / 2, true, v1alpha1.Size{CPURequest: 2000, MemoryRequest: gi}, true},
		{700, gi / 2, false, v1alpha1.Size{CPURequest: 700, MemoryRequest: gi}, true},
		{700, gi, true, v1alpha1.Size{CPURequest: 700, MemoryRequest: gi}, false},
	} {
		w := write(c.cpu, c.memory, c.ours)
		if got := w.OriginalSizes()["app"]; got != c.want || (w.Annotations[v1alpha1.AnnotationOriginalSize] != "") != c.annotated {
			t.Errorf("after write %d the original is %v, with %v", i, got, w.Annotations)
		}
	}
}

func rolloutWith(t *testing.T, podSpec string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(
		"{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {resourceVersion: '7'}, spec: {template: {spec: {" + podSpec + "}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readWorkload(t *testing.T, data []byte) *workload.Workload {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, object); err != nil {
		t.Fatal(err)
	}
	w, err := workload.From(object)
	if err != nil {
		t.Fatal(err)
	}
	return w
}
