package direct

import (
	"context"
	"errors"
	"sync"

	"github.com/pion/interceptor"
	"github.com/pion/webrtc/v4"

	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// maxUnread is how many datagrams may wait for Receive. More are dropped.
const maxUnread = 256

// link is a peer connection with one data channel.
type link struct {
	connection *webrtc.PeerConnection
	channel    *webrtc.DataChannel
	unread     chan []byte

	opened, ended chan struct{}
	end           func()
}

func newLink(settings webrtc.SettingEngine, stun []webrtc.ICEServer) (*link, error) {
	// With no codec and no interceptor, it can carry no media.
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&webrtc.MediaEngine{}), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	connection, err := api.NewPeerConnection(webrtc.Configuration{ICEServers: stun})
	if err != nil {
		return nil, err
	}
	channel, err := connection.CreateDataChannel("", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	l := &link{connection: connection, channel: channel, unread: make(chan []byte, maxUnread), opened: make(chan struct{}), ended: make(chan struct{})}
	l.end = sync.OnceFunc(func() { close(l.ended) })
	channel.OnOpen(sync.OnceFunc(func() { close(l.opened) }))
	channel.OnClose(l.end)
	channel.OnMessage(l.arrive)
	connection.OnDataChannel(func(*webrtc.DataChannel) { l.end() }) // no station opens another
	connection.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			l.end()
		}
	})
	return l, nil
}

func (l *link) Describe(ctx context.Context, offer bool) (sdp string, err error) {
	var local webrtc.SessionDescription
	if offer {
		local, err = l.connection.CreateOffer(nil)
	} else {
		local, err = l.connection.CreateAnswer(nil)
	}
	if err != nil {
		return "", err
	}
	gathered := webrtc.GatheringCompletePromise(l.connection)
	if err := l.connection.SetLocalDescription(local); err != nil {
		return "", err
	}
	select {
	case <-gathered:
		return l.connection.LocalDescription().SDP, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (l *link) Learn(_ context.Context, offer bool, sdp string) error {
	remote := webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: sdp}
	if offer {
		remote.Type = webrtc.SDPTypeOffer
	}
	return l.connection.SetRemoteDescription(remote)
}

// await waits for the channel to open.
func (l *link) await(ctx context.Context) error {
	select {
	case <-l.opened:
		return nil
	case <-l.ended:
		return errors.New("the other end cannot be reached, or does not hold the key that it signalled")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *link) arrive(m webrtc.DataChannelMessage) {
	if len(m.Data) <= transport.MaxDatagram {
		select {
		case l.unread <- m.Data:
		default:
		}
	}
}

func (l *link) Send(data []byte) {
	if len(data) <= transport.MaxDatagram && l.channel.BufferedAmount() < framed.DatagramBacklog {
		_ = l.channel.Send(data) // a channel that fails closes, which Receive reports
	}
}

func (l *link) Receive() ([]byte, error) {
	select {
	case data := <-l.unread:
		return data, nil
	case <-l.ended:
		return nil, transport.ErrClosed
	}
}

func (l *link) Close() error {
	l.end()
	return l.connection.GracefulClose()
}
