package scenario_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/gateway"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/transport"
)

// leverScene returns a scene whose mission pays for pulling a lever.
func leverScene(t *testing.T) *scene {
	s := newScene(t, 0)
	s.folder.addMap("yard", "####### #s..l.# #######", map[string]string{"l": "lever"})
	s.folder.addScript("mission", `local lever = bubble("yard"):switch("lever")
		function main()
			wait(function() return lever.on end)
			reward("scrap", 5)
		end`, 3)
	s.steps("")
	return s
}

// A rawStation speaks the protocol by hand.
type rawStation struct {
	*scene
	link   *virtual.Link
	heard  []wire.Message
	closed bool
}

func (s *scene) dial() *rawStation {
	r := &rawStation{scene: s}
	r.link = s.Accept(nil, r)
	return r
}

func (r *rawStation) Closed() { r.closed = true }

func (r *rawStation) Receive(packet transport.Packet) {
	message, err := wire.Decode(packet.Data)
	r.check(err)
	r.heard = append(r.heard, message)
}

// send sends some packets at once, and allows time for the answers.
func (r *rawStation) send(packets ...transport.Packet) {
	for _, packet := range packets {
		r.check(r.link.Send(packet))
	}
	r.wait(200 * time.Millisecond)
}

func (r *rawStation) signIn(token string) *rawStation {
	r.send(wire.Encode(&wire.Hello{Version: wire.Version, Token: token, Station: 1}))
	return r
}

// join takes a seat beside a player, and returns the instance's roster.
func (r *rawStation) join(host *player) *wire.Roster {
	r.send(wire.Encode(&wire.Command{Number: 1, Verb: wire.Join, Argument: host.Station.Status().Fireteam.Code}))
	seen := slices.IndexFunc(r.heard, func(m wire.Message) bool { f, ok := m.(*wire.Fireteam); return ok && f.Code != "" })
	if done := slices.IndexFunc(r.heard, func(m wire.Message) bool { _, ok := m.(*wire.Done); return ok }); seen < 0 || done < seen {
		r.t.Errorf("the fireteam was message %d, and the Join was done at %d: the fireteam must come first", seen, done)
	}
	r.send(wire.Encode(&wire.Attend{Instance: r.elected.Instance}))
	return heard[*wire.Roster](r)[0]
}

func heard[M wire.Message](r *rawStation) (messages []M) {
	for _, message := range r.heard {
		if m, ok := message.(M); ok {
			messages = append(messages, m)
		}
	}
	return messages
}

func (r *rawStation) wantDismissed(cause wire.Cause, reason string) {
	r.t.Helper()
	goodbyes := heard[*wire.Goodbye](r)
	if !r.closed || len(goodbyes) != 1 {
		r.t.Fatalf("closed is %v after %d goodbyes, want one and a closed link", r.closed, len(goodbyes))
	}
	if got := goodbyes[0]; got.Cause != cause || !strings.Contains(got.Reason, reason) {
		r.t.Errorf("got %+v, want cause %d and %q", got, cause, reason)
	}
}

func repeat(n int, m wire.Message) (packets []transport.Packet) {
	for range n {
		packets = append(packets, wire.Encode(m))
	}
	return packets
}

func TestGatewayDismissesAStation(t *testing.T) {
	raw := func(data ...byte) []transport.Packet { return []transport.Packet{{Data: data, Reliable: true}} }
	for name, c := range map[string]struct {
		signedIn bool
		packets  []transport.Packet
		silence  time.Duration
		cause    wire.Cause
		reason   string
	}{
		"bad token":          {packets: repeat(1, &wire.Hello{Version: wire.Version, Token: "forged", Station: 1}), cause: wire.Unauthorised},
		"wrong version":      {packets: repeat(1, &wire.Hello{Version: 99, Token: "9 Eve", Station: 1}), cause: wire.Incompatible, reason: "protocol 99, and this server protocol 1"},
		"no station number":  {packets: repeat(1, &wire.Hello{Version: wire.Version, Token: "9 Eve"}), cause: wire.Misbehaved, reason: "may not be zero"},
		"command before":     {packets: repeat(1, &wire.Command{Number: 1, Verb: wire.Form}), cause: wire.Misbehaved, reason: "before the Welcome"},
		"never says hello":   {silence: 10 * time.Second, cause: wire.Busy, reason: "no Hello"},
		"empty packet":       {signedIn: true, packets: raw(), cause: wire.Misbehaved, reason: "empty"},
		"garbage":            {signedIn: true, packets: raw(35, 0xff, 0xff), cause: wire.Misbehaved, reason: "malformed Report"},
		"second hello":       {signedIn: true, packets: repeat(1, &wire.Hello{Version: wire.Version, Token: "1 P1", Station: 1}), cause: wire.Misbehaved, reason: "may not send"},
		"a server's message": {signedIn: true, packets: repeat(1, &wire.Character{}), cause: wire.Misbehaved, reason: "may not send"},
		"flood of commands":  {signedIn: true, packets: repeat(3*gateway.MessagesPerSecond, &wire.Command{Verb: wire.Leave}), cause: wire.Busy, reason: "too fast"},
		"flood of datagrams": {signedIn: true, packets: repeat(3*gateway.DropsPerSecond, &wire.Ping{}), cause: wire.Busy, reason: "too fast"},
		"silent after hello": {signedIn: true, silence: 81 * time.Second, cause: wire.Busy, reason: "silent"},
	} {
		t.Run(name, func(t *testing.T) {
			s := leverScene(t)
			s.steps("start mission with 1")
			r := s.dial()
			if c.signedIn {
				r.signIn("9 Eve")
			}
			r.send(c.packets...)
			s.wait(c.silence)
			r.wantDismissed(c.cause, c.reason)
			s.steps("1 walks to lever \n 1 uses \n until 1 inventory = 5 scrap and 1 dials = 1")
		})
	}
}

func TestGatewayBearsWithUnknownMessagesAndShedsDatagrams(t *testing.T) {
	r := leverScene(t).dial().signIn("9 Eve")
	r.send(transport.Packet{Data: []byte{200, 1, 2}, Reliable: true})
	r.send(repeat(10*gateway.MessagesPerSecond, &wire.Ping{})...)
	if n := len(heard[*wire.Ping](r)); r.closed || n < gateway.MessagesPerSecond || n > 2*gateway.MessagesPerSecond {
		t.Errorf("closed is %v and %d pings were answered, want an open link and up to two seconds' worth", r.closed, n)
	}
}

func TestARefusedTokenStopsTheStation(t *testing.T) {
	s := leverScene(t)
	p := s.player("1")
	p.Configure = func(config *client.Config) { config.Token = "forged" }
	s.steps("1 launches \n wait 10s")
	if link := s.ask("1 link"); !strings.HasPrefix(link, "stopped (sign in again") || p.dials != 1 {
		t.Errorf("the link is %s after %d dials", link, p.dials)
	}
}

func TestGatewayRelaysOnlyWithinAnInstance(t *testing.T) {
	s := leverScene(t)
	s.steps("start mission with 1")
	friend, mate, stranger := s.dial().signIn("7 Ann"), s.dial().signIn("8 Bob"), s.dial().signIn("9 Eve")
	friend.join(s.player("1"))
	mate.join(s.player("1"))
	stranger.send(wire.Encode(&wire.Attend{Instance: s.elected.Instance}))

	note := func(to schema.Player) transport.Packet {
		return wire.Relay{Peer: to, Data: []byte("note")}.Packet(true)
	}
	notes := func(r *rawStation) (senders []schema.Player) {
		for _, m := range heard[*wire.Relay](r) {
			if string(m.Data) == "note" {
				senders = append(senders, m.Peer)
			}
		}
		return senders
	}
	stranger.send(note(8))
	friend.send(note(8), note(9))
	friend.send(wire.Encode(&wire.Command{Number: 2, Verb: wire.Leave}))
	friend.send(note(8))
	mate.send(note(7))
	if got := notes(mate); len(got) != 1 || got[0] != 7 {
		t.Errorf("a seated player had notes from %v, want one from 7", got)
	}
	if got := append(notes(stranger), notes(friend)...); len(got) > 0 || len(heard[*wire.Roster](stranger)) > 0 {
		t.Errorf("players without a seat had notes from %v, or a roster", got)
	}
}

func TestGatewayLetsNoStationFloodAnother(t *testing.T) {
	s := leverScene(t)
	s.steps("start mission with 1")
	flooder, victim := s.dial().signIn("7 Eve"), s.dial().signIn("8 Bob")
	flooder.join(s.player("1"))
	victim.join(s.player("1"))
	const size = 100_000
	for range 3 {
		flooder.send(slices.Repeat([]transport.Packet{wire.Relay{Peer: 8, Data: make([]byte, size)}.Packet(true)}, 10)...)
	}
	flooder.send(wire.Encode(&wire.Command{Number: 2, Verb: wire.Leave}))
	passed := len(slices.DeleteFunc(heard[*wire.Relay](victim), func(m *wire.Relay) bool { return m.Peer != 7 }))
	if passed*size < transport.MaxReliable || passed*size > 3*gateway.PeerBytesPerSecond || len(heard[*wire.Done](flooder)) != 2 {
		t.Errorf("%d packets passed, and the sender had these answers: %v", passed, heard[*wire.Done](flooder))
	}
}

func TestOnlyTheHostsReportsCount(t *testing.T) {
	s := leverScene(t)
	s.steps("start mission with 1")
	peer, lever := s.dial().signIn("9 Eve"), s.sensor("lever")
	roster := peer.join(s.player("1"))
	report := func(reign wire.Reign) transport.Packet {
		state := lever.Kind.Sense.Pack(nil, schema.Bytes(&sensor.SwitchSense{On: true, UsedBy: 9}))
		return wire.Encode(&wire.Report{
			Instance: roster.Instance, Reign: reign, Team: roster.Teams[0], Sequence: 100,
			Senses: []wire.Sense{{Number: lever.Number, Generation: lever.Generation, State: state}},
		})
	}
	peer.send(report(roster.Reign), report(roster.Reign+1))
	s.steps("wait 1s \n until lever.on = false and host = 1 within 0s")

	// The same report counts once its sender has been elected.
	s.steps("1 dies \n until host = 9")
	peer.send(report(roster.Reign + 1))
	s.steps("until lever.on = true within 1s")
}
