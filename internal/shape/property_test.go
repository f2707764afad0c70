package shape_test

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func TestFitKeepsItsPromisesOnRandomPods(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10_000) {
		g := podspec.Seeded(seed)
		spec := g.Spec()
		dest := shape.Destination{
			Spec: spec, Present: workload.SpecSizes(spec), Live: !g.OneIn(3), Settings: g.Settings(),
			Evidence: g.Evidence(spec), Cluster: workload.Cluster{Minor: 32 + g.IntN(6), Resize: true},
		}
		if g.OneIn(2) {
			dest.LimitRanges = g.Ranges()
		}
		want := g.Want(spec)
		fitted := shape.Fit(want, dest)
		for _, check := range []func(v1alpha1.Sizes, shape.Destination, shape.Fitted) error{checkValues, checkWholePod} {
			if err := check(want, dest, fitted); err != nil {
				t.Fatalf("seed %d: %v\npresent %v\nwant    %v\ngot     %v\n%v", seed, err, dest.Present, want, fitted.Sizes, fitted.Adjustments)
			}
		}
	}
}

func checkValues(want v1alpha1.Sizes, dest shape.Destination, fitted shape.Fitted) error {
	for _, c := range dest.Evidence.Containers {
		old, got := dest.Present[c.Name], fitted.Sizes[c.Name]
		for _, r := range size.Resources {
			wanted := want[c.Name].Request(r)
			switch {
			case got.Limit(r) > 0 && got.Request(r) > got.Limit(r):
				return fmt.Errorf("%s: the %s request exceeds its limit", c.Name, r)
			case (got.Limit(r) == 0) != (old.Limit(r) == 0), dest.Live && (got.Request(r) == 0) != (old.Request(r) == 0):
				return fmt.Errorf("%s: a %s value came or went", c.Name, r)
			case got.Limit(r) != old.Limit(r) && (wanted == 0 || !dest.Settings.For(c.Name).Of(r).ControlsLimit):
				return fmt.Errorf("%s: the %s limit moved unasked", c.Name, r)
			case wanted == 0 && got.Request(r) != old.Request(r):
				return fmt.Errorf("%s: the %s request moved unasked", c.Name, r)
			case wanted > 0 && got.Request(r) != wanted && len(fitted.Adjustments[c.Name]) == 0:
				return fmt.Errorf("%s: the %s request differs with no reason given", c.Name, r)
			}
		}
		if got.MemoryLimit < old.MemoryLimit && int64(got.MemoryLimit) < max(c.Memory.Peak, shape.MinMemoryLimit) {
			return fmt.Errorf("%s: the memory limit fell below its floor", c.Name)
		}
	}
	return nil
}

func checkWholePod(_ v1alpha1.Sizes, dest shape.Destination, fitted shape.Fitted) error {
	violations := func(sizes v1alpha1.Sizes) []shape.Violation {
		return shape.Violations(dest.Spec, sizes, dest.LimitRanges, dest.Live)
	}
	if len(violations(dest.Present)) == 0 && len(violations(fitted.Sizes)) > 0 {
		return fmt.Errorf("a legal pod became illegal: %v", violations(fitted.Sizes))
	}
	applied := dest.Spec.DeepCopy()
	shape.Apply(applied, fitted.Sizes)
	if got := workload.SpecSizes(applied); !maps.Equal(got, fitted.Sizes) {
		return fmt.Errorf("applying gives %v", got)
	}
	if patch := shape.ResizePatch(&corev1.Pod{Spec: *applied}, fitted.Sizes, dest.Cluster); patch != nil {
		return fmt.Errorf("a second patch is not empty: %s", patch)
	}
	dest.Spec, dest.Present = applied, fitted.Sizes
	if again := shape.Fit(fitted.Sizes, dest); !maps.Equal(again.Sizes, fitted.Sizes) {
		return fmt.Errorf("fitting again gives %v", again.Sizes)
	}
	return nil
}

func TestGuaranteedPodsStayGuaranteedWhereLimitsAreControlled(t *testing.T) {
	t.Parallel()
	tried := 0
	for seed := range uint64(10_000) {
		g := podspec.Seeded(seed)
		spec, s := g.Spec(), g.Settings()
		if workload.QoS(spec, nil) != corev1.PodQOSGuaranteed {
			continue
		}
		tried++
		s.CPU.ControlsLimit, s.Memory.ControlsLimit, s.CPU.LimitMultiplier = true, true, 0
		want := g.Want(spec)
		for name, w := range want {
			want[name] = v1alpha1.Size{CPURequest: w.CPURequest, MemoryRequest: w.MemoryRequest}
		}
		fitted := shape.Fit(want, shape.Destination{
			Spec: spec, Present: workload.SpecSizes(spec), Live: true, Settings: s, Evidence: g.Evidence(spec),
			LimitRanges: g.Ranges(), Cluster: workload.Cluster{Minor: 32 + g.IntN(6)},
		})
		if class := workload.QoS(spec, fitted.Sizes); class != corev1.PodQOSGuaranteed {
			t.Fatalf("seed %d: %v became %v, which is %s", seed, workload.SpecSizes(spec), fitted, class)
		}
	}
	if tried < 1000 {
		t.Errorf("only %d Guaranteed pods were drawn", tried)
	}
}
