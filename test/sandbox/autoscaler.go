package sandbox

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
)

// ScaleInWindow is the autoscaler's stabilization window. It reads ten times a second.
const ScaleInWindow = 8 * time.Second

// Autoscaler is the real HorizontalPodAutoscaler controller, for one namespace.
// Its metrics API is simulated: the running pods share one CPU load evenly.
type Autoscaler struct {
	// Load is a workload's whole CPU usage, in millicores.
	Load atomic.Int64

	namespace *Namespace
}

// Autoscale starts an Autoscaler that ends with the test.
func (n *Namespace) Autoscale(millicores int64) *Autoscaler {
	n.t.Helper()
	a := &Autoscaler{namespace: n}
	a.Load.Store(millicores)
	if err := a.start(); err != nil {
		n.t.Fatalf("start the autoscaler: %v", err)
	}
	return a
}

func (a *Autoscaler) start() error {
	n, token := a.namespace, rand.Text()
	front, err := a.front(token)
	if err != nil {
		return err
	}
	server := httptest.NewTLSServer(front)
	n.t.Cleanup(server.Close)
	kubeconfig := n.Sandbox.path(n.Name + "-autoscaler.kubeconfig")
	if err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"own": {Server: server.URL, CertificateAuthorityData: certificatePEM(server.Certificate().Raw)}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"own": {Token: token}},
		Contexts:  map[string]*clientcmdapi.Context{"own": {Cluster: "own", AuthInfo: "own"}}, CurrentContext: "own",
	}, kubeconfig); err != nil {
		return err
	}
	path, err := programs.Path(n.t.Context(), programs.ControllerManager)
	if err != nil {
		return err
	}
	const hpa = "--horizontal-pod-autoscaler-"
	cmd := exec.Command(path, "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000",
		"--controllers=horizontal-pod-autoscaler-controller", hpa+"sync-period=100ms", hpa+"downscale-stabilization="+ScaleInWindow.String(),
		hpa+"cpu-initialization-period=0s", hpa+"initial-readiness-delay=0s")
	cmd.Env = []string{}
	manager, err := process.Start(cmd, n.Sandbox.path(n.Name+"-autoscaler.log"))
	if err == nil {
		n.t.Cleanup(manager.Kill)
	}
	return err
}

// front stands before the API server. It adds the metrics API, and hides other namespaces'
// HPAs and pods, so that tests can share a cluster.
func (a *Autoscaler) front(token string) (http.Handler, error) {
	s, namespace := a.namespace.Sandbox, a.namespace.Name
	transport, err := rest.TransportFor(s.Config)
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(s.server)
	if err != nil {
		return nil, err
	}
	confined := map[string]string{
		"/api/v1/pods": "/api/v1/namespaces/" + namespace + "/pods",
		"/apis/autoscaling/v2/horizontalpodautoscalers": "/apis/autoscaling/v2/namespaces/" + namespace + "/horizontalpodautoscalers",
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/metrics.k8s.io/{version}/namespaces/"+namespace+"/pods", a.serveMetrics)
	mux.Handle("/", relay.Whole(&httputil.ReverseProxy{Transport: transport, FlushInterval: -1, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Header.Del("Authorization")
		r.Out.URL.Path = cmp.Or(confined[r.In.URL.Path], r.In.URL.Path)
	}}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "only the autoscaler may call", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}), nil
}

type podMetrics struct {
	Metadata   metav1.ObjectMeta  `json:"metadata"`
	Timestamp  metav1.Time        `json:"timestamp"`
	Window     metav1.Duration    `json:"window"`
	Containers []containerMetrics `json:"containers"`
}

type containerMetrics struct {
	Name  string              `json:"name"`
	Usage corev1.ResourceList `json:"usage"`
}

// serveMetrics gives each pod's share to its first container.
func (a *Autoscaler) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var pods corev1.PodList
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err == nil {
		err = a.namespace.Sandbox.Client.List(r.Context(), &pods, client.InNamespace(a.namespace.Name), client.MatchingLabelsSelector{Selector: selector})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	running := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})
	list := struct {
		metav1.TypeMeta

		Items []podMetrics `json:"items"`
	}{TypeMeta: metav1.TypeMeta{APIVersion: "metrics.k8s.io/" + r.PathValue("version"), Kind: "PodMetricsList"}}
	for i := range running {
		usage := corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(a.Load.Load()/int64(len(running)), resource.DecimalSI)}
		list.Items = append(list.Items, podMetrics{
			Metadata: metav1.ObjectMeta{Namespace: running[i].Namespace, Name: running[i].Name, Labels: running[i].Labels}, Timestamp: metav1.Now(),
			Containers: []containerMetrics{{Name: running[i].Spec.Containers[0].Name, Usage: usage}},
		})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(list) //nolint:errchkjson // the controller reports a broken answer
}
