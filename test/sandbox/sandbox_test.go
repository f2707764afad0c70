package sandbox_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{Pods: true, Prometheus: true}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestADeploymentsUsageIsServedThroughTheServiceProxy(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	ns.Deploy(sandbox.Deployment{Name: "web", Replicas: 2, Containers: []sandbox.Container{
		{CPU: "1", Usage: prom.Usage{Memory: prom.Flat(21)}},
	}})
	ns.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{name: web, port: 9090}]}}")
	must(t, s.Expose(t.Context(), ns.Key("prometheus"), 9090, strings.TrimPrefix(s.Prometheus.URL, "http://")))

	query := url.QueryEscape(fmt.Sprintf("sum(container_memory_working_set_bytes{namespace=%q})", ns.Name))
	got := s.Kubectl(t, "get", "--raw", "/api/v1/namespaces/"+ns.Name+"/services/prometheus:web/proxy/api/v1/query?query="+query)
	if !strings.Contains(got.Stdout, `"42"`) {
		t.Errorf("got %+v, want the sum 42", got)
	}
}

func TestRBACAppliesAndRequestsAreCounted(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	user, err := s.User(ns.Name)
	must(t, err)
	account, err := s.ServiceAccount(t.Context(), ns.Name, "reader")
	must(t, err)
	for _, identity := range []sandbox.Identity{user, account} {
		c, err := sandbox.NewClient(identity.Config)
		must(t, err)
		if err := c.List(t.Context(), &corev1.PodList{}, client.InNamespace(ns.Name)); !apierrors.IsForbidden(err) {
			t.Errorf("%s listed pods with no role: %v", identity.UserName, err)
		}
		ns.Eventually("the refusal is in the audit log", func() error {
			requests, err := s.Requests(identity.UserName)
			must(t, err)
			requests = slices.DeleteFunc(requests, func(r sandbox.Request) bool { return r.Resource != "pods" })
			if len(requests) != 1 || !requests[0].Denied || requests[0].Verb != "list" {
				return fmt.Errorf("logged %+v", requests)
			}
			return nil
		})
	}
}

func TestApplyRefusesAnUnknownField(t *testing.T) {
	t.Parallel()
	err := sandbox.Shared(t).Namespace(t).TryApply(`---
# nothing here
---
{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {targetRef: {kind: Deployment, name: web}, pasued: true}}`)
	if err == nil || !strings.Contains(err.Error(), "pasued") {
		t.Errorf("got %v, want the field named", err)
	}
}

func TestObjectsOutliveAnAPIServerRestartAndCloseLeavesNothing(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, sandbox.Options{NoCRDs: true})
	ns := s.Namespace(t)
	read := func() error { return s.Client.Get(t.Context(), ns.Key("default"), &corev1.ServiceAccount{}) }
	s.StopAPIServer()
	if read() == nil {
		t.Fatal("a stopped API server answered")
	}
	must(t, s.ResumeAPIServer(t.Context()))
	must(t, read())
	s.Close()
	if _, err := os.Stat(s.Dir); !os.IsNotExist(err) || read() == nil {
		t.Errorf("after Close the directory (%v) or the server is still there", err)
	}
}

func TestTheRealSchedulerHonoursAntiAffinity(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, sandbox.Options{Pods: true, RealScheduler: true, NoCRDs: true, Nodes: []kubelet.Node{
		{Name: "large", CPU: "64", Memory: "64Gi"}, {Name: "small", CPU: "2", Memory: "2Gi"},
	}})
	ns := s.Namespace(t)
	pods := ns.Deploy(sandbox.Deployment{Name: "web", Replicas: 2, Containers: []sandbox.Container{{CPU: "1"}}, Edit: func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: d.Spec.Selector, TopologyKey: corev1.LabelHostname}},
		}}
	}})
	if pods[0].Spec.NodeName == pods[1].Spec.NodeName {
		t.Errorf("both pods are on %s", pods[0].Spec.NodeName)
	}
}
