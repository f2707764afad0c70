package gate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold what only a new pod can have: another QoS class, or a first request.

// classes returns the QoS class before and after a write. Injected containers count,
// so a template that is Guaranteed may never have made such a pod.
func classes(j *Judge, w *write) (from, to corev1.PodQOSClass) {
	containers := func(spec *corev1.PodSpec) int { return len(spec.Containers) + len(spec.InitContainers) }
	if w.Pod == nil && !j.d.Pods.None() {
		if pod := j.d.Pods.Current().Newest(); containers(&pod.Spec) > containers(w.spec) && workload.QoS(w.spec, w.From) == corev1.PodQOSGuaranteed {
			return workload.QoS(&pod.Spec, sparse.Overlay(pod.Base, w.From)), workload.QoS(&pod.Spec, sparse.Overlay(pod.Base, w.To))
		}
	}
	return workload.QoS(w.spec, w.From), workload.QoS(w.spec, w.To)
}

func qosChanges(j *Judge, w *write) verdict.List {
	from, to := classes(j, w)
	if from == to {
		return nil
	}
	message := fmt.Sprintf("the size would change QoS class from %s to %s", from, to)
	switch {
	case w.Action.Is(plan.PersistUndo | plan.AdmitFloor):
		// The way back is open to a new pod, in any class.
		return nil
	case from == corev1.PodQOSGuaranteed && !w.Action.Is(plan.Undo|plan.Repair):
		return leavesGuaranteed(j, w, message)
	case w.Action.Is(plan.Persists | plan.Admits), w.Action == plan.Advise && (from == corev1.PodQOSBestEffort || j.d.LeftGuaranteed(w.spec, w.From)):
		return nil
	case to == corev1.PodQOSGuaranteed:
		return verdict.Block(v1alpha1.ReasonQoSClassChange, message).Advise("raise a limit that the new request would equal, or set maxAllowed below it")
	default:
		return verdict.Block(v1alpha1.ReasonQoSClassChange, message).Fix(useTemplate(""))
	}
}

func leavesGuaranteed(j *Judge, w *write, message string) verdict.List {
	held := func(why string) verdict.List { return verdict.Block(v1alpha1.ReasonQoSClassChange, message+why) }
	switch why := mustStayGuaranteed(j, w.spec); {
	case why != "":
		return held(", and the pod keeps its class whatever updateStrategy.qosClass says: " + why).Advise("change its requests and limits together, in the pod template")
	case j.settings == nil || !j.settings.Update.AllowBurstable:
		return held("").Fix(keepGuaranteed(j, w))
	case j.d.Measurement.Pinning.Evidence == v1alpha1.PinningUnread:
		return held(", and the kubelets' metrics, which would show pinned cores, cannot be read").Fix(j.doctor(""))
	case w.Action.Is(plan.Persists | plan.Admits | plan.Advise):
		return nil
	case !j.settings.Update.Type.Resizes():
		return verdict.Wait(verdict.ReasonAwaitingRollout, "The pod is Guaranteed, so only its replacement can have the size.")
	case !j.SizesAtCreation():
		return held(", which only a new pod can do, and new pods are not sized").Fix(useTemplate(""))
	default:
		return AwaitRollout(j, "The pod is Guaranteed, and no resize can change its class. It is not restarted for that, so its size waits for the next rollout.")
	}
}

// AwaitRollout is the verdict on a size that only the workload's next pods can have.
func AwaitRollout(j *Judge, message string) verdict.List {
	waits := verdict.Wait(verdict.ReasonAwaitingRollout, message)
	if w := j.workload; w != nil && (w.Kind == v1alpha1.KindDeployment || w.Kind == v1alpha1.KindStatefulSet || w.Kind == v1alpha1.KindDaemonSet) {
		return waits.Fix(j.kubectl("To have it now", "Every pod is replaced, as in any rollout.", "rollout", "restart", j.target()))
	}
	return waits
}

// mustStayGuaranteed says what a pod would lose with its class, beyond its rank in an eviction.
func mustStayGuaranteed(j *Judge, spec *corev1.PodSpec) string {
	switch pinning := j.d.State.Pinning; {
	case workload.Critical(spec):
		return "it has critical priority"
	case workload.UsesHugePages(spec):
		return "it uses huge pages, so its cores may be pinned"
	case pinning.Evidence == v1alpha1.PinningRefusal:
		return "the kubelet of node " + pinning.Node + " refused a resize under its static policy, so its cores are pinned"
	case pinning.Evidence == v1alpha1.PinningMetrics:
		return "it has whole cores, and the CPU manager of node " + pinning.Node + " pins those"
	default:
		return ""
	}
}

func keepGuaranteed(j *Judge, w *write) verdict.Fix {
	const leave = "set updateStrategy.qosClass to AllowBurstable, or "
	if j.settings != nil && j.settings.CPU.LimitMultiplier > size.One {
		return verdict.Fix{Text: "remove cpu.limitMultiplier, which a Guaranteed pod cannot take"}
	}
	if w.Action == plan.Advise {
		// A scan has no policy to patch.
		return verdict.Fix{Text: leave + "cpu.controlledValues and memory.controlledValues to RequestsAndLimits, so that limits follow requests"}
	}
	fix := j.patchPolicy(`{"cpu":{"controlledValues":"RequestsAndLimits"},"memory":{"controlledValues":"RequestsAndLimits"}}`,
		"Limits then follow requests, down as well as up.")
	fix.Text = leave + "keep the class"
	return fix
}

// askedForClass reports whether the policy accepts that a new pod's change of class is for good.
// Its requests can still go back, in place.
func askedForClass(j *Judge, w *write, from corev1.PodQOSClass) bool {
	update := &j.settings.Update
	return from == corev1.PodQOSGuaranteed && update.AllowBurstable || from == corev1.PodQOSBestEffort && update.AddMissingRequests ||
		j.d.LeftGuaranteed(w.spec, w.From)
}

func addsRequest(m Move) bool { return m.From == 0 && m.To > 0 }

// requestMissing holds a request that no revert could remove. As in irreversible, Recommend is exempt.
func requestMissing(j *Judge, m Move) verdict.List {
	switch {
	case !addsRequest(m) || j.settings == nil:
		return nil
	case j.d.State.Undo != "":
		return heldByUndo(j, plan.Admit)
	case j.settings.Update.AddMissingRequests || !j.settings.Update.Type.Resizes():
		return nil
	}
	return verdict.Block(v1alpha1.ReasonRequestMissing, fmt.Sprintf("Container %s has no %s request, and a running pod cannot be given one.", m.Container, m.Resource)).
		Fix(j.patchStrategy("addMissingRequests", "true", "New pods get the requests that their template lacks, and so take room on nodes and in quotas."))
}

// startsHPA holds a first request that an HPA would scale on. Its target was never tried, and
// there is no usage at which it scales that tuning could keep.
func startsHPA(j *Judge, m Move) verdict.List {
	if !addsRequest(m) {
		return nil
	}
	return eachTarget(j, m, func(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
		if j.s.Treatment(h) != hpa.Tuned {
			// It is ignored, or targetStaysBehind holds the request.
			return nil
		}
		return verdict.Block(v1alpha1.ReasonHPAConflict, fmt.Sprintf("HPA %s cannot compute its %s target while container %s has no request. With one it would start to scale, at %d%% of it.",
			h.Name, target.Label(), m.Container, target.Percent)).On(hpa.Object(h.Name)).
			Advise("Scale on an averageValue, or put the request that the target is meant for in the pod template.")
	})
}
