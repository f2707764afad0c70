// Package sandbox runs a small Kubernetes cluster on loopback for tests and the
// demo. etcd, the API server, the controller manager, Prometheus and the agent
// are the real programs; the kubelet is simulated, and so is the scheduler unless
// RealScheduler is set.
//
// A test package shares one sandbox, which starts when a test first asks for it:
//
//	func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Everything()) }
//
//	func TestSomething(t *testing.T) {
//		t.Parallel()
//		ns := sandbox.Shared(t).Namespace(t)
//		ns.Deploy(sandbox.Deployment{Name: "web", Containers: ...})
//		ns.Apply(policyYAML)
//		ns.Eventually("the policy is Ready", func() error { ... })
//	}
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/prom"
)

// DefaultNode is the node that a sandbox with Pods starts with.
const DefaultNode = "node-1"

// Options chooses a sandbox's parts. The zero value is the cheapest: etcd, the
// API server and Attune's CRDs.
type Options struct {
	// Pods adds the controller manager, the simulated kubelet and DefaultNode.
	// Garbage collection, quotas, disruption budgets and aggregated roles need it too.
	Pods bool
	// RealScheduler, with Pods, runs kube-scheduler in place of the simulated one.
	RealScheduler bool
	// Nodes, with Pods, take the place of DefaultNode.
	Nodes []kubelet.Node
	// Prometheus adds an empty Prometheus.
	Prometheus bool
	// Agent builds and starts the agent.
	Agent bool
	// NoCRDs leaves Attune's CRDs out.
	NoCRDs bool

	// Checkout is another checkout of Attune, whose CRDs and chart are installed
	// in place of this one's.
	Checkout string
	// ChartValues are Helm --set values, which decide the agent's RBAC and flags.
	ChartValues []string
	// DefaultRoles leaves out AllPermissions, which the agent otherwise has.
	DefaultRoles bool

	APIServerFlags    []string
	KubeletOptions    kubelet.Options
	PrometheusOptions prom.Options
	AgentOptions      AgentOptions
}

// Everything turns every part on.
func Everything() Options { return Options{Pods: true, Prometheus: true, Agent: true} }

// Sandbox is a running cluster. A part that was left off is nil.
type Sandbox struct {
	ControlPlane

	Kubelet    *kubelet.Kubelet
	Prometheus *prom.Server
	Agent      *Agent

	installation installation
	scraper      struct {
		sync.Mutex
		token string
	}
}

// Start starts a sandbox and waits until every part is ready. Call Close.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	dir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{ControlPlane: ControlPlane{Dir: dir, options: options}}
	s.onClose(func() { _ = os.RemoveAll(dir) })

	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.startCluster(groupCtx) })
	if options.Prometheus {
		group.Go(func() error { return s.startPrometheus(groupCtx) })
	}
	if options.Agent {
		group.Go(func() error { _, err := Build(groupCtx, AgentCommand); return err })
	}
	if err = group.Wait(); err == nil && options.Agent {
		s.Agent, err = s.StartAgent(ctx, options.AgentOptions)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	return s, nil
}

func (s *Sandbox) startPrometheus(ctx context.Context) (err error) {
	if s.Prometheus, err = prom.Start(ctx, s.options.PrometheusOptions); err == nil {
		s.onClose(s.Prometheus.Close)
	}
	return err
}

func (s *Sandbox) startCluster(ctx context.Context) (err error) {
	if err = s.startControlPlane(ctx); err != nil {
		return err
	}
	if s.Client, err = NewClient(s.Config); err != nil {
		return err
	}
	// Before the controller manager, which finds new kinds only every 30 seconds.
	if !s.options.NoCRDs {
		if err := s.InstallCRDs(ctx); err != nil {
			return err
		}
	}
	if !s.options.Pods {
		return nil
	}
	if err := s.startControllerManager(ctx); err != nil {
		return err
	}
	return s.startNodes(ctx)
}

func (s *Sandbox) startNodes(ctx context.Context) (err error) {
	kubelets := s.options.KubeletOptions
	kubelets.Version, kubelets.NoScheduler = Version(), s.options.RealScheduler
	if s.Kubelet, err = kubelet.Start(ctx, s.Config, kubelets); err != nil {
		return err
	}
	s.onClose(s.Kubelet.Stop)
	nodes := s.options.Nodes
	if len(nodes) == 0 {
		nodes = []kubelet.Node{{Name: DefaultNode, CPU: "512", Memory: "2Ti"}}
	}
	for _, node := range nodes {
		if err := s.Kubelet.AddNode(ctx, node); err != nil {
			return err
		}
	}
	if s.options.RealScheduler {
		return s.startScheduler(ctx)
	}
	return nil
}

// NewClient returns an uncached client that knows Kubernetes' and Attune's kinds.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.NewWithWatch(config, client.Options{Scheme: scheme})
}
