package midsize_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
	"attune.io/attune/test/randomcluster"
	"attune.io/attune/test/sandbox"
)

var firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of the twenty random clusters")

func TestTheSchedulerPlacesEveryPodOfTwentyRandomPlans(t *testing.T) {
	t.Parallel()
	s, err := sandbox.Start(t.Context(), sandbox.Options{Pods: true, RealScheduler: true, NoCRDs: true})
	must(t, err)
	t.Cleanup(s.Close)
	var clusters errgroup.Group
	removed, moved := 0, 0
	for seed := *firstSeed; seed < *firstSeed+20; seed++ {
		c := randomcluster.New(seed, randomcluster.Shape{Nodes: 5 + int(seed%6), PodsPerNode: 3 + int(seed%5)})
		objects := c.Objects()
		plan := packing.Make(objects, 85*size.Percent).Suggested
		standing, waiting := afterPlan(c, objects, plan)
		// The scheduler takes pods as they come: half of the clusters give it the largest last.
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(waiting), func(a, b int) { waiting[a], waiting[b] = waiting[b], waiting[a] })
		if seed%2 == 0 {
			slices.SortStableFunc(waiting, func(a, b *corev1.Pod) int {
				return a.Spec.Containers[0].Resources.Requests.Cpu().Cmp(*b.Spec.Containers[0].Resources.Requests.Cpu())
			})
		}
		removed, moved = removed+plan.Removed, moved+len(waiting)
		clusters.Go(func() error { return schedule(t, s, c.Name, standing, waiting) })
	}
	must(t, clusters.Wait())
	if t.Logf("%d nodes were removed, and %d pods moved", removed, moved); removed < 40 || moved < 100 {
		t.Error("that is too few to prove anything")
	}
}

// afterPlan returns what is left once the sizes are applied and the nodes deleted, and the pods that then need a node.
func afterPlan(c *randomcluster.Cluster, objects packing.Cluster, plan packing.Outcome) (standing []client.Object, waiting []*corev1.Pod) {
	for i, n := range objects.Nodes {
		if !plan.Nodes[i].Removed {
			standing = append(standing, n.Node)
		}
	}
	for i := range objects.Claims {
		standing = append(standing, &objects.Volumes[i], &objects.Claims[i])
	}
	for i, p := range c.Pods {
		// No controller is there to own it.
		pod := objects.Pods[i].DeepCopy()
		pod.OwnerReferences = nil
		maps.Copy(pod.Spec.Containers[0].Resources.Requests, randomcluster.Requests(p.Suggested))
		switch {
		case plan.At[i] == p.Node:
			standing = append(standing, pod)
		case p.Rule != randomcluster.DaemonSet:
			pod.Spec.NodeName, waiting = "", append(waiting, pod)
		}
	}
	return standing, waiting
}

func schedule(t *testing.T, s *sandbox.Sandbox, namespace string, standing []client.Object, waiting []*corev1.Pod) error {
	ctx := t.Context()
	if err := s.CreateNamespace(ctx, namespace); err != nil {
		return err
	}
	for _, object := range standing {
		if err := s.Client.Create(ctx, object); err != nil {
			return err
		}
	}
	for _, pod := range waiting {
		if err := s.Client.Create(ctx, pod); err != nil {
			return err
		}
	}
	return sandbox.Poll(ctx, func() error { return allPlaced(t, s, namespace) })
}

func allPlaced(t *testing.T, s *sandbox.Sandbox, namespace string) error {
	var pods corev1.PodList
	if err := s.Client.List(t.Context(), &pods, client.InNamespace(namespace)); err != nil {
		return err
	}
	var problems []error
	for _, pod := range pods.Items {
		if pod.Spec.NodeName == "" || pod.Status.Phase == corev1.PodFailed {
			problems = append(problems, fmt.Errorf("%s/%s is %s: %+v", pod.Namespace, pod.Name, pod.Status.Phase, pod.Status.Conditions))
		}
	}
	return errors.Join(problems...)
}
