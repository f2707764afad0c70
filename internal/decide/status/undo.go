package status

import (
	"maps"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

const maxLeftovers = 30

// undoProgress says what an undo has yet to reach, and why.
func (r *report) undoProgress() *v1alpha1.UndoProgress {
	if r.State.Undo == "" {
		return nil
	}
	p := &v1alpha1.UndoProgress{Request: r.State.Undo, Recreate: r.Undo().Recreates(), Pods: r.Pods.Count((*plan.Pod).Live)}
	if p.Back = p.Pods; !r.Undo().HasSize() {
		return p
	}
	notes := map[*plan.Pod]verdict.List{}
	for _, note := range r.decided.Notes {
		notes[note.Pod] = append(notes[note.Pod], note.Verdicts...)
	}
	if r.Workload != nil && !r.OfPool() {
		p.Left = slices.Concat(r.templateLeft(notes[nil]), r.targetsLeft(notes[nil]))
	}
	for pod := range r.Pods.Live() {
		if why := r.whyNotBack(pod, notes[pod]); why != nil {
			p.Back--
			p.Left = append(p.Left, v1alpha1.Leftover{Object: "Pod/" + pod.Name, Why: why.FirstHold(), NeedsNewPod: pod.NotInPlace != nil})
		}
	}
	if last := r.State.Eviction; last != nil && last.Pods > 0 && !last.ReplacementUnchanged && len(p.Left) == 0 {
		p.Left = append(p.Left, v1alpha1.Leftover{Object: "Pod/" + last.Pod, Why: underWay("The pod was evicted, and its replacement is not ready yet.")[0]})
	}
	p.Left = p.Left[:min(len(p.Left), maxLeftovers)]
	return p
}

func underWay(message string) verdict.List { return verdict.Wait(verdict.ReasonUndoUnderWay, message) }

// firstHolding returns the first of some lists that holds anything.
func firstHolding(lists ...verdict.List) verdict.List {
	return lists[slices.IndexFunc(lists, func(list verdict.List) bool { return !list.Allows() })]
}

// whyNotBack is nil for a pod that is back.
func (r *report) whyNotBack(pod *plan.Pod, notes verdict.List) verdict.List {
	_, failed := r.Failures[pod.Name]
	switch back := r.Undo().Reached(pod); {
	case back && pod.Spec.NodeName == "" && (len(r.Whole().Evictions()) > 0 || r.Whole().UndoWroteTemplate()):
		return verdict.Wait(v1alpha1.ReasonPodNotRunning, "The new pod has the size, and has found no node yet.").
			Fix(verdict.Run("add a node, or see what it waits for", "", verdict.Kubectl("describe", "pod", "-n", pod.Namespace, pod.Name)))
	case back:
		return nil
	case pod.Action.Action == plan.Evict && !failed:
		return underWay("The pod is being evicted.")
	case pod.Action.Action == plan.Evict:
		return verdict.Wait(v1alpha1.ReasonEvictionBlocked, "The eviction was refused: "+plan.Sentence(r.Failures[pod.Name].Message))
	case pod.NotInPlace != nil && r.Undo().Recreates():
		return firstHolding(pod.NotEvicted, underWay("The pod is evicted once the last one's replacement is ready."))
	}
	g := r.Accepted()
	_, held := r.FitAndHold(g, r.Destination(pod))
	return firstHolding(pod.NotInPlace, r.Judge.Workload(plan.Undo), held, notes.Lasting(), notes, underWay("The pod is being resized."))
}

func (r *report) templateLeft(notes verdict.List) []v1alpha1.Leftover {
	var why verdict.List
	switch p := r.ForTemplate(nil); {
	case r.Undo().AwaitsPools():
		why = underWay("The size that is safe for all pools follows once each has taken up the undo.")
	case !maps.Equal(p.From, p.To):
		why = firstHolding(only(notes, v1alpha1.ReasonTemplatePatchFailed), r.Judge.Workload(p.Action), r.Judge.Pod(p), underWay("The pod template is being written."))
	case r.Whole().UndoWroteTemplate() && r.Workload.Rollout != "":
		why = underWay("The pod template is back, and its rollout has not ended.")
	default:
		return nil
	}
	return []v1alpha1.Leftover{{Object: r.Workload.String(), Why: why.FirstHold()}}
}

func (r *report) targetsLeft(notes verdict.List) (left []v1alpha1.Leftover) {
	for _, write := range r.decided.HPAWrites {
		if !slices.Equal(hpa.Targets(write.From), hpa.Targets(write.To)) {
			why := firstHolding(only(notes, v1alpha1.ReasonHPATuneFailed), underWay("The HPA's target is being written."))
			left = append(left, v1alpha1.Leftover{Object: hpa.Object(write.From.Name), Why: why.FirstHold()})
		}
	}
	return left
}

func only(verdicts verdict.List, reason v1alpha1.Reason) verdict.List {
	return slices.DeleteFunc(slices.Clone(verdicts), func(v v1alpha1.Verdict) bool { return v.Reason != reason })
}
