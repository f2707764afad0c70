package reach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tunnel forwards to a pod of a Service. It listens on no local port, which
// other users of this machine could connect to.
type tunnel struct {
	Cluster

	to endpoint
}

func (t tunnel) dial(ctx context.Context) (net.Conn, error) {
	pod, port, err := t.target(ctx)
	if err != nil {
		return nil, err
	}
	upgraded, err := t.upgrade(pod)
	if err != nil {
		return nil, err
	}
	stream := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, port)
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return upgraded.CreateStream(headers)
	}
	// The kubelet waits for both streams.
	problems, err := stream(corev1.StreamTypeError)
	if err != nil {
		return nil, errors.Join(err, upgraded.Close())
	}
	data, err := stream(corev1.StreamTypeData)
	if err != nil {
		return nil, errors.Join(err, upgraded.Close())
	}
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, problems) }()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, data)
	}()
	go func() {
		defer upgraded.Close()
		_, _ = io.Copy(data, far)
	}()
	return near, nil
}

// upgrade tries a WebSocket first, as kubectl does, since some proxies pass nothing else.
func (t tunnel) upgrade(pod string) (httpstream.Connection, error) {
	server, _, err := rest.DefaultServerUrlFor(t.Config)
	if err != nil {
		return nil, err
	}
	address := server.JoinPath("api/v1/namespaces", t.to.Namespace, "pods", pod, "portforward")
	webSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, t.Config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(t.Config)
	if err != nil {
		return nil, err
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	upgraded, _, err := portforward.NewFallbackDialerForStreaming(webSocket, plain, func(error) bool { return true }).Dial(portforward.PortForwardProtocolV1Name)
	return upgraded, err
}

// target returns a ready pod of the Service, and the port that it serves on.
func (t tunnel) target(ctx context.Context) (name, port string, err error) {
	var service corev1.Service
	if err := t.Reader.Get(ctx, t.to.ObjectKey, &service); err != nil {
		return "", "", err
	}
	if len(service.Spec.Selector) == 0 {
		return "", "", errors.New("it selects no pods")
	}
	target := intstr.Parse(t.to.port)
	if i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == target.IntVal }); i >= 0 {
		target = service.Spec.Ports[i].TargetPort
	} else if service.Spec.ClusterIP != corev1.ClusterIPNone {
		return "", "", fmt.Errorf("it has no port %s", t.to.port)
	}
	var pods corev1.PodList
	if err := t.Reader.List(ctx, &pods, client.InNamespace(t.to.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return "", "", err
	}
	for i := range pods.Items {
		if number, serves := portOf(&pods.Items[i], target); serves && isReady(&pods.Items[i]) {
			return pods.Items[i].Name, strconv.Itoa(int(number)), nil
		}
	}
	return "", "", errors.New("it has no ready pod")
}

func portOf(pod *corev1.Pod, target intstr.IntOrString) (int32, bool) {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range container.Ports {
			if target.Type == intstr.String && port.Name == target.StrVal {
				return port.ContainerPort, true
			}
		}
	}
	return target.IntVal, target.Type == intstr.Int
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
