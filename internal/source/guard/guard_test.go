package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
)

// network answers look-ups from a table, and connects every dial to the test's
// own server, so no test reaches the address that it names.
type network struct {
	mu     sync.Mutex
	names  map[string][]string
	server *httptest.Server
	dialed []string
}

func newNetwork(t *testing.T, handler http.HandlerFunc, names map[string][]string) *network {
	t.Helper()
	n := &network{names: names, server: httptest.NewServer(handler)}
	t.Cleanup(n.server.Close)
	return n
}

func (n *network) LookupNetIP(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, text := range n.names[host] {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	if addresses == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return addresses, nil
}

func (n *network) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dialed = append(n.dialed, address)
	return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
}

// get returns the class that was refused, or "" if the request went through.
func (n *network) get(t *testing.T, g Guard, proxy *url.URL, address string) Class {
	t.Helper()
	g.Resolver, g.Dial, g.Proxy = n, n.dial, http.ProxyURL(proxy)
	client := http.Client{Transport: g.Transport(nil)}
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody)
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Do(request)
	if refused, ok := errors.AsType[*BlockedError](err); ok {
		return refused.Class
	}
	if err != nil {
		t.Fatalf("%s: %v", address, err)
	}
	_ = response.Body.Close()
	return ""
}

func answerOK(http.ResponseWriter, *http.Request) {}

func TestRefusedHostsAreNeverDialled(t *testing.T) {
	names := map[string][]string{
		"inward.test": {"127.0.0.1"}, "mapped.test": {"::ffff:169.254.169.254"}, "mixed.test": {"10.0.0.1", "169.254.169.254"},
	}
	for host, want := range map[string]Class{
		"127.0.0.1": Loopback, "127.8.9.1": Loopback, "[::1]": Loopback, "0.0.0.0": Loopback, "[::]": Loopback,
		"localhost": Loopback, "LocalHost.": Loopback, "app.localhost": Loopback, "inward.test": Loopback,
		"[::ffff:127.0.0.1]": Loopback, "[::127.0.0.1]": Loopback, "[2002:7f00:1::]": Loopback,
		"169.254.169.254": Metadata, "[::ffff:a9fe:a9fe]": Metadata, "[64:ff9b::a9fe:a9fe]": Metadata, "[fd00:ec2::254]": Metadata,
		"100.100.100.200": Metadata, "metadata.google.internal": Metadata, "mapped.test": Metadata, "mixed.test": Metadata,
		"169.254.170.2": LinkLocal, "[fe80::1%25eth0]": LinkLocal,
		"2130706433": Reserved, "0x7f.1": Reserved, "0177.0.0.1": Reserved, "224.0.0.1": Reserved, "0.1.2.3": Reserved,
		"１２７.0.0.1": Loopback, "127。0。0。1": Loopback, "ｌocalhost": Loopback, "ｉnward.test": Loopback,
	} {
		for _, proxy := range []*url.URL{nil, {Scheme: "http", Host: "proxy.test:3128"}} {
			n := newNetwork(t, answerOK, names)
			if got := n.get(t, Guard{}, proxy, "http://"+host+":9090"); got != want || len(n.dialed) > 0 {
				t.Errorf("%s with proxy %v: refused as %q after dialling %v, want %q and no dial", host, proxy, got, n.dialed, want)
			}
		}
	}
}

func TestTheAddressThatWasCheckedIsTheOneDialled(t *testing.T) {
	n := newNetwork(t, answerOK, map[string][]string{"prometheus.test": {"10.96.0.7"}})
	if got := n.get(t, Guard{}, nil, "http://prometheus.test:9090"); got != "" {
		t.Fatalf("refused as %s", got)
	}
	n.names["prometheus.test"] = []string{"169.254.169.254"}
	if got := n.get(t, Guard{}, nil, "http://prometheus.test:9090"); got != Metadata || !slices.Equal(n.dialed, []string{"10.96.0.7:9090"}) {
		t.Errorf("after the name moved: refused as %q, dialled %v", got, n.dialed)
	}
}

func TestARedirectIsGuardedToo(t *testing.T) {
	n := newNetwork(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://169.254.169.254/", http.StatusTemporaryRedirect)
	}, nil)
	if got := n.get(t, Guard{}, nil, "http://10.0.0.1"); got != Metadata || len(n.dialed) != 1 {
		t.Errorf("refused as %q, dialled %v", got, n.dialed)
	}
}

func TestAProxyOnLoopbackServesNamesThatOnlyItCanResolve(t *testing.T) {
	n := newNetwork(t, answerOK, nil)
	proxy := &url.URL{Scheme: "http", Host: "127.0.0.1:3128"}
	if got := n.get(t, Guard{}, proxy, "http://outside.test"); got != "" || !slices.Equal(n.dialed, []string{proxy.Host}) {
		t.Errorf("refused as %q, dialled %v", got, n.dialed)
	}
}

func TestOptionsChangeOnlyTheirOwnClass(t *testing.T) {
	for _, test := range []struct {
		guard Guard
		host  string
		want  Class
	}{
		{Guard{AllowLoopback: true}, "127.0.0.1", ""},
		{Guard{AllowLoopback: true}, "169.254.169.254", Metadata},
		{Guard{}, "[fd12::1]", ""},
		{Guard{BlockPrivate: true}, "[fd12::1]", Private},
		{Guard{BlockPrivate: true}, "100.64.0.1", Private},
		{Guard{BlockPrivate: true}, "203.0.113.9", ""},
	} {
		if got := newNetwork(t, answerOK, nil).get(t, test.guard, nil, "http://"+test.host); got != test.want {
			t.Errorf("%+v, %s: got %q, want %q", test.guard, test.host, got, test.want)
		}
	}
}

func FuzzCaseAndAFinalDotNeverGetAHostPastTheGuard(f *testing.F) {
	for _, host := range []string{"prometheus.monitoring", "localhost", "a.localhost", "0x7f.1", "::ffff:127.0.0.1", "１２７。０。０。１", "127.0.0.1"} {
		f.Add(host)
	}
	f.Fuzz(func(t *testing.T, host string) {
		if (Guard{}).CheckHost(host) == nil {
			return
		}
		spellings := []string{strings.Map(upperASCII, host)}
		if dialled := asDialled(host); !strings.HasSuffix(dialled, ".") && !strings.Contains(dialled, ":") {
			spellings = append(spellings, host+".")
		}
		for _, spelling := range spellings {
			if (Guard{}).CheckHost(spelling) == nil {
				t.Errorf("%q is refused, but %q passes", host, spelling)
			}
		}
	})
}

func upperASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToUpper(r)
}

func TestAPublicAddressOfTheClusterCountsAsPrivate(t *testing.T) {
	n := newNetwork(t, func(http.ResponseWriter, *http.Request) {}, map[string][]string{"pod.test": {"203.0.113.7"}, "store.test": {"203.0.113.8"}})
	g := Guard{BlockPrivate: true, InCluster: func(_ context.Context, a netip.Addr) (bool, error) { return a.String() == "203.0.113.7", nil }}
	for host, want := range map[string]Class{"pod.test": Private, "203.0.113.7": Private, "[::ffff:203.0.113.7]": Private, "store.test": ""} {
		if got := n.get(t, g, nil, "http://"+host); got != want {
			t.Errorf("%s: got %q", host, got)
		}
	}
	if g.BlockPrivate = false; n.get(t, g, nil, "http://pod.test") != "" {
		t.Error("an administrator's address is blocked")
	}
}
