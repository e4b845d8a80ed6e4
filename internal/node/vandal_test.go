package node_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/orrery/orrery/internal/edge"
	"github.com/orrery/orrery/internal/gateway"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/service/identity"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// A vandal is one client of a test's node, at a loopback address of its own. It uses none of our client's code.
type vandal struct {
	name, protocol string
	ip             net.IP
	target         string // the node's host and port
	tokens         []string
	attack         func(context.Context, *vandal)

	// got is how many of something the node has let it have, and due the most that the limits allow by now.
	counts string
	got    atomic.Int64
	due    func() int64

	begun atomic.Bool
}

// recruit returns a vandal for each attack and each way in, of a node that allows two players from an address.
func recruit(t *testing.T, n *node.Node) (vandals []*vandal) {
	const players = 2
	began := time.Now()
	rate := func(every, burst time.Duration) func() int64 {
		return func() int64 { return int64((time.Since(began) + burst) / every) }
	}
	openings := rate(edge.OpenEvery/players, edge.SaveFor)
	add := func(verb, protocol string, attack func(context.Context, *vandal), accounts int, counts string, due func() int64) {
		v := &vandal{
			name: "the vandal who " + verb + " by " + protocol, protocol: protocol, attack: attack, counts: counts, due: due,
			ip: net.IPv4(127, 0, 0, byte(2+len(vandals))), target: strings.TrimPrefix(n.URL(), "http://"),
		}
		for range accounts {
			v.tokens = append(v.tokens, signIn(t, n))
		}
		vandals = append(vandals, v)
	}
	for _, protocol := range protocols {
		add("floods", protocol, flood, 2, "missions started", rate(time.Second/gateway.CommandsPerSecond, 16*time.Second))
		add("stalls", protocol, stall, 12, "links at once", func() int64 { return edge.LinksEach * players })
		add("babbles", protocol, babble, 1, "links welcomed", openings)
	}
	add("floods", "REST", floodREST, 0, "answers", rate(edge.RequestEvery/players, edge.SaveFor))
	add("stalls", "REST", stallREST, 0, "connections answered", openings)
	add("babbles", "REST", babbleREST, 0, "KiB in its longest answer", func() int64 { return 4 })
	return vandals
}

// rounds yields every so often until the siege is lifted, or the test's patience must have run out.
func rounds(ctx context.Context, every time.Duration) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i, ticks := 0, time.Tick(every); i < int(3*patience/every) && yield(i); i++ {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}
}

// rawLink is a link's frames. It closes when the context that it was dialled with ends.
type rawLink struct {
	io.ReadWriter
	datagram func([]byte) error
	part     io.Writer // for what is not to be finished
}

// fragments begins a WebSocket message, and never ends it.
type fragments struct {
	ctx context.Context
	ws  *websocket.Conn
}

func (f fragments) Write(b []byte) (int, error) {
	w, err := f.ws.Writer(f.ctx, websocket.MessageBinary)
	if err != nil {
		return 0, err
	}
	return w.Write(b)
}

func frame(kind byte, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(kind)<<24|uint32(len(data))), data...)
}

func (l rawLink) send(m wire.Message) error {
	_, err := l.Write(frame(1, wire.Encode(m).Data))
	return err
}

func (l rawLink) receive() (wire.Message, error) {
	var header uint32
	if err := binary.Read(l, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	data := make([]byte, header&0xffffff)
	_, err := io.ReadFull(l, data)
	m, _ := wire.Decode(data) // or else it is a keep-alive
	return m, err
}

func (v *vandal) dialTCP(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: v.ip}}).DialContext(ctx, "tcp", v.target)
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}

func (v *vandal) dial(ctx context.Context) (link rawLink, err error) {
	if v.protocol == framed.WebSocket {
		web := &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return v.dialTCP(ctx) }}}
		ws, _, err := websocket.Dial(ctx, "ws://"+v.target+framed.LinkPath, &websocket.DialOptions{HTTPClient: web}) //nolint:bodyclose // the library closes it
		if err != nil {
			return link, err
		}
		context.AfterFunc(ctx, func() { _ = ws.CloseNow() })
		return rawLink{websocket.NetConn(ctx, ws, websocket.MessageBinary), func(data []byte) error {
			return ws.Write(ctx, websocket.MessageBinary, bytes.Repeat(frame(2, data), 50))
		}, fragments{ctx, ws}}, nil
	}
	socket := must(net.ListenUDP("udp", &net.UDPAddr{IP: v.ip}))
	alpn := map[string]string{framed.QUIC: "orrery/1", framed.WebTransport: http3.NextProtoH3}[v.protocol]
	conn, err := quic.Dial(ctx, socket, must(net.ResolveUDPAddr("udp", v.target)), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{alpn}},
		&quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true, KeepAlivePeriod: time.Second})
	if err != nil {
		socket.Close()
		return link, err
	}
	context.AfterFunc(ctx, func() {
		_ = conn.CloseWithError(0, "")
		socket.Close()
	})
	if v.protocol == framed.QUIC {
		stream, err := conn.OpenStream()
		return rawLink{stream, conn.SendDatagram, stream}, err
	}
	dialer := webtransport.Transport{DialAddr: func(context.Context, string, *tls.Config, *quic.Config) (*quic.Conn, error) { return conn, nil }}
	_, session, err := dialer.Dial(ctx, "https://"+v.target+framed.LinkPath, nil) //nolint:bodyclose // the body is the session
	if err != nil {
		return link, err
	}
	stream, err := session.OpenStream()
	return rawLink{stream, session.SendDatagram, stream}, err
}

// enter opens a link as one of the vandal's players, and reports whether it was welcomed.
func (v *vandal) enter(ctx context.Context, account int) (rawLink, bool) {
	link, err := v.dial(ctx)
	if err != nil || link.send(&wire.Hello{Version: wire.Version, Token: v.tokens[account], Station: 1}) != nil {
		return link, false
	}
	m, _ := link.receive()
	_, welcomed := m.(*wire.Welcome)
	return link, welcomed
}

// again enters as one player each time that the node has thrown them out.
func (v *vandal) again(ctx context.Context, account int, misbehave func(context.Context, rawLink)) {
	for range rounds(ctx, 200*time.Millisecond) {
		visit, leave := context.WithCancel(ctx)
		if link, ok := v.enter(visit, account); ok {
			misbehave(visit, link)
		}
		leave()
	}
}

// flood starts missions on one link, just slowly enough to keep it, and sends bursts of datagrams on another.
func flood(ctx context.Context, v *vandal) {
	var link rawLink
	for range rounds(ctx, 200*time.Millisecond) {
		if entered, ok := v.enter(ctx, 0); ok {
			link = entered
			break
		}
	}
	if link.ReadWriter == nil {
		return
	}
	go func() {
		for m, err := link.receive(); err == nil; m, err = link.receive() {
			if news, ok := m.(*wire.Fireteam); ok && news.Run > 0 {
				v.got.Store(int64(news.Run))
				v.begun.Store(true)
			}
		}
	}()
	go func() {
		for round := range rounds(ctx, 20*time.Millisecond) {
			for i := range 5 {
				_ = link.send(&wire.Command{Number: uint32(1 + 5*round + i), Verb: wire.Play, Argument: "costly"})
			}
		}
	}()
	v.again(ctx, 1, func(ctx context.Context, link rawLink) {
		ping := wire.Encode(&wire.Ping{}).Data
		for range rounds(ctx, 50*time.Millisecond) {
			for range 100 {
				if link.datagram(ping) != nil {
					return
				}
			}
		}
	})
}

// stall takes every link that it can. On each it reads no answers, and stops short of the end of the largest frame.
func stall(ctx context.Context, v *vandal) {
	unfinished := frame(1, make([]byte, transport.MaxReliable))[:transport.MaxReliable]
	began := time.Now()
	for account := range v.tokens {
		if link, ok := v.enter(ctx, account); ok {
			if v.got.Load() == 0 || time.Since(began) < framed.IdleTimeout/2 { // or the first may have gone
				v.got.Add(1)
			}
			for range 200 {
				_ = link.send(&wire.Ping{})
			}
			_, _ = link.part.Write(unfinished)
		}
	}
	v.begun.Store(true)
	<-ctx.Done()
}

// babble sends noise, by turns inside sound frames and in place of them.
func babble(ctx context.Context, v *vandal) {
	noise := rand.NewChaCha8([32]byte{v.ip[len(v.ip)-1]})
	v.again(ctx, 0, func(_ context.Context, link rawLink) {
		framing := v.got.Add(1)%2 == 1
		v.begun.Store(true)
		for range 500 {
			data := make([]byte, 1+noise.Uint64()%64)
			_, _ = noise.Read(data)
			if data[0] %= 64; framing {
				data = frame(1+byte(noise.Uint64()%2), data)
			}
			if _, err := link.Write(data); err != nil {
				return
			}
		}
	})
}

// exchange sends some bytes, and returns the answer's status and size, or zeros.
func exchange(conn net.Conn, request string) (status int, size int64) {
	_, _ = io.WriteString(conn, request)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0, 0
	}
	defer response.Body.Close()
	size, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode, size
}

// floodREST asks for the largest answer that needs no token, as fast as it comes.
func floodREST(ctx context.Context, v *vandal) {
	for range rounds(ctx, 20*time.Millisecond) {
		if conn, err := v.dialTCP(ctx); err == nil {
			for range 1000 {
				if status, _ := exchange(conn, "GET /openapi.json HTTP/1.1\r\nHost: node\r\n\r\n"); status != http.StatusOK {
					break
				}
				v.got.Add(1)
				v.begun.Store(true)
			}
			conn.Close()
		}
	}
}

// stallREST takes every connection that it can, and leaves each in the middle of its headers or its body.
func stallREST(ctx context.Context, v *vandal) {
	headers := "POST /v1/auth/refresh HTTP/1.1\r\nHost: node\r\nContent-Length: 16000\r\n" + strings.Repeat("Padding: padding\r\n", 1700)
	for i := range 600 {
		v.begun.Store(i >= 50)
		conn, err := v.dialTCP(ctx)
		if err != nil {
			continue
		}
		if status, _ := exchange(conn, "GET /livez HTTP/1.1\r\nHost: node\r\n\r\n"); status != 0 {
			v.got.Add(1)
			_, _ = io.WriteString(conn, headers+[]string{"", "\r\n{"}[i%2])
		}
	}
	<-ctx.Done()
}

// babbleREST sends a body with a thousand mistakes, and then what is not HTTP.
func babbleREST(ctx context.Context, v *vandal) {
	body := "{"
	for i := range 1000 {
		body += fmt.Sprintf(`"%d":0,`, i)
	}
	body += `"name":[]}`
	request := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: node\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", identity.GuestPath, len(body), body)
	for range rounds(ctx, 200*time.Millisecond) {
		if conn, err := v.dialTCP(ctx); err == nil {
			if status, size := exchange(conn, request); status != 0 {
				v.got.Store(max(v.got.Load(), 1+size>>10))
				v.begun.Store(true)
			}
			exchange(conn, "\x16\x03\x01\xff\x00 nonsense\r\n\r\n")
			conn.Close()
		}
	}
}
