package certs

import (
	"crypto/x509"
	"errors"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{NoCRDs: true}) }

// fleet is two replicas under the chart's roles, on a clock that the test moves.
type fleet struct {
	*sandbox.Namespace

	t        *testing.T
	now      time.Time
	replicas []*Keeper
	// known is the bundle of a round ago, as a slow API server would have it.
	known []*x509.Certificate
}

func newFleet(t *testing.T, issue bool) *fleet {
	t.Helper()
	f := &fleet{Namespace: sandbox.Shared(t).Namespace(t), t: t, now: time.Now()}
	hooks, err := f.Sandbox.InstallWebhooks(t.Context(), f.Name)
	f.must(err)
	agent, err := sandbox.NewClient(hooks.Config)
	f.must(err)
	for range 2 {
		f.replicas = append(f.replicas, New(Options{Client: agent, Name: f.Name, Namespace: sandbox.AgentNamespace, Issue: issue, Switched: func(time.Time) {}}))
	}
	return f
}

func (f *fleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fleet) host() string { return f.Name + "-webhook." + sandbox.AgentNamespace + ".svc" }

func (f *fleet) secret() *corev1.Secret {
	secret := &corev1.Secret{}
	secret.Namespace, secret.Name = sandbox.AgentNamespace, f.Name+"-webhook"
	return secret
}

func (f *fleet) store(host string, lifetime time.Duration) {
	f.t.Helper()
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
	f.must(errors.Join(err, client.IgnoreNotFound(f.Sandbox.Client.Delete(f.t.Context(), f.secret()))))
	secret := f.secret()
	secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
	f.must(f.Sandbox.Client.Create(f.t.Context(), secret))
}

func (f *fleet) bundle() []*x509.Certificate {
	f.t.Helper()
	var mutating registration.MutatingWebhookConfiguration
	f.must(f.Sandbox.Client.Get(f.t.Context(), client.ObjectKey{Name: f.Name}, &mutating))
	held, _ := certutil.ParseCertsPEM(mutating.Webhooks[0].ClientConfig.CABundle)
	return held
}

// run lets the replicas take some turns, and fails if one serves a certificate
// that is not trusted. It returns their last error.
func (f *fleet) run(rounds int) (err error) {
	f.t.Helper()
	for range rounds {
		f.now = f.now.Add(checkEvery)
		for _, replica := range f.replicas {
			err = replica.check(f.t.Context(), f.now)
		}
		bundle := f.bundle()
		for _, replica := range f.replicas {
			for _, roots := range [][]*x509.Certificate{f.known, bundle} {
				if served := replica.current.Load(); served != nil {
					_, untrusted := served.Leaf.Verify(x509.VerifyOptions{DNSName: f.host(), Roots: pool(roots)})
					f.must(untrusted)
				}
			}
		}
		f.known = bundle
	}
	return err
}

// propagationDelay returns the one certificate that both replicas come to serve.
func (f *fleet) propagationDelay() *credential {
	f.t.Helper()
	f.must(f.run(4))
	served := f.replicas[0].current.Load()
	if !served.equal(f.replicas[1].current.Load()) {
		f.t.Fatal("the replicas serve different certificates")
	}
	return served
}

func TestReplicasShareACertificateAndRenewItWithoutAnUntrustedMoment(t *testing.T) {
	t.Parallel()
	f := newFleet(t, true)
	f.Eventually("the agent may read its Secret", func() error { return client.IgnoreNotFound(f.readSecret()) })
	last := f.propagationDelay()
	for name, damage := range map[string]func(){
		"near its end":     func() { f.store(f.host(), 24*time.Hour) },
		"for another host": func() { f.store("other", lifetime) },
		"deleted":          func() { f.must(f.Sandbox.Client.Delete(t.Context(), f.secret())) },
	} {
		damage()
		served := f.propagationDelay()
		if served.equal(last) || served.Leaf.NotAfter.Sub(f.now) < lifetime-renewBefore || len(f.bundle()) != 2 {
			t.Fatalf("a certificate that is %s: the next ends at %s, under %d CAs", name, served.Leaf.NotAfter, len(f.bundle()))
		}
		f.now = f.now.Add(overlap)
		if last = f.propagationDelay(); !last.equal(served) || len(f.bundle()) != 1 {
			t.Fatalf("a certificate that is %s: %d CAs remain after the overlap", name, len(f.bundle()))
		}
	}
}

func (f *fleet) readSecret() error {
	return f.replicas[0].Client.Get(f.t.Context(), client.ObjectKeyFromObject(f.secret()), &corev1.Secret{})
}

func TestAnotherIssuersUnusableCertificateIsReportedAndTheLastOneKept(t *testing.T) {
	t.Parallel()
	f := newFleet(t, false)
	f.Eventually("the agent may read its Secret", func() error { return client.IgnoreNotFound(f.readSecret()) })
	if err := f.run(1); err == nil || f.readSecret() == nil {
		t.Fatalf("with no Secret: got %v, and want an error and no Secret made", err)
	}
	f.store(f.host(), 24*time.Hour)
	good := f.propagationDelay()

	f.store("other", 24*time.Hour)
	if _, named := errors.AsType[x509.HostnameError](f.run(4)); !named || !good.equal(f.replicas[0].current.Load()) {
		t.Error("a certificate for another host was not refused")
	}
}
