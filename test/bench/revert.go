package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

const victimNamespace = "victims"

// victims are the apps to be OOM-killed: enough for a 99th percentile.
func victims() []app {
	apps := fleetOf(100, 1)
	for i := range apps {
		apps[i].namespace, apps[i].pods = victimNamespace, 1
	}
	return apps
}

// measureReverts returns, in order, the times from an OOM kill to its revert.
// The kills are spread over the span that a cold start is expected to take, from
// the moment that the agent's process starts.
func measureReverts(ctx context.Context, apps []app, how layout, b *backend, span time.Duration) ([]time.Duration, error) {
	r, err := newRig(ctx, slices.Concat(apps, victims()), b, build{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	pods, err := r.lowerVictims(ctx)
	if err == nil {
		_, err = r.seedPolicies(ctx, apps, how, b.url)
	}
	if err == nil {
		err = r.startAgent()
	}
	if err != nil {
		return nil, err
	}
	took := make([]time.Duration, len(pods))
	group, ctx := errgroup.WithContext(ctx)
	for i := range pods {
		group.Go(func() (err error) {
			took[i], err = r.timeRevert(ctx, &pods[i])
			return err
		})
		time.Sleep(span / time.Duration(len(pods)))
	}
	err = group.Wait()
	slices.Sort(took)
	return took, err
}

// lowerVictims has an agent lower the victims' memory requests, and stops it while they are under
// observation. It plays their kubelet. No limit would fall, since their usage includes no start.
func (r *rig) lowerVictims(ctx context.Context) ([]corev1.Pod, error) {
	if err := errors.Join(r.Apply(ctx, victimNamespace, fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata: {name: victims}
spec:
  targetRef: {kind: Deployment, selector: {matchLabels: {tier: service}}}
  metricsSource: {prometheus: {address: %q}}
  memory: {allowDecrease: true}
  updateStrategy: {type: Auto}`, r.backend.url)), r.startAgent(fmt.Sprint("--max-concurrent-decreases=", len(victims())))); err != nil {
		return nil, err
	}
	defer r.agent.Kill()
	var pods corev1.PodList
	err := await(ctx, func() error {
		var records v1alpha1.AttuneWorkloadList
		inside := client.InNamespace(victimNamespace)
		if err := errors.Join(r.Client.List(ctx, &records, inside), r.Client.List(ctx, &pods, inside)); err != nil {
			return err
		}
		observed := slices.DeleteFunc(records.Items, func(record v1alpha1.AttuneWorkload) bool { return record.Status.Pods.Observing == 0 })
		if len(observed) == len(pods.Items) {
			return nil
		}
		return errors.Join(fmt.Errorf("%d of %d victims are under observation", len(observed), len(pods.Items)),
			each(pods.Items, parallelWrites, func(pod corev1.Pod) error { return r.confirmResize(ctx, &pod) }))
	})
	return pods.Items, err
}

func (r *rig) confirmResize(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.ObservedGeneration == pod.Generation {
		return nil
	}
	status, resources := &pod.Status.ContainerStatuses[0], &pod.Spec.Containers[0].Resources
	pod.Status.ObservedGeneration, status.Resources, status.AllocatedResources = pod.Generation, resources, resources.Requests
	return r.Client.Status().Update(ctx, pod)
}

// timeRevert times from just before the kill is reported until a watch shows
// the pod's spec with a larger memory request.
func (r *rig) timeRevert(ctx context.Context, pod *corev1.Pod) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	changes, err := r.Client.Watch(ctx, &corev1.PodList{}, client.InNamespace(pod.Namespace), client.MatchingFields{"metadata.name": pod.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return 0, err
	}
	defer changes.Stop()
	lowered, patch := pod.Spec.Containers[0].Resources.Requests.Memory().Value(), client.MergeFrom(pod.DeepCopy())
	began := metav1.Now()
	status := &pod.Status.ContainerStatuses[0]
	status.RestartCount++
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, StartedAt: createdAt, FinishedAt: began}
	status.State.Running.StartedAt = began
	if err := r.Client.Status().Patch(ctx, pod, patch); err != nil {
		return 0, err
	}
	for change := range changes.ResultChan() {
		if seen, ok := change.Object.(*corev1.Pod); ok && seen.Spec.Containers[0].Resources.Requests.Memory().Value() > lowered {
			return time.Since(began.Time), nil
		}
	}
	return 0, fmt.Errorf("pod %s was not reverted; the agent's log ends:\n%s", pod.Name, r.agent.LogTail())
}
