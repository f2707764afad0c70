package shape

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Violation is a rule of a LimitRange that a pod would break.
type Violation struct {
	// Range names the LimitRange.
	Range   string
	Message string
	// Container is empty for a rule on the whole pod. Limit is set if the limit is at fault, and not the request.
	Container string
	Resource  size.Resource
	Limit     bool
}

// Violations lists the LimitRange rules that a pod would break at these sizes. The API
// server checks every container, so one that does not change can refuse a resize.
func Violations(spec *corev1.PodSpec, sizes v1alpha1.Sizes, ranges []corev1.LimitRange, live bool) []Violation {
	var found []Violation
	for _, r := range size.Resources {
		found = append(found, violationsOf(r, spec, sizes, ranges, live)...)
	}
	if live {
		found = append(found, storageDefaults(spec, ranges)...)
	}
	return found
}

// storageDefaults finds a default that came after the pod. Admission adds it to
// a resize, and validation then refuses that resize for changing storage.
func storageDefaults(spec *corev1.PodSpec, ranges []corev1.LimitRange) []Violation {
	const storage = corev1.ResourceEphemeralStorage
	b := containerBounds(ranges, storage)
	for i := range len(spec.Containers) + len(spec.InitContainers) {
		c := containerAt(spec, i)
		_, limited := c.Resources.Limits[storage]
		_, requested := c.Resources.Requests[storage]
		if limited {
			continue
		}
		source := b.defaultLimit.source
		if !requested {
			source = cmp.Or(source, b.defaultRequest.source)
		}
		if source != "" {
			return []Violation{{Range: source, Container: c.Name, Resource: storage, Message: fmt.Sprintf("container %s lacks its default %s, which a resize cannot add", c.Name, storage)}}
		}
	}
	return nil
}

// WithDefaults returns the size of every container, init containers too, once
// LimitRanges have filled in what it lacks.
func WithDefaults(spec *corev1.PodSpec, sizes v1alpha1.Sizes, ranges []corev1.LimitRange) v1alpha1.Sizes {
	all, filled := workload.AllSizes(spec, sizes), v1alpha1.Sizes{}
	for _, r := range size.Resources {
		b := containerBounds(ranges, r)
		for i, s := range all {
			all[i] = s.With(r, cmp.Or(s.Request(r), b.defaultRequest.amount), cmp.Or(s.Limit(r), b.defaultLimit.amount))
		}
	}
	for i, s := range all {
		filled[containerAt(spec, i).Name] = s
	}
	return filled
}

// containerAt follows the order of workload.AllSizes.
func containerAt(spec *corev1.PodSpec, i int) *corev1.Container {
	if i < len(spec.Containers) {
		return &spec.Containers[i]
	}
	return &spec.InitContainers[i-len(spec.Containers)]
}

func violationsOf(r size.Resource, spec *corev1.PodSpec, sizes v1alpha1.Sizes, ranges []corev1.LimitRange, live bool) []Violation {
	if len(ranges) == 0 {
		return nil
	}
	var found []Violation
	b, filled := containerBounds(ranges, r), WithDefaults(spec, sizes, ranges)
	for i, s := range workload.AllSizes(spec, sizes) {
		c := containerAt(spec, i)
		who := "container " + c.Name
		_, written := c.Resources.Requests[r]
		switch {
		case live && s.Limit(r) == 0 && b.defaultLimit.amount > 0:
			found = append(found, Violation{Range: b.defaultLimit.source, Container: c.Name, Resource: r,
				Message: fmt.Sprintf("a resize would give %s the default %s limit, which could not be taken back", who, r)})
		case live && s.Request(r) == 0 && b.defaultRequest.amount > 0 && !written:
			found = append(found, Violation{Range: b.defaultRequest.source, Container: c.Name, Resource: r,
				Message: fmt.Sprintf("a resize would give %s the default %s request, which could not be taken back", who, r)})
		case live:
			found = append(found, b.check(c.Name, r, s)...)
		default:
			found = append(found, b.check(c.Name, r, filled[c.Name])...)
		}
	}
	if pod := combine(ranges, corev1.LimitTypePod, r); pod != (bounds{}) {
		bare := *spec
		bare.Overhead = nil
		found = append(found, pod.check("", r, workload.Footprint(&bare, filled))...)
	}
	return found
}

// check judges a container or, with no name, the whole pod.
func (b *bounds) check(container string, r size.Resource, s v1alpha1.Size) []Violation {
	var found []Violation
	who := "the pod"
	if container != "" {
		who = "container " + container
	}
	request, limit := s.Request(r), s.Limit(r)
	report := func(rule bound, ofLimit bool, format string, args ...any) {
		found = append(found, Violation{rule.source, who + " would have " + fmt.Sprintf(format, args...), container, r, ofLimit})
	}
	format := func(amount int64) string { return size.Format(r, amount) }
	if lowest := min(request, cmp.Or(limit, request)); lowest < b.minimum.amount {
		report(b.minimum, false, "%s %s, below the minimum of %s", format(lowest), r, format(b.minimum.amount))
	}
	switch highest := max(request, limit); {
	case b.maximum.amount == 0:
	case limit == 0:
		report(b.maximum, true, "no %s limit, which the maximum of %s requires", r, format(b.maximum.amount))
	case highest > b.maximum.amount:
		report(b.maximum, true, "%s %s, above the maximum of %s", format(highest), r, format(b.maximum.amount))
	}
	if b.breaksRatio(request, limit) {
		report(b.ratio, true, "a %s request of %s and a limit of %s, outside the %s", r, format(request), format(limit), b.formatRatio())
	}
	return found
}
