package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	lifetime = 365 * 24 * time.Hour
	// renewBefore leaves a third of the lifetime to notice a renewal that fails.
	renewBefore  = lifetime / 3
	authorityKey = "ca.crt"
)

// credential is a serving certificate with the CAs that vouch for it.
type credential struct {
	tls.Certificate

	authorities []*x509.Certificate
}

func (c *credential) equal(other *credential) bool { return other != nil && c.Leaf.Equal(other.Leaf) }

// obtain returns the Secret's certificate, after replacing one that is missing,
// unusable or near its end.
func (k *Keeper) obtain(ctx context.Context, configurations []configuration, now time.Time) (*credential, error) {
	key, secret := client.ObjectKey{Namespace: k.Namespace, Name: k.Name + "-webhook"}, &corev1.Secret{}
	readErr := k.Client.Get(ctx, key, secret)
	if client.IgnoreNotFound(readErr) != nil || readErr != nil && !k.Issue {
		return nil, fmt.Errorf("read Secret %s: %w", key, readErr)
	}
	hosts := hostsOf(configurations)
	stored, err := parse(secret, hosts, now)
	switch {
	case err == nil && (!k.Issue || stored.Leaf.NotAfter.Sub(now) > renewBefore):
		return stored, nil
	case !k.Issue:
		return nil, fmt.Errorf("the certificate in Secret %s cannot serve %v: %w", key, hosts, err)
	}
	if secret.Data, err = issue(hosts); err != nil {
		return nil, err
	}
	if readErr == nil {
		err = k.Client.Update(ctx, secret)
	} else {
		secret.Namespace, secret.Name, secret.Type = key.Namespace, key.Name, corev1.SecretTypeTLS
		// An uninstall then takes the Secret with it.
		if err = controllerutil.SetOwnerReference(configurations[0].object, secret, k.Client.Scheme()); err == nil {
			err = k.Client.Create(ctx, secret)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("write Secret %s: %w", key, err)
	}
	return parse(secret, hosts, now)
}

// issue makes a certificate under a CA of its own, whose key is thrown away.
func issue(hosts []string) (map[string][]byte, error) {
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{
		Host: hosts[0], AlternateDNS: hosts[1:], MaxAge: lifetime,
	})
	if err != nil {
		return nil, fmt.Errorf("issue a certificate: %w", err)
	}
	return map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}, nil
}

// parse checks a certificate as the API server will. Without ca.crt, the chain's
// last certificate is the CA.
func parse(secret *corev1.Secret, hosts []string, now time.Time) (*credential, error) {
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	chain, err := certutil.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return nil, err
	}
	authorities := chain[len(chain)-1:]
	if given := secret.Data[authorityKey]; len(given) > 0 {
		if authorities, err = certutil.ParseCertsPEM(given); err != nil {
			return nil, fmt.Errorf("%s: %w", authorityKey, err)
		}
	}
	for _, host := range hosts {
		options := x509.VerifyOptions{DNSName: host, Roots: pool(authorities), Intermediates: pool(chain[1:]), CurrentTime: now}
		if _, err := pair.Leaf.Verify(options); err != nil {
			return nil, err
		}
	}
	return &credential{Certificate: pair, authorities: authorities}, nil
}

func pool(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

// lostRace is true when another replica wrote first.
func lostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
