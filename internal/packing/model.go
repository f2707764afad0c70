package packing

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"attune.io/attune/internal/size"
)

// nowhere is the node of a pod that has none.
const nowhere = -1

// model is a cluster with every rule turned into numbers, so that a search compares no strings.
type model struct {
	nodes []node
	// pods leaves out those that need no room.
	pods  []*pod
	given int
	pools int
	// typical is the mean node.
	typical    Amounts
	resources  []resource
	resourceOf map[resource]int
	topologies []*topology
	valid      validity
}

type node struct {
	Node

	pool               int
	allocatable, limit Amounts
	// perCPU and perMi turn an amount into a share of the node.
	perCPU, perMi int64
	// capacity is by resource.
	capacity []int64
	// closed nodes take no new pod.
	closed bool
	// worth is what its removal counts for.
	worth   int64
	natives []*pod
	keeps   []Blocker
}

// full is a whole node, as a share.
const full = 1 << 20

func (n *node) shares(a Amounts) (cpu, memory int64) {
	return a.CPU * n.perCPU / full, a.Memory / size.Mi * n.perMi / full
}

type pod struct {
	Pod

	// index is its place in the cluster's pods, and home its node.
	index, home int
	// fixed pods go with their node, as a DaemonSet's do. Only a movable one goes to another.
	fixed, movable           bool
	today, suggested, target footprint
	demands                  []demand
	placement                *placement
	neighbours
	position
}

// resource is something besides CPU and memory of which a node has only so much.
type resource struct {
	// shortage is the reason for a lack of it.
	shortage Reason
	name     string
}

type demand struct {
	resource int
	amount   int64
}

func newModel(c Cluster, maxUtilization size.Ratio) *model {
	m := &model{given: len(c.Pods), resourceOf: map[resource]int{}, valid: validity{}}
	byName := m.addNodes(c.Nodes, maxUtilization)
	sizer := sizer{}
	for i, given := range c.Pods {
		p := &pod{Pod: given, index: i, home: nowhere, fixed: goesWithNode(given.Pod)}
		if name := nodeNameOf(p); name != "" {
			home, found := byName[name]
			if !found {
				continue
			}
			p.home = home
		}
		if !needsRoom(given.Pod) || p.fixed && p.home == nowhere {
			continue
		}
		requests := resourcehelper.PodRequests(p.Pod.Pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
		sizer.measure(p, Amounts{size.In(requests, size.CPU), size.In(requests, size.Memory)})
		m.addDemands(p, requests)
		m.pods = append(m.pods, p)
	}
	index := newPodIndex(m.pods, c.Namespaces)
	volumes, budgets, placer := newStorage(&c, m.pods), budgetsOf(c.Budgets, index), newPlacer(m)
	for _, p := range m.pods {
		mounted := volumes.of(p)
		for _, driver := range mounted.drivers {
			m.demand(p, resource{ReasonVolumeCount, driver}, 1)
		}
		keeps := m.keepsOf(p, mounted, budgets[p])
		// One without a node gets room by the rules that are known.
		if p.movable = !p.fixed && (len(keeps) == 0 || p.home == nowhere && m.valid.selectorsParse(&p.Spec)); p.movable {
			p.placement = placer.of(&p.Spec, mounted.selectors)
		}
		if p.home != nowhere {
			n := &m.nodes[p.home]
			n.natives, n.keeps = append(n.natives, p), append(n.keeps, keeps...)
		}
	}
	linkNeighbours(m, index)
	m.pods = slices.DeleteFunc(m.pods, func(p *pod) bool { return p.home == nowhere && !p.movable })
	m.addCapacities(volumes)
	return m
}

func (m *model) addNodes(nodes []Node, maxUtilization size.Ratio) (byName map[string]int) {
	byName, m.nodes = make(map[string]int, len(nodes)), make([]node, len(nodes))
	pools, prices, total := map[string]int{}, []int64{}, Amounts{}
	for i, given := range nodes {
		if _, known := pools[given.Pool]; !known {
			pools[given.Pool] = len(pools)
		}
		has := Amounts{size.In(given.Status.Allocatable, size.CPU), size.In(given.Status.Allocatable, size.Memory)}
		m.nodes[i] = node{
			Node: given, pool: pools[given.Pool], closed: Closed(given.Node), keeps: keepsOfNode(i, given.Node),
			allocatable: has, limit: Amounts{maxUtilization.OfDown(has.CPU), maxUtilization.OfDown(has.Memory)},
			perCPU: full * full / max(1, has.CPU), perMi: full * full / max(1, has.Memory/size.Mi),
		}
		byName[given.Name], prices, total = i, append(prices, given.MonthlyMicros), total.plus(has)
	}
	count := int64(max(1, len(nodes)))
	m.pools, m.typical = len(pools), Amounts{max(1, total.CPU/count), max(1, total.Memory/count)}
	slices.Sort(prices)
	for i := range m.nodes {
		// More nodes beat fewer, unless one of the few costs several times the usual price.
		m.nodes[i].worth = nodes[i].MonthlyMicros + 2*prices[len(prices)/2] + 1
	}
	return byName
}

// bulk is the larger of an amount's two shares of a typical node.
func (m *model) bulk(a Amounts) int64 {
	return max(size.MulDivDown(a.CPU, full, m.typical.CPU), size.MulDivDown(a.Memory, full, m.typical.Memory))
}

// Closed reports whether a node takes no new pod.
func Closed(n *corev1.Node) bool {
	return n.Spec.Unschedulable || n.DeletionTimestamp != nil || BilledByPod(n) ||
		slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
		})
}

func controllerKind(p *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(p); owner != nil {
		return owner.Kind
	}
	return ""
}

func goesWithNode(p *corev1.Pod) bool {
	_, static := p.Annotations[corev1.MirrorPodAnnotationKey]
	return static || controllerKind(p) == "DaemonSet"
}

// needsRoom leaves out a pod on its way out, whose replacement is counted. A StatefulSet makes its own only afterwards.
func needsRoom(p *corev1.Pod) bool {
	finished := p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
	return !finished && (p.DeletionTimestamp == nil || controllerKind(p) == "StatefulSet")
}

// nodeNameOf also knows the node of a DaemonSet's pod that is not bound yet.
func nodeNameOf(p *pod) string {
	if p.Standby {
		return ""
	}
	if affinity := p.Spec.Affinity; p.Spec.NodeName == "" && p.fixed && affinity != nil && affinity.NodeAffinity != nil {
		if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			for _, term := range required.NodeSelectorTerms {
				if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
					return term.MatchFields[0].Values[0]
				}
			}
		}
	}
	return p.Spec.NodeName
}
