// Package gate holds every reason not to act. A gate looks at a snapshot and at the
// claims so far, and gives verdicts. It changes nothing, and never adjusts a size.
package gate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Judge runs the gates for one pass. It is not safe for concurrent use.
type Judge struct {
	s *snapshot.Snapshot
	d *plan.Draft
	// settings and workload are nil when unknown. A gate says so, and those that
	// need them stay silent.
	settings *settings.Settings
	workload *workload.Workload

	// awaiting holds the pods whose kubelet owes an answer, and disrupted those
	// that a restart or an eviction has taken out of service.
	awaiting, disrupted sets.Set[string]
	// running counts the pods that run and are not being deleted.
	running     int
	oneShotUsed bool
	spent       snapshot.Amounts
	// onNode and inQuota hold what committed writes add, by name.
	onNode  map[string]snapshot.Amounts
	inQuota map[string]v1alpha1.Size
}

// Proposal is one write that a step would like to make.
type Proposal struct {
	Action plan.Action
	// Pod is nil for the template, and for a new pod that is not there yet.
	Pod *plan.Pod
	// From and To cover every resizable container.
	From, To v1alpha1.Sizes
	// Replacement is, for an eviction, the size that admission would give the next pod, if any.
	Replacement v1alpha1.Sizes
}

// Propose returns the proposal to take a pod from its present size to another.
func Propose(action plan.Action, pod *plan.Pod, to v1alpha1.Sizes) Proposal {
	return Proposal{Action: action, Pod: pod, From: pod.Size(), To: to}
}

// New judges a snapshot outside a pass.
func New(s *snapshot.Snapshot) *Judge { return For(s, plan.NewDraft(s)) }

// For judges a pass, and sees its draft as the steps change it.
func For(s *snapshot.Snapshot, d *plan.Draft) *Judge {
	j := &Judge{
		s: s, d: d, settings: s.Settings.Value, workload: d.Workload,
		awaiting: sets.New[string](), disrupted: sets.New[string](),
		onNode: map[string]snapshot.Amounts{}, inQuota: map[string]v1alpha1.Size{},
	}
	for _, pod := range s.Pods.Value {
		j.count(pod)
	}
	return j
}

// Workload returns every verdict on an action that does not depend on a pod.
func (j *Judge) Workload(a plan.Action) verdict.List { return run(j, workloadGates, a, a) }

// Pod returns every verdict on one write, other than those of Workload. The text
// does not name the pod, so that replicas share their verdicts.
func (j *Judge) Pod(p Proposal) verdict.List {
	if w := j.describe(p); w != nil {
		return run(j, podGates, p.Action, w)
	}
	return nil
}

// Value returns every verdict on the move of one request. The others are free to move.
func (j *Judge) Value(a plan.Action, move Move) verdict.List { return run(j, valueGates, a, move) }

// Cut returns every verdict on the part of a move that goes down.
func (j *Judge) Cut(a plan.Action, move Move) verdict.List { return run(j, cutGates, a, move) }

func run[Subject any](j *Judge, rows []row[Subject], a plan.Action, subject Subject) (verdicts verdict.List) {
	for i := range rows {
		if g := &rows[i]; a.Is(g.holds | g.warns) {
			for _, v := range g.check(j, subject) {
				if a.Is(g.warns) {
					v.Effect = v1alpha1.EffectWarn
				}
				verdicts = append(verdicts, v)
			}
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
			j.inQuota[quota.Name] = combine(j.inQuota[quota.Name], quotaNeed(j, w), func(a, b int64) int64 { return a + b })
		}
	}
	if w.disruptive() {
		j.disrupted.Insert(p.Pod.Name)
	}
	if !p.Action.Is(plan.InPlace) {
		return
	}
	j.awaiting.Insert(p.Pod.Name)
	j.onNode[w.spec.NodeName] = j.onNode[w.spec.NodeName].Plus(requests(w.growth()))
	if !p.Action.Is(plan.Revert | plan.Undo | plan.BackUp | plan.GiveBack) {
		p.Pod.Action.Increase = Increase(p.From, p.To)
		j.spent = j.spent.Plus(p.Pod.Action.Increase)
	}
	j.oneShotUsed = j.oneShotUsed || p.Action.Is(plan.Resizes)
}

// ShareQuotas makes the judge count, and add to, what other workloads of its namespace take from each quota.
func (j *Judge) ShareQuotas(taken map[string]v1alpha1.Size) { j.inQuota = taken }

// sizing reports whether the facts that any new work needs are known.
func (j *Judge) sizing() bool { return j.settings != nil && j.workload != nil && j.s.Pods.Known() }

// progress compares the receipt's samples with those required.
func (j *Judge) progress() v1alpha1.Progress {
	if j.settings == nil || j.d.Receipt == nil {
		return v1alpha1.Progress{}
	}
	var names []string
	for _, c := range j.d.Receipt.Containers {
		names = append(names, c.Name)
	}
	return recommend.Progress(&j.d.Receipt.Evidence, j.settings, names)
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
	case (p.Action.Is(plan.Templates) || p.Action.Is(plan.Admits) && p.Pod == nil) && j.workload != nil:
		w.spec = &j.workload.Template.Spec
	case !p.Action.Is(plan.Templates) && p.Pod != nil:
		w.spec = &p.Pod.Spec
	default:
		return nil
	}
	if p.Action.Is(plan.Templates | plan.Admits) {
		ranges := j.s.LimitRanges.Value
		w.held = workload.Footprint(w.spec, shape.WithDefaults(w.spec, p.From, ranges))
		w.after = workload.Footprint(w.spec, shape.WithDefaults(w.spec, p.To, ranges))
		return w
	}
	w.held, w.after = charged(p.Pod.Pod), workload.Footprint(w.spec, p.To)
	return w
}

// charged is what a quota and a node count for a pod: the larger of what it has
// and what it asks for, unless the kubelet has given up on that.
func charged(pod *workload.Pod) v1alpha1.Size {
	if answer, _ := pod.Answer(); answer == workload.Applied || answer == workload.Infeasible {
		return workload.Footprint(&pod.Spec, pod.StatusResources)
	}
	return inTransit(pod, pod.SpecResources)
}

// inTransit is what a pod is charged until its kubelet has applied a size. Each
// container counts at the larger of its two sizes, so one that shrinks does not
// pay for one that grows.
func inTransit(pod *workload.Pod, to v1alpha1.Sizes) v1alpha1.Size {
	larger := make(v1alpha1.Sizes, len(pod.StatusResources))
	for name, actual := range pod.StatusResources {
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

func requests(s v1alpha1.Size) snapshot.Amounts {
	return snapshot.Amounts{CPU: int64(s.CPURequest), Memory: int64(s.MemoryRequest)}
}
