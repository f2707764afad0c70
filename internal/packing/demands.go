package packing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// footprint is what a pod requests where it is, and what its replacement would request elsewhere.
type footprint struct{ home, away Amounts }

// sizer remembers the last pod of each workload, since replicas are mostly alike.
type sizer map[*Workload]*pod

func (s sizer) measure(p *pod, present Amounts) {
	if p.Workload == nil {
		p.today = footprint{present, present}
		p.suggested, p.target = p.today, p.today
		return
	}
	if last := s[p.Workload]; last != nil && last.today.home == present &&
		slices.EqualFunc(last.Spec.Containers, p.Spec.Containers, sameRequests) && slices.EqualFunc(last.Spec.InitContainers, p.Spec.InitContainers, sameRequests) {
		p.today, p.suggested, p.target = last.today, last.suggested, last.target
		return
	}
	s[p.Workload] = p
	moved := cmp.Or(p.Workload.Moved, p.Workload)
	at := func(staying, moving v1alpha1.Sizes) footprint {
		return footprint{requestsAt(&p.Spec, present, staying, nil), requestsAt(&p.Spec, present, moving, moved.Replacement)}
	}
	p.today, p.suggested, p.target = at(nil, nil), at(p.Workload.Suggested, moved.Suggested), at(p.Workload.Targets, moved.Targets)
}

func sameRequests(a, b corev1.Container) bool {
	return a.Name == b.Name && a.Resources.Requests.Cpu().Equal(*b.Resources.Requests.Cpu()) && a.Resources.Requests.Memory().Equal(*b.Resources.Requests.Memory())
}

// requestsAt gives each container its wanted request, or else the larger of its own and the least.
func requestsAt(spec *corev1.PodSpec, present Amounts, wanted, least v1alpha1.Sizes) Amounts {
	if len(wanted)+len(least) == 0 {
		return present
	}
	sizes, resized := workload.SpecSizes(spec), map[size.Resource]bool{}
	for name, has := range sizes {
		for _, r := range size.Resources {
			resized[r] = resized[r] || wanted[name].Request(r) > 0
			has = has.With(r, cmp.Or(wanted[name].Request(r), max(has.Request(r), least[name].Request(r))), has.Limit(r))
		}
		sizes[name] = has
	}
	total := workload.Footprint(spec, sizes)
	of := func(r size.Resource, now int64) int64 {
		if resized[r] {
			return total.Request(r)
		}
		// A resize that is under way may hold more than the spec says.
		return max(total.Request(r), now)
	}
	return Amounts{of(size.CPU, present.CPU), of(size.Memory, present.Memory)}
}

// addDemands counts a host port as a resource of which each node has one, whatever its address.
func (m *model) addDemands(p *pod, requests corev1.ResourceList) {
	m.demand(p, resource{ReasonPodCount, string(corev1.ResourcePods)}, 1)
	delete(requests, size.CPU)
	delete(requests, size.Memory)
	if len(requests) > 0 {
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			if amount := requests[name]; amount.Sign() > 0 {
				m.demand(p, resource{ReasonExtendedResource, string(name)}, amount.Value())
			}
		}
	}
	var ports []string
	for c := range workload.Containers(&p.Spec) {
		for _, port := range c.Ports {
			if p.Spec.HostNetwork {
				// The API server does this for a pod, and not for a template.
				port.HostPort = port.ContainerPort
			}
			if port.HostPort > 0 {
				ports = append(ports, fmt.Sprintf("%d/%s", port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP)))
			}
		}
	}
	slices.Sort(ports)
	for _, port := range slices.Compact(ports) {
		m.demand(p, resource{ReasonHostPort, port}, 1)
	}
}

func (m *model) demand(p *pod, r resource, amount int64) {
	id, known := m.resourceOf[r]
	if !known {
		id, m.resources = len(m.resources), append(m.resources, r)
		m.resourceOf[r] = id
	}
	if i := slices.IndexFunc(p.demands, func(d demand) bool { return d.resource == id }); i >= 0 {
		p.demands[i].amount += amount
		return
	}
	p.demands = append(p.demands, demand{id, amount})
}

// addCapacities runs once every pod has named its resources.
func (m *model) addCapacities(s *storage) {
	for i := range m.nodes {
		n := &m.nodes[i]
		n.capacity = make([]int64, len(m.resources))
		for id, r := range m.resources {
			switch r.shortage {
			case ReasonHostPort:
				n.capacity[id] = 1
			case ReasonVolumeCount:
				n.capacity[id] = math.MaxInt32
				if most, limited := s.limits[[2]string{n.Name, r.name}]; limited {
					n.capacity[id] = most
				}
			default:
				amount := n.Status.Allocatable[corev1.ResourceName(r.name)]
				n.capacity[id] = amount.Value()
			}
		}
	}
}
