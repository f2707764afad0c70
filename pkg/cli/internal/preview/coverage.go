package preview

import (
	"cmp"
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

const largestUncovered = 5

// Census counts what the running pods request, within a report and outside it, over any number of clusters.
type Census struct {
	all, covered snapshot.Amounts
	outside      map[explain.Subject]*explain.Requests
	// unread is set once a cluster's pods could not be listed.
	unread bool
}

// Count adds the pods of a namespace, or of all for "". Those of the subjects are covered.
func (c *Census) Count(ctx context.Context, e *Engine, context, namespace string, subjects []proposal.Subject) {
	var pods corev1.PodList
	c.unread = c.unread || e.Gatherer.Reader.List(ctx, &pods, client.InNamespace(namespace)) != nil
	covered := sets.New[client.ObjectKey]()
	for _, s := range subjects {
		c.unread = c.unread || !s.Workload.Known()
		for _, pod := range s.Pods.Value {
			covered.Insert(client.ObjectKeyFromObject(pod))
		}
	}
	if c.outside == nil {
		c.outside = map[explain.Subject]*explain.Requests{}
	}
	prices := map[string]settings.Prices{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		held := gather.Held(pod)
		if c.all = c.all.Plus(held); covered.Has(client.ObjectKeyFromObject(pod)) {
			c.covered = c.covered.Plus(held)
			continue
		} else if held == (snapshot.Amounts{}) {
			continue
		}
		price, known := prices[pod.Namespace]
		if !known {
			// Without the defaults, the built-in prices do.
			inputs, _ := e.Gatherer.Inputs(ctx, &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace}})
			price = settings.Salvage(inputs).Prices
			prices[pod.Namespace] = price
		}
		owners := append([]workload.Ref{{Kind: "Pod", Name: pod.Name}}, e.Gatherer.Owners(ctx, pod)...)
		if candidates, _ := gather.Candidates(ctx, e.Gatherer, pod); len(candidates) > 0 {
			owners = candidates
		}
		top := owners[len(owners)-1]
		owner := explain.Subject{Context: context, Namespace: pod.Namespace, Kind: top.GroupKind(), Name: top.Name}
		c.outside[owner] = cmp.Or(c.outside[owner], &explain.Requests{})
		add(c.outside[owner], explain.Requests{
			Pods: 1, CPU: v1alpha1.Millicores(held.CPU), Memory: v1alpha1.Bytes(held.Memory),
			MonthlyCostMicros: price.MonthlyMicros(size.CPU, held.CPU) + price.MonthlyMicros(size.Memory, held.Memory),
		})
	}
}

func add(total *explain.Requests, more explain.Requests) {
	total.Pods += more.Pods
	total.CPU += more.CPU
	total.Memory += more.Memory
	total.MonthlyCostMicros += more.MonthlyCostMicros
}

// Result returns nil for both if nothing was counted, or some pods could not be. A share
// is rounded down to a tenth, so that 100 means all.
func (c *Census) Result() (*explain.Coverage, *explain.Uncovered) {
	if c.unread || c.outside == nil {
		return nil, nil
	}
	percent := func(r size.Resource) float64 {
		if c.all.Of(r) == 0 {
			return 100
		}
		return math.Floor(1000*float64(c.covered.Of(r))/float64(c.all.Of(r))) / 10
	}
	uncovered := &explain.Uncovered{Workloads: len(c.outside), Largest: []explain.UncoveredWorkload{}}
	for owner, requests := range c.outside {
		add(&uncovered.Requests, *requests)
		uncovered.Largest = append(uncovered.Largest, explain.UncoveredWorkload{Subject: owner, Requests: *requests})
	}
	slices.SortFunc(uncovered.Largest, func(a, b explain.UncoveredWorkload) int {
		return cmp.Or(cmp.Compare(b.MonthlyCostMicros, a.MonthlyCostMicros),
			cmp.Compare(a.Context, b.Context), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	uncovered.Largest = uncovered.Largest[:min(len(uncovered.Largest), largestUncovered)]
	return &explain.Coverage{CPUPercent: percent(size.CPU), MemoryPercent: percent(size.Memory)}, uncovered
}
