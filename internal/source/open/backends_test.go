package open_test

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox/prom"
)

const (
	token        = "planted-bearer-token"
	datadogKeys  = "apiKeySecretRef: {name: datadog, key: api-key}"
	cloudWatchOf = "region: eu-west-1, clusterName: " + backends.Cluster
)

// secrets stands in for the API server's Secrets and ConfigMaps.
type secrets struct {
	client.Reader

	data sync.Map
}

func (s *secrets) put(namespace, name string, data map[string]string) {
	s.data.Store(client.ObjectKey{Namespace: namespace, Name: name}, data)
}

func (s *secrets) Get(_ context.Context, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	stored, _ := s.data.Load(name)
	data, found := stored.(map[string]string)
	if !found {
		return apierrors.NewNotFound(corev1.Resource("secrets"), name.Name)
	}
	switch object := into.(type) {
	case *corev1.ConfigMap:
		object.Data = data
	case *corev1.Secret:
		object.Data = map[string][]byte{}
		for key, value := range data {
			object.Data[key] = []byte(value)
		}
	}
	return nil
}

// configure loads a policy's and the cluster's metricsSource, each the content of a YAML mapping.
func (s *scene) configure(policy, cluster string) {
	s.Helper()
	in := settings.Inputs{
		Policy:          &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "api"}},
		ClusterDefaults: []v1alpha1.AttuneDefaults{{ObjectMeta: metav1.ObjectMeta{Name: "global"}}},
	}
	s.must(yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: api}, metricsSource: {"+policy+"}}"), &in.Policy.Spec))
	s.must(yaml.UnmarshalStrict([]byte("{metricsSource: {"+cluster+"}}"), &in.ClusterDefaults[0].Spec))
	var err error
	s.settings, err = settings.Resolve(in)
	s.must(err)
	s.options.Cluster = &s.secrets
	if s.options.Now == nil {
		s.options.Now = func() time.Time { return now }
	}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// reach makes a host name lead to a server, and trusts its certificate.
func (s *scene) reach(host string, server *backends.Server) *backends.Server {
	s.options.Guard, s.options.Agent.CAFile = server.As(host), server.CAFile
	return server
}

func (s *scene) onDatadog() *backends.Server {
	s.standIn = s.reach("api.datadoghq.com", backends.NewDatadog(s))
	s.secrets.put(s.namespace, "datadog", map[string]string{"api-key": backends.DatadogAPIKey + "\n", "app-key": " " + backends.DatadogAppKey})
	s.configure("datadog: {"+datadogKeys+"}", "")
	return s.standIn
}

func (s *scene) onCloudWatch() *backends.CloudWatch {
	server := backends.NewCloudWatch(s)
	s.standIn = s.reach("monitoring.eu-west-1.amazonaws.com", server.Server)
	s.configure("", "cloudwatch: {"+cloudWatchOf+"}")
	server.Now = s.options.Now
	return server
}

// behindToken uses a tenant's own token and authority.
func (s *scene) behindToken() *backends.Server {
	front := backends.Front(s, s.server.URL, backends.Bearer(token))
	authority, err := os.ReadFile(front.CAFile)
	s.must(err)
	s.options.Guard = front.As("thanos.example.com")
	s.secrets.put(s.namespace, "reader", map[string]string{"token": token + "\r\n"})
	s.secrets.put(s.namespace, "ca", map[string]string{"ca.crt": string(authority)})
	s.configure("prometheus: {address: 'https://thanos.example.com', bearerTokenSecret: {name: reader, key: token}, "+
		"tls: {caConfigMap: {name: ca, key: ca.crt}}}", "")
	return front
}

func (s *scene) behindSigV4() *backends.Server {
	const host, workspace = "aps-workspaces.eu-west-1.amazonaws.com", "/workspaces/ws-1"
	front := s.reach(host, backends.Front(s, s.server.URL, func(r *http.Request) int {
		status := backends.SignedBy(backends.Assumed)(r)
		r.URL.Path = strings.TrimPrefix(r.URL.Path, workspace)
		return status
	}))
	s.configure("", "prometheus: {address: 'https://"+host+workspace+"', queryParameters: {note: 'a b+c'}, sigv4: {region: eu-west-1, roleArn: '"+backends.Role+"'}}")
	return front
}

func (s *scene) onVictoriaMetrics() *scene {
	s.server = prom.New(s, prom.Options{VictoriaMetrics: true})
	s.settings.Metrics.Prometheus.Address = s.server.URL
	return s
}

// authenticated lists every way of reading usage that takes credentials.
var authenticated = map[string]func(*scene) *backends.Server{
	"token":      (*scene).behindToken,
	"SigV4":      (*scene).behindSigV4,
	"Datadog":    (*scene).onDatadog,
	"CloudWatch": func(s *scene) *backends.Server { return s.onCloudWatch().Server },
}

// planted starts every credential in these tests.
const planted = "planted-"
