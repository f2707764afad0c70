package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const egressFile = "egress.yaml"

const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

// network stands in for the cluster's. The API server sends it every connection
// to a Service, pod or node, so none of those made-up addresses is ever dialled.
type network struct {
	server *http.Server
	mu     sync.Mutex
	routes map[string]string
}

func startNetwork(ctx context.Context, dir string) (*network, error) {
	socket := filepath.Join(dir, "net")
	if err := os.WriteFile(filepath.Join(dir, egressFile), fmt.Appendf(nil, egressConfig, socket), 0o600); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("%w; if the path is too long for a socket, set TMPDIR to a shorter one", err)
	}
	n := &network{routes: map[string]string{}}
	n.server = &http.Server{Handler: n, ReadHeaderTimeout: time.Minute}
	go func() { _ = n.server.Serve(listener) }()
	return n, nil
}

func (n *network) close() { _ = n.server.Close() }

func (n *network) route(ip string, port int32, to string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.routes[net.JoinHostPort(ip, strconv.Itoa(int(port)))] = to
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	to, known := n.routes[r.RequestURI]
	n.mu.Unlock()
	if !known {
		http.Error(w, "nothing is exposed at "+r.RequestURI, http.StatusBadGateway)
		return
	}
	target, err := new(net.Dialer).DialContext(r.Context(), "tcp", to)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer target.Close()
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(target, caller)
		_ = target.Close()
	}()
	_, _ = io.Copy(caller, target)
}

// Expose connects a port of an existing Service to a local host:port, for the
// API server's service proxy and its webhook calls. It adds a stand-in pod,
// SERVICE-endpoint, because the proxy accepts only a pod's address.
func (s *ControlPlane) Expose(ctx context.Context, name client.ObjectKey, port int32, address string) error {
	var service corev1.Service
	if err := s.Client.Get(ctx, name, &service); err != nil {
		return err
	}
	if !slices.ContainsFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port }) {
		return fmt.Errorf("service %s has no port %d", name, port)
	}
	// A headless Service has no address of its own to lend.
	ip := fmt.Sprintf("10.245.%d.%d", service.UID[0]*16+service.UID[1], service.UID[2]*16+service.UID[3])
	if net.ParseIP(service.Spec.ClusterIP) != nil {
		ip = service.Spec.ClusterIP
	}
	s.network.route(ip, port, address)
	return client.IgnoreAlreadyExists(s.addEndpoint(ctx, &service, ip))
}

// Listen connects a port of a running pod to a local host:port, for port-forwards.
func (s *Sandbox) Listen(ctx context.Context, pod *corev1.Pod, port int32, address string) error {
	kubelet, err := s.Kubelet.Listen(ctx, pod, port, address)
	s.network.route(kubelet.Addr().String(), int32(kubelet.Port()), kubelet.String())
	return err
}

//nolint:staticcheck // The service proxy of Kubernetes 1.34 reads Endpoints, not EndpointSlices.
func (s *ControlPlane) addEndpoint(ctx context.Context, service *corev1.Service, ip string) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name + "-endpoint"},
		Spec: corev1.PodSpec{SchedulerName: "none", Containers: []corev1.Container{{
			Name: "endpoint", Image: image,
			// The agent's namespace may enforce the restricted standard.
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), RunAsNonRoot: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		}}},
	}
	if err := s.Client.Create(ctx, pod); err != nil {
		return err
	}
	pod.Status.PodIP = ip
	if err := s.Client.Status().Update(ctx, pod); err != nil {
		return err
	}
	subset := corev1.EndpointSubset{Addresses: []corev1.EndpointAddress{
		{IP: ip, TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}},
	}}
	for _, port := range service.Spec.Ports {
		subset.Ports = append(subset.Ports, corev1.EndpointPort{Name: port.Name, Port: port.Port, Protocol: port.Protocol})
	}
	return s.Client.Create(ctx, &corev1.Endpoints{
		ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name},
		Subsets:    []corev1.EndpointSubset{subset},
	})
}
