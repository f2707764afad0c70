package export

import (
	"encoding/pem"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/forge"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func (b *bench) await(reason string) {
	b.t.Helper()
	b.Eventually("the condition is "+reason, func() error {
		if condition, _ := gitOpsStatus(b.Namespace, "shop"); condition.Reason != reason {
			return fmt.Errorf("it is %+v", condition)
		}
		return nil
	})
}

// The agent, its renderer and the plugin are the real programs, under the chart's roles, with
// a real Prometheus and Gitea. The test stands in for Argo CD or Flux.
func TestTheAgentTakesASizeThroughGitea(t *testing.T) {
	t.Parallel()
	b, before := newBench(t), manifest("Deployment", "web", "1")
	_, err := sandbox.Build(t.Context(), sandbox.RendererCommand)
	b.must(err)
	kustomization, resources := path.Join(path.Dir(webFile), "kustomization.yaml"), "resources: ["+path.Base(webFile)+"]\n"
	b.repository = forgetest.New(t, v1alpha1.ProviderGitea, forgetest.Files{webFile: before, kustomization: resources})
	b.forge = b.repository.Client(t)
	b.Apply(before)
	b.AddUsage(b.WaitForPods("web", 2), sandbox.Container{Usage: prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(1000 * prom.Mi), Interval: 2 * time.Minute}})
	b.Apply(secret(b.repository.Token))
	b.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: shop}, spec: {
  targetRef: {kind: Deployment, name: web}, metricsSource: {prometheus: {address: "$PROMETHEUS"}},
  updateStrategy: {export: {configMap: true, ` + pullRequest(b.repository, "cooldown: 1m")[1:] + `}}}`)
	dir := t.TempDir()
	ca := filepath.Join(dir, "ca.pem")
	b.must(os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: b.repository.Certificate.Raw}), 0o600))
	agent, err := b.Sandbox.StartAgent(t.Context(), sandbox.AgentOptions{Flags: []string{"--watch-namespaces=" + b.Name}, Env: []string{"SSL_CERT_DIR=" + dir}})
	b.must(err)
	t.Cleanup(agent.Kill)

	b.await(open)
	after := strings.NewReplacer("cpu: 1 ", "cpu: 240m ", "1Gi", "1300Mi").Replace(before)
	if diff := cmp.Diff(forgetest.Files{webFile: after, kustomization: resources}, b.repository.Checkout(b.branch())); diff != "" {
		t.Fatal(diff)
	}
	request := b.requests(forge.Open)[0]
	for _, want := range []string{"| `1` | `240m` | p95 200m", "save about `$32.82` a month", "kubectl attune explain -n " + b.Name + " deployment/web"} {
		if !strings.Contains(request.Body, want) {
			t.Errorf("the body lacks %q:\n%s", want, request.Body)
		}
	}
	b.wantThePluginToAgree(before, after)

	b.repository.Merge(request.Number)
	b.Apply(b.repository.Checkout("main")[webFile])
	b.await(v1alpha1.GitOpsNoDrift)

	// With no cooldown or memory left to hold it back, the agent still opens nothing.
	agent.Kill()
	// A patch, since the agent's last write may land after its death.
	var policy v1alpha1.AttunePolicy
	b.Get("shop", &policy)
	b.must(b.loop.client.Status().Patch(t.Context(), &policy, client.RawPatch(client.Merge.Type(), []byte(`{"status":null}`))))
	if condition, status := gitOpsStatus(b.Namespace, "shop"); condition.Reason != "" || status.URL != "" {
		t.Fatalf("the status still has %+v and %+v", condition, status)
	}
	b.must(agent.Resume(t.Context()))
	b.await(v1alpha1.GitOpsNoDrift)
	b.requests(forge.Merged)

	calls, err := b.Sandbox.Requests(agent.UserName)
	b.must(err)
	for _, call := range calls {
		if call.Resource == "secrets" && call.Verb != "get" {
			t.Errorf("the agent called %+v", call)
		}
	}
}

func (b *bench) wantThePluginToAgree(before, after string) {
	b.t.Helper()
	file := filepath.Join(b.t.TempDir(), "web.yaml")
	b.must(os.WriteFile(file, []byte(before), 0o600))
	result := b.Sandbox.Plugin(b.t, "diff", "-n", b.Name, "--write", filepath.Dir(file))
	if written, err := os.ReadFile(file); err != nil || result.ExitCode != 0 || string(written) != after {
		b.t.Errorf("diff --write gave %+v, %v:\n%s", result, err, written)
	}
	b.Eventually("export lists the ConfigMap", func() error {
		result := b.Sandbox.Plugin(b.t, "export", "-n", b.Name)
		if !strings.Contains(strings.Join(strings.Fields(result.Stdout), " "), "shop-web-recommendations deploy/web app 240m 1300Mi 1") {
			return fmt.Errorf("%+v", result)
		}
		return nil
	})
}
