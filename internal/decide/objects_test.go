package decide_test

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// objects is the part of the world that is not pods.
type objects struct {
	hpa *hpa.Autoscaler
	// hpaRefusal and templateRefusal are the API server's answers to every write.
	hpaRefusal, templateRefusal string
	// original is the workload's annotation with its original size.
	original string
	// request is the workload's AttuneRequest.
	request v1alpha1.AttuneRequestSpec
	// owned gives each new pod a controller.
	owned bool
	// admit changes each new pod.
	admit func(*corev1.PodSpec)
}

func (o *objects) showIn(s *snapshot.Snapshot) {
	s.RefusedWrites, s.Request = map[string]string{}, snapshot.Known(o.request)
	if o.original != "" {
		s.Workload.Value.Annotations = map[string]string{v1alpha1.AnnotationOriginalSize: o.original}
	}
	if o.hpa != nil {
		s.HPAs.Value = []hpa.Autoscaler{*o.hpa}
	}
	if o.hpaRefusal != "" {
		s.RefusedWrites[hpa.Object(o.hpa.Name)] = o.hpaRefusal
	}
	if o.templateRefusal != "" {
		s.RefusedWrites[s.Workload.Value.String()] = o.templateRefusal
	}
}

func (w *world) writeHPA() (alive bool) {
	if len(w.plan.HPAs) > 0 && w.hpaRefusal == "" {
		if !w.write() {
			return false
		}
		w.hpa = w.plan.HPAs[0].To
	}
	return true
}

func (w *world) writeTemplate() (alive bool) {
	if w.plan.Template != nil && w.templateRefusal == "" {
		if !w.write() {
			return false
		}
		w.template = *w.template.DeepCopy()
		shape.Apply(&w.template, w.plan.Template)
		w.original = workload.OriginalAnnotation(w.plan.Status.State.Original, w.plan.Template)
	}
	return true
}
