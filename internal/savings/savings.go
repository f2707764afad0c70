// Package savings says what a size would free or cost, over all replicas.
package savings

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Of compares what the live pods reserve at their current size with what they
// would reserve at to. A pod counts as the scheduler counts it, so a request
// that an init container outweighs frees nothing. With no live pod, the template
// stands for each replica. A zero request in to leaves that resource as it is.
func Of(w *workload.Workload, pods []*workload.Pod, current func(*workload.Pod) v1alpha1.Sizes,
	to v1alpha1.Sizes, prices settings.Prices,
) v1alpha1.WorkloadSavings {
	var t tally
	for _, pod := range pods {
		if pod.Live() {
			t.add(&pod.Spec, current(pod), to, 1)
		}
	}
	if t.pods == 0 {
		t.add(&w.Template.Spec, w.TemplateSizes(), to, int64(w.Replicas))
	}
	s := v1alpha1.WorkloadSavings{
		CPUTotal: t.before.CPURequest, MemoryTotal: t.before.MemoryRequest,
		CPUReduction: max(0, t.before.CPURequest-t.after.CPURequest), CPUIncrease: max(0, t.after.CPURequest-t.before.CPURequest),
		MemoryReduction: max(0, t.before.MemoryRequest-t.after.MemoryRequest), MemoryIncrease: max(0, t.after.MemoryRequest-t.before.MemoryRequest),
		Note: t.note,
	}
	if w.Batch {
		if s.Note == "" && t.before != t.after {
			s.Note = "requests are held only during a run, so no monthly figure is given"
		}
		return s
	}
	s.MonthlySavingsMicros = prices.MonthlyMicros(size.CPU, int64(s.CPUReduction)) + prices.MonthlyMicros(size.Memory, int64(s.MemoryReduction))
	s.MonthlyIncreaseMicros = prices.MonthlyMicros(size.CPU, int64(s.CPUIncrease)) + prices.MonthlyMicros(size.Memory, int64(s.MemoryIncrease))
	return s
}

// tally sums the requests of pods.
type tally struct {
	pods          int64
	before, after v1alpha1.Size
	note          string
}

func (t *tally) add(spec *corev1.PodSpec, from, to v1alpha1.Sizes, pods int64) {
	if pods == 0 {
		return
	}
	t.pods += pods
	resized := withRequests(from, to)
	before, after := workload.Footprint(spec, from), workload.Footprint(spec, resized)
	for _, r := range size.Resources {
		t.before = t.before.With(r, plus(t.before.Request(r), before.Request(r), pods), 0)
		t.after = t.after.With(r, plus(t.after.Request(r), after.Request(r), pods), 0)
		if lowered := sum(from, r) - sum(resized, r); t.note == "" && lowered > 0 && lowered > before.Request(r)-after.Request(r) {
			t.note = obstacle(spec, r)
		}
	}
}

func plus(total, amount, times int64) int64 {
	return min(total+size.MulDivDown(amount, times, 1), size.Max)
}

func withRequests(from, to v1alpha1.Sizes) v1alpha1.Sizes {
	resized := maps.Clone(from)
	for name, s := range from {
		for _, r := range size.Resources {
			if request := to[name].Request(r); request > 0 {
				s = s.With(r, request, s.Limit(r))
			}
		}
		resized[name] = s
	}
	return resized
}

func sum(sizes v1alpha1.Sizes, r size.Resource) (total int64) {
	for _, s := range sizes {
		total += s.Request(r)
	}
	return total
}

// obstacle names what keeps a pod's request up when its containers' go down.
func obstacle(spec *corev1.PodSpec, r size.Resource) string {
	if request := workload.PodLevelResources(spec, nil).Request(r); request > 0 {
		return fmt.Sprintf("the pod-level %s request of %s stays reserved", r, size.Format(r, request))
	}
	var name string
	var largest int64
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		if request := workload.ContainerSize(c).Request(r); !workload.IsSidecar(spec, c.Name) && request > largest {
			name, largest = c.Name, request
		}
	}
	if name == "" {
		return ""
	}
	return fmt.Sprintf("init container %s requests %s %s, which stays reserved for the pod's whole life", name, size.Format(r, largest), r)
}

// Add adds a workload's savings to a total. One without fresh data is left out,
// since nothing would be changed for it.
func Add(total *v1alpha1.WorkloadSavings, status *v1alpha1.AttuneWorkloadStatus) {
	if status.Measurement.State == v1alpha1.MeasurementFresh {
		Sum(total, status.Savings)
	}
}

// Sum adds any savings to a total.
func Sum(total *v1alpha1.WorkloadSavings, s v1alpha1.WorkloadSavings) {
	total.CPUTotal += s.CPUTotal
	total.CPUReduction += s.CPUReduction
	total.CPUIncrease += s.CPUIncrease
	total.MemoryTotal += s.MemoryTotal
	total.MemoryReduction += s.MemoryReduction
	total.MemoryIncrease += s.MemoryIncrease
	total.MonthlySavingsMicros += s.MonthlySavingsMicros
	total.MonthlyIncreaseMicros += s.MonthlyIncreaseMicros
}
