package forge_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestEndpointAddresses(t *testing.T) {
	for _, tc := range []struct {
		provider  v1alpha1.Provider
		url, want string
	}{
		{"github", "", "https://api.github.com"},
		{"github", "https://github.com/", "https://api.github.com"},
		{"github", "https://git.example.com", "https://git.example.com/api/v3"},
		{"github", "https://api.acme.ghe.com", "https://api.acme.ghe.com"},
		{"gitlab", "", "https://gitlab.com/api/v4"},
		{"gitlab", "https://example.com/git/api/v4/", "https://example.com/git/api/v4"},
		{"gitea", "https://10.0.0.1:3000", "https://10.0.0.1:3000/api/v1"},
	} {
		endpoint, err := forge.NewEndpoint(&settings.PullRequest{Provider: tc.provider, APIURL: tc.url, AllowPrivateEndpoints: true}, guard.Guard{})
		if err != nil || endpoint.URL.String() != tc.want {
			t.Errorf("%+v gave %+v, %v", tc, endpoint, err)
		}
	}
}

func wantBlocked(t *testing.T, what string, err error, problem string) {
	t.Helper()
	if got, ok := errors.AsType[*forge.Error](err); !ok || !got.Blocked || got.Problem != problem || strings.Contains(got.Error(), "hunter2") {
		t.Errorf("%s gave %v", what, err)
	}
}

func TestEndpointRefusesBySpelling(t *testing.T) {
	for address, allowPrivate := range map[string]bool{
		"http://git.example.com": true, "git.example.com": true, "https://me:hunter2@git.example.com": true, "https://localhost": true,
		"https://127.0.0.1": true, "https://[fe80::1]": true, "https://169.254.169.254": true, "https://10.0.0.1": false, "https://[fd00::1]": false,
	} {
		_, err := forge.NewEndpoint(&settings.PullRequest{Provider: "gitea", APIURL: address, AllowPrivateEndpoints: allowPrivate}, guard.Guard{})
		wantBlocked(t, address, err, "apiUrl is not an allowed HTTPS host")
	}
}

type resolvesTo string

func (r resolvesTo) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr(string(r))}, nil
}

// The resolver and the dialer are stand-ins, so nothing leaves the process.
func TestEndpointRefusesWhatANameResolvesTo(t *testing.T) {
	for address, allowPrivate := range map[resolvesTo]bool{"127.0.0.1": true, "169.254.0.1": true, "192.168.0.1": false} {
		endpoint, err := forge.NewEndpoint(&settings.PullRequest{Provider: "gitea", APIURL: "https://git.example.com", AllowPrivateEndpoints: allowPrivate}, guard.Guard{
			Resolver: address,
			Proxy:    func(*http.Request) (*url.URL, error) { return nil, nil }, //nolint:nilnil // no proxy
			Dial:     func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("dialled") },
		})
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, endpoint.URL.String(), nil)
		_, err = endpoint.Client(nil, time.Now).Do(request) //nolint:bodyclose // there is no response
		wantBlocked(t, string(address), err, "GitOps API URL resolved to a disallowed address")
	}
}
