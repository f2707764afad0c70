package decide

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/decide/admit"
	"attune.io/attune/internal/decide/original"
	"attune.io/attune/internal/decide/steer"
	"attune.io/attune/internal/decide/template"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
)

// AdmissionResult is what to do about a pod that is being created.
type AdmissionResult = admit.Result

// Admit returns the size that a new pod of the workload starts with. It reads the
// stored record and not Measured, so any replica can answer. Pods are needed only
// where a quota counts them.
func Admit(given *snapshot.Snapshot, incoming *corev1.Pod) AdmissionResult {
	stored := *given
	stored.Measured = &snapshot.Measured{Measurement: given.Record.Status.Measurement}
	if w := given.Workload.Value; w != nil {
		stored.Workload.Value = w.Joined(incoming)
	}
	s := goal.NewScope(&stored)
	if !s.Sizing() {
		return AdmissionResult{Verdicts: s.Judge.Workload(plan.Admit)}
	}
	// The first pod of a rollout can come before the pass that notices the edit.
	template.NoticeEdits(s)
	original.Keep(s)
	steer.ReadPause(s)
	return admit.Pod(s, incoming)
}

// AdmitNext is Admit for the pod that the workload's template would make.
func AdmitNext(given *snapshot.Snapshot) AdmissionResult {
	pod := &corev1.Pod{}
	if w := given.Workload.Value; w != nil {
		pod.Spec = *w.Template.Spec.DeepCopy()
		// The API server fills these in before it asks.
		shape.Apply(&pod.Spec, shape.WithDefaults(&pod.Spec, w.TemplateSizes(), given.LimitRanges.Value))
	}
	return Admit(given, pod)
}

// Unadmit takes an earlier result off a pod, and reports whether it had one. The API
// server asks again when another webhook has changed the pod, and the gates must then
// judge all of it.
func Unadmit(pod *corev1.Pod) bool {
	sized := trial.ReadInitialSize(pod.Annotations)
	if reason, _ := trial.NotSized(pod.Annotations); sized == nil && reason == "" {
		return false
	}
	if sized != nil {
		shape.Apply(&pod.Spec, sized.From)
	}
	patch := trial.RemoveAll(&pod.ObjectMeta)
	patch.ApplyTo(&pod.ObjectMeta)
	return true
}
