package advice

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// HeldIn returns a container's holds as a record stores them.
func (a *Advice) HeldIn(container string) (held []v1alpha1.HeldSize) {
	for _, h := range a.Held {
		if first := h.Verdicts[0]; h.Container == container {
			held = append(held, v1alpha1.HeldSize{Resource: h.Resource, Wanted: h.To, Reason: first.Reason, Message: first.Message})
		}
	}
	return held
}

// Stored returns the size that a record wants for a template, held values included. It takes
// only what the agent changed, so that an edit which the agent has not seen yet is kept.
func Stored(containers []v1alpha1.ContainerSizes, template v1alpha1.Sizes) v1alpha1.Sizes {
	want := v1alpha1.Sizes{}
	for _, c := range containers {
		if c.Suggested == nil {
			continue
		}
		suggested := Wanted(&c)
		now, written := template[c.Name]
		if want[c.Name] = suggested; !written {
			continue
		}
		changed := func(now, seen, suggested int64) int64 {
			if suggested == 0 || suggested == seen {
				return now
			}
			return suggested
		}
		for _, r := range size.Resources {
			request, limit := changed(now.Request(r), c.Template.Request(r), suggested.Request(r)), changed(now.Limit(r), c.Template.Limit(r), suggested.Limit(r))
			if limit == 0 || request <= limit {
				now = now.With(r, request, limit)
			}
		}
		want[c.Name] = now
	}
	return want
}

// Wanted returns a container's suggested size as it would be if no gate held it.
func Wanted(c *v1alpha1.ContainerSizes) v1alpha1.Size {
	wanted := *c.Suggested
	for _, h := range c.Held {
		wanted = wanted.With(h.Resource, h.Wanted.Request(h.Resource), h.Wanted.Limit(h.Resource))
	}
	return wanted
}

// Suggests reports whether a record has a size for any container.
func Suggests(status *v1alpha1.AttuneWorkloadStatus) bool {
	return slices.ContainsFunc(status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Suggested != nil })
}

// StoredHolds returns the holds of a record, which keeps neither their fixes nor their worth.
func StoredHolds(containers []v1alpha1.ContainerSizes) (holds []Hold) {
	for _, c := range containers {
		for _, h := range c.Held {
			holds = append(holds, Hold{
				Container: c.Name, Resource: h.Resource, From: only(c.Template, h.Resource), To: h.Wanted, Verdicts: verdict.Block(h.Reason, h.Message),
			})
		}
	}
	return holds
}
