package doctor_test

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

const onRunners = "targetRef: {apiGroup: ci.example.com, kind: RunnerSet, name: builds}"

// runners makes a custom resource with one pod, whose name says nothing of it.
func (s *scene) runners() {
	s.t.Helper()
	s.Apply(sandbox.CRD("ci.example.com/v1", "RunnerSet"))
	owner := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "ci.example.com/v1", "kind": "RunnerSet", "metadata": map[string]any{"name": "builds"}}}
	s.Create(owner)
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 200m, memory: 512Mi}}}]},
  metadata: {name: worker-b, ownerReferences: [{apiVersion: ci.example.com/v1, kind: RunnerSet, name: builds, uid: %s, controller: true}]}}`, owner.GetUID()))
}

var ownerFaults = []fault{
	{
		name: "the wrong API group", check: "target-name", status: warn, says: []string{"no pod belongs to", "RunnerSet.ci.example.com"},
		seed: func(s *scene) {
			s.runners()
			s.policy("builds", "targetRef: {apiGroup: example.com, kind: RunnerSet, name: builds}", fromShared)
		},
	},
	{
		name: "past pods with other names", check: "past-pods", status: warn, says: []string{"earlier pods", "kube-state-metrics"},
		seed: func(s *scene) {
			s.runners()
			now, earlier := day(0.1), day(0.1)
			now.Namespace, now.Pod, now.Container, now.From = s.Name, "worker-b", "app", time.Now().Add(-12*time.Minute)
			earlier.Namespace, earlier.Pod, earlier.Container, earlier.To = s.Name, "worker-a", "app", now.From
			s.Sandbox.Prometheus.AddUsage(s.t, now, earlier)
			s.policy("builds", onRunners, fromShared)
			s.Eventually("the agent has known it for a day", func() error {
				var record v1alpha1.AttuneWorkload
				err := s.Sandbox.Client.Get(s.t.Context(), s.Key(workload.RecordName("RunnerSet.ci.example.com", "builds")), &record)
				if record.Status.State.WatchedSince == nil {
					return fmt.Errorf("it has no status (%w)", err)
				}
				record.Status.State.WatchedSince = new(metav1.NewTime(time.Now().Add(-24 * time.Hour)))
				return s.Sandbox.Client.Status().Update(s.t.Context(), &record)
			})
		},
		repair: func(s *scene) {
			s.Sandbox.Prometheus.Add(s.t, prom.Series{
				Name:    "kube_pod_owner",
				Labels:  prom.Labels{"namespace": s.Name, "pod": "worker-a", "owner_kind": "RunnerSet", "owner_name": "builds", "owner_is_controller": "true"},
				Samples: prom.Sampled(time.Now().Add(-24*time.Hour), time.Now(), 10*time.Minute, prom.Flat(1)),
			})
			// A real one shows only the pods from then on. Another window has the past read again.
			s.policy("builds", onRunners, "metricsSource: {historyWindow: 6d, prometheus: {address: '$PROMETHEUS'}}")
		},
	},
}
