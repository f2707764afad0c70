package shape_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

type option = func(*shape.Destination)

func limits(d *shape.Destination) {
	d.Settings.CPU.ControlsLimit, d.Settings.Memory.ControlsLimit = true, true
}
func template(d *shape.Destination) { d.Live = false }
func revert(d *shape.Destination)   { d.Settings = nil }
func restarts(d *shape.Destination) { podspec.RestartOn(&d.Spec.Containers[0], size.Memory) }
func minor(n int) option            { return func(d *shape.Destination) { d.Cluster.Minor = n } }
func from(text string) option       { return func(d *shape.Destination) { d.Template = podspec.Sizes(text) } }
func target(text string) option     { return func(d *shape.Destination) { d.Target = podspec.Sizes(text) } }
func cpuTimes(n size.Ratio) option {
	return func(d *shape.Destination) { d.Settings.CPU.LimitMultiplier = n * size.One }
}

func memoryTimes(n size.Ratio) option {
	return func(d *shape.Destination) { d.Settings.Memory.LimitMultiplier = n * size.One }
}

func peaks(text string) option {
	return func(d *shape.Destination) {
		s := podspec.Size(text)
		d.Evidence = &v1alpha1.Evidence{Containers: []v1alpha1.ContainerEvidence{{
			Name: "app", CPU: &v1alpha1.Usage{Peak: int64(s.CPURequest)}, Memory: &v1alpha1.Usage{Peak: int64(s.MemoryRequest)},
		}}}
	}
}

func throttled(d *shape.Destination) { d.Evidence.Containers[0].CPU.Throttled = 800_000 }

func env(name, value string) option {
	return func(d *shape.Destination) { d.Spec.Containers[0].Env = []corev1.EnvVar{{Name: name, Value: value}} }
}

func goLimitFromLimit(d *shape.Destination) {
	d.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{
		ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"},
	}}}
}

// started gives the peaks of a start, or says that there was none.
func started(text string) option {
	return func(d *shape.Destination) {
		s, c := podspec.Size(text), d.Evidence.Containers[0]
		c.CPU.StartPeak, c.Memory.StartPeak = int64(s.CPURequest), int64(s.MemoryRequest)
		c.CPU.NoStart, c.Memory.NoStart = text == "", text == ""
	}
}

func killed(d *shape.Destination) {
	d.Receipt = &v1alpha1.Receipt{Containers: []v1alpha1.ContainerReceipt{{
		Name: "app", Memory: &v1alpha1.Derivation{Baseline: int64(d.Present["app"].MemoryRequest), Holds: []v1alpha1.Hold{v1alpha1.HoldOOMKilled}},
	}}}
}

func told(resource string) option {
	return func(d *shape.Destination) {
		d.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "RUNTIME_SETTING", ValueFrom: &corev1.EnvVarSource{
			ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: resource},
		}}}
	}
}

func ranged(item corev1.LimitRangeItem) option {
	return func(d *shape.Destination) { d.LimitRanges = append(d.LimitRanges, podspec.Range("bounds", item)) }
}

type item = corev1.LimitRangeItem

var fitCases = []struct {
	name, spec, want, result string
	// reasons are those of app's adjustments, in order.
	reasons string
	options []option
}{
	{"requests only keeps limits", "500m/2 512Mi/1Gi", "200m 600Mi", "200m/2 600Mi/1Gi", "", nil},
	{"a zero request leaves the resource", "500m/2 512Mi/1Gi", "200m", "200m/800m 512Mi/1Gi", "", []option{limits}},
	{"an unknown container is ignored", "500m", "gone: 1", "500m", "", nil},
	{"an excluded container is left", "istio-proxy: 500m", "istio-proxy: 1", "istio-proxy: 500m", "", nil},
	{"the request is clamped to the limit", "100m/200m 64Mi", "1", "200m/200m 64Mi", "RequestClamped", nil},
	{"an uncontrolled explicit limit is ignored", "100m/1", "200m/2", "200m/1", "", nil},
	{"a missing limit is not created", "100m 64Mi", "200m/1 128Mi", "200m 128Mi", "", []option{limits, cpuTimes(2)}},
	{"the ratio comes from the template", "600m/2", "400m", "400m/800m", "", []option{limits, from("1/2")}},
	{"the template's request gets the template's limit", "- 200Mi/2G", "- 100Mi", "- 100Mi/1G", "", []option{limits, from("- 100Mi/1G")}},
	{"an unchanged request keeps its limit", "- 100Mi/1.1Gi", "- 100Mi", "- 100Mi/1.1Gi", "", []option{limits}},
	{"a memory limit rounds up to a Mi", "- 300Mi/1000Mi", "- 400Mi", "- 400Mi/1334Mi", "", []option{limits}},
	{"a fractional limit is not exceeded", "1 100Mi/1.1Gi", "- 2Gi", "1 1181116006/1.1Gi", "RequestClamped", nil},
	{"a decimal limit is not exceeded", "1 100Mi/129e6", "- 124Mi", "1 129e6/129e6", "RequestClamped", nil},
	{"the multiplier replaces the ratio", "100m/200m", "300m", "300m/900m", "", []option{limits, cpuTimes(3)}},
	{"minLimit and maxLimit", "1/2 512Mi/1Gi", "100m 2Gi", "100m/600m 1536Mi/1536Mi", "CPULimitPeakFloor LimitBounded LimitBounded RequestClamped", []option{limits,
		func(d *shape.Destination) { d.Settings.CPU.MinLimit, d.Settings.Memory.MaxLimit = 600, 1536*size.Mi }}},

	{"a live pod gains no request", "- 64Mi", "100m 128Mi", "- 128Mi", "RequestMissing", nil},
	{"a zero request counts as none", "0/1 64Mi", "100m", "0/1 64Mi", "RequestMissing", []option{limits}},
	{"a template gains a request", "", "100m 128Mi", "100m 128Mi", "", []option{template, limits}},
	{"a zero request has no ratio", "0/1", "100m", "100m/1", "", []option{template, limits}},
	{"a limit alone is also the request", "-/1 -/1Gi", "200m", "200m/1 1Gi/1Gi", "", []option{template}},
	{"1.32 cannot resize a sidecar", "1, side: 1", "2, side: 2", "2, side: 1", "", []option{minor(32)}},
	{"1.33 can", "1, side: 1", "side: 2", "1, side: 2", "", []option{minor(33)}},

	{"a CPU limit stays above a start-up peak", "500m/4 64Mi", "10m", "10m/2250m 64Mi", "CPULimitPeakFloor", []option{limits, peaks("1500m")}},
	{"an idle JVM keeps room to start and to burst", "2/2 1Gi/2Gi", "72m", "72m/500m 1Gi/2Gi", "CPULimitPeakFloor", []option{limits, peaks("60m")}},
	{"also where it is Guaranteed", "2/2 1Gi/1Gi", "72m", "500m/500m 1Gi/1Gi", "CPULimitPeakFloor GuaranteedKept", []option{limits, peaks("60m")}},
	{"a start counts as a peak", "2/4 4Gi/8Gi", "72m 1Gi", "72m/3 1Gi/6600Mi", "CPULimitPeakFloor MemoryLimitUsageFloor",
		[]option{limits, peaks("60m 800Mi"), started("2 6000Mi")}},
	{"no limit falls without a start", "2/4 4Gi/8Gi", "1 1Gi", "1/4 1Gi/8Gi", "LimitNeedsStart LimitNeedsStart", []option{limits, peaks("60m 800Mi"), started("")}},
	{"but to the template's", "- 4Gi/8Gi", "- 1Gi", "- 1Gi/4Gi", "LimitNeedsStart", []option{limits, peaks("- 800Mi"), started(""), from("- 2Gi/4Gi"),
		func(d *shape.Destination) { d.Settings.Memory.LimitMultiplier = size.One }}},
	{"nor while its request is held", "- 1Gi/4Gi", "- 1Gi", "- 1Gi/4Gi", "LimitHeld", []option{limits, memoryTimes(2), killed}},
	{"a floor raises no limit", "500m/1 64Mi", "10m", "10m/1 64Mi", "CPULimitPeakFloor", []option{limits, peaks("1500m")}},
	{"a throttling limit rises", "25m/50m", "25m", "25m/75m", "CPULimitThrottled", []option{limits, peaks("50m"), throttled}},
	{"and only once on the same evidence", "25m/75m", "25m", "25m/75m", "", []option{limits, peaks("50m"), throttled}},
	{"an uncontrolled throttling limit is named", "25m/50m", "37m", "37m/50m", "CPULimitThrottled", []option{peaks("50m"), throttled}},

	{"a memory limit stays above the peak", "- 1Gi/2Gi", "- 300Mi", "- 300Mi/1100Mi", "MemoryLimitUsageFloor", []option{limits, peaks("- 1000Mi")}},
	{"a limit leaves the runtime room", "1/1 64Mi/64Mi", "- 4Mi", "1/1 32Mi/32Mi", "MemoryLimitMinimum GuaranteedKept", []option{limits, peaks("- 2Mi")}},
	{"1.33 lowers no memory limit", "- 1Gi/2Gi", "- 512Mi", "- 512Mi/2Gi", "MemoryLimitPlatform", []option{limits, minor(33)}},
	{"except with a restart", "- 1Gi/2Gi", "- 512Mi", "- 512Mi/1Gi", "", []option{limits, minor(33), restarts}},
	{"or in a template", "- 1Gi/2Gi", "- 512Mi", "- 512Mi/1Gi", "", []option{limits, minor(33), template}},
	{"a fixed Java heap", "- 4Gi/4Gi", "- 1Gi", "- 3380Mi/3380Mi", "HeapCeiling EqualMemoryKept", []option{limits, env("JAVA_OPTS", "-Xms1g -Xmx3g")}},
	{"a fixed Go heap", "- 4Gi/4Gi", "- 1Gi", "- 2200Mi/2200Mi", "HeapCeiling EqualMemoryKept", []option{limits, template, env("GOMEMLIMIT", "2000MiB")}},
	{"a fixed Node heap", "- 3Gi/4Gi", "- 1Gi", "- 1Gi/2200Mi", "HeapCeiling", []option{limits, env("NODE_OPTIONS", "--max-old-space-size=2000")}},
	{"a heap that is a share of the limit", "- 3Gi/4Gi", "- 1Gi", "- 1Gi/4Gi", "HeapCeiling", []option{limits, env("JAVA_TOOL_OPTIONS", "-XX:MaxRAMPercentage=75")}},
	{"a heap read from the limit", "- 3Gi/4Gi", "- 1Gi", "- 1Gi/4Gi", "HeapCeiling", []option{limits, goLimitFromLimit}},
	{"follows a restart", "- 4Gi/4Gi", "- 1Gi", "- 1Gi/1Gi", "", []option{limits, goLimitFromLimit, restarts}},
	{"and a new pod", "- 4Gi/4Gi", "- 1Gi", "- 1Gi/1Gi", "", []option{limits, goLimitFromLimit, template}},
	{"equal memory stays equal in a Burstable pod", "100m 2Gi/2Gi", "- 761Mi", "100m 1100Mi/1100Mi", "MemoryLimitUsageFloor EqualMemoryKept",
		[]option{limits, peaks("- 1000Mi")}},
	{"a process keeps the memory request that it was told", "- 2Gi/4Gi", "- 1Gi", "- 2Gi/4Gi", "RequestInEnvironment", []option{limits, told("requests.memory")}},
	{"unless it restarts", "- 2Gi/4Gi", "- 1Gi", "- 1Gi/2Gi", "RequestInEnvironment", []option{limits, told("requests.memory"), restarts}},
	{"a template says what falls with the request", "- 2Gi", "- 1Gi", "- 1Gi", "RequestInEnvironment", []option{told("requests.memory"), template}},
	{"a CPU limit keeps room for the cores that it was told", "4/8", "1", "1/4", "RequestInEnvironment RequestInEnvironment", []option{limits, told("requests.cpu")}},
	{"another resource's request is free", "4 2Gi", "1", "1 2Gi", "", []option{told("requests.memory")}},
	{"a full limit is raised once", "- 500Mi/1000Mi", "- 650Mi", "- 650Mi/1300Mi", "", []option{limits, from("- 500Mi/1000Mi"), peaks("- 950Mi")}},
	{"and not when it fills again", "- 650Mi/1300Mi", "- 845Mi", "- 845Mi/1300Mi", "MemoryLimitFilled", []option{limits, from("- 500Mi/1000Mi"), peaks("- 1235Mi")}},
	{"also where the template followed", "- 650Mi/1300Mi", "- 845Mi", "- 845Mi/1300Mi", "MemoryLimitFilled", []option{limits, peaks("- 1235Mi"),
		func(d *shape.Destination) { d.Previous = podspec.Sizes("- 500Mi/1000Mi") }}},
	{"a peak from before the raise holds nothing", "- 550Mi/1100Mi", "- 650Mi", "- 650Mi/1300Mi", "", []option{limits, from("- 500Mi/1000Mi"), peaks("- 995Mi")}},
	{"the floor is the busiest pod's peak", "- 1Gi/2Gi", "- 300Mi", "- 300Mi/1100Mi", "MemoryLimitUsageFloor", []option{limits, peaks("- 200Mi"),
		func(d *shape.Destination) { d.Evidence.Containers[0].Memory.PodPeak = 1000 * size.Mi }}},
	{"a bump passes a full limit", "- 650Mi/1300Mi", "- 845Mi/2Gi", "- 845Mi/2Gi", "", []option{limits, from("- 500Mi/1000Mi"), peaks("- 1235Mi")}},

	{"Guaranteed moves both values", "1/1 1Gi/1Gi", "500m 2Gi", "500m/500m 2Gi/2Gi", "", []option{limits, peaks("300m")}},
	{"and keeps room above its peak", "2/2 1Gi/1Gi", "500m", "1350m/1350m 1Gi/1Gi", "CPULimitPeakFloor GuaranteedKept", []option{limits, peaks("900m")}},
	{"Guaranteed follows a floor", "1/1 1Gi/1Gi", "- 500Mi", "1/1 880Mi/880Mi", "MemoryLimitUsageFloor GuaranteedKept", []option{limits, peaks("- 800Mi")}},
	{"Guaranteed takes a memory multiplier", "1/1 500Mi/500Mi", "- 600Mi", "1/1 1200Mi/1200Mi", "GuaranteedKept", []option{limits, memoryTimes(2)}},
	{"which does not compound", "1/1 1200Mi/1200Mi", "- 1200Mi", "1/1 1200Mi/1200Mi", "", []option{limits, memoryTimes(2)}},
	{"and steps down to the multiplied target", "1/1 1000Mi/1000Mi", "- 700Mi", "1/1 800Mi/800Mi", "GuaranteedKept", []option{limits, memoryTimes(2), target("- 400Mi")}},
	{"a CPU multiplier is left for the gate", "1/1 1Gi/1Gi", "500m", "500m/1 1Gi/1Gi", "", []option{limits, cpuTimes(2)}},

	{"a revert is taken as it is", "2/4 2Gi/4Gi", "10m/20m 8Mi/16Mi", "10m/20m 8Mi/16Mi", "", []option{peaks("1 1Gi"), revert}},
	{"a revert on 1.33 stays legal", "1/1 2Gi/2Gi", "1/1 1Gi/1Gi", "1/1 2Gi/2Gi", "MemoryLimitPlatform GuaranteedKept", []option{minor(33), revert}},

	{"a ratio raises the request", "500m/1", "24m", "250m/1", "LimitRangeApplied", []option{ranged(item{MaxLimitRequestRatio: podspec.List("4")})}},
	{"a ratio lowers a derived limit", "500m/1", "100m", "100m/400m", "LimitRangeApplied", []option{limits, cpuTimes(10), ranged(item{MaxLimitRequestRatio: podspec.List("4")})}},
	{"the strictest range counts", "500m/1", "10m", "100m/1", "LimitRangeApplied", []option{ranged(item{Min: podspec.List("100m")}), ranged(item{Min: podspec.List("50m")})}},
	{"a container maximum", "- 100Mi/1Gi", "- 800Mi", "- 800Mi/4Gi", "LimitRangeApplied", []option{limits, ranged(item{Max: podspec.List("- 4Gi")})}},
	{"a pod maximum holds back what grows", "500m/1, log: 500m/1", "2, log: 250m", "1250m/2500m, log: 250m/500m", "LimitRangeApplied", []option{limits,
		ranged(item{Type: corev1.LimitTypePod, Max: podspec.List("3")})}},
	{"a pod minimum holds back what shrinks", "500m, log: 100m", "10m", "200m, log: 100m", "LimitRangeApplied", []option{
		ranged(item{Type: corev1.LimitTypePod, Min: podspec.List("300m")})}},
	{"a template's request stays under the default limit", "- 100Mi", "- 800Mi", "- 512Mi", "RequestClamped", []option{template, ranged(item{Default: podspec.List("- 512Mi")})}},
}

func TestFit(t *testing.T) {
	t.Parallel()
	for _, c := range fitCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			spec := podspec.Spec(c.spec)
			dest := shape.Destination{
				Spec: spec, Present: workload.SpecSizes(spec), Live: true,
				Settings: settings.BuiltIn(), Cluster: workload.Cluster{Minor: 34, Resize: true},
			}
			for _, apply := range c.options {
				apply(&dest)
			}
			fitted := shape.Fit(podspec.Sizes(c.want), dest)
			if diff := cmp.Diff(podspec.Sizes(c.result), fitted.Sizes); diff != "" {
				t.Errorf("sizes (-want +got):\n%s", diff)
			}
			var reasons []string
			for _, a := range fitted.Adjustments["app"] {
				reasons = append(reasons, string(a.Reason))
			}
			if got := strings.Join(reasons, " "); got != c.reasons {
				t.Errorf("adjustments = %v, want the reasons %q", fitted.Adjustments["app"], c.reasons)
			}
		})
	}
}

func TestAVariableFromARequestIsNamedAndKeptInABundle(t *testing.T) {
	t.Parallel()
	spec := podspec.Spec("- 2Gi")
	dest := shape.Destination{Spec: spec, Present: workload.SpecSizes(spec), Live: true, Settings: settings.BuiltIn()}
	told("requests.memory")(&dest)
	_, spec.Containers[0].Env = shape.HeapSettings(&spec.Containers[0])
	if notes := shape.Fit(podspec.Sizes("- 1Gi"), dest).Adjustments["app"]; len(notes) != 1 || !strings.Contains(notes[0].Message, "RUNTIME_SETTING") {
		t.Errorf("got %v", notes)
	}
}
