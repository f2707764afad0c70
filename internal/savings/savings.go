// Package savings says what a size would free or cost, over all replicas.
package savings

import (
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	milli = 1000
	// steadyReplicas is how far the mean may be from today's pods and still be priced as
	// those. Rollouts and missed scrapes move it that much.
	steadyReplicas = 5 * size.Percent
)

// Rates turns requests into money.
type Rates struct {
	settings.Prices

	// MeanPods is how many pods ran over the window, or 0 to price today's.
	MeanPods v1alpha1.MilliPods
}

// RatesOf takes the pods that ran from a receipt, which may be nil.
func RatesOf(prices settings.Prices, receipt *v1alpha1.Receipt) Rates {
	if receipt == nil {
		return Rates{Prices: prices}
	}
	return Rates{prices, receipt.Evidence.MeanPods}
}

// Of compares what the live pods reserve at their current size with what they
// would reserve at to. A pod counts as the scheduler counts it, so a request
// that an init container outweighs frees nothing. With no live pod, the template
// stands for each replica. A zero request in to leaves that resource as it is.
// The money is for the pods that ran, and follows what the provider bills, where that is by the pod.
func Of(w *workload.Workload, pods []*workload.Pod, current func(*workload.Pod) v1alpha1.Sizes, to v1alpha1.Sizes, rates Rates) v1alpha1.WorkloadSavings {
	return (&tally{billing: billingOf(w, pods)}).over(w, pods, current, to, rates)
}

// Waste is Of for a pod whose own request falls to what its containers need.
func Waste(w *workload.Workload, pods []*workload.Pod, to v1alpha1.Sizes, rates Rates) v1alpha1.WorkloadSavings {
	current := func(pod *workload.Pod) v1alpha1.Sizes { return pod.StatusResources }
	return (&tally{billing: billingOf(w, pods), lowersPods: true}).over(w, pods, current, to, rates)
}

func (t *tally) over(w *workload.Workload, pods []*workload.Pod, current func(*workload.Pod) v1alpha1.Sizes, to v1alpha1.Sizes, rates Rates) v1alpha1.WorkloadSavings {
	for _, pod := range pods {
		if pod.Live() {
			t.add(&pod.Spec, current(pod), to, 1)
		}
	}
	if t.pods > 0 {
		return t.priced(w, rates)
	}
	s := t.ofTemplate(w, to, rates)
	s.Idle = w.Batch
	return s
}

// OfTemplate is Of with the template standing for each replica. Only pods show the billing.
func OfTemplate(w *workload.Workload, billing v1alpha1.Billing, to v1alpha1.Sizes, rates Rates) v1alpha1.WorkloadSavings {
	return (&tally{billing: billing}).ofTemplate(w, to, rates)
}

func (t *tally) ofTemplate(w *workload.Workload, to v1alpha1.Sizes, rates Rates) v1alpha1.WorkloadSavings {
	if w.Replicas > 0 || rates.MeanPods == 0 {
		t.add(&w.Template.Spec, w.TemplateSizes(), to, int64(w.Replicas))
		return t.priced(w, rates)
	}
	// It is scaled to zero now, so it requests nothing, and still costs money at other times.
	t.add(&w.Template.Spec, w.TemplateSizes(), to, 1)
	t.scaledToZero = true
	return t.priced(w, rates)
}

// tally sums the requests of pods, and what they are billed for.
type tally struct {
	billing                  v1alpha1.Billing
	pods                     int64
	requested, billed        move
	note                     string
	lowersPods, scaledToZero bool
}

// move is a total before and after.
type move struct{ before, after amounts }

func (m *move) add(before, after amounts, pods int64) {
	m.before = amounts{plus(m.before.cpu, before.cpu, pods), plus(m.before.memory, before.memory, pods)}
	m.after = amounts{plus(m.after.cpu, after.cpu, pods), plus(m.after.memory, after.memory, pods)}
}

func (m *move) reduction() amounts { return excess(m.before, m.after) }
func (m *move) increase() amounts  { return excess(m.after, m.before) }

func excess(a, b amounts) amounts { return amounts{max(0, a.cpu-b.cpu), max(0, a.memory-b.memory)} }

func (t *tally) add(spec *corev1.PodSpec, from, to v1alpha1.Sizes, pods int64) {
	if pods == 0 {
		return
	}
	t.pods += pods
	resized, billed := withRequests(from, to), meter(t.billing, spec, from)
	before, after := requestsOf(spec, from), requestsOf(spec, resized)
	if t.lowersPods && spec.Resources != nil {
		after = requestsOf(withoutSpareRequests(spec, resized), resized)
	}
	t.requested.add(before, after, pods)
	t.billed.add(billed(before), billed(after), pods)
	for _, r := range size.Resources {
		if lowered := sum(from, r) - sum(resized, r); t.note == "" && lowered > 0 && lowered > before.of(r)-after.of(r) {
			t.note = obstacle(spec, r)
		}
	}
}

func (t *tally) priced(w *workload.Workload, rates Rates) v1alpha1.WorkloadSavings {
	total, less, more := t.requested.before, t.requested.reduction(), t.requested.increase()
	s := v1alpha1.WorkloadSavings{
		CPUTotal: v1alpha1.Millicores(total.cpu), CPUReduction: v1alpha1.Millicores(less.cpu), CPUIncrease: v1alpha1.Millicores(more.cpu),
		MemoryTotal: v1alpha1.Bytes(total.memory), MemoryReduction: v1alpha1.Bytes(less.memory), MemoryIncrease: v1alpha1.Bytes(more.memory),
		Note: t.note, Billing: t.billing,
	}
	if w.Batch {
		if s.Note == "" && total != t.requested.after {
			s.Note = "requests are held only during a run, so no monthly figure is given"
		}
		return s
	}
	if s.Note == "" && (t.billed.reduction() != less || t.billed.increase() != more) {
		s.Note = fmt.Sprintf("%s rounds each pod up to a size that it bills, and the monthly figure follows that", t.billing)
	}
	if t.scaledToZero {
		s = v1alpha1.WorkloadSavings{Note: s.Note, Billing: s.Billing}
	}
	monthly := func(a amounts) int64 {
		return rates.MonthlyMicros(size.CPU, a.cpu) + rates.MonthlyMicros(size.Memory, a.memory)
	}
	s.MonthlySavingsMicros, s.MonthlyIncreaseMicros = monthly(t.billed.reduction()), monthly(t.billed.increase())
	if mean, today := int64(rates.MeanPods), t.pods*milli; t.scaledToZero || mean > 0 && max(mean-today, today-mean) > steadyReplicas.Of(today) {
		ran := func(micros int64) int64 { return size.MulDivDown(micros, mean, today) }
		s.MonthlySavingsMicros, s.MonthlyIncreaseMicros, s.MeanCostMicros = ran(s.MonthlySavingsMicros), ran(s.MonthlyIncreaseMicros), ran(monthly(t.requested.before))
		if s.MonthlySavingsMicros+s.MonthlyIncreaseMicros > 0 {
			s.Note = strings.TrimPrefix(fmt.Sprintf("%s; priced for the %s pods that ran on average", s.Note, size.RatioOf(mean, milli)), "; ")
		}
	}
	return s
}

// withoutSpareRequests drops the pod's own request of each resource that all its containers request.
func withoutSpareRequests(spec *corev1.PodSpec, sizes v1alpha1.Sizes) *corev1.PodSpec {
	bare := *spec
	bare.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{}}
	for r, request := range spec.Resources.Requests {
		for _, s := range sizes {
			if s.Request(r) == 0 {
				bare.Resources.Requests[r] = request
			}
		}
	}
	return &bare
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

// Trusted keeps only the present requests of savings that rest on no fresh data.
func Trusted(s v1alpha1.WorkloadSavings, m v1alpha1.Measurement) v1alpha1.WorkloadSavings {
	if m.State == v1alpha1.MeasurementFresh {
		return s
	}
	return v1alpha1.WorkloadSavings{CPUTotal: s.CPUTotal, MemoryTotal: s.MemoryTotal, Idle: s.Idle}
}

// Sum adds savings to a total, unless they are of a run that is not under way.
func Sum(total *v1alpha1.WorkloadSavings, s v1alpha1.WorkloadSavings) {
	if s.Idle {
		return
	}
	total.CPUTotal += s.CPUTotal
	total.CPUReduction += s.CPUReduction
	total.CPUIncrease += s.CPUIncrease
	total.MemoryTotal += s.MemoryTotal
	total.MemoryReduction += s.MemoryReduction
	total.MemoryIncrease += s.MemoryIncrease
	total.MonthlySavingsMicros += s.MonthlySavingsMicros
	total.MonthlyIncreaseMicros += s.MonthlyIncreaseMicros
}
