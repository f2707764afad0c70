// Package midsize builds a sandbox that looks like a company's cluster: 49 workloads and 127
// pods on 12 nodes, placed by the real kube-scheduler, with a week of usage in Prometheus.
// The whole chart is installed, webhooks included. Its agent runs in this process, on a clock
// that can jump; the plugin keeps the real time.
//
//	c := midsize.New(t, midsize.Options{ChartValues: ...})
//	err := c.Pass(ctx, 2*time.Hour)   // or c.Until(ctx, limit, check)
//	err = c.RollOut(ctx)              // every pod is replaced
//	pods, err := c.Pods(ctx)
//
// The kubelet, the usage, the sidecar injector and the operators are simulated. Usage does
// not depend on a pod's size, and no HPA scales.
package midsize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	corev1listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// tick is how often the clock follows the real one, and the stand-ins look at the pods.
const tick = 50 * time.Millisecond

// Options changes the cluster. The zero value has the chart's defaults.
type Options struct {
	// ChartValues are Helm --set values. The sandbox has no DNS, so prometheus.address is always set.
	ChartValues []string
	// AgentFlags follow the chart's.
	AgentFlags []string
	// NoAgent leaves Attune out, but for its CRDs, until StartAgent.
	NoAgent bool
	// Workloads, if any, take the place of those of the function Workloads.
	Workloads []Workload
}

// Cluster is the running cluster. Its Sandbox has no Agent.
type Cluster struct {
	*sandbox.Sandbox

	// MetricsURL is the agent's, for Sandbox.Metrics.
	MetricsURL string

	options  Options
	clock    *clocktesting.FakeClock
	activity activity
	scraper  scraper
	pods     corev1listers.PodLister
	// firstRun is when the CronJobs first ran.
	firstRun time.Time

	release   *sandbox.Release
	stopAgent func()
	closers   []func()

	mu        sync.Mutex
	workloads []Workload
	// operated holds the pods that the operators keep in being.
	operated []*corev1.Pod
	// failure is the last error of what runs in the background.
	failure error
}

// New starts a cluster that ends with the test. The test fails if the chart's RBAC refused the agent anything.
func New(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		c.StopAgent()
		if err := c.CheckAgentPermissions(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("the agent's log ends:\n%s", c.AgentLogTail())
		}
		c.Close()
	})
	return c
}

// Start returns once every pod runs and has its usage, and the agent is ready. Call Close.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	now := time.Now()
	c := &Cluster{
		options: options, clock: clocktesting.NewFakeClock(now), stopAgent: func() {},
		firstRun: now.Add(day/2 - 7*day).Truncate(time.Hour),
	}
	var err error
	c.Sandbox, err = sandbox.Start(ctx, sandbox.Options{
		Pods: true, Prometheus: true, RealScheduler: true, Nodes: Nodes(), KubeletOptions: kubelet.Options{Now: c.Now},
	})
	if err != nil {
		return nil, err
	}
	c.scraper = scraper{server: c.Prometheus, workloads: map[client.ObjectKey]*scraped{}, runs: map[types.UID][]*run{}}
	if err := c.fill(ctx, now); err != nil {
		c.Close()
		return nil, fmt.Errorf("build the mid-size cluster: %w", err)
	}
	return c, nil
}

func (c *Cluster) fill(ctx context.Context, started time.Time) error {
	if err := errors.Join(c.startBackground(ctx, started), c.startMesh(ctx), c.installKinds(ctx)); err != nil {
		return err
	}
	workloads := c.options.Workloads
	if len(workloads) == 0 {
		workloads = Workloads()
	}
	if err := c.Add(ctx, workloads...); err != nil || c.options.NoAgent {
		return err
	}
	return c.StartAgent(ctx)
}

// Close ends every process and removes every file.
func (c *Cluster) Close() {
	c.StopAgent()
	for _, closer := range slices.Backward(c.closers) {
		closer()
	}
	c.closers = nil
	c.Sandbox.Close()
}

// startBackground runs the clock, which last showed the real time at last, the operators and the scraper.
func (c *Cluster) startBackground(ctx context.Context, last time.Time) error {
	api, err := corev1client.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	informer := cache.NewSharedIndexInformer(cache.NewListWatchFromClient(api.RESTClient(), "pods", "", fields.Everything()), &corev1.Pod{}, 0, cache.Indexers{})
	c.pods = corev1listers.NewPodLister(informer.GetIndexer())
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, _ any) { c.activity.begin()() }}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	c.closers = append(c.closers, func() { cancel(); group.Wait() })
	group.Go(func() { informer.RunWithContext(ctx) })
	group.Go(func() {
		wait.Until(func() {
			now := time.Now()
			c.clock.Step(now.Sub(last))
			last = now
		}, tick, ctx.Done())
	})
	group.Go(func() {
		wait.Until(func() {
			c.operate(ctx)
			c.fail(c.scraper.scrape(ctx, c.seenPods(), c.Now(), c.Now()))
		}, 4*tick, ctx.Done())
	})
	return nil
}

// seenPods returns the watched copy of every pod.
func (c *Cluster) seenPods() []*corev1.Pod {
	pods, _ := c.pods.List(labels.Everything()) // A lister never fails.
	return pods
}

func (c *Cluster) fail(err error) {
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.failure = err
	}
}
