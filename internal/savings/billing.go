package savings

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
	core     = 1000

	computeClass = "cloud.google.com/compute-class"
)

// amounts is millicores and bytes.
type amounts struct{ cpu, memory int64 }

func (a amounts) of(r size.Resource) int64 {
	if r == size.CPU {
		return a.cpu
	}
	return a.memory
}

// Billed returns the requests that a pod of a workload is billed for. Its present pods show how.
func Billed(w *workload.Workload, pods []*workload.Pod, requests v1alpha1.Size) v1alpha1.Size {
	if len(pods) == 0 {
		return requests
	}
	billed := meter(billingOf(w, pods), &pods[0].Spec, pods[0].SpecResources)(amounts{requests.Request(size.CPU), requests.Request(size.Memory)})
	return v1alpha1.Size{CPURequest: v1alpha1.Millicores(billed.cpu), MemoryRequest: v1alpha1.Bytes(billed.memory)}
}

// billingOf goes by the marks that a provider leaves on a workload's pods.
func billingOf(w *workload.Workload, pods []*workload.Pod) v1alpha1.Billing {
	for _, pod := range pods {
		switch {
		case pod.Labels["eks.amazonaws.com/fargate-profile"] != "":
			return v1alpha1.BillingFargate
		// Autopilot's minimums for a DaemonSet are too small to matter.
		case w.Kind != v1alpha1.KindDaemonSet && onAutopilot(&pod.Spec):
			return v1alpha1.BillingAutopilot
		}
	}
	return ""
}

// onAutopilot leaves out the pods that choose their hardware, which are billed by the node.
func onAutopilot(spec *corev1.PodSpec) bool {
	class := spec.NodeSelector[computeClass]
	_, byPod := autopilotClasses[class]
	// A Standard cluster can run single workloads in Autopilot, on nodes named as its own.
	return byPod && (strings.HasPrefix(spec.NodeName, "gk3-") || strings.HasPrefix(class, "autopilot")) &&
		spec.NodeSelector["cloud.google.com/machine-family"] == "" && spec.NodeSelector["cloud.google.com/gke-accelerator"] == ""
}

// meter returns what a pod is billed for at any requests, given the size that it has now.
func meter(billing v1alpha1.Billing, spec *corev1.PodSpec, present v1alpha1.Sizes) func(amounts) amounts {
	switch billing {
	case v1alpha1.BillingAutopilot:
		return autopilotClassOf(spec, present).billed
	case v1alpha1.BillingFargate:
		return fargateBilled
	default:
		return func(requests amounts) amounts { return requests }
	}
}

// autopilotClass is what GKE Autopilot raises a pod's requests to.
type autopilotClass struct {
	least   amounts
	cpuStep int64
	// minRatio and maxRatio are bytes for each core.
	minRatio, maxRatio int64
}

var (
	generalPurpose  = autopilotClass{amounts{50, 52 * mebibyte}, 1, gibibyte, 6.5 * gibibyte}
	withoutBursting = autopilotClass{amounts{250, 512 * mebibyte}, 250, gibibyte, 6.5 * gibibyte}

	autopilotClasses = map[string]autopilotClass{
		"": generalPurpose, "autopilot": generalPurpose, "autopilot-spot": generalPurpose,
		"Balanced":  {amounts{250, 512 * mebibyte}, 1, gibibyte, 8 * gibibyte},
		"Scale-Out": {amounts{250, gibibyte}, 1, 4 * gibibyte, 4 * gibibyte},
	}
)

// autopilotClassOf takes the higher minimums unless the pod shows that its cluster has bursting:
// without it, every pod is Guaranteed and at one of the coarser sizes.
func autopilotClassOf(spec *corev1.PodSpec, present v1alpha1.Sizes) autopilotClass {
	class, has := cmp.Or(autopilotClasses[spec.NodeSelector[computeClass]], generalPurpose), requestsOf(spec, present)
	if class == generalPurpose && workload.QoS(spec, present) == corev1.PodQOSGuaranteed && withoutBursting.billed(has) == has {
		return withoutBursting
	}
	return class
}

func (c autopilotClass) billed(requests amounts) amounts {
	memory := max(requests.memory, c.least.memory)
	cpu := roundUp(max(requests.cpu, c.least.cpu, size.MulDivUp(memory, core, c.maxRatio)), c.cpuStep)
	return amounts{cpu, max(memory, size.MulDivUp(cpu, c.minRatio, core))}
}

// fargateOverhead is what Fargate adds to a pod's memory for the kubelet and the runtime.
const fargateOverhead = 256 * mebibyte

// fargateSizes holds, smallest first, each CPU size with the memory that it can have.
var fargateSizes = []struct{ cpu, least, most, step int64 }{
	{250, gibibyte / 2, gibibyte / 2, gibibyte / 2},
	{250, gibibyte, 2 * gibibyte, gibibyte},
	{500, gibibyte, 4 * gibibyte, gibibyte},
	{core, 2 * gibibyte, 8 * gibibyte, gibibyte},
	{2 * core, 4 * gibibyte, 16 * gibibyte, gibibyte},
	{4 * core, 8 * gibibyte, 30 * gibibyte, gibibyte},
	{8 * core, 16 * gibibyte, 60 * gibibyte, 4 * gibibyte},
	{16 * core, 32 * gibibyte, 120 * gibibyte, 8 * gibibyte},
}

func fargateBilled(requests amounts) amounts {
	memory := requests.memory + fargateOverhead
	for _, s := range fargateSizes {
		if requests.cpu <= s.cpu && memory <= s.most {
			return amounts{s.cpu, roundUp(max(memory, s.least), s.step)}
		}
	}
	// No such pod starts, but its price must not fall below the largest size's.
	largest := fargateSizes[len(fargateSizes)-1]
	return amounts{max(requests.cpu, largest.cpu), max(memory, largest.least)}
}

func requestsOf(spec *corev1.PodSpec, sizes v1alpha1.Sizes) amounts {
	footprint := workload.Footprint(spec, sizes)
	return amounts{footprint.Request(size.CPU), footprint.Request(size.Memory)}
}

func roundUp(amount, step int64) int64 { return (amount + step - 1) / step * step }
