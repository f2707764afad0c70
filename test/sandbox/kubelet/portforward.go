package kubelet

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// ports is the port-forward endpoint of all nodes, and what the pods listen on.
type ports struct {
	start  sync.Once
	server *httptest.Server
	// targets maps a podPort to a local host:port.
	targets sync.Map
}

type podPort struct{ namespace, pod, port string }

// Listen makes a port-forward to a pod's port lead to a local host:port. It
// returns the address at which the API server will call the pod's kubelet.
func (k *Kubelet) Listen(ctx context.Context, pod *corev1.Pod, port int32, target string) (netip.AddrPort, error) {
	k.ports.start.Do(func() {
		routes := http.NewServeMux()
		routes.HandleFunc("/portForward/{namespace}/{pod}", k.ports.forward)
		k.ports.server = httptest.NewTLSServer(routes)
	})
	k.ports.targets.Store(podPort{pod.Namespace, pod.Name, fmt.Sprint(port)}, target)
	at := netip.MustParseAddrPort(k.ports.server.Listener.Addr().String())
	_, err := k.api.Nodes().PatchStatus(ctx, pod.Spec.NodeName, fmt.Appendf(nil,
		`{"status":{"addresses":[{"type":"InternalIP","address":%q}],"daemonEndpoints":{"kubeletEndpoint":{"Port":%d}}}}`, at.Addr(), at.Port()))
	return at, err
}

func (p *ports) close() {
	// Waits for a start that is under way.
	p.start.Do(func() {})
	if p.server != nil {
		p.server.Close()
	}
}

// forward serves each connection once it has both its error stream and its data stream.
func (p *ports) forward(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
		return
	}
	var mu sync.Mutex
	requests := map[string]map[string]httpstream.Stream{}
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		mu.Lock()
		defer mu.Unlock()
		headers := stream.Headers()
		id := headers.Get(corev1.PortForwardRequestIDHeader)
		if requests[id] == nil {
			requests[id] = map[string]httpstream.Stream{}
		}
		requests[id][headers.Get(corev1.StreamType)] = stream
		if data, problems := requests[id][corev1.StreamTypeData], requests[id][corev1.StreamTypeError]; data != nil && problems != nil {
			go func() {
				<-replied
				p.connect(r.Context(), podPort{r.PathValue("namespace"), r.PathValue("pod"), headers.Get(corev1.PortHeader)}, data, problems)
			}()
		}
		return nil
	})
	if conn != nil {
		defer conn.Close()
		<-conn.CloseChan()
	}
}

func (p *ports) connect(ctx context.Context, to podPort, data, problems httpstream.Stream) {
	defer data.Close()
	defer problems.Close()
	target, listens := p.targets.Load(to)
	if !listens {
		fmt.Fprintf(problems, "error forwarding port %s to pod %s: connection refused", to.port, to.pod)
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", fmt.Sprint(target))
	if err != nil {
		fmt.Fprint(problems, err)
		return
	}
	go func() {
		defer conn.Close()
		_, _ = io.Copy(conn, data)
	}()
	_, _ = io.Copy(data, conn)
}
