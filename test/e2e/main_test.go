//go:build e2e

// Package e2e_test installs the chart on the cluster that E2E_KUBECONFIG names,
// and checks Attune against a real kubelet and cAdvisor. See docs/e2e.md.
package e2e_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

const (
	namespace      = "attune-e2e"
	agentNamespace = "attune-e2e-system"
	// strangers holds pods that an agent confined to namespace cannot see.
	strangers = "attune-e2e-strangers"
)

// cluster is the one cluster that the tests share.
type cluster struct {
	client.Client

	kubeconfig, prometheus, agentImage, shellImage string
	chart, helmPath, kubectlPath, pluginPath       string
	// turn is held for writing by a test that stops the agent or changes the node.
	turn sync.RWMutex
}

var lab cluster

func TestMain(m *testing.M) {
	ctx := context.Background()
	if err := lab.connect(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	code, err := 1, lab.install(ctx)
	if err == nil {
		code = m.Run()
	}
	if code != 0 {
		log, _ := lab.kubectl(ctx, "logs", "-n", agentNamespace, "deploy/attune", "--tail=60")
		fmt.Fprintf(os.Stderr, "the agent's log ends:\n%s\n", log)
	}
	if err = errors.Join(err, lab.uninstall(ctx)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func (c *cluster) connect(ctx context.Context) error {
	c.kubeconfig, c.prometheus = os.Getenv("E2E_KUBECONFIG"), os.Getenv("E2E_PROMETHEUS")
	if c.kubeconfig == "" || c.prometheus == "" {
		return errors.New("set E2E_KUBECONFIG to the kubeconfig of a throwaway cluster, " +
			"and E2E_PROMETHEUS to the address at which its pods reach a Prometheus that scrapes cAdvisor; see docs/e2e.md")
	}
	c.agentImage = cmp.Or(os.Getenv("E2E_IMAGE"), "localhost/attune")
	c.shellImage = cmp.Or(os.Getenv("E2E_BUSYBOX"), "busybox:1.37")
	root, err := sandbox.Root()
	if err != nil {
		return err
	}
	c.chart = filepath.Join(root, "charts", "attune")
	if !filepath.IsAbs(c.kubeconfig) {
		c.kubeconfig = filepath.Join(root, c.kubeconfig)
	}
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	if err != nil {
		return fmt.Errorf("read E2E_KUBECONFIG: %w", err)
	}
	config.QPS = -1
	var errs [4]error
	c.Client, errs[0] = sandbox.NewClient(config)
	c.helmPath, errs[1] = programs.Path(ctx, programs.Helm)
	c.kubectlPath, errs[2] = programs.Path(ctx, programs.Kubectl)
	c.pluginPath, errs[3] = sandbox.Build(ctx, sandbox.PluginCommand)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	// The run ends by deleting the CRDs, and with them every policy.
	found, err := c.kubectl(ctx, "get", "crd", "attunepolicies.attune.io", "--ignore-not-found", "-o", "name")
	if found != "" {
		return errors.New("the cluster already has Attune's CRDs, which this run would delete; use a cluster without them")
	}
	return err
}

func (c *cluster) install(ctx context.Context) error {
	return c.runAll(ctx, [][]string{
		{c.kubectlPath, "create", "namespace", namespace},
		{c.kubectlPath, "create", "namespace", strangers},
		{c.kubectlPath, "create", "namespace", agentNamespace},
		{c.kubectlPath, "label", "namespace", agentNamespace, "pod-security.kubernetes.io/enforce=restricted"},
		{
			c.helmPath, "install", "attune", c.chart, "-n", agentNamespace, "--wait", "--timeout=10m",
			"--set=image.repository=" + c.agentImage, "--set=prometheus.address=" + c.prometheus,
		},
	})
}

// uninstall follows docs/install.md, and fails on anything that stays behind.
func (c *cluster) uninstall(ctx context.Context) error {
	err := c.runAll(ctx, [][]string{
		{c.kubectlPath, "delete", "attunepolicies", "--all", "--all-namespaces", "--timeout=3m"},
		{c.kubectlPath, "delete", "attuneworkloads", "--all", "--all-namespaces", "--timeout=3m"},
		{c.helmPath, "uninstall", "attune", "-n", agentNamespace, "--wait"},
		{c.kubectlPath, "delete", "-f", filepath.Join(c.chart, "crds"), "--timeout=3m"},
	})
	tracked, podsErr := c.kubectl(ctx, "get", "pods", "-n", namespace, "-l", "attune.io/tracked", "-o", "name")
	objects, objectsErr := c.kubectl(ctx, "get", "-A", "-l", "app.kubernetes.io/instance=attune", "-o", "name",
		"clusterroles,clusterrolebindings,roles,rolebindings,validatingwebhookconfigurations,mutatingwebhookconfigurations")
	if left := strings.Fields(tracked + " " + objects); len(left) > 0 {
		err = errors.Join(err, fmt.Errorf("uninstalling left these behind: %v", left))
	}
	_, namespacesErr := c.kubectl(ctx, "delete", "namespace", namespace, strangers, agentNamespace, "--timeout=5m")
	return errors.Join(err, podsErr, objectsErr, namespacesErr)
}

func (c *cluster) runAll(ctx context.Context, commands [][]string) error {
	for _, command := range commands {
		if _, err := c.run(ctx, "", command...); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) kubectl(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, "", append([]string{c.kubectlPath}, args...)...)
}

// run runs a program on the cluster, and returns its trimmed output.
func (c *cluster) run(ctx context.Context, stdin string, command ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.kubeconfig)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(command[0]), strings.Join(command[1:], " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}
