package credential

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/usage"
)

func unusable(problem, fix string, detail error) *usage.Error {
	return &usage.Error{Cause: usage.CauseCredentials, Problem: problem, Fix: fix, Detail: detail}
}

func get(ctx context.Context, reader client.Reader, kind string, name client.ObjectKey, into client.Object) error {
	reading := fmt.Sprintf("reading %s %s: ", kind, name)
	if reader == nil {
		return unusable(reading+"there is no cluster to read it from", "run this against the live cluster", nil)
	}
	switch err := reader.Get(ctx, name, into); {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err):
		return unusable(reading+"not found", "create it in that namespace, or correct the name", err)
	case apierrors.IsForbidden(err) && kind == "secret":
		return unusable(reading+"forbidden", "grant get on it, as the chart's rbac.secretNamespaces does for the agent", err)
	case apierrors.IsForbidden(err):
		return unusable(reading+"forbidden", "grant get on it to whoever reads it", err)
	default:
		return unusable(reading+"the API server did not answer", "check the API server's health", err)
	}
}

// Secret is one Secret's data.
type Secret struct {
	name client.ObjectKey
	data map[string][]byte
}

// ReadSecret gets one Secret by name. The reader must not be a cache, which
// would list and watch them all.
func ReadSecret(ctx context.Context, reader client.Reader, name client.ObjectKey) (Secret, error) {
	var secret corev1.Secret
	err := get(ctx, reader, "secret", name, &secret)
	return Secret{name, secret.Data}, err
}

// Token returns a key's value, trimmed.
func (s Secret) Token(key string) (string, error) {
	raw, present := s.data[key]
	token := Trim(raw)
	reading := fmt.Sprintf("reading secret %s: ", s.name)
	switch {
	case !present:
		return "", unusable(fmt.Sprintf("%sit has no key %q", reading, key), "add that key, or name one that it has", nil)
	case token == "":
		return "", unusable(fmt.Sprintf("%skey %q is empty", reading, key), "fill it", nil)
	case strings.ContainsFunc(token, unicode.IsControl):
		return "", unusable(fmt.Sprintf("%skey %q has a line break or control character inside", reading, key), "store the value on one line", nil)
	}
	return token, nil
}

// Trim removes the byte order mark and the space that files and YAML leave around a credential.
func Trim(raw []byte) string {
	const byteOrderMark = "\ufeff"
	return strings.TrimSpace(strings.TrimPrefix(string(raw), byteOrderMark))
}

// ReadConfigMap returns one key of a ConfigMap.
func ReadConfigMap(ctx context.Context, reader client.Reader, name client.ObjectKey, key string) (string, error) {
	var configMap corev1.ConfigMap
	if err := get(ctx, reader, "configmap", name, &configMap); err != nil {
		return "", err
	}
	if value := Trim(append([]byte(configMap.Data[key]), configMap.BinaryData[key]...)); value != "" {
		return value, nil
	}
	return "", unusable(fmt.Sprintf("reading configmap %s: key %q is missing or empty", name, key), "fill it, or name another key", nil)
}

// ReadFile returns a mounted token or certificate.
func ReadFile(path string) (string, error) {
	raw, err := os.ReadFile(path) //nolint:gosec // The administrator names it.
	if value := Trim(raw); err == nil && value != "" {
		return value, nil
	}
	return "", unusable("the agent's file "+path+" is missing or empty", "mount it into the agent's pod", err)
}

const (
	// tokenLife is the least that the API server grants.
	tokenLife = 10 * time.Minute
	// TokenRefresh is how long a token from RequestToken is used.
	TokenRefresh = tokenLife / 2
)

// RequestToken asks for a short-lived token of a ServiceAccount.
func RequestToken(ctx context.Context, cluster client.SubResourceClientConstructor, account client.ObjectKey) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLife / time.Second))}}
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: account.Namespace, Name: account.Name}}
	if err := cluster.SubResource("token").Create(ctx, owner, request); err != nil {
		return "", unusable("cannot get a token for ServiceAccount "+account.String(),
			"check that it exists, and that the agent may create serviceaccounts/token for it", err)
	}
	return request.Status.Token, nil
}
