package gateway

import (
	"crypto/rand"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/transport"
)

// Sockets joins a node's real links to their session actors.
type Sockets struct {
	// prefix keeps these sessions' keys apart from those of any other run,
	// which stored state may still name.
	prefix string
	count  atomic.Uint64
	links  sync.Map // session key → transport.Link
}

// NewSockets returns a set of no links.
func NewSockets() *Sockets { return &Sockets{prefix: rand.Text()[:10]} }

// Serve passes a link's packets to a new session until the link closes. send is
// the node's, and fails when the node is too busy to take a message.
func (s *Sockets) Serve(link transport.Link, send func(from, to actor.ID, message any) error) {
	session := mail.Session(s.prefix + strconv.FormatUint(s.count.Add(1), 36))
	socket := mail.Socket(session)
	s.links.Store(session.Key, link)
	defer s.links.Delete(session.Key)
	defer link.Close()

	if send(socket, session, mail.Opened{}) != nil {
		return
	}
	// Should this be lost, the session ends by itself after a silence.
	defer func() { _ = send(socket, session, mail.Hangup{}) }()
	for {
		packet, err := link.Receive()
		if err != nil || send(socket, session, packet) != nil && packet.Reliable {
			return
		}
	}
}

// Port takes the messages addressed to sockets.
func (s *Sockets) Port(_, to actor.ID, message any) {
	found, ok := s.links.Load(to.Key)
	if !ok {
		return
	}
	link := found.(transport.Link)
	switch m := message.(type) {
	case transport.Packet:
		_ = link.Send(m) // a link that fails closes, which Serve reports
	case mail.Hangup:
		_ = link.Close()
	}
}
