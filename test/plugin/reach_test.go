package plugin_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox"
)

// The API server and Prometheus are real, and the kubelet's end of a port-forward is simulated.

// servePrometheus makes a Service whose pod leads to the handler. The service
// proxy does not reach it, as behind a NetworkPolicy.
func servePrometheus(t *testing.T, s *sandbox.Sandbox, namespace string, server *httptest.Server, portName string) {
	t.Helper()
	t.Cleanup(server.Close)
	must(t, s.Apply(t.Context(), namespace, `
{apiVersion: v1, kind: Service, metadata: {name: prometheus-k8s}, spec: {selector: {app: prometheus}, ports: [{name: `+portName+`, port: 80, targetPort: query}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: prometheus}, spec: {selector: {matchLabels: {app: prometheus}}, template: {
  metadata: {labels: {app: prometheus}}, spec: {containers: [{name: app, image: app, ports: [{name: query, containerPort: 9090}]}]}}}}`))
	var pods corev1.PodList
	sandbox.Eventually(t, "Prometheus's pod is ready", func() error {
		must(t, s.Client.List(t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{"app": "prometheus"}))
		if len(pods.Items) == 0 || len(pods.Items[0].Status.ContainerStatuses) == 0 || !pods.Items[0].Status.ContainerStatuses[0].Ready {
			return fmt.Errorf("the pods are %+v", pods.Items)
		}
		return nil
	})
	must(t, s.Listen(t.Context(), &pods.Items[0], 9090, server.Listener.Addr().String()))
}

// guarded is the shared Prometheus behind a check.
func guarded(t *testing.T, check func(*http.Request) int) http.Handler {
	t.Helper()
	target, err := url.Parse(sandbox.Shared(t).Prometheus.URL)
	must(t, err)
	upstream := relay.To(target)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := check(r); status != http.StatusOK {
			w.WriteHeader(status)
			return
		}
		upstream.ServeHTTP(w, r)
	})
}

func open(*http.Request) int { return http.StatusOK }

// hang never answers, like a server whose packets are dropped.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func runWith(t *testing.T, s *sandbox.Sandbox, args string, env ...string) sandbox.Result {
	t.Helper()
	plugin, err := sandbox.Build(t.Context(), sandbox.PluginCommand)
	must(t, err)
	cmd := s.Command(t.Context(), plugin, strings.Fields(args)...)
	cmd.Env = append(append(cmd.Env, "KUBERNETES_SERVICE_HOST="), env...)
	result := sandbox.Run(t, cmd)
	t.Logf("%s\n%s%s", args, result.Stdout, result.Stderr)
	return result
}

func TestScanFallsBackToAPortForward(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	servePrometheus(t, s.Sandbox, s.Name, httptest.NewServer(guarded(t, open)), "web")
	s.run(0, "scan deploy/web", "480m", "prometheus-k8s."+s.Name+".svc:80, discovered")

	dropped := httptest.NewServer(http.HandlerFunc(hang))
	t.Cleanup(func() { dropped.CloseClientConnections(); dropped.Close() })
	must(t, s.Sandbox.Expose(t.Context(), s.Key("prometheus-k8s"), 80, dropped.Listener.Addr().String()))
	address := " --set metricsSource.prometheus.address=http://prometheus-k8s." + s.Name + ".svc"
	s.run(0, "scan deploy/web"+address, "480m")

	// A user who may forward ports, and has no right to the proxy.
	user, err := s.Sandbox.User(s.Name)
	must(t, err)
	s.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: forwarder}, rules: [
  {apiGroups: ["", apps], resources: [pods, services, deployments, replicasets], verbs: [get, list]},
  {apiGroups: [""], resources: [pods/portforward], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: forwarder},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: forwarder}, subjects: [{kind: User, name: ` + user.UserName + `}]}`)
	asUser, err := sandbox.NewClient(user.Config)
	must(t, err)
	s.Eventually("the role counts", func() error { return asUser.Get(t.Context(), s.Key("prometheus-k8s"), &corev1.Service{}) })
	s.run(0, "scan deploy/web --kubeconfig "+user.Kubeconfig+address, "480m")

	s.run(2, "scan deploy/web"+address+":81", "by the service proxy", "or by a port-forward (it has no port 81)", "create pods/portforward")
}

func TestATenantsServiceGetsTheUsersCredentialsOnlyIfItIsNamed(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	var sent atomic.Bool
	servePrometheus(t, s.Sandbox, s.Name, httptest.NewServer(guarded(t, func(r *http.Request) int {
		if r.Header.Get("Authorization") != "" {
			sent.Store(true)
		}
		if r.Header.Get("X-Scope-OrgID") != "shop" {
			return http.StatusUnauthorized
		}
		return backends.Basic("me", "hush")(r)
	})), "web")
	scan, address := "scan deploy/web -n "+s.Name, "http://prometheus-k8s."+s.Name+".svc"
	env := []string{"ATTUNE_PROMETHEUS_USERNAME=me", "ATTUNE_PROMETHEUS_PASSWORD=hush", "ATTUNE_PROMETHEUS_HEADERS=X-Scope-OrgID: shop"}
	if want(t, runWith(t, s.Sandbox, scan, env...), 2, "HTTP 401", "give as --prometheus-url"); sent.Load() {
		t.Error("the password went to a Service that any tenant can make")
	}
	want(t, runWith(t, s.Sandbox, scan+" --prometheus-url "+address, env...), 0, "480m")

	// A policy's own Secret needs the port-forward too.
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {username: me, password: hush}}")
	const set = " --set metricsSource.prometheus."
	s.run(0, "scan deploy/web"+set+"address="+address+set+"basicAuthSecret.name=login"+set+"headers.X-Scope-OrgID=shop", "480m")
}

func TestAScanOfAllNamespacesCarriesATokenToTheMonitoringNamespace(t *testing.T) {
	t.Parallel()
	own := sandbox.New(t, sandbox.Options{Pods: true, NoCRDs: true})
	ns := own.Namespace(t)
	usage := app.Usage
	usage.Namespace, usage.Container = ns.Name, "app"
	usage.Pod = ns.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi"}}})[0].Name
	sandbox.Shared(t).Prometheus.AddUsage(t, usage)
	must(t, own.CreateNamespace(t.Context(), "monitoring"))
	servePrometheus(t, own, "monitoring", httptest.NewTLSServer(guarded(t, backends.Bearer("hush"))), "https")

	want(t, runWith(t, own, "scan -A"), 2, "HTTP 401", "ATTUNE_PROMETHEUS_TOKEN")
	const token = "ATTUNE_PROMETHEUS_TOKEN=hush"
	want(t, runWith(t, own, "scan -A", token), 0, "480m", "prometheus-k8s.monitoring.svc:80, discovered")

	// On OpenShift any user may make this namespace, and the token is the one for the API server.
	must(t, own.CreateNamespace(t.Context(), "thanos"))
	servePrometheus(t, own, "thanos", httptest.NewServer(guarded(t, func(r *http.Request) int {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to a second monitoring namespace")
		}
		return http.StatusUnauthorized
	})), "web")
	want(t, runWith(t, own, "scan -A", token), 2, "HTTP 401", "give as --prometheus-url")
	want(t, runWith(t, own, "scan -A --prometheus-url https://prometheus-k8s.monitoring:80", token), 0, "480m")
}

func TestAFailingBackendGivesAdviceThatFitsThePlugin(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	refuse := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, `{"status": "error", "errorType": "bad_data", "error": "no such function\u001b[2J"}`)
		}
	}
	for _, test := range []struct {
		backend http.HandlerFunc
		flags   string
		says    []string
	}{
		{hang, " --request-timeout 5s", []string{"did not answer in time", "raise --request-timeout"}},
		{refuse(http.StatusBadRequest), "", []string{"HTTP 400", "no such function"}},
		{refuse(http.StatusTooManyRequests), "", []string{"HTTP 429", "try again later"}},
	} {
		server := httptest.NewServer(test.backend)
		for _, command := range []string{"scan -o json", "explain web --live"} {
			started := time.Now()
			result := s.run(2, command+" --prometheus-url "+server.URL+test.flags, append(test.says, "The query was:", `namespace="`+s.Name+`"`)...)
			if took := time.Since(started); took >= wire.DefaultTimeout {
				t.Errorf("%s took %s", command, took)
			}
			for _, unfit := range []string{"agent's log", "--prometheus-timeout", "--prometheus-qps", "\x1b"} {
				if strings.Contains(result.Stdout+result.Stderr, unfit) {
					t.Errorf("%s says %q:\n%s%s", command, unfit, result.Stdout, result.Stderr)
				}
			}
		}
		server.Close()
	}
}
