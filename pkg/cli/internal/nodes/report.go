package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

func (r *reading) report(plan *packing.Plan, maxUtilization size.Ratio) *explain.Nodes {
	report := &explain.Nodes{
		At: metav1.NewTime(r.Now.UTC()), MaxUtilizationPercent: float64(maxUtilization) / float64(size.Percent), NodeSavings: noSavings(),
		AtTargets: explain.Removal{Nodes: plan.AtTargets.Removed, MonthlySavingsMicros: plan.AtTargets.MonthlyMicros},
		Pools:     []explain.Pool{}, Changes: r.changes(plan), Blockers: r.blockers(plan), FreesNoNode: r.stranded(plan),
		Warnings: r.priceWarnings(), Skipped: r.Skipped,
	}
	for i, n := range r.cluster.Nodes {
		if i == 0 || n.Pool != r.cluster.Nodes[i-1].Pool {
			report.Pools = append(report.Pools, explain.Pool{Name: n.Pool, NodeSavings: noSavings()})
		}
		pool, node := &report.Pools[len(report.Pools)-1], r.node(plan, i)
		pool.Nodes = append(pool.Nodes, node)
		for _, total := range []*explain.NodeSavings{&report.NodeSavings, &pool.NodeSavings} {
			total.MonthlyCostMicros += n.MonthlyMicros
			if plan.Suggested.Nodes[i].Removed {
				total.Removable, total.MonthlySavingsMicros = append(total.Removable, n.Name), total.MonthlySavingsMicros+n.MonthlyMicros
			}
			if plan.Today.Nodes[i].Removed {
				total.RemovableToday, total.MonthlySavingsTodayMicros = append(total.RemovableToday, n.Name), total.MonthlySavingsTodayMicros+n.MonthlyMicros
			}
		}
		if report.PriceSource = cmp.Or(report.PriceSource, node.PriceSource); node.PriceSource != "" && node.PriceSource != report.PriceSource {
			report.PriceSource = explain.PriceSourceMixed
		}
	}
	report.PriceSource = cmp.Or(report.PriceSource, nodeprice.SourcePerCoreAndGiB)
	for _, pod := range plan.Suggested.Unplaced {
		report.Unplaced = append(report.Unplaced, pod.Namespace+"/"+pod.Name)
	}
	return report
}

func noSavings() explain.NodeSavings {
	return explain.NodeSavings{Removable: []string{}, RemovableToday: []string{}}
}

func (r *reading) node(plan *packing.Plan, i int) explain.PoolNode {
	n := r.cluster.Nodes[i].Node
	loadOf := func(load packing.Load) explain.NodeLoad {
		return explain.NodeLoad{CPU: v1alpha1.Millicores(load.Requests.CPU), Memory: v1alpha1.Bytes(load.Requests.Memory), Pods: load.Pods}
	}
	has := n.Status.Allocatable
	node := explain.PoolNode{
		Name: n.Name, InstanceType: nodeprice.InstanceType(n), CapacityType: string(nodeprice.TypeOf(n).CapacityType),
		MonthlyCostMicros: r.prices[i].MonthlyMicros, PriceSource: r.prices[i].Source, Before: loadOf(plan.Present.Nodes[i]),
		Allocatable: loadOf(packing.Load{Requests: packing.Amounts{CPU: size.In(has, size.CPU), Memory: size.In(has, size.Memory)}, Pods: int(has.Pods().Value())}),
	}
	if after := plan.Suggested.Nodes[i]; !after.Removed {
		node.After = new(loadOf(after))
	}
	return node
}

func (r *reading) changes(plan *packing.Plan) []explain.NodeChange {
	changes := make([]explain.NodeChange, len(plan.Changes))
	for i, c := range plan.Changes {
		w := &r.sized[c.Workload].recommendation
		changes[i] = explain.NodeChange{
			Subject: w.Subject, Removal: explain.Removal{Nodes: c.Removed, MonthlySavingsMicros: c.MonthlyMicros},
			From: v1alpha1.Sizes{}, To: v1alpha1.Sizes{}, FreedCPU: c.Freed.CPU, FreedMemory: c.Freed.Memory,
		}
		for _, container := range w.Containers {
			for _, resource := range size.Resources {
				if from, to := container.Current.Request(resource), c.Workload.Suggested[container.Name].Request(resource); to > 0 && to != from {
					sparse.Set(changes[i].From, container.Name, resource, from, 0)
					sparse.Set(changes[i].To, container.Name, resource, to, 0)
				}
			}
		}
	}
	return changes
}

func (r *reading) blockers(plan *packing.Plan) []explain.NodeBlocker {
	blockers := make([]explain.NodeBlocker, len(plan.Blockers))
	for i, b := range plan.Blockers {
		n, pod := r.cluster.Nodes[b.Node], cmp.Or(b.Pod, &corev1.Pod{})
		subject := "it"
		if b.Pod != nil {
			subject = pod.Namespace + "/" + pod.Name
		}
		blockers[i] = explain.NodeBlocker{Node: n.Name, Pool: n.Pool, Reason: b.Reason, Namespace: pod.Namespace, Pod: pod.Name, Message: subject + " " + b.Message}
	}
	return blockers
}

func (r *reading) stranded(plan *packing.Plan) []explain.StrandedWaste {
	all := []explain.StrandedWaste{}
	for _, w := range plan.Stranded {
		s, nodes := r.sized[w], sets.New[string]()
		own, _ := s.OwnPods()
		for _, pod := range own {
			if pod.Live() && pod.Spec.NodeName != "" {
				nodes.Insert(pod.Spec.NodeName)
			}
		}
		if waste := summary.Net(s.Waste()); waste > 0 {
			all = append(all, explain.StrandedWaste{Subject: s.recommendation.Subject, MonthlyWasteMicros: waste, Nodes: sets.List(nodes)})
		}
	}
	slices.SortStableFunc(all, func(a, b explain.StrandedWaste) int { return cmp.Compare(b.MonthlyWasteMicros, a.MonthlyWasteMicros) })
	return all
}

// priceWarnings says where a figure rests on another price than the user may think.
func (r *reading) priceWarnings() (warnings []string) {
	unpriced, doubtful, fromFile := map[string]int{}, 0, false
	for i, price := range r.prices {
		if price.Source == nodeprice.SourcePerCoreAndGiB {
			unpriced[cmp.Or(nodeprice.InstanceType(r.cluster.Nodes[i].Node), "nodes with no instance type")]++
		}
		if fromFile = fromFile || price.Source == nodeprice.SourceFile; price.Doubtful {
			doubtful++
		}
	}
	if len(r.book.File) > 0 && !fromFile {
		warnings = append(warnings, "the file of --prices names no node's instance type")
	}
	if len(unpriced) > 0 && len(r.book.File)+len(r.book.CostPricing)+len(r.book.OpenCost) > 0 {
		warnings = append(warnings, "there is no node price for "+text.List(slices.Sorted(maps.Keys(unpriced)), 5))
	}
	if doubtful > 0 {
		warnings = append(warnings, fmt.Sprintf("the price of %s is likely too high; give one with capacityType %s", text.Plural(doubtful, "spot node"), settings.CapacitySpot))
	}
	return warnings
}
