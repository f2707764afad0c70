package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

const webhookCalls = 200

// timeWebhooks starts an agent that serves them, and times dry runs through the API server.
func timeWebhooks(ctx context.Context, r *rig, one app) ([]timing, error) {
	release, err := r.InstallRelease(ctx, "clusterPolicy.enabled=false")
	if err != nil {
		return nil, err
	}
	flags := slices.DeleteFunc(release.Flags, func(flag string) bool { return !strings.Contains(flag, "webhook") })
	running := &corev1.Pod{}
	if err := errors.Join(r.startAgent(append(flags, "--enable-webhooks")...), r.Client.Get(ctx, client.ObjectKey{Namespace: one.namespace, Name: one.pod(0)}, running)); err != nil {
		return nil, err
	}
	meta := metav1.ObjectMeta{Namespace: one.namespace, Name: "new", Labels: running.Labels}
	policy := &v1alpha1.AttunePolicy{ObjectMeta: meta, Spec: v1alpha1.AttunePolicySpec{TargetRef: v1alpha1.TargetRef{Kind: one.kind(), Name: one.name}}}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: one.template(nil).Spec}
	pod.OwnerReferences = running.OwnerReferences

	var all []timing
	for _, hook := range []struct {
		name   string
		object client.Object
	}{{"validate", policy}, {"size", pod}} {
		create := func() error {
			object, _ := hook.object.DeepCopyObject().(client.Object)
			return r.Client.Create(ctx, object, client.DryRunAll)
		}
		// A pod is admitted without an answer too.
		if err := await(ctx, func() error { return errors.Join(create(), wasCalled(ctx, r, hook.name)) }); err != nil {
			return nil, err
		}
		if err := r.awaitIdle(ctx); err != nil {
			return nil, err
		}
		took := make([]time.Duration, webhookCalls)
		for i := range took {
			began := time.Now()
			if err := create(); err != nil {
				return nil, err
			}
			took[i] = time.Since(began)
		}
		slices.Sort(took)
		all = append(all, timing{"Webhook `" + hook.name + "`", took[len(took)/2], took[len(took)*99/100-1], "p99"})
	}
	return all, r.agent.Stop()
}

func wasCalled(ctx context.Context, r *rig, webhook string) error {
	page, err := r.Metrics(ctx, r.metricsURL)
	if err == nil && !regexp.MustCompile(`attune_webhook_duration_seconds_count\{.*webhook="`+webhook+`"\} [1-9]`).Match(page) {
		return fmt.Errorf("webhook %s has not been called", webhook)
	}
	return err
}
