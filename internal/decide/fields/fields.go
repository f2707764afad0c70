// Package fields says when the agent stops being a field manager of a template or an HPA.
// While it is one, a server-side apply of another value there is a conflict, and Helm 4 fails on it.
package fields

import (
	"maps"
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
)

// GiveBack lets go of the fields of each object in which the agent keeps up no value.
// A refusal does not hold up a cleanup: the record has nothing that a later attempt would need.
func GiveBack(s *goal.Scope) (out plan.Result) {
	if w := s.Workload; w != nil && workload.ManagedByAgent(w.ManagedFields) && !keepsTemplate(s) {
		out.GiveBack = append(out.GiveBack, plan.Managed{Kind: w.Kind, Name: w.Name, ResourceVersion: w.ResourceVersion})
	}
	for i := range s.Snapshot.HPAs.Value {
		if h := &s.Snapshot.HPAs.Value[i]; workload.ManagedByAgent(h.ManagedFields) && !keepsTarget(h) {
			out.GiveBack = append(out.GiveBack, plan.Managed{Name: h.Name, ResourceVersion: h.ResourceVersion})
		}
	}
	if s.Snapshot.Orphaned {
		out.Pending = slices.ContainsFunc(out.GiveBack, func(m plan.Managed) bool { return s.Snapshot.RefusedWrites[m.String()] == "" })
	}
	return out
}

// keepsTemplate takes settings that do not resolve to be what they were.
func keepsTemplate(s *goal.Scope) bool {
	left := s.Snapshot.Orphaned || s.Valid && s.Settings.Update.TemplatePersistence == ""
	return !left && !maps.Equal(s.Workload.TemplateSizes(), s.Workload.OriginalSizes())
}

func keepsTarget(h *hpa.Autoscaler) bool {
	return hpa.TreatmentOf(h, false) != hpa.Ignored && slices.ContainsFunc(hpa.Targets(h), func(target hpa.Target) bool {
		base, _, _ := hpa.ReadBase(h, target)
		return hpa.Stands(h, target) && target.Percent != base.Percent
	})
}
