package midsize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/advice"
	"attune.io/attune/pkg/agent"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
)

const logTailLines = 25

// install installs the chart, with a way to Prometheus that counts the queries under way.
func (c *Cluster) install(ctx context.Context) error {
	target, err := url.Parse(c.Prometheus.URL)
	if err != nil {
		return err
	}
	front := httptest.NewServer(relay.Whole(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: counted{http.DefaultTransport, &c.activity}, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}))
	c.closers = append(c.closers, front.Close)
	// A stopped leader would hold its lease against the next run.
	values := append([]string{"prometheus.address=" + front.URL, "leaderElection.enabled=false"}, c.options.ChartValues...)
	if c.release, err = c.InstallRelease(ctx, values...); err != nil {
		return err
	}
	return c.giveUsage(ctx, []Workload{{
		Namespace: sandbox.AgentNamespace, Name: "attune", Containers: []Container{{Name: "agent", Millicores: 20, Mebibytes: 60}},
	}})
}

// agentFlags returns the flags of the next agent, and where it says that it is ready.
func (c *Cluster) agentFlags() (flags []string, readyURL string, err error) {
	metrics, metricsErr := process.ReserveAddress()
	health, healthErr := process.ReserveAddress()
	c.MetricsURL = c.Sandbox.MetricsURL(metrics.String())
	// The flags of the log belong to the agent's main.
	chart := slices.DeleteFunc(slices.Clone(c.release.Flags), func(flag string) bool { return strings.HasPrefix(flag, "--log-") })
	return slices.Concat(chart, []string{
		"--metrics-bind-address=" + metrics.String(), "--health-probe-bind-address=" + health.String(), "--allow-loopback-endpoints",
	}, c.options.AgentFlags), "http://" + health.String() + "/readyz", errors.Join(metricsErr, healthErr)
}

func newAgent(now *clocktesting.FakeClock, log io.Writer, args []string) (*agent.Agent, error) {
	a, flags := agent.New(), pflag.NewFlagSet("agent", pflag.ContinueOnError)
	a.Namespace, a.Clock, a.Logger = sandbox.AgentNamespace, now, logr.FromSlogHandler(slog.NewTextHandler(log, nil))
	a.AddFlags(flags)
	return a, flags.Parse(args)
}

// StartAgent installs the chart if it is not yet, starts the agent, and waits until it answers the API server.
func (c *Cluster) StartAgent(ctx context.Context) error {
	if c.release == nil {
		if err := c.install(ctx); err != nil {
			return err
		}
	}
	flags, readyURL, addressErr := c.agentFlags()
	log, logErr := os.OpenFile(c.agentLog(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	a, flagErr := newAgent(c.clock, log, flags)
	if err := errors.Join(addressErr, logErr, flagErr); err != nil {
		return err
	}
	config := rest.CopyConfig(c.release.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counted{next, &c.activity} })

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	starting, giveUp := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	c.stopAgent = func() { cancel(); <-ended }
	go func() {
		defer close(ended)
		defer log.Close()
		err := a.Run(running, config)
		if giveUp(err); running.Err() == nil {
			c.fail(fmt.Errorf("the agent ended: %w", err))
		}
	}()
	if err := sandbox.Poll(starting, func() error { return c.checkAgent(starting, readyURL) }); err != nil {
		return fmt.Errorf("start the agent: %w\n%s", errors.Join(err, context.Cause(starting)), c.AgentLogTail())
	}
	return nil
}

// checkAgent has the API server send the agent some defaults to validate, and stores nothing.
func (c *Cluster) checkAgent(ctx context.Context, readyURL string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, readyURL, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answers %s", response.Status)
	}
	probe := &v1alpha1.AttuneNamespaceDefaults{}
	probe.Namespace, probe.Name = "default", "probe"
	return c.Client.Create(ctx, probe, client.DryRunAll)
}

// StopAgent ends the agent, if it runs, and waits for it.
func (c *Cluster) StopAgent() { c.stopAgent() }

func (c *Cluster) agentLog() string { return filepath.Join(c.Dir, "agent.log") }

// AgentLogTail returns the last lines of the agent's log.
func (c *Cluster) AgentLogTail() string {
	log, _ := os.ReadFile(c.agentLog())
	lines := strings.SplitAfter(string(log), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "")
}

// AwaitAdvice waits until every workload outside kube-system has a record with a size, as the chart's cluster policy brings about.
func (c *Cluster) AwaitAdvice(ctx context.Context) error {
	return sandbox.Poll(ctx, func() error {
		records, err := c.Records(ctx)
		advised := map[client.ObjectKey]bool{}
		for i := range records {
			key := client.ObjectKey{Namespace: records[i].Namespace, Name: records[i].Spec.Name}
			if advised[key] = advice.Suggests(&records[i].Status); !advised[key] {
				return fmt.Errorf("record %s of %s has no size: %+v", records[i].Name, key, records[i].Status.Measurement)
			}
		}
		for _, w := range c.added() {
			if !advised[w.key()] && w.Namespace != metav1.NamespaceSystem {
				err = errors.Join(err, fmt.Errorf("%s has no record", w.key()))
			}
		}
		return err
	})
}

// Records returns the AttuneWorkloads of every namespace.
func (c *Cluster) Records(ctx context.Context) ([]v1alpha1.AttuneWorkload, error) {
	var list v1alpha1.AttuneWorkloadList
	err := c.Client.List(ctx, &list)
	return list.Items, err
}
