package check

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/review"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
)

// namespace is what the files put in one namespace.
type namespace struct {
	workloads []*reviewed
	quotas    []corev1.ResourceQuota
	ranges    []corev1.LimitRange
	// hpas is by name, and scalers lists their names by the Kind/name that they scale.
	hpas    map[string]*hpa.Autoscaler
	scalers map[string][]string
}

// arrange puts the objects that name no namespace in the given one. It returns the
// workloads in their order, and the namespaces that have any.
func (c *contents) arrange(fallback string) (all []*reviewed, namespaces map[string]*namespace) {
	namespaces = map[string]*namespace{}
	last := map[[2]string]*reviewed{}
	for _, e := range c.workloads {
		e.Namespace = cmp.Or(e.Namespace, fallback)
		r, key := &reviewed{entry: e}, [2]string{e.Namespace, e.String()}
		if earlier := last[key]; earlier != nil {
			earlier.replaced = true
		}
		all, last[key] = append(all, r), r
	}
	lent := lendTemplates(all, last)
	all = slices.DeleteFunc(all, func(r *reviewed) bool { return lent[r] })
	for _, r := range all {
		if namespaces[r.Namespace] == nil {
			namespaces[r.Namespace] = &namespace{hpas: map[string]*hpa.Autoscaler{}, scalers: map[string][]string{}}
		}
		namespaces[r.Namespace].workloads = append(namespaces[r.Namespace].workloads, r)
	}
	for i := range c.hpas {
		if h, ns := &c.hpas[i], namespaces[cmp.Or(c.hpas[i].Namespace, fallback)]; ns != nil {
			target, _ := gather.Target(h)
			ns.hpas[h.Name], ns.scalers[target.String()] = h, append(ns.scalers[target.String()], h.Name)
		}
	}
	for _, quota := range c.quotas {
		if ns := namespaces[cmp.Or(quota.Namespace, fallback)]; ns != nil {
			ns.quotas = append(ns.quotas, quota)
		}
	}
	for _, limits := range c.ranges {
		if ns := namespaces[cmp.Or(limits.Namespace, fallback)]; ns != nil {
			ns.ranges = append(ns.ranges, limits)
		}
	}
	return all, namespaces
}

// lendTemplates gives each Rollout the template of the workload that it refers to. It
// returns those that run no pods of their own, and so are only that template.
func lendTemplates(all []*reviewed, byName map[[2]string]*reviewed) map[*reviewed]bool {
	lent := map[*reviewed]bool{}
	for _, r := range all {
		if r.TemplateRef == nil {
			continue
		}
		if source := byName[[2]string{r.Namespace, r.TemplateRef.String()}]; source != nil && source.TemplateRef == nil {
			r.Template, r.template = source.Template, source.template
			lent[source] = source.replicas == nil || *source.replicas == 0
		}
	}
	return lent
}

// hpasOf returns a workload's HPAs once the files are applied.
func (ns *namespace) hpasOf(w *workload.Workload, live []hpa.Autoscaler) []hpa.Autoscaler {
	all := slices.DeleteFunc(slices.Clone(live), func(h hpa.Autoscaler) bool { return ns.hpas[h.Name] != nil })
	for _, name := range ns.scalers[w.String()] {
		all = applied(all, []hpa.Autoscaler{*ns.hpas[name]})
	}
	return all
}

// applied returns stored objects with others in place of those of the same name.
func applied[T any, P interface {
	*T
	metav1.Object
}](stored, added []T) []T {
	if len(added) == 0 {
		return stored
	}
	all := slices.Clone(stored)
	for _, object := range added {
		all = append(slices.DeleteFunc(all, func(old T) bool { return P(&old).GetName() == P(&object).GetName() }), object)
	}
	return all
}

func (ns *namespace) reviewQuotas(stored []corev1.ResourceQuota) {
	quotas := applied(stored, ns.quotas)
	for i := range quotas {
		if same := slices.IndexFunc(stored, func(q corev1.ResourceQuota) bool { return q.Name == quotas[i].Name }); same >= 0 && len(ns.quotas) > 0 {
			quotas[i].Status = stored[same].Status
		}
	}
	counted := slices.DeleteFunc(slices.Clone(ns.workloads), func(r *reviewed) bool { return r.replaced })
	changes := make([]*review.Change, len(counted))
	for i, r := range counted {
		changes[i] = &r.change
	}
	for i, findings := range review.Quotas(quotas, changes) {
		counted[i].findings = append(counted[i].findings, findings...)
	}
}
