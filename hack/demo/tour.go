package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/test/midsize"
)

// The tour follows one Deployment.
const namespace, deployment = "shop", "thumbnails"

const podColumns = "custom-columns=NAME:.metadata.name,NODE:.spec.nodeName," +
	"CPU:.status.containerStatuses[0].resources.requests.cpu," +
	"RESTARTS:.status.containerStatuses[0].restartCount"

func tour(ctx context.Context, c *midsize.Cluster, t *terminal) error {
	showPods := func() {
		t.run(ctx, "get pods -n "+namespace+" -l app="+deployment+" -o custom-columns=...", "get", "pods", "-n", namespace, "-l", "app="+deployment, "-o", podColumns)
	}
	t.say("What does each team waste? A scan needs no agent.")
	t.kubectl(ctx, "attune", "scan", "-A", "--by", "label:team")
	t.say("The chart is installed too. Its one cluster policy advises on every namespace.")
	t.kubectl(ctx, "get", "acp")
	t.say("Why that size? The plugin recomputes it from the agent's receipt.")
	t.kubectl(ctx, "attune", "explain", "deploy/"+deployment, "-n", namespace, "--short")
	t.say("Now let the agent resize the running pods.")
	showPods()
	t.kubectl(ctx, "patch", "acp", "attune", "--type=merge", "-p", `{"spec":{"updateStrategy":{"type":"Auto"}}}`)
	if t.err == nil {
		t.err = awaitResize(ctx, c)
	}
	t.say("A few workloads go down at a time, so the agent's clock was moved on. The same pods, with no restart:")
	showPods()
	t.say("The bill falls only when a node goes. Which could, once every pod has its size?")
	t.kubectl(ctx, "attune", "nodes")
	t.say("That usage was synthetic. To explore the same cluster, run make sandbox.")
	return t.err
}

// awaitResize lets time pass until each pod of the Deployment has less CPU than its template.
func awaitResize(ctx context.Context, c *midsize.Cluster) error {
	all := midsize.Workloads()
	template := all[slices.IndexFunc(all, func(w midsize.Workload) bool { return w.Name == deployment })].Containers[0].Resources().Requests
	return c.Until(ctx, 3*time.Hour, func() error {
		pods, err := c.Pods(ctx)
		if slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
			return pod.Labels["app"] == deployment && pod.Status.ContainerStatuses[0].Resources.Requests.Cpu().Cmp(*template.Cpu()) >= 0
		}) {
			return fmt.Errorf("%s is not resized", deployment)
		}
		return err
	})
}
