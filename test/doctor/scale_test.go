package doctor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// BenchmarkAllNamespaces sets doctor -A beside kubectl's dump of the records, at
// 1,000 workloads with a policy each. Each record is a copy of a real one.
func BenchmarkAllNamespaces(b *testing.B) {
	s := sandbox.New(b, sandbox.Everything())
	ns := s.Namespace(b)
	ns.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "1", Memory: "512Mi", Usage: day(0.1)}}})
	ns.Apply("{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {" + onWeb + ", " + fromShared + "}}")
	var policy v1alpha1.AttunePolicy
	ns.Eventually("the policy has a recommendation", func() error {
		if ns.Get("web", &policy); len(policy.Status.Recommendations) == 0 {
			return fmt.Errorf("its status is %s", describe(policy.Status))
		}
		return nil
	})
	var record v1alpha1.AttuneWorkload
	var deployment appsv1.Deployment
	ns.Get(workload.RecordName(v1alpha1.KindDeployment, "web"), &record)
	ns.Get("web", &deployment)
	// The agent would measure the copies, and find that they have no pods.
	s.Agent.Kill()
	copyWorkloads(b, s, &policy, &record, &deployment)

	plugin, err := sandbox.Build(b.Context(), sandbox.PluginCommand)
	if err != nil {
		b.Fatal(err)
	}
	var doctorTime, kubectlTime time.Duration
	for b.Loop() {
		start := time.Now()
		if result := sandbox.Run(b, s.Command(b.Context(), plugin, "doctor", "-A")); !strings.Contains(result.Stdout, "1,001 policies") {
			b.Fatal(result)
		}
		doctorTime += time.Since(start)
		start = time.Now()
		if result := s.Kubectl(b, "get", "aw", "-A", "-o", "json"); result.ExitCode != 0 {
			b.Fatal(result.Stderr)
		}
		kubectlTime += time.Since(start)
	}
	b.ReportMetric(doctorTime.Seconds()/float64(b.N), "doctor-s")
	b.ReportMetric(kubectlTime.Seconds()/float64(b.N), "kubectl-s")
	b.ReportMetric(float64(doctorTime)/float64(kubectlTime), "ratio")
}

func copyWorkloads(b *testing.B, s *sandbox.Sandbox, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload, deployment *appsv1.Deployment) {
	b.Helper()
	const namespaces, each = 20, 50
	var writes errgroup.Group
	writes.SetLimit(8)
	for n := range namespaces {
		namespace := fmt.Sprint("team-", n)
		if err := s.CreateNamespace(b.Context(), namespace); err != nil {
			b.Fatal(err)
		}
		for i := range each {
			writes.Go(func() error {
				p, r, d, name := policy.DeepCopy(), record.DeepCopy(), deployment.DeepCopy(), fmt.Sprint("web-", i)
				p.ObjectMeta, d.ObjectMeta = metav1.ObjectMeta{Namespace: namespace, Name: name}, metav1.ObjectMeta{Namespace: namespace, Name: name}
				r.ObjectMeta = metav1.ObjectMeta{Namespace: namespace, Name: workload.RecordName(v1alpha1.KindDeployment, name)}
				p.Spec.TargetRef.Name, r.Spec.Name, r.Spec.Policy = name, name, name
				// Paused, it costs the controller manager no ReplicaSet.
				d.Spec.Paused = true
				if err := errors.Join(s.Client.Create(b.Context(), p), s.Client.Create(b.Context(), r), s.Client.Create(b.Context(), d)); err != nil {
					return err
				}
				p.Status, r.Status = *policy.Status.DeepCopy(), *record.Status.DeepCopy()
				return errors.Join(s.Client.Status().Update(b.Context(), p), s.Client.Status().Update(b.Context(), r))
			})
		}
	}
	if err := writes.Wait(); err != nil {
		b.Fatal(err)
	}
}
