package closedloop

import (
	"fmt"
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// resources is a container's size, in millicores and bytes. A limit of zero is none.
type resources struct{ cpuRequest, cpuLimit, memoryRequest, memoryLimit int64 }

func (r resources) String() string {
	return fmt.Sprintf("%dm/%dm %dMi/%dMi", r.cpuRequest, r.cpuLimit, r.memoryRequest/mi, r.memoryLimit/mi)
}

func resourcesOf(spec *corev1.PodSpec) resources {
	r := &spec.Containers[0].Resources
	return resources{r.Requests.Cpu().MilliValue(), r.Limits.Cpu().MilliValue(), r.Requests.Memory().Value(), r.Limits.Memory().Value()}
}

func (r resources) requirements() corev1.ResourceRequirements {
	list := func(cpu, memory int64) corev1.ResourceList {
		amounts := corev1.ResourceList{}
		if cpu > 0 {
			amounts[corev1.ResourceCPU] = *resource.NewMilliQuantity(cpu, resource.DecimalSI)
		}
		if memory > 0 {
			amounts[corev1.ResourceMemory] = *resource.NewQuantity(memory, resource.BinarySI)
		}
		return amounts
	}
	return corev1.ResourceRequirements{Requests: list(r.cpuRequest, r.memoryRequest), Limits: list(r.cpuLimit, r.memoryLimit)}
}

func (r resources) request(name corev1.ResourceName) float64 {
	if name == corev1.ResourceCPU {
		return float64(r.cpuRequest)
	}
	return float64(r.memoryRequest)
}

func (r resources) limit(name corev1.ResourceName) float64 {
	if name == corev1.ResourceCPU {
		return orUnlimited(r.cpuLimit)
	}
	return orUnlimited(r.memoryLimit)
}

func orUnlimited(limit int64) float64 {
	if limit == 0 {
		return math.Inf(1)
	}
	return float64(limit)
}

// conditions is what one container meets in one step.
type conditions struct {
	cpu, memory float64
	// busyShare is as in history, and zero on a quiet node.
	busyShare float64
	short     bool
}

// leastShare is what a busy node gives beyond the request's due, since weights have a floor.
const leastShare = 30

// share is the most CPU that the node gives.
func (c conditions) share(has resources) float64 {
	if c.busyShare == 0 {
		return math.Inf(1)
	}
	return leastShare + c.busyShare*float64(has.cpuRequest)
}

func (c conditions) served(has resources) float64 {
	return min(c.cpu, orUnlimited(has.cpuLimit), c.share(has))
}

func (c conditions) kills(has resources) bool { return c.memory > orUnlimited(has.memoryLimit) }

// evicts is false for a container that its limit kills first.
func (c conditions) evicts(has resources) bool {
	return c.short && c.memory > float64(has.memoryRequest) && !c.kills(has)
}

// throttled is the share of periods that reach the limit. Work comes in bursts, so that
// begins before the mean gets there.
func (c conditions) throttled(has resources) float64 {
	return min(1, max(0, (min(c.cpu, c.share(has))/orUnlimited(has.cpuLimit)-0.7)/0.6))
}

// waiting is CPU pressure: some for any work, more on a busy node, and more for work not done.
func (c conditions) waiting(has resources, gain float64) float64 {
	base := 0.15
	if c.busyShare > 0 {
		base = 0.5
	}
	return min(1, base*min(c.cpu, 400)/1000+gain*(1-c.served(has)/c.cpu))
}

// The figures are those in docs/watch.md.
func TestTheModelGivesWhatARealKubeletShowed(t *testing.T) {
	for _, row := range []struct {
		busyShare      float64
		request        int64
		usage, waiting float64
	}{{0, 900, 410, 0.07}, {0, 20, 400, 0.05}, {2, 900, 320, 0.27}, {2, 20, 70, 0.47}} {
		c, has := conditions{cpu: 400, busyShare: row.busyShare}, resources{cpuRequest: row.request}
		if usage, waiting := c.served(has), c.waiting(has, 0.33); math.Abs(usage/row.usage-1) > 0.26 || math.Abs(waiting-row.waiting) > 0.08 {
			t.Errorf("%+v: the model uses %.0fm and waits %.2f", row, usage, waiting)
		}
	}
}
