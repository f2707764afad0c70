package sandbox

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	mastersGroup = "system:masters"
	contextName  = "attune-sandbox"
	tokenSeconds = 30 * 24 * 60 * 60
)

// Identity is one way to call the API server.
type Identity struct {
	// UserName is the name that RBAC and Requests know.
	UserName string
	// Kubeconfig is the path of a self-contained kubeconfig file.
	Kubeconfig string
	// Config has no client-side rate limit.
	Config *rest.Config
}

// User returns an identity with a client certificate. It may do nothing until
// a role is bound to it.
func (s *ControlPlane) User(name string, groups ...string) (Identity, error) {
	certPEM, keyPEM, err := s.authority.issue(pkix.Name{CommonName: name, Organization: groups}, x509.ExtKeyUsageClientAuth)
	if err != nil {
		return Identity{}, err
	}
	return s.identity(name, &clientcmdapi.AuthInfo{ClientCertificateData: certPEM, ClientKeyData: keyPEM})
}

// ServiceAccount returns an identity with a real token, creating the account if needed.
func (s *ControlPlane) ServiceAccount(ctx context.Context, namespace, name string) (Identity, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	if err := s.Client.Create(ctx, account); client.IgnoreAlreadyExists(err) != nil {
		return Identity{}, err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenSeconds))}}
	if err := s.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return Identity{}, err
	}
	return s.identity(fmt.Sprintf("system:serviceaccount:%s:%s", namespace, name), &clientcmdapi.AuthInfo{Token: request.Status.Token})
}

// Can asks the API server whether a user may do something.
func (s *ControlPlane) Can(ctx context.Context, userName string, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: userName, ResourceAttributes: &action}}
	err := s.Client.Create(ctx, review)
	return review.Status.Allowed, err
}

func (s *ControlPlane) identity(name string, credentials *clientcmdapi.AuthInfo) (Identity, error) {
	kubeconfig := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: s.server, CertificateAuthorityData: s.authority.pem}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: credentials},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: name}},
		CurrentContext: contextName,
	}
	path := s.path("kubeconfig-" + rand.String(8))
	if err := clientcmd.WriteToFile(kubeconfig, path); err != nil {
		return Identity{}, err
	}
	config, err := clientcmd.NewDefaultClientConfig(kubeconfig, nil).ClientConfig()
	if err != nil {
		return Identity{}, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return Identity{UserName: name, Kubeconfig: path, Config: config}, nil
}
