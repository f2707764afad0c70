package midsize_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
	"attune.io/attune/test/randomcluster"
	"attune.io/attune/test/sandbox"
)

// BenchmarkPlanAgainstListing stores a random cluster in a real API server, and sets the time of a whole
// plan beside that of listing its nodes and pods. Those have no status, so a real cluster lists more slowly.
func BenchmarkPlanAgainstListing(b *testing.B) {
	var planning []time.Duration
	for _, nodes := range []int{100, 1000} {
		cluster := randomcluster.New(2, randomcluster.Shape{Nodes: nodes, PodsPerNode: 29}).Objects()
		// Some sizes are held, so that the targets need a plan of their own.
		for i := 0; i < len(cluster.Pods); i += 97 {
			cluster.Pods[i].Workload.Suggested = nil
		}
		var plan packing.Plan
		listing, planned := timeListing(b, cluster), bestOfThree(func() { plan = packing.Make(cluster, 85*size.Percent) })
		b.Logf("%d nodes and %d pods: listed in %s and planned in %s; %d nodes can go", nodes, len(cluster.Pods), listing, planned, plan.Suggested.Removed)
		if plan.Suggested.Removed < nodes/5 {
			b.Fatal("too few nodes can go for the plan to have been any work")
		}
		planning = append(planning, planned)
		b.ReportMetric(float64(planned)/float64(listing), fmt.Sprintf("plan/list@%d", nodes))
		if nodes == 1000 && planned > 2*listing {
			b.Error("the plan takes over twice as long as the list")
		}
	}
	if b.ReportMetric(float64(planning[1])/float64(planning[0]), "growth"); planning[1] > 15*planning[0] {
		b.Error("ten times the pods take over fifteen times as long")
	}
}

func bestOfThree(work func()) (best time.Duration) {
	for i := range 3 {
		runtime.GC()
		began := time.Now()
		if work(); i == 0 || time.Since(began) < best {
			best = time.Since(began)
		}
	}
	return best
}

func timeListing(b *testing.B, cluster packing.Cluster) time.Duration {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	s, err := sandbox.Start(b.Context(), sandbox.Options{NoCRDs: true})
	check(err)
	defer s.Close()
	check(s.CreateNamespace(b.Context(), cluster.Pods[0].Namespace))
	var writes errgroup.Group
	writes.SetLimit(16)
	for _, n := range cluster.Nodes {
		writes.Go(func() error { return s.Client.Create(b.Context(), n.DeepCopy()) })
	}
	for _, p := range cluster.Pods {
		writes.Go(func() error { return s.Client.Create(b.Context(), p.DeepCopy()) })
	}
	check(writes.Wait())
	return bestOfThree(func() {
		// In pages of 500, as the plugin does.
		for _, empty := range []client.ObjectList{&corev1.NodeList{}, &corev1.PodList{}} {
			for next, more := "", true; more; more = next != "" {
				page := empty.DeepCopyObject().(client.ObjectList)
				check(s.Client.List(b.Context(), page, client.Limit(500), client.Continue(next)))
				next = page.GetContinue()
			}
		}
	})
}
