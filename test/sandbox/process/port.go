package process

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
)

// Below the range that the kernel gives to outgoing connections, which could
// otherwise take a stopped server's port.
const (
	firstPort = 12000
	portCount = 18000
)

var reserved struct {
	sync.Mutex
	sockets []*net.UDPConn
}

// ReserveAddress returns a free loopback TCP address that no other caller, in
// any process, is given while this process lives. The claim is a UDP socket on
// the same port number, which leaves the TCP port free to bind and rebind.
func ReserveAddress() (netip.AddrPort, error) {
	for range 200 {
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), firstPort+rand.N[uint16](portCount))
		claim, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address))
		if err != nil {
			continue
		}
		// Dial, because a child forked meanwhile would keep a trial listener open.
		if taken, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(address)); err == nil {
			_, _ = taken.Close(), claim.Close()
			continue
		}
		reserved.Lock()
		reserved.sockets = append(reserved.sockets, claim)
		reserved.Unlock()
		return address, nil
	}
	return netip.AddrPort{}, errors.New("found no free port on 127.0.0.1")
}
