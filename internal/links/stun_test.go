package links

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/pion/stun/v4"

	"github.com/orrery/orrery/transport"
)

// mapped reads an answer with another implementation of STUN.
func mapped(t *testing.T, request *stun.Message, answer []byte) string {
	t.Helper()
	var m stun.Message
	var address stun.XORMappedAddress
	if err := stun.Decode(answer, &m); err != nil || m.Type != stun.BindingSuccess || m.TransactionID != request.TransactionID {
		t.Fatalf("the answer to %v is %v: %v", request, &m, err)
	}
	if err := address.GetFrom(&m); err != nil || len(m.Attributes) != 1 {
		t.Fatalf("the answer holds %v: %v", m.Attributes, err)
	}
	return address.String()
}

func TestTheUDPPortAnswersOnlyBindingRequests(t *testing.T) {
	l, err := Listen(Options{Addr: "127.0.0.1:0", Accept: func(transport.Link, net.Addr) {}})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	conn, err := (&net.Dialer{}).DialContext(context.Background(), "udp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	build := func(kind stun.MessageType) *stun.Message {
		return stun.MustBuild(stun.TransactionID, kind, stun.Fingerprint)
	}
	request, noCookie := build(stun.BindingRequest), build(stun.BindingRequest).Raw
	noCookie[4]++
	for _, packet := range [][]byte{
		build(stun.BindingSuccess).Raw, build(stun.NewType(stun.MethodAllocate, stun.ClassRequest)).Raw,
		build(stun.BindingRequest).Raw[:stunHeader], noCookie, {0, 1}, request.Raw,
	} {
		if _, err := conn.Write(packet); err != nil {
			t.Fatal(err)
		}
	}
	answer := make([]byte, 1500)
	_ = conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	n, err := conn.Read(answer)
	if err != nil {
		t.Fatal(err)
	}
	if got := mapped(t, request, answer[:n]); got != conn.LocalAddr().String() || n != 32 {
		t.Errorf("%d bytes say %s, want 32 that say %s", n, got, conn.LocalAddr())
	}
}

func TestBindingsOfEachFamily(t *testing.T) {
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest)
	for from, want := range map[string]string{"[2001:db8::7]:4000": "[2001:db8::7]:4000", "[::ffff:192.0.2.1]:65535": "192.0.2.1:65535"} {
		if got := mapped(t, request, appendBinding(nil, request.Raw, netip.MustParseAddrPort(from))); got != want {
			t.Errorf("%s is answered with %s", from, got)
		}
	}
}

func TestSTUNQuota(t *testing.T) {
	quota, now := newQuota(stunPerAddress, stunPerNode), time.Now()
	answered := func(first string, step bool) (n int) {
		now = now.Add(time.Second)
		from := netip.MustParseAddr(first)
		for range 2 * stunPerNode {
			if quota.spend(now, from) {
				n++
			}
			if step {
				from = from.Next()
			}
		}
		return n
	}
	got := [...]int{answered("192.0.2.1", false), answered("2001:db8::", true), answered("198.18.0.0", true)}
	if want := [...]int{stunPerAddress, stunPerAddress, stunPerNode}; got != want {
		t.Errorf("one address, one IPv6 network and many addresses had %d answers, want %d", got, want)
	}
}
