package sandbox

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
)

// ControlPlane is etcd, the API server, the controller manager and the
// scheduler, and the ways to call them.
type ControlPlane struct {
	// Identity is the cluster's administrator.
	Identity
	// Client is an uncached administrator's client that knows Attune's kinds.
	Client client.WithWatch
	// Dir holds logs, keys and kubeconfigs until Close.
	Dir string
	// EtcdURL is the API server's store.
	EtcdURL string

	options   Options
	authority *authority
	network   *network
	server    string
	apiServer apiServer

	mu      sync.Mutex
	closers []func()
}

type apiServer struct {
	flags   []string
	process *process.Process
}

// Close ends every process and removes every file. It may be called twice.
func (s *ControlPlane) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}

func (s *ControlPlane) onClose(closer func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

func (s *ControlPlane) path(name string) string { return filepath.Join(s.Dir, name) }

// run starts a program that Close kills.
func (s *ControlPlane) run(ctx context.Context, program programs.Program, flags ...string) (*process.Process, error) {
	path, err := programs.Path(ctx, program)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, flags...)
	// An empty environment keeps proxies and the user's kubeconfig out, and
	// rarer collections save much of the start-up CPU.
	cmd.Dir, cmd.Env = s.Dir, []string{"GOGC=400"}
	p, err := process.Start(cmd, s.path(string(program)+".log"))
	if err == nil {
		s.onClose(p.Kill)
	}
	return p, err
}

func (s *ControlPlane) startEtcd(ctx context.Context) (url string, err error) {
	clients, clientErr := process.ReserveAddress()
	peers, peerErr := process.ReserveAddress()
	if err := errors.Join(clientErr, peerErr); err != nil {
		return "", err
	}
	url, peerURL := "http://"+clients.String(), "http://"+peers.String()
	etcd, err := s.run(ctx, programs.Etcd,
		"--data-dir=etcd", "--unsafe-no-fsync", "--logger=zap", "--log-level=error",
		"--heartbeat-interval=50", "--election-timeout=250",
		"--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return "", err
	}
	return url, etcd.WaitReady(ctx, http.DefaultClient, url+"/health")
}

func (s *ControlPlane) startControlPlane(ctx context.Context) error {
	etcdURL, err := s.startEtcd(ctx)
	if err != nil {
		return err
	}
	s.EtcdURL = etcdURL
	address, err := process.ReserveAddress()
	if err != nil {
		return err
	}
	s.server = "https://" + address.String()
	if s.authority, err = newAuthority(s.Dir); err != nil {
		return err
	}
	if s.Identity, err = s.User("admin", mastersGroup); err != nil {
		return err
	}
	if s.network, err = startNetwork(ctx, s.Dir); err != nil {
		return err
	}
	s.onClose(s.network.close)
	if err := os.WriteFile(s.path("audit.yaml"), []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	// Both plugins wait for a controller: one to lift a new node's taint, one to make service accounts.
	disabled := "TaintNodesByCondition"
	if !s.options.Pods {
		disabled += ",ServiceAccount"
	}
	s.apiServer.flags = append([]string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + strconv.Itoa(int(address.Port())),
		"--tls-cert-file=" + servingCertFile, "--tls-private-key-file=" + servingKeyFile, "--client-ca-file=" + authorityFile,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + servingKeyFile, "--service-account-signing-key-file=" + servingKeyFile,
		"--authorization-mode=RBAC",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", "--disable-admission-plugins=" + disabled,
		"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none",
		"--egress-selector-config-file=" + egressFile,
		"--audit-policy-file=audit.yaml", "--audit-log-path=" + auditFile, "--audit-log-maxsize=100000",
		"--enable-priority-and-fairness=false", "--profiling=false",
	}, s.options.APIServerFlags...)
	return s.ResumeAPIServer(ctx)
}

// StopAPIServer kills the API server; etcd keeps the objects. Use a sandbox of
// the test's own, since every client is cut off.
func (s *ControlPlane) StopAPIServer() { s.apiServer.process.Kill() }

// ResumeAPIServer starts a stopped API server on the same port.
func (s *ControlPlane) ResumeAPIServer(ctx context.Context) error {
	httpClient, err := rest.HTTPClientFor(s.Config)
	if err != nil {
		return err
	}
	if s.apiServer.process, err = s.run(ctx, programs.APIServer, s.apiServer.flags...); err != nil {
		return err
	}
	return s.apiServer.process.WaitReady(ctx, httpClient, s.server+"/readyz")
}

func (s *ControlPlane) startControllerManager(ctx context.Context) error {
	controllers := []string{
		"deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "garbage-collector",
		"namespace", "serviceaccount", "serviceaccount-token", "resourcequota", "disruption", "clusterrole-aggregation",
	}
	manager, err := s.run(ctx, programs.ControllerManager,
		"--kubeconfig="+s.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--service-account-private-key-file="+servingKeyFile,
		"--controllers="+strings.Join(controllers, "-controller,")+"-controller",
		"--kube-api-qps=1000", "--kube-api-burst=2000")
	if err != nil {
		return err
	}
	// It serves no port, so its first piece of work is the sign of life.
	return manager.WaitUntil(ctx, func(ctx context.Context) error {
		return s.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: "default"}, &corev1.ServiceAccount{})
	})
}
