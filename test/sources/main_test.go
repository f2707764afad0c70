// Package sources_test runs the real agent and plugin, as the chart installs them,
// against each metrics source. The API server and Prometheus are real; Datadog,
// CloudWatch, STS, the VPA's recommender and the kubelet are stand-ins.
package sources_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

const queryAccount = "system:serviceaccount:attune-system:attune-prometheus-query"

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandbox.Main(m, sandbox.Options{Pods: true, Prometheus: true, ChartValues: []string{
		"prometheusAuth.queryServiceAccount.create=true", "datadogAuth.existingSecret.name=datadog", "logging.level=9",
		"tenancy.allowedRoleArns={" + backends.Role + "}",
	}})
}

// cluster is the sandbox, with an agent that reaches the stand-ins. Its tests
// share the cluster's defaults, and so do not run in parallel.
type cluster struct {
	*sandbox.Sandbox

	t          *testing.T
	agent      *sandbox.Agent
	datadog    *backends.Server
	cloudWatch *backends.CloudWatch
	// env leads a process to the stand-ins.
	env []string
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	c := newClusterWithoutAgent(t)
	c.start()
	return c
}

func newClusterWithoutAgent(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{Sandbox: sandbox.Shared(t), t: t, datadog: backends.NewDatadog(t), cloudWatch: backends.NewCloudWatch(t)}
	c.cloudWatch.Reader = backends.Assumed
	sts := backends.NewSTS()
	t.Cleanup(sts.Close)
	c.env = append(backends.Environment(sts), "DD_API_URL="+c.datadog.URL, "AWS_ENDPOINT_URL_CLOUDWATCH="+c.cloudWatch.URL, "SSL_CERT_FILE="+c.datadog.CAFile)
	t.Cleanup(func() { c.must(c.Client.DeleteAllOf(context.Background(), &v1alpha1.AttuneDefaults{})) })
	return c
}

func (c *cluster) start(flags ...string) {
	c.t.Helper()
	var err error
	c.agent, err = c.StartAgent(c.t.Context(), sandbox.AgentOptions{Env: c.env, Flags: append(flags, "--prometheus-ca-file="+c.datadog.CAFile)})
	c.must(err)
	c.t.Cleanup(c.agent.Kill)
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) defaults(source string) {
	c.t.Helper()
	c.must(c.Apply(c.t.Context(), "", "{apiVersion: attune.io/v1alpha1, kind: AttuneDefaults, metadata: {name: global}, spec: {metricsSource: {"+source+"}}}"))
}

// tenant is a namespace with the Deployment web, which uses 200m and 500Mi by every backend's account.
type tenant struct {
	*sandbox.Namespace

	cluster *cluster
}

func (c *cluster) tenant() tenant {
	c.t.Helper()
	n := tenant{c.Namespace(c.t), c}
	usage := prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), From: time.Now().Add(-6 * time.Hour), To: time.Now().Add(time.Hour)}
	pods := n.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi", Usage: usage}}})
	usage.Namespace, usage.Pod, usage.Container = n.Name, pods[0].Name, "app"
	c.datadog.Add(usage)
	c.cloudWatch.Add(usage)
	return n
}

// policy applies web's policy, given the content of its metricsSource and any more fields.
func (n tenant) policy(source string, more ...string) {
	n.cluster.t.Helper()
	fields := append([]string{"targetRef: {kind: Deployment, name: web}", "metricsSource: {" + source + "}"}, more...)
	n.Apply("{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {" + strings.Join(fields, ", ") + "}}")
}

type status = v1alpha1.AttuneWorkloadStatus

func (n tenant) await(what string, holds func(*status) bool) *status {
	n.cluster.t.Helper()
	var record v1alpha1.AttuneWorkload
	n.Eventually(what, func() error {
		record = v1alpha1.AttuneWorkload{}
		if err := n.Sandbox.Client.Get(n.cluster.t.Context(), n.Key("deployment-web"), &record); err != nil || holds(&record.Status) {
			return err
		}
		return fmt.Errorf("got %+v, with verdicts %+v", record.Status.Measurement, record.Status.Verdicts)
	})
	return &record.Status
}

// awaitUsage waits for a recommendation that rests on web's true usage.
func (n tenant) awaitUsage(backend string) *status {
	n.cluster.t.Helper()
	return n.await("usage comes from "+backend, func(s *status) bool {
		if s.Measurement.State != v1alpha1.MeasurementFresh || s.Receipt == nil || s.Receipt.Evidence.Query.Backend != backend {
			return false
		}
		app := s.Receipt.Evidence.Containers[0]
		return app.CPU.Peak == 200 && app.Memory.Peak == 500*prom.Mi && s.Containers[0].Target != nil
	})
}

func (n tenant) awaitFailure(says string) {
	n.cluster.t.Helper()
	n.await("the measurement says "+says, func(s *status) bool { return strings.Contains(s.Measurement.Message, says) })
}

// plugin runs the real plugin with more variables, and returns its output on one line.
func (n tenant) plugin(env []string, args ...string) string {
	c := n.cluster
	c.t.Helper()
	path, err := sandbox.Build(c.t.Context(), sandbox.PluginCommand)
	c.must(err)
	cmd := c.Command(c.t.Context(), path, append(args, "-n", n.Name)...)
	cmd.Env = append(append(cmd.Env, "DD_API_KEY=", "DD_APP_KEY="), append(c.env, env...)...)
	result := sandbox.Run(c.t, cmd)
	c.t.Logf("kubectl attune %s\n%s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	return strings.Join(strings.Fields(result.Stdout+result.Stderr), " ")
}

func (c *cluster) says(output string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			c.t.Errorf("the output lacks %q", part)
		}
	}
}
