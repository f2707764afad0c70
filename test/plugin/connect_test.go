package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"attune.io/attune/test/sandbox"
)

func TestAClusterWithoutCRDsOrWithoutAnAnswer(t *testing.T) {
	t.Parallel()
	bare := sandbox.New(t, sandbox.Options{NoCRDs: true})
	commands := []string{"explain web", "explain deploy/web", "recommendations", "history -A", "diff", "status", "pause web", "init deploy/web --apply"}
	for _, args := range commands {
		want(t, bare.Plugin(t, strings.Fields(args)...), 2, "Attune is not installed", "Install the chart")
	}

	previewWithoutCRDs(t, bare)
	scanWithoutCRDs(t, bare)

	// One kubeconfig for both clusters.
	live, err := clientcmd.LoadFromFile(sandbox.Shared(t).Kubeconfig)
	must(t, err)
	dead, err := clientcmd.LoadFromFile(bare.Kubeconfig)
	must(t, err)
	context := dead.Contexts[dead.CurrentContext]
	live.Clusters["dead"], live.AuthInfos["dead"] = dead.Clusters[context.Cluster], dead.AuthInfos[context.AuthInfo]
	context.Cluster, context.AuthInfo, live.Contexts["dead"] = "dead", "dead", context
	both := filepath.Join(t.TempDir(), "config")
	must(t, clientcmd.WriteToFile(*live, both))

	bare.StopAPIServer()
	for _, args := range append(commands, "version") {
		want(t, bare.Plugin(t, strings.Fields(args)...), 2, "cannot reach", "--context")
	}
	want(t, bare.Plugin(t, "version", "--client"), 0, "Plugin:")

	s := newShop(t, sandbox.Deployment{}, "")
	result := s.run(0, "recommendations --all-contexts --kubeconfig "+both, live.CurrentContext+" deploy/web", "dead is left out")
	if strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("a dead cluster costs more than a line:\n%s", result.Stderr)
	}
	s.run(2, "status --context daed --kubeconfig "+both, `Did you mean "dead"?`)
}

func previewWithoutCRDs(t *testing.T, bare *sandbox.Sandbox) {
	t.Helper()
	must(t, bare.Apply(t.Context(), "default", `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 2}}}]}`))
	usage, prometheus := app.Usage, sandbox.Shared(t).Prometheus
	usage.Namespace, usage.Pod, usage.Container = "default", "web-7d9f8c6b5-x4k2p", "app"
	prometheus.AddUsage(t, usage)
	file := filepath.Join(t.TempDir(), "policy.yaml")
	must(t, os.WriteFile(file, []byte(policy("http://prometheus.monitoring.svc", "")), 0o600))
	want(t, bare.Plugin(t, "explain", "-f", file, "--prometheus-url", prometheus.URL), 0, "new policy", "480m target")
}

func TestAMissingOrBrokenKubeconfig(t *testing.T) {
	t.Parallel()
	for content, says := range map[string]string{"": "no cluster is configured", "clusters: [": "the kubeconfig cannot be used"} {
		path := filepath.Join(t.TempDir(), "config")
		must(t, os.WriteFile(path, []byte(content), 0o600))
		want(t, sandbox.Shared(t).Plugin(t, "status", "--kubeconfig", path), 2, says, "KUBECONFIG")
	}
}

func TestKubectlCompletesThroughThePlugin(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	plugin, err := sandbox.Build(t.Context(), sandbox.PluginCommand)
	must(t, err)
	link := filepath.Join(t.TempDir(), "kubectl_complete-attune")
	must(t, os.Symlink(plugin, link))
	for typed, completion := range map[string]string{"": "deploy/web web :4", "deployment/": "deployment/web :4"} {
		want(t, sandbox.Run(t, s.Sandbox.Command(t.Context(), link, "explain", "-n", s.Name, typed)), 0, completion)
	}
}
