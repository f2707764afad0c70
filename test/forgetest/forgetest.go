// Package forgetest gives tests a repository on each forge: a real Gitea, and
// local servers that speak GitHub's and GitLab's protocols.
package forgetest

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/forge/clients"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Providers lists the forges.
var Providers = []v1alpha1.Provider{v1alpha1.ProviderGitHub, v1alpha1.ProviderGitLab, v1alpha1.ProviderGitea}

// Files holds contents by path.
type Files map[string]string

// Person does what people do in a repository, without the client under test.
type Person interface {
	// Commit adds a commit to a branch that exists.
	Commit(branch string, files Files)
	// Amend changes files in a branch's last commit, and keeps its message.
	Amend(branch string, files Files)
	// Checkout returns all of a branch's files.
	Checkout(branch string) Files
	// Merge squashes a request into main, and keeps its branch.
	Merge(number int64)
	Close(number int64)
	DeleteBranch(branch string)
}

// Repository is a repository whose main branch has some files, behind HTTPS.
type Repository struct {
	Person
	// Settings has the provider, repository, address and base branch.
	Settings settings.PullRequest
	Token    string
	// Certificate is the server's own, to be trusted.
	Certificate *x509.Certificate

	mu        sync.Mutex
	intercept Interceptor
}

// Interceptor stands between the client and the forge.
type Interceptor func(w http.ResponseWriter, r *http.Request, forge http.Handler)

// Intercept sets the interceptor, or with nil removes it.
func (r *Repository) Intercept(intercept Interceptor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = intercept
}

// New makes a repository for one test.
func New(t testing.TB, provider v1alpha1.Provider, files Files) *Repository {
	t.Helper()
	r := &Repository{Settings: settings.PullRequest{Provider: provider, BaseBranch: "main"}, Token: fakeToken}
	var handler http.Handler
	switch provider {
	case v1alpha1.ProviderGitHub:
		s := newStore(t, files)
		r.Person, r.Settings.Repository, handler = s, gitHubRepository, s.gitHub()
	case v1alpha1.ProviderGitLab:
		s := newStore(t, files)
		r.Person, r.Settings.Repository, handler = s, gitLabProject, s.gitLab()
	case v1alpha1.ProviderGitea:
		g := newGiteaRepository(t, files)
		r.Person, r.Settings.Repository, r.Token, handler = g, g.name, g.server.token, g.server.proxy
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		intercept := r.intercept
		r.mu.Unlock()
		if intercept == nil {
			handler.ServeHTTP(w, request)
		} else {
			intercept(w, request, handler)
		}
	}))
	t.Cleanup(server.Close)
	r.Settings.APIURL, r.Certificate = server.URL, server.Certificate()
	return r
}

// TLS trusts the repository's server.
func (r *Repository) TLS() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(r.Certificate)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

// Client returns Attune's client for the repository.
func (r *Repository) Client(t testing.TB) forge.Forge {
	t.Helper()
	endpoint, err := forge.NewEndpoint(&r.Settings, guard.Guard{AllowLoopback: true})
	if err != nil {
		t.Fatal(err)
	}
	client, err := clients.New(clients.Options{
		Provider: r.Settings.Provider, Endpoint: endpoint, HTTP: endpoint.Client(r.TLS(), time.Now), Repository: r.Settings.Repository, Token: r.Token,
	})
	if err != nil {
		t.Fatal(err)
	}
	return client
}
