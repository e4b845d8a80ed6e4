package virtual

import (
	"math/rand/v2"
	"time"

	"github.com/orrery/orrery/transport"
)

// Conditions describes a path, in both directions. Links read it for every
// packet, so a change takes effect at once.
type Conditions struct {
	Delay     time.Duration // one way
	Jitter    time.Duration // up to this much is added to each packet's delay, which reorders datagrams
	Loss      float64       // the chance that a packet is lost
	Duplicate float64       // the chance that a datagram arrives twice
}

// Endpoint is what listens at one end of a link. It is called only by the
// clock, never from within a call to the link.
type Endpoint interface {
	// Receive is given a packet, whose data it then owns.
	Receive(transport.Packet)

	// Closed is called once and last, whichever end closed the link.
	Closed()
}

// Traffic counts what was sent, whether or not it arrived. Bytes are payload only.
type Traffic struct {
	Packets, Bytes int64
}

func (t *Traffic) count(p transport.Packet) {
	t.Packets++
	t.Bytes += int64(len(p.Data))
}

// Network makes links, and decides the fate of their packets from its seed.
type Network struct {
	clock *Clock
	rand  *rand.Rand
	sent  Traffic
	spare []*datagram
}

// NewNetwork returns a network with no links.
func NewNetwork(clock *Clock, seed uint64) *Network {
	const stream = 0x6e6574 // apart from a node's, for the same seed
	return &Network{clock: clock, rand: rand.New(rand.NewPCG(seed, stream))}
}

// Connect opens a link and returns a's end of it, then b's. Nil conditions are perfect.
func (n *Network) Connect(conditions *Conditions, a, b Endpoint) (*Link, *Link) {
	if conditions == nil {
		conditions = &Conditions{}
	}
	shared := &path{conditions: conditions}
	ofA := &Link{network: n, path: shared, endpoint: a}
	ofB := &Link{network: n, path: shared, endpoint: b, peer: ofA}
	ofA.peer = ofB
	ofA.onDue, ofB.onDue = ofA.deliverStream, ofB.deliverStream
	return ofA, ofB
}

// Sent returns the traffic of all links.
func (n *Network) Sent() Traffic { return n.sent }

func (n *Network) chance(p float64) bool { return p > 0 && n.rand.Float64() < p }

// datagram is an unreliable packet in flight. They are reused, each with its
// method value, so that sending one allocates only the receiver's copy.
type datagram struct {
	to        *Link
	data      []byte
	onArrival func()
}

func (n *Network) launch(to *Link, data []byte, at time.Duration) {
	var d *datagram
	if last := len(n.spare) - 1; last >= 0 {
		d, n.spare = n.spare[last], n.spare[:last]
	} else {
		d = &datagram{}
		d.onArrival = d.arrive
	}
	d.to, d.data = to, data
	n.clock.schedule(at, d.onArrival)
}

func (d *datagram) arrive() {
	to, data := d.to, d.data
	n, path := to.network, to.path
	lost := to.closed || path.severed || n.clock.elapsed < path.lossyUntil
	if !lost && n.clock.elapsed < path.blockedUntil {
		n.clock.schedule(path.blockedUntil, d.onArrival)
		return
	}
	d.to, d.data = nil, nil
	n.spare = append(n.spare, d)
	if !lost {
		to.endpoint.Receive(transport.Packet{Data: data})
	}
}
