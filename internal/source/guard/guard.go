// Package guard keeps an address that a policy names from reaching the agent's
// own host or a cloud's metadata service.
package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Resolver looks up host names. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Guard decides which addresses may be dialled. The zero value blocks
// loopback and uses the system's resolver, dialer and proxy settings.
type Guard struct {
	AllowLoopback bool
	// BlockPrivate also blocks private networks, for services that are
	// expected to be public.
	BlockPrivate bool
	// Local holds the networks that count as private although their addresses are public.
	Local []netip.Prefix
	// InCluster, if set, reports whether a public address is a pod's or a Service's, and so counts as private.
	InCluster func(context.Context, netip.Addr) (bool, error)
	// Except, if set, lets a name lead to a private address all the same.
	Except func(context.Context, netip.Addr) bool

	Resolver Resolver
	Dial     func(ctx context.Context, network, address string) (net.Conn, error)
	Proxy    func(*http.Request) (*url.URL, error)
}

// Class is a kind of address that the guard blocks.
type Class string

// The classes.
const (
	Loopback  Class = "loopback"
	LinkLocal Class = "link-local"
	Metadata  Class = "cloud metadata"
	Private   Class = "private"
	Reserved  Class = "reserved"
)

// BlockedError says that no connection was opened, and why.
type BlockedError struct{ Class Class }

func (e *BlockedError) Error() string { return "SSRF blocked: a " + string(e.Class) + " address" }

var (
	metadataAddresses = []netip.Addr{
		netip.MustParseAddr("169.254.169.254"), // most clouds
		netip.MustParseAddr("100.100.100.200"), // Alibaba
		netip.MustParseAddr("192.0.0.192"),     // Oracle
		netip.MustParseAddr("168.63.129.16"),   // Azure's host agent
		netip.MustParseAddr("fd00:ec2::254"),   // AWS
		netip.MustParseAddr("fd00:ec2::23"),    // EKS Pod Identity
		netip.MustParseAddr("fd20:ce::254"),    // Google
	}
	metadataNames = []string{"metadata.google.internal", "metadata.goog", "instance-data.ec2.internal"}

	// Clusters take their addresses from these too.
	alsoPrivate = []netip.Prefix{
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("34.118.224.0/20"), // GKE's Services
	}

	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
	compatible  = netip.MustParsePrefix("::/96")
	sixToFour   = netip.MustParsePrefix("2002::/16")

	// Some resolvers and proxies read 127.1, 0x7f000001 or 2130706433 as an address.
	numericHost = regexp.MustCompile(`^((0x[0-9a-f]*|[0-9]+)\.){0,3}(0x[0-9a-f]*|[0-9]+)$`)
)

// Check returns a *BlockedError if the address may not be dialled.
func (g Guard) Check(address netip.Addr) error {
	address = innermost(address)
	switch {
	case slices.Contains(metadataAddresses, address):
		return &BlockedError{Metadata}
	case address.IsLoopback() || address.IsUnspecified():
		return g.loopback()
	case address.IsLinkLocalUnicast():
		return &BlockedError{LinkLocal}
	case !address.IsGlobalUnicast() || thisNetwork.Contains(address):
		return &BlockedError{Reserved}
	case g.BlockPrivate && (address.IsPrivate() || within(alsoPrivate, address) || within(g.Local, address)):
		return &BlockedError{Private}
	}
	return nil
}

// checkLive is Check, with what the cluster says of the address.
func (g Guard) checkLive(ctx context.Context, address netip.Addr) error {
	address = innermost(address)
	if err := g.Check(address); err != nil || !g.BlockPrivate || g.InCluster == nil || !address.IsGlobalUnicast() {
		return err
	}
	inside, err := g.InCluster(ctx, address)
	if inside {
		return &BlockedError{Private}
	}
	return err
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// LocalNetworks returns the network around each IPv6 address of a host's interfaces.
// Pods often have public ones, all from the one block that a site is given.
func LocalNetworks(own []net.Addr) (networks []netip.Prefix) {
	const siteBits = 56
	for _, address := range own {
		if assigned, err := netip.ParsePrefix(address.String()); err == nil && assigned.Addr().Is6() {
			networks = append(networks, netip.PrefixFrom(assigned.Addr(), siteBits).Masked())
		}
	}
	return networks
}

func (g Guard) loopback() error {
	if g.AllowLoopback {
		return nil
	}
	return &BlockedError{Loopback}
}

// innermost unwraps the IPv6 forms that carry an IPv4 address.
func innermost(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	raw := address.As16()
	switch {
	case address.IsLoopback() || address.IsUnspecified():
		return address
	case nat64.Contains(address) || compatible.Contains(address):
		return netip.AddrFrom4([4]byte(raw[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(raw[2:6]))
	}
	return address
}

// asDialled writes a host as net/http gives it to a proxy: ASCII as it is, and
// wide digits and dots as plain ones.
func asDialled(host string) string {
	if plain, err := idna.Lookup.ToASCII(host); err == nil && utf8.RuneCountInString(host) < len(host) {
		return plain
	}
	return host
}

// CheckHost judges a host by its name alone, with no look-up. A host that
// passes is still checked at each connection.
func (g Guard) CheckHost(host string) error {
	host = asDialled(host)
	if address, err := netip.ParseAddr(host); err == nil {
		return g.Check(address)
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	switch {
	case name == "localhost" || strings.HasSuffix(name, ".localhost"):
		return g.loopback()
	case slices.Contains(metadataNames, name):
		return &BlockedError{Metadata}
	case numericHost.MatchString(name):
		return &BlockedError{Reserved}
	}
	return nil
}

// resolve returns a host's addresses, unless any one of them is blocked.
func (g Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	host = asDialled(host)
	if err := g.CheckHost(host); err != nil {
		return nil, err
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, g.checkLive(ctx, address)
	}
	resolver := g.Resolver
	if resolver == nil {
		resolver = net.DefaultResolver
	}
	addresses, err := resolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addresses) == 0 {
		return nil, &net.DNSError{Err: "no addresses", Name: host, IsNotFound: true}
	}
	for _, address := range addresses {
		judge := g
		judge.BlockPrivate = g.BlockPrivate && (g.Except == nil || !g.Except(ctx, address.Unmap()))
		if err := judge.checkLive(ctx, address); err != nil {
			return nil, err
		}
	}
	return addresses, nil
}

// DialContext resolves the host once and dials the very addresses it checked,
// so a name that changes its answer in between gains nothing.
func (g Guard) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, address := range addresses {
		conn, err := g.dial(ctx, network, net.JoinHostPort(address.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

func (g Guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if g.Dial != nil {
		return g.Dial(ctx, network, address)
	}
	dialer := net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}
	return dialer.DialContext(ctx, network, address)
}
