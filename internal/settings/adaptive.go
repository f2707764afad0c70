package settings

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// AdaptiveRisk returns the risk at which the Adaptive estimator sizes a resource.
// It is empty where something else does, as for memory that follows CPU.
func (s *Settings) AdaptiveRisk(r Resource) v1alpha1.Risk {
	if r.Estimator != v1alpha1.EstimatorAdaptive || r.FromCPURatio > 0 || s.Metrics.Backend == BackendVPA {
		return ""
	}
	return r.Risk
}

// AdaptiveRisks lists, in order, the risks at which any container's resource is sized.
func (s *Settings) AdaptiveRisks(r size.Resource) []v1alpha1.Risk {
	var risks []v1alpha1.Risk
	for _, container := range slices.AppendSeq([]Container{s.For("")}, maps.Values(s.containers)) {
		if risk := s.AdaptiveRisk(container.Of(r)); risk != "" {
			risks = append(risks, risk)
		}
	}
	slices.Sort(risks)
	return slices.Compact(risks)
}

// adaptive warns of settings that delay the rise of an Adaptive size. Such a size
// fits the coming hours only, and is safe because it can rise again.
func (w *warner) adaptive(r size.Resource) {
	field, u := string(r)+".estimator", &w.Update
	if w.Metrics.Backend == BackendVPA && w.For("").Of(r).Estimator == v1alpha1.EstimatorAdaptive {
		w.noEffect("with a VPA as the source", field)
	}
	falls := !w.every(r, func(c Resource) bool { return w.AdaptiveRisk(c) == "" || !c.AllowDecrease })
	if !falls || u.Type == v1alpha1.UpdateObserve {
		return
	}
	capped := !w.every(r, func(c Resource) bool { return w.AdaptiveRisk(c) == "" || !c.IncreaseCapSet })
	for _, obstacle := range []struct {
		applies bool
		what    string
	}{
		{u.Cooldown > time.Hour, "a cooldown above 1h delays its rise"},
		{u.Schedule != nil, "it cannot rise outside updateStrategy.schedule"},
		{capped, "a cap on increases slows its rise"},
		{u.Type == v1alpha1.UpdateOneShot, "OneShot raises only one pod per cooldown"},
		{u.Type == v1alpha1.UpdateCanary && !u.Canary.AutoPromote, "each rise waits for someone to promote the canary"},
		{u.TemplatePersistence != "", "templatePersistence rolls the pods out at each change"},
	} {
		if obstacle.applies {
			w.add(field, "Adaptive sizes for the coming hours, but %s; change that, or use Percentile", obstacle.what)
		}
	}
}
