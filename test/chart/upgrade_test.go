package chart_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
)

var released = flag.String("released", "", "a checkout of v0.1.0, whose chart, CRDs and agent the upgrade starts from")

// upgrade is a cluster with the release attune, whose pod is played by a process.
type upgrade struct {
	*sandbox.Sandbox

	t                         *testing.T
	agent                     *process.Process
	metrics, health, webhooks string
	// store wants a token, and is the way to Prometheus.
	store string
}

func newUpgrade(t *testing.T) *upgrade {
	t.Helper()
	u := &upgrade{Sandbox: sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true, Checkout: *released}), t: t}
	for _, address := range []*string{&u.metrics, &u.health, &u.webhooks} {
		reserved, err := process.ReserveAddress()
		must(t, err)
		*address = reserved.String()
	}
	target, err := url.Parse(u.Prometheus.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open-sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(store.Close)
	u.store = store.URL
	return u
}

// useEverything deploys a workload whose policy has a token Secret, template persistence and ConfigMap export.
func (u *upgrade) useEverything(namespace, name string) {
	u.t.Helper()
	must(u.t, u.CreateNamespace(u.t.Context(), namespace))
	must(u.t, u.Apply(u.t.Context(), namespace, "{apiVersion: v1, kind: Secret, metadata: {name: reader}, stringData: {token: open-sesame}}"))
	deployIdle(u.t, u.Sandbox, namespace, name, fmt.Sprintf(`metricsSource: {prometheus: {address: %q, bearerTokenSecret: {name: reader, key: token}}},
  updateStrategy: {templatePersistence: {enabled: true, when: OnRecommendation}, export: {configMap: true}}`, u.store))
}

func (u *upgrade) awaitEverything(namespace, name string) {
	u.t.Helper()
	awaitReady(u.t, u.Sandbox, namespace, name, v1alpha1.ReadyMonitoring)
	sandbox.Eventually(u.t, "the template and the ConfigMap of "+name+" are written", func() error {
		var deployment appsv1.Deployment
		must(u.t, u.Client.Get(u.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &deployment))
		if cpu := deployment.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu(); cpu.MilliValue() >= 2000 {
			return fmt.Errorf("the template has %s of CPU", cpu)
		}
		var exported corev1.ConfigMapList
		must(u.t, u.Client.List(u.t.Context(), &exported, client.InNamespace(namespace), client.MatchingLabels{"attune.io/export-record": "deployment-" + name}))
		if len(exported.Items) != 1 {
			return fmt.Errorf("there are %d ConfigMaps", len(exported.Items))
		}
		return nil
	})
}

// rollOut runs a program with the Deployment's account and flags, in place of the last one.
func (u *upgrade) rollOut(program string) {
	u.t.Helper()
	if u.agent != nil {
		must(u.t, u.agent.Stop())
	} else {
		must(u.t, u.Expose(u.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-webhook"}, 443, u.webhooks))
	}
	var deployment appsv1.Deployment
	must(u.t, u.Client.Get(u.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune"}, &deployment))
	pod := deployment.Spec.Template.Spec
	account, err := u.ServiceAccount(u.t.Context(), sandbox.AgentNamespace, pod.ServiceAccountName)
	must(u.t, err)
	cmd := exec.Command(program, append(pod.Containers[0].Args, "--kubeconfig="+account.Kubeconfig, "--allow-loopback-endpoints",
		"--metrics-bind-address="+u.metrics, "--health-probe-bind-address="+u.health, "--webhook-bind-address="+u.webhooks)...)
	cmd.Env = []string{"POD_NAMESPACE=" + sandbox.AgentNamespace}
	u.agent, err = process.Start(cmd, filepath.Join(u.Dir, "agent.log"))
	must(u.t, err)
	u.t.Cleanup(u.agent.Kill)
	must(u.t, u.agent.WaitReady(u.t.Context(), http.DefaultClient, "http://"+u.health+"/readyz"))
}

// paste runs a command as a user would, in a checkout.
func (u *upgrade) paste(command string) sandbox.Result {
	u.t.Helper()
	path := []string{filepath.Dir(programs.MustPath(u.t, programs.Helm)), filepath.Dir(programs.MustPath(u.t, programs.Kubectl)), os.Getenv("PATH")}
	cmd := u.Command(u.t.Context(), "sh", "-ec", command)
	cmd.Dir, cmd.Env = "../..", append(cmd.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	return sandbox.Run(u.t, cmd)
}

func (u *upgrade) mustPaste(command string) {
	u.t.Helper()
	if result := u.paste(command); result.ExitCode != 0 {
		u.t.Fatalf("%s: %+v", command, result)
	}
}

// awaitDoctor waits until a check has a status, and says all of some phrases.
func (u *upgrade) awaitDoctor(namespace, id string, status doctor.Status, phrases ...string) (found doctor.Check) {
	u.t.Helper()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	sandbox.Eventually(u.t, fmt.Sprintf("doctor's %s is %s", id, status), func() error {
		report, err := doctor.Run(u.t.Context(), u.Config, u.Client, doctor.Options{Namespace: namespace})
		must(u.t, err)
		found = checkOf(report, id)
		whole := fmt.Sprintf("%+v", found)
		if found.Status == status && !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(whole, phrase) }) {
			return nil
		}
		// A run costs a hundred requests.
		<-ticker.C
		return errors.New(whole)
	})
	u.t.Logf("%s: %s: %s\n%s", id, found.Status, found.Message, found.Fix)
	return found
}

// enforceAsAKS imitates AKS, which keeps webhooks out of its own namespaces unless they opt out.
func (u *upgrade) enforceAsAKS() {
	u.t.Helper()
	var configuration registration.MutatingWebhookConfiguration
	sandbox.Eventually(u.t, "the enforcer has had its turn", func() error {
		must(u.t, u.Client.Get(u.t.Context(), client.ObjectKey{Name: "attune"}, &configuration))
		if configuration.Annotations["admissions.enforcer/disabled"] == "true" {
			return nil
		}
		for _, webhook := range configuration.Webhooks {
			webhook.NamespaceSelector.MatchExpressions = append(webhook.NamespaceSelector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: "kubernetes.azure.com/managedby", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"aks"}})
		}
		return u.Client.Update(u.t.Context(), &configuration, client.FieldOwner("admissionsenforcer"))
	})
}

// documented returns the one command of a file that begins with some words.
func documented(t *testing.T, file, begins string) string {
	t.Helper()
	page, err := os.ReadFile("../../" + file)
	must(t, err)
	found := regexp.MustCompile(`(?m)^ *(`+regexp.QuoteMeta(begins)+`(?:.*\\\n)*.*)`).FindAllSubmatch(page, -1)
	if len(found) != 1 {
		t.Fatalf("%s has %d commands that begin with %s", file, len(found), begins)
	}
	return string(found[0][1])
}

// installReleased leaves the policy of shop at work, if there is an old agent to do that.
func (u *upgrade) installReleased() {
	u.t.Helper()
	u.useEverything("shop", "web")
	chart := "testdata/v0.1.0"
	if *released != "" {
		chart = filepath.Join(*released, "charts", "attune")
	}
	helm(u.t, u.Sandbox, "install", "attune", chart, "-n", sandbox.AgentNamespace, "--create-namespace", "--skip-crds")
	if *released == "" {
		return
	}
	program := filepath.Join(u.t.TempDir(), "agent")
	if result := sandbox.Run(u.t, exec.CommandContext(u.t.Context(), "go", "-C", *released, "build", "-o", program, "./cmd/agent")); result.ExitCode != 0 {
		u.t.Fatal(result.Stderr)
	}
	u.rollOut(program)
	u.awaitEverything("shop", "web")
}

func TestTheChangelogsStepsUpgradeTheFirstReleaseAndDoctorNamesThoseSkipped(t *testing.T) {
	t.Parallel()
	u := newUpgrade(t)
	u.installReleased()
	u.enforceAsAKS()
	agent, err := sandbox.Build(t.Context(), sandbox.AgentCommand)
	must(t, err)

	plain := documented(t, "docs/install.md", "helm upgrade attune charts/attune --namespace")
	if result := u.paste(plain); !strings.Contains(result.Stderr, "admissionsenforcer") {
		t.Fatalf("want a conflict with the enforcer, got %+v", result)
	}
	u.mustPaste(plain + " --force-conflicts")
	u.enforceAsAKS()
	u.rollOut(agent)
	if *released != "" {
		u.awaitDoctor("shop", "crds-current", doctor.StatusFail, "older than the agent")
	}
	u.mustPaste(documented(t, "docs/install.md", "kubectl apply --server-side --force-conflicts"))
	if _, err := sandbox.Scrape(t.Context(), "http://"+u.metrics+"/metrics", ""); err == nil {
		t.Error("a scrape over plain HTTP still works")
	}

	values := []string{"rbac.secretNamespaces", "rbac.exportConfigMaps", "rbac.writeTemplates"}
	u.useEverything("shop", "api")
	for _, policy := range []string{"web", "api"} {
		ready := awaitReady(t, u.Sandbox, "shop", policy, v1alpha1.ReadyPermissionMissing)
		if slices.ContainsFunc(values, func(value string) bool { return !strings.Contains(ready.Message, value) }) {
			t.Errorf("Ready does not name each value: %s", ready.Message)
		}
	}
	u.awaitDoctor("shop", "agent-permissions", doctor.StatusFail, "helm upgrade attune", "rbac.secretNamespaces={shop}", "rbac.exportConfigMaps=true", "rbac.writeTemplates=true")
	u.awaitDoctor("shop", "metrics-access", doctor.StatusWarn, "plain HTTP", "attune-metrics-reader")

	u.mustPaste(documented(t, "CHANGELOG.md", "helm upgrade"))
	u.awaitEverything("shop", "api")
	u.awaitEverything("shop", "web")
	u.awaitDoctor("shop", "agent-permissions", doctor.StatusPass)

	// The fix for one namespace keeps the others.
	u.useEverything("bank", "web")
	found := u.awaitDoctor("bank", "agent-permissions", doctor.StatusFail, "rbac.secretNamespaces={bank,shop}")
	u.mustPaste(strings.Join(found.Findings[0].Commands, "\n"))
	u.awaitEverything("bank", "web")
	u.awaitDoctor("", "agent-permissions", doctor.StatusPass)
}
