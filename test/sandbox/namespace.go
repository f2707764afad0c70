package sandbox

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/kubelet"
)

const (
	dedicatedTaint  = "sandbox.attune.io/dedicated"
	nameStemLength  = 30
	failureLogLines = 30
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Namespace is one test's part of a sandbox. Its methods fail the test on any error.
type Namespace struct {
	Name    string
	Sandbox *Sandbox
	t       testing.TB
}

// Namespace creates a namespace named after the test. When the test ends its
// policies are deleted, so that the agent stops working on them, and a failed
// test logs what the agent said about it.
func (s *Sandbox) Namespace(t testing.TB) *Namespace {
	t.Helper()
	stem := notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	name := strings.TrimLeft(stem[:min(len(stem), nameStemLength)]+"-"+rand.String(5), "-")
	n := &Namespace{Name: name, Sandbox: s, t: t}
	n.must(s.CreateNamespace(t.Context(), name))
	t.Cleanup(func() {
		if t.Failed() && s.Agent != nil {
			t.Logf("the agent's last lines on %s:\n%s", name, lastLinesWith(s.Agent.Log(), name))
		}
		// Deleting the namespace itself would cost a request for every kind.
		_ = s.Client.DeleteAllOf(context.WithoutCancel(t.Context()), &v1alpha1.AttunePolicy{}, client.InNamespace(name))
		_ = s.Client.DeleteAllOf(context.WithoutCancel(t.Context()), &v1alpha1.AttuneWorkload{}, client.InNamespace(name))
	})
	return n
}

func lastLinesWith(log, word string) string {
	var lines []string
	for line := range strings.Lines(log) {
		if strings.Contains(line, word) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-failureLogLines):], "")
}

func (n *Namespace) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

// Key names an object in the namespace.
func (n *Namespace) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: n.Name, Name: name}
}

// Apply applies YAML documents, after replacing $NAMESPACE with the namespace's
// name and $PROMETHEUS with the sandbox's Prometheus address.
func (n *Namespace) Apply(manifests string) {
	n.t.Helper()
	n.must(n.TryApply(manifests))
}

// TryApply is Apply for objects that may be refused.
func (n *Namespace) TryApply(manifests string) error {
	manifests = strings.ReplaceAll(manifests, "$NAMESPACE", n.Name)
	if prometheus := n.Sandbox.Prometheus; prometheus != nil {
		manifests = strings.ReplaceAll(manifests, "$PROMETHEUS", prometheus.URL)
	}
	return n.Sandbox.Apply(n.t.Context(), n.Name, manifests)
}

// Create creates the object in the namespace.
func (n *Namespace) Create(object client.Object) {
	n.t.Helper()
	object.SetNamespace(n.Name)
	n.must(n.Sandbox.Client.Create(n.t.Context(), object))
}

// Get reads the named object into object.
func (n *Namespace) Get(name string, object client.Object) {
	n.t.Helper()
	n.must(n.Sandbox.Client.Get(n.t.Context(), n.Key(name), object))
}

// Deploy creates a Deployment and its usage, and returns its pods once they are ready.
func (n *Namespace) Deploy(d Deployment) []*corev1.Pod {
	n.t.Helper()
	pods, err := n.Sandbox.Deploy(n.t.Context(), n.Name, d)
	n.must(err)
	return pods
}

// AddUsage writes the containers' usage for pods that Deploy did not make.
func (n *Namespace) AddUsage(pods []*corev1.Pod, containers ...Container) {
	n.t.Helper()
	n.must(n.Sandbox.writeUsage(n.t.Context(), pods, containers))
}

// Pods returns the pods labelled app=APP that are not being deleted, by name.
func (n *Namespace) Pods(app string) []*corev1.Pod {
	n.t.Helper()
	pods, err := n.Sandbox.livePods(n.t.Context(), n.Name, client.MatchingLabels{"app": app})
	n.must(err)
	return pods
}

// WaitForPods waits until exactly count pods labelled app=APP are Running, and returns them.
func (n *Namespace) WaitForPods(app string, count int) (running []*corev1.Pod) {
	n.t.Helper()
	n.Eventually(fmt.Sprintf("%d pods of %s run", count, app), func() error {
		running = nil
		phases := map[string]corev1.PodPhase{}
		for _, pod := range n.Pods(app) {
			if phases[pod.Name] = pod.Status.Phase; pod.Status.Phase == corev1.PodRunning {
				running = append(running, pod)
			}
		}
		if len(running) != count {
			return fmt.Errorf("the pods are %v", phases)
		}
		return nil
	})
	return running
}

// Control returns the kubelet's controls for a running pod.
func (n *Namespace) Control(pod *corev1.Pod) kubelet.Pod { return n.Sandbox.Kubelet.Pod(n.t, pod) }

// AddNode adds a node for this test alone and returns its name. Only pods that
// name it in Deployment.Node are scheduled there.
func (n *Namespace) AddNode(cpu, memory string) string {
	n.t.Helper()
	name := n.Name + "-" + rand.String(6)
	taints := []corev1.Taint{{Key: dedicatedTaint, Effect: corev1.TaintEffectNoSchedule}}
	n.must(n.Sandbox.Kubelet.AddNode(n.t.Context(), kubelet.Node{Name: name, CPU: cpu, Memory: memory, Taints: taints}))
	n.t.Cleanup(func() {
		_ = n.Sandbox.Client.Delete(context.WithoutCancel(n.t.Context()), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}})
	})
	return name
}

// Eventually waits up to two minutes for check to return nil.
func (n *Namespace) Eventually(what string, check func() error) {
	n.t.Helper()
	Eventually(n.t, what, check)
}
