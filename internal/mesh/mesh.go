// Package mesh carries records between the nodes of a cluster, over NATS: a
// server embedded in each node, or a cluster that is already there.
//
// One node's records for another arrive in order and at most once. They are
// sent in batches, each sealed with a key that comes from the cluster's secret.
// The package imports nothing of Orrery's.
package mesh

import (
	"cmp"
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// MaxRecord is the most bytes in a record. With a batch's other records it
	// fits NATS's default payload of 1 MiB.
	MaxRecord = 768 << 10
	fullBatch = 128 << 10

	// MaxQueue is how many bytes may wait for one node.
	MaxQueue = 16 << 20

	// MaxPending is how many bytes from all the others may wait to be received.
	MaxPending = 64 << 20

	// Silence is how long a peer has sent nothing when it is taken to be out of reach.
	Silence = 3 * time.Second

	// Parting is how long a peer must be both unlisted and silent to be forgotten.
	// One that is only unlisted may have lost the database, and still have players.
	Parting = time.Minute

	startTimeout = 10 * time.Second
	flushTimeout = time.Second
)

// Errors that Send returns.
var (
	ErrUnknownPeer = errors.New("no such node")
	ErrQueueFull   = errors.New("too much is waiting for that node")
	ErrTooLarge    = fmt.Errorf("a message between nodes may have at most %d bytes", MaxRecord)
)

// Options describes a node's place in a [Mesh].
type Options struct {
	// Name is the node's: letters and digits, never used by another process.
	Name   string
	Secret []byte

	// URL is that of an existing NATS cluster. If it is empty, the node embeds
	// a server, which takes other nodes' routes on Listen (by default a free
	// port on loopback), and tells them to dial Advertise (by default the same).
	// Advertise may leave out the port.
	URL, Listen, Advertise string

	// Receive is given each record, one at a time, and may keep it.
	Receive func(from string, record []byte)

	// Stranger, if set, is called when a node that is not a peer wants to be one.
	Stranger func()

	Log *slog.Logger // nil discards
}

// Peer is another node, and the Address that it gave.
type Peer struct{ Name, Address string }

// Mesh is one node's end. It is safe for concurrent use.
type Mesh struct {
	options  Options
	subjects string // their common start
	seal     seal
	origin   time.Time
	server   *server // nil with an existing cluster
	conn     *nats.Conn
	closed   chan struct{} // when the last record has been received

	mu      sync.RWMutex
	peers   map[string]*peer
	senders sync.WaitGroup
}

// Open returns a mesh with no peers.
func Open(ctx context.Context, o Options) (*Mesh, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	m := &Mesh{
		options: o, origin: time.Now(), peers: map[string]*peer{}, closed: make(chan struct{}), seal: newSeal(derive(o.Secret, "batches")),
		subjects: "orrery." + hex.EncodeToString(derive(o.Secret, "subjects")[:8]) + ".",
	}
	if err := m.connect(ctx); err != nil {
		m.disconnect()
		return nil, err
	}
	return m, nil
}

func (m *Mesh) connect(ctx context.Context) (err error) {
	options := []nats.Option{
		nats.Name("orrery " + m.options.Name), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(pingInterval), nats.FlusherTimeout(writeDeadline), nats.Timeout(startTimeout),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { m.options.Log.Warn("NATS failed", "error", err) }),
	}
	if m.options.URL == "" {
		if m.server, err = startServer(ctx, m.options); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(m.server.nats))
	}
	if m.conn, err = nats.Connect(m.options.URL, options...); err != nil {
		return fmt.Errorf("connecting to NATS: %w", err)
	}
	inbox, err := m.conn.Subscribe(m.subjects+m.options.Name, m.receive)
	if err != nil {
		return fmt.Errorf("subscribing to NATS: %w", err)
	}
	inbox.SetClosedHandler(func(string) { close(m.closed) })
	return inbox.SetPendingLimits(-1, MaxPending)
}

// Address is where other nodes reach this one's server. It is empty if there is none.
func (m *Mesh) Address() string {
	if m.server == nil {
		return ""
	}
	return m.server.address
}

// SetPeers says which other nodes there are. Call it from one goroutine, and again now and then.
func (m *Mesh) SetPeers(peers []Peer) {
	now := time.Now()
	m.mu.Lock()
	for _, listed := range peers {
		p := m.peers[listed.Name]
		if p == nil {
			p = newPeer(m, listed)
			m.peers[listed.Name] = p
			m.senders.Go(p.run)
		}
		p.listed = now
	}
	var addresses []string
	for name, p := range m.peers {
		if now.Sub(p.listed) > Parting && p.silence() > Parting {
			close(p.stop)
			delete(m.peers, name)
		} else if p.Address != "" {
			addresses = append(addresses, p.Address)
		}
	}
	m.mu.Unlock()
	if m.server != nil {
		m.server.setRoutes(addresses)
	}
}

// Send copies a record into the queue for a peer, and never blocks.
func (m *Mesh) Send(to string, record []byte, pace Pace) error {
	p := m.peer(to)
	switch {
	case p == nil:
		return ErrUnknownPeer
	case len(record) > MaxRecord:
		return ErrTooLarge
	}
	return p.add(record, pace)
}

// Hears reports whether a peer has sent anything, or is new, within Silence.
func (m *Mesh) Hears(name string) bool {
	p := m.peer(name)
	return p != nil && p.silence() < Silence
}

func (m *Mesh) clock() time.Duration { return time.Since(m.origin) }

// Close sends what is queued for the peers in reach, and leaves. Receive is not called afterwards.
func (m *Mesh) Close() {
	m.mu.Lock()
	for _, p := range m.peers {
		close(p.stop)
	}
	clear(m.peers)
	m.mu.Unlock()
	m.senders.Wait()
	_ = m.conn.FlushTimeout(flushTimeout) // What does not leave is lost, as any record may be.
	m.disconnect()
	<-m.closed
}

func (m *Mesh) disconnect() {
	if m.conn != nil {
		m.conn.Close()
	}
	if m.server != nil {
		m.server.stop()
	}
}

func (m *Mesh) peer(name string) *peer {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.peers[name]
}

func (m *Mesh) receive(message *nats.Msg) {
	b, err := m.seal.open(message.Data, m.options.Name)
	if err != nil {
		m.options.Log.Debug("dropped a batch", "error", err)
		return
	}
	// A node that is not a peer yet goes on hailing, and sends nothing until it is answered.
	p := m.peer(b.from)
	if p == nil && b.hail && m.options.Stranger != nil {
		m.options.Stranger()
	}
	if p == nil || !p.accept(b) {
		return
	}
	for record := range b.all {
		m.options.Receive(p.Name, record)
	}
}

// derive returns 32 bytes that are good for one purpose only.
func derive(secret []byte, purpose string) []byte {
	key, err := hkdf.Key(sha256.New, secret, nil, "orrery mesh "+purpose, 32)
	if err != nil {
		panic(err) // only for a length that is out of range
	}
	return key
}
