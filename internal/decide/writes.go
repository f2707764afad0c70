package decide

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// noteRefusedWrites reports the planned writes to the template and to HPAs whose
// last attempt failed, and returns the first reason.
func (p *pass) noteRefusedWrites() v1alpha1.Reason {
	var reason v1alpha1.Reason
	if p.plan.Template != nil {
		if message, refused := p.RefusedWrites[p.workload.String()]; refused {
			verdict := block(v1alpha1.ReasonTemplatePatchFailed, "The pod template was not written: "+sentence(message),
				"Let the agent patch "+workload.KindOf(p.workload.Kind).Resource+", in RBAC and in admission policies. It keeps trying.")
			verdict.Object, reason = p.workload.String(), verdict.Reason
			p.note(nil, verdict)
			p.logRefusedTemplateWrite()
		}
	}
	for _, write := range p.plan.HPAs {
		name := write.From.Name
		if message, refused := p.RefusedWrites[hpa.Object(name)]; refused {
			reason = cmp.Or(reason, v1alpha1.ReasonHPATuneFailed)
			p.note(nil, aboutHPA(name, block(v1alpha1.ReasonHPATuneFailed, "HPA "+name+" was not written: "+sentence(message),
				"Let the agent patch horizontalpodautoscalers, in RBAC and in admission policies. It keeps trying.")))
		}
	}
	return reason
}

// logRefusedTemplateWrite adds the row that a later success replaces.
func (p *pass) logRefusedTemplateWrite() {
	entry := p.templateEntry(p.state.TemplateWrite)
	if p.row(entry) < 0 {
		entry.Result, entry.Reason = v1alpha1.ResultFailed, "refused"
		p.log(entry)
	}
}

// lastWriter names the field manager, other than the agent, that wrote last.
func lastWriter(entries []metav1.ManagedFieldsEntry) string {
	var manager string
	var latest time.Time
	for _, entry := range entries {
		if entry.Subresource == "" && entry.Manager != workload.FieldManager && entry.Time != nil && !entry.Time.Time.Before(latest) {
			manager, latest = entry.Manager, entry.Time.Time
		}
	}
	return manager
}

// resumed reports whether a person has ended a contest that still stands.
func (p *pass) resumed(over v1alpha1.Contested) bool {
	for _, contest := range p.state.Contests {
		if contest.Over == over {
			return contest.Standing && contest.Rounds == 0
		}
	}
	return false
}
