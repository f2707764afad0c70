package nodes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/survey"
)

// reading gathers what a plan is made from.
type reading struct {
	*survey.Survey

	book    *nodeprice.Book
	cluster packing.Cluster
	// prices is in the order of the cluster's nodes.
	prices []nodeprice.Price
	sized  map[*packing.Workload]*sized
	// failure says why some workloads could not be measured. They keep their sizes.
	failure error
}

func (r *reading) read(ctx context.Context, progress func(done, total int)) error {
	var pods corev1.PodList
	if err := r.list(ctx, &pods); err != nil {
		return err
	}
	items, err := r.PrepareAll(ctx)
	if err != nil {
		return err
	}
	_, r.failure = r.Size(ctx, items, progress)
	r.addPods(ctx, pods.Items, items)
	r.priceNodes(ctx, items)
	return ctx.Err()
}

// list reads all that bears on where a pod may run. The agent's cache and a bundle keep too little of it.
func (r *reading) list(ctx context.Context, pods *corev1.PodList) error {
	var (
		nodes      corev1.NodeList
		namespaces corev1.NamespaceList
		budgets    policyv1.PodDisruptionBudgetList
		claims     corev1.PersistentVolumeClaimList
		volumes    corev1.PersistentVolumeList
		csiNodes   storagev1.CSINodeList
	)
	list := func(into ...client.ObjectList) error {
		for _, one := range into {
			if err := r.Gatherer.Reader.List(ctx, one); err != nil {
				return err
			}
		}
		return nil
	}
	if err := list(&nodes, &namespaces, &budgets, pods); apierrors.IsForbidden(err) {
		return session.Problemf("%w", err).Fixf("A plan needs to list nodes, namespaces, and the pods and PodDisruptionBudgets of all namespaces. Ask for that permission.")
	} else if err != nil {
		return r.Cluster.Explain(err)
	}
	if err := list(&claims, &csiNodes, &volumes); apierrors.IsForbidden(err) {
		r.Skip((&gather.ReadError{Action: "list claims, volumes and CSINodes", Err: err}).Error() + ", so pods with a claim stay")
	} else if err != nil {
		return r.Cluster.Explain(err)
	}
	r.cluster = packing.Cluster{Namespaces: namespaces.Items, Budgets: budgets.Items, Claims: claims.Items, Volumes: volumes.Items, CSINodes: csiNodes.Items}
	for i := range nodes.Items {
		pool, _ := workload.NodePool(&nodes.Items[i])
		r.cluster.Nodes = append(r.cluster.Nodes, packing.Node{Node: &nodes.Items[i], Pool: pool})
	}
	slices.SortFunc(r.cluster.Nodes, func(a, b packing.Node) int {
		// The shorter name first puts node-9 before node-10.
		return cmp.Or(strings.Compare(a.Pool, b.Pool), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	return nil
}

func (r *reading) priceNodes(ctx context.Context, items []*survey.Item) {
	if slices.ContainsFunc(r.cluster.Nodes, func(n packing.Node) bool { return r.book.Of(n.Node).Source == nodeprice.SourcePerCoreAndGiB }) {
		r.askOpenCost(ctx, items)
	}
	r.prices = make([]nodeprice.Price, len(r.cluster.Nodes))
	for i := range r.cluster.Nodes {
		if n := &r.cluster.Nodes[i]; !packing.BilledByPod(n.Node) {
			r.prices[i] = r.book.Of(n.Node)
			n.MonthlyMicros = r.prices[i].MonthlyMicros
		}
	}
}

// askOpenCost asks the store of the whole cluster. One that a namespace names says nothing of the cluster's bill.
func (r *reading) askOpenCost(ctx context.Context, items []*survey.Item) {
	config, err := r.ClusterSettings(ctx)
	answered := slices.ContainsFunc(items, func(item *survey.Item) bool { return item.Measured != nil && item.Measured.Evidence != nil })
	if err != nil || config.Metrics.Backend != settings.BackendPrometheus || r.failure != nil && !answered {
		return
	}
	source, err := open.Source(ctx, config, r.Metrics)
	if err == nil {
		defer source.Close()
		if pricer, can := source.(usage.NodePricer); can {
			r.book.OpenCost, err = pricer.NodePrices(ctx, r.Now)
		}
	}
	if err != nil {
		r.Skip("cannot look for OpenCost's prices: " + usage.AsError(err).Problem)
	}
}
