// Package links is the listening side of every transport: WebSocket on a TCP
// port, and QUIC, WebTransport and STUN on the UDP port of the same number. It
// also holds what transport/native shares with that side.
//
// It knows nothing of what packets mean. Of this module it imports only
// transport and framed.
package links

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// DefaultMaxLinks is how many links a listener holds unless told otherwise.
const DefaultMaxLinks = 20_000

// MaxTotalBacklog is how many bytes may wait for all of a listener's links
// together. Past it, each tick ends those that are furthest behind.
const MaxTotalBacklog = 256 << 20

// bindAttempts is how many ports are tried, for port 0, to find one that is
// free for both TCP and UDP.
const bindAttempts = 16

// Options configures a Listener.
type Options struct {
	// Addr is the host and port to listen on. Port 0 picks a free one.
	Addr string

	// Accept is called with each new link, on a goroutine of its own. The link
	// stays open if Accept returns. Nobody has been authenticated yet.
	Accept func(link transport.Link, remote net.Addr)

	// Secret, if it is the same after a restart, lets the node tell the QUIC
	// clients of its former self that their links are gone.
	Secret []byte

	// MaxLinks counts handshakes too. Zero means DefaultMaxLinks.
	MaxLinks int

	// Admit, if set, counts a link against its client's address until it is
	// released, or refuses it. It is never asked of an address that may be forged.
	Admit func(client netip.Addr) (release func(), ok bool)

	// NoUDP leaves the UDP port alone, so that only WebSocket is offered.
	NoUDP bool

	// Describe, if set, adds to each offer what the node knows of itself and the others.
	Describe func(*framed.Offer)

	// Log may be nil.
	Log *slog.Logger
}

// Listener accepts links.
type Listener struct {
	options  Options
	tcp      *net.TCPListener
	udp      *udpServer // nil if the port could not be bound
	slots    atomic.Int64
	draining atomic.Bool

	mu    sync.Mutex
	links map[*framed.Link]struct{} // nil once closed

	stop      chan struct{}
	ticking   sync.WaitGroup
	closeOnce func() error
}

// Listen binds the ports. QUIC and WebTransport are served from then on; the
// rest once the caller has used Mount, and serves HTTP on TCP.
func Listen(o Options) (*Listener, error) {
	if o.Accept == nil {
		return nil, errors.New("links: Options.Accept is nil")
	}
	o.MaxLinks = cmp.Or(o.MaxLinks, DefaultMaxLinks)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Admit == nil {
		o.Admit = func(netip.Addr) (func(), bool) { return func() {}, true }
	}
	tcp, udp, err := bind(o)
	if err != nil {
		return nil, err
	}
	l := &Listener{options: o, tcp: tcp.(*net.TCPListener), links: map[*framed.Link]struct{}{}, stop: make(chan struct{})}
	l.closeOnce = sync.OnceValue(l.close)
	if udp != nil {
		if l.udp, err = serveUDP(l, udp); err != nil {
			return nil, errors.Join(fmt.Errorf("serving QUIC on %s: %w", udp.LocalAddr(), err), udp.Close(), tcp.Close())
		}
	}
	l.ticking.Go(l.tick)
	return l, nil
}

// bind returns no UDP socket, and no error, if only TCP is to be had.
func bind(o Options) (net.Listener, *net.UDPConn, error) {
	_, port, _ := net.SplitHostPort(o.Addr) // net.Listen reports a bad address
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", o.Addr)
		if err != nil || o.NoUDP {
			return tcp, nil, err
		}
		udp, err := net.ListenUDP("udp", (*net.UDPAddr)(tcp.Addr().(*net.TCPAddr)))
		if err == nil {
			return tcp, udp, nil
		}
		if anyPort := port == "0" || port == ""; !anyPort || attempt == bindAttempts {
			o.Log.Warn("no UDP port: stations will connect by WebSocket alone", "error", err)
			return tcp, nil, nil
		}
		tcp.Close()
	}
}

// Addr is the address that was bound.
func (l *Listener) Addr() net.Addr { return l.tcp.Addr() }

// TCP is what the caller's http.Server serves on.
func (l *Listener) TCP() *net.TCPListener { return l.tcp }

// Mount adds GET /v1/links, which says how to connect, and GET /v1/link, the
// WebSocket. Both are open to any origin: a station proves who it is inside
// the link, never by a cookie, so another site's page gains nothing.
func (l *Listener) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET "+framed.OfferPath, l.serveOffer)
	mux.HandleFunc("GET "+framed.LinkPath, l.serveWebSocket)
}

func (l *Listener) serveOffer(w http.ResponseWriter, _ *http.Request) {
	offer := framed.Offer{Version: framed.Version, Protocols: []string{framed.WebSocket}}
	if l.udp != nil {
		offer.STUNPort = l.tcp.Addr().(*net.TCPAddr).Port
		if hashes, err := l.udp.certificates.hashes(time.Now()); err != nil {
			l.options.Log.Error("no certificate: offering WebSocket alone", "error", err)
		} else {
			offer.Protocols = []string{framed.QUIC, framed.WebTransport, framed.WebSocket}
			offer.UDPPort = l.tcp.Addr().(*net.TCPAddr).Port
			offer.CertificateHashes = hashes
		}
	}
	if l.options.Describe != nil {
		l.options.Describe(&offer)
	}
	offer.Draining = l.draining.Load()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_ = json.NewEncoder(w).Encode(offer) // it fails only if the client has left
}

func (l *Listener) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	client, _ := netip.ParseAddrPort(r.RemoteAddr) // which may be a proxy's word
	release, ok := l.options.Admit(client.Addr())
	if !ok {
		refuse(w, http.StatusTooManyRequests, errCrowded)
		return
	}
	if !l.takeSlot() {
		release()
		refuse(w, http.StatusServiceUnavailable, errFull)
		return
	}
	free := func() {
		release()
		l.freeSlot()
	}
	s, err := acceptWebSocket(w, r, free)
	if err != nil {
		free()
		l.options.Log.Debug("WebSocket refused", "remote", r.RemoteAddr, "error", err)
		return
	}
	// Returning lets the HTTP server's goroutine and buffers go.
	l.admit(framed.OverSocket(s), net.TCPAddrFromAddrPort(client))
}

func refuse(w http.ResponseWriter, status int, cause error) {
	w.Header().Set("Retry-After", "5")
	http.Error(w, cause.Error(), status)
}

var (
	errFull    = errors.New("this node takes no more links")
	errCrowded = errors.New("this node takes no more links from your address just now")
)

// Drain refuses new links from now on, and says so in the offer. Open links stay.
func (l *Listener) Drain() { l.draining.Store(true) }

func (l *Listener) takeSlot() bool {
	if l.slots.Add(1) > int64(l.options.MaxLinks) || l.draining.Load() {
		l.freeSlot()
		return false
	}
	return true
}

func (l *Listener) freeSlot() { l.slots.Add(-1) }

func (l *Listener) admit(link *framed.Link, remote net.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.links == nil {
		link.Close()
		return
	}
	l.links[link] = struct{}{}
	go l.options.Accept(link, remote)
}

// tick drives every link's keep-alives, and forgets those that have ended.
func (l *Listener) tick() {
	ticker := time.NewTicker(framed.TickPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-l.stop:
			return
		case <-ticker.C:
		}
		l.mu.Lock()
		for link := range l.links {
			select {
			case <-link.Done():
				delete(l.links, link)
			default:
				link.Tick()
			}
		}
		l.shed(MaxTotalBacklog)
		l.mu.Unlock()
	}
}

// shed ends the links that are furthest behind, until no more than so many bytes wait. It needs l.mu.
func (l *Listener) shed(most int) {
	type laggard struct {
		link    *framed.Link
		backlog int
	}
	var behind []laggard
	total := 0
	for link := range l.links {
		if n := link.Backlog(); n > 0 {
			behind, total = append(behind, laggard{link, n}), total+n
		}
	}
	if total > most {
		slices.SortFunc(behind, func(a, b laggard) int { return b.backlog - a.backlog })
	}
	for ; total > most; behind = behind[1:] {
		behind[0].link.Shed()
		total -= behind[0].backlog
	}
}

// Close closes every link, waits up to framed.Linger for their last packets to
// arrive, and frees both ports. It does not wait for calls of Accept to return.
func (l *Listener) Close() error { return l.closeOnce() }

func (l *Listener) close() error {
	err := l.tcp.Close()
	if errors.Is(err, net.ErrClosed) {
		err = nil // the HTTP server got there first
	}
	close(l.stop)
	l.ticking.Wait()

	l.mu.Lock()
	links := slices.Collect(maps.Keys(l.links))
	l.links = nil
	l.mu.Unlock()
	for _, link := range links {
		link.Close()
	}
	for _, link := range links {
		<-link.Done()
	}
	if l.udp != nil {
		err = errors.Join(err, l.udp.close())
	}
	return err
}
