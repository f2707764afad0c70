package gate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Judge runs the gates on one snapshot, and remembers what one pass has
// committed to. It is not safe for concurrent use.
type Judge struct {
	s *Snapshot
	// settings and workload are nil when unknown. A gate says so, and those that
	// need them stay silent.
	settings *settings.Settings
	workload *workload.Workload
	status   *v1alpha1.AttuneWorkloadStatus

	// awaiting holds the pods whose kubelet owes an answer, and disrupted those
	// that a restart or an eviction has taken out of service.
	awaiting, disrupted sets.Set[string]
	// running counts the pods that run and are not being deleted.
	running int
	shot    bool
	spent   Amounts
	// onNode and inQuota hold what committed writes add, by name.
	onNode  map[string]Amounts
	inQuota map[string]v1alpha1.Size
}

// New starts a pass over a snapshot.
func New(s *Snapshot) *Judge {
	j := &Judge{
		s: s, status: &v1alpha1.AttuneWorkloadStatus{},
		awaiting: sets.New[string](), disrupted: sets.New[string](),
		onNode: map[string]Amounts{}, inQuota: map[string]v1alpha1.Size{},
	}
	if s.Settings.Known() {
		j.settings = s.Settings.Value
	}
	if s.Workload.Known() {
		j.workload = s.Workload.Value
	}
	if s.Record != nil {
		j.status = &s.Record.Status
	}
	for _, pod := range s.Pods.Value {
		j.count(pod)
	}
	return j
}

// Workload returns every objection to an action that does not depend on a pod.
func (j *Judge) Workload(a Action) []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	for i := range workloadGates {
		if g := &workloadGates[i]; g.guards[a] == x {
			verdicts = append(verdicts, g.check(j, a)...)
		}
	}
	return verdicts
}

// Pod returns every objection to one write, other than those of Workload. The
// text does not name the pod, so that replicas share their verdicts.
func (j *Judge) Pod(p Proposal) []v1alpha1.Verdict {
	w := j.describe(p)
	if w == nil {
		return nil
	}
	var verdicts []v1alpha1.Verdict
	for i := range podGates {
		if g := &podGates[i]; g.guards[p.Action] == x {
			verdicts = append(verdicts, g.check(j, w)...)
		}
	}
	return verdicts
}

// Commit counts a write against the later ones of this pass. A decrease frees
// nothing, since that waits for the kubelet.
func (j *Judge) Commit(p Proposal) {
	w := j.describe(p)
	if w == nil {
		return
	}
	for i := range j.s.Quotas.Value {
		if quota := &j.s.Quotas.Value[i]; inScope(quota, w) {
			j.inQuota[quota.Name] = combine(j.inQuota[quota.Name], j.quotaNeed(w), func(a, b int64) int64 { return a + b })
		}
	}
	if w.disruptive() {
		j.disrupted.Insert(p.Pod.Name)
	}
	if !p.Action.inPlace() {
		return
	}
	j.awaiting.Insert(p.Pod.Name)
	j.onNode[w.spec.NodeName] = j.onNode[w.spec.NodeName].plus(requests(w.growth()))
	if p.Action != Revert && p.Action != Undo {
		j.spent = j.spent.plus(Increase(p))
	}
	j.shot = j.shot || p.Action == Resize || p.Action == CatchUp
}

// Allows reports whether the verdicts are warnings at most.
func Allows(verdicts []v1alpha1.Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v v1alpha1.Verdict) bool { return v.Effect != v1alpha1.EffectWarn })
}

// Queued reports whether a verdict only makes a pod wait its turn. Such a pod
// keeps a change open.
func Queued(v v1alpha1.Verdict) bool {
	return v.Effect == v1alpha1.EffectWait && slices.Contains([]v1alpha1.Reason{
		v1alpha1.ReasonConcurrencyLimit, v1alpha1.ReasonBudgetExhausted, v1alpha1.ReasonOneAtATime,
		v1alpha1.ReasonDisruptionBudget, v1alpha1.ReasonCooldownActive,
	}, v.Reason)
}

// write is a proposal with what several gates need to know about it.
type write struct {
	Proposal

	spec *corev1.PodSpec
	// held is what the whole pod is charged for now, and after what it would be.
	held, after v1alpha1.Size
}

// describe returns nil where there is no pod or template to judge.
func (j *Judge) describe(p Proposal) *write {
	w := &write{Proposal: p}
	switch {
	case p.Action == Open:
		return nil
	case p.Action == Persist && j.workload != nil:
		w.spec = &j.workload.Template.Spec
	case p.Action != Persist && p.Pod != nil:
		w.spec = &p.Pod.Spec
	default:
		return nil
	}
	if p.Action == Persist || p.Action == Admit {
		ranges := j.s.LimitRanges.Value
		w.held = workload.Footprint(w.spec, shape.WithDefaults(w.spec, p.From, ranges))
		w.after = workload.Footprint(w.spec, shape.WithDefaults(w.spec, p.To, ranges))
		return w
	}
	w.held, w.after = charged(p.Pod), workload.Footprint(w.spec, p.To)
	return w
}

// charged is what a quota and a node count for a pod: the larger of what it has
// and what it asks for, unless the kubelet has given up on that.
func charged(pod *workload.Pod) v1alpha1.Size {
	if answer, _ := pod.Answer(); answer == workload.Applied || answer == workload.Infeasible {
		return workload.Footprint(&pod.Spec, pod.Actual)
	}
	return inTransit(pod, pod.Asked)
}

// inTransit is what a pod is charged until its kubelet has applied a size. Each
// container counts at the larger of its two sizes, so one that shrinks does not
// pay for one that grows.
func inTransit(pod *workload.Pod, to v1alpha1.Sizes) v1alpha1.Size {
	larger := make(v1alpha1.Sizes, len(pod.Actual))
	for name, actual := range pod.Actual {
		larger[name] = combine(actual, to[name], func(a, b int64) int64 { return max(a, b) })
	}
	return workload.Footprint(&pod.Spec, larger)
}

// growth is what the write adds to the whole pod.
func (w *write) growth() v1alpha1.Size { return combine(w.after, w.held, excess) }

func excess(amount, over int64) int64 { return max(0, amount-over) }

func combine(a, b v1alpha1.Size, with func(a, b int64) int64) v1alpha1.Size {
	for _, r := range size.Resources {
		a = a.With(r, with(a.Request(r), b.Request(r)), with(a.Limit(r), b.Limit(r)))
	}
	return a
}

func requests(s v1alpha1.Size) Amounts {
	return Amounts{CPU: int64(s.CPURequest), Memory: int64(s.MemoryRequest)}
}

func (a Amounts) plus(b Amounts) Amounts {
	return Amounts{CPU: a.CPU + b.CPU, Memory: a.Memory + b.Memory}
}
