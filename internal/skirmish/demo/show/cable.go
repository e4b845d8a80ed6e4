package show

import (
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// PulledFor is how long a cable stays out.
const PulledFor = 5 * time.Second

// A switchboard has a cable for each of the node's links, and knows from what
// passes along them who is in which fireteam and who is host.
type switchboard struct {
	mu     sync.Mutex
	cables map[*cable]struct{}
	out    map[string]string // for each token whose cable is out, its fireteam
}

// A cable is a link that can go dead, with no word to either end.
type cable struct {
	transport.Link
	board *switchboard

	// The board's mutex guards the rest.
	dead     bool
	token    string
	player   schema.Player
	hosts    map[wire.Instance]schema.Player
	fireteam wire.Fireteam
}

func newSwitchboard() *switchboard {
	return &switchboard{cables: map[*cable]struct{}{}, out: map[string]string{}}
}

func (b *switchboard) plug(link transport.Link) transport.Link {
	c := &cable{Link: link, board: b, hosts: map[wire.Instance]schema.Player{}}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cables[c] = struct{}{}
	return c
}

// pull cuts off the host of the bubble that a fireteam's leader is in, who may be a stranger.
func (b *switchboard) pull(code string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, fireteam := range b.out {
		if fireteam == code {
			return errors.New("a cable is already out")
		}
	}
	host := b.host(code)
	for c := range b.cables {
		if host != 0 && c.player == host && !c.dead {
			c.dead, b.out[c.token] = true, code
			time.AfterFunc(PulledFor, c.replace)
			return nil
		}
	}
	return errors.New("that fireteam has no host just now")
}

func (b *switchboard) host(code string) schema.Player {
	for c := range b.cables {
		if code != "" && c.fireteam.Code == code && c.player == c.fireteam.Leader && !c.dead {
			return c.hosts[c.fireteam.Here.Instance]
		}
	}
	return 0
}

// fireteams returns each connected player's fireteam.
func (b *switchboard) fireteams() map[schema.Player]wire.Fireteam {
	b.mu.Lock()
	defer b.mu.Unlock()
	fireteams := map[schema.Player]wire.Fireteam{}
	for c := range b.cables {
		if !c.dead && c.fireteam.Code != "" {
			fireteams[c.player] = c.fireteam
		}
	}
	return fireteams
}

// replace lets the player connect again. This link has lost reliable packets, so it must close.
func (c *cable) replace() {
	c.board.mu.Lock()
	delete(c.board.out, c.token)
	c.board.mu.Unlock()
	_ = c.Link.Close()
}

func (c *cable) Send(p transport.Packet) error {
	if !c.carries(p, c.noteDown) {
		return nil
	}
	return c.Link.Send(p)
}

func (c *cable) Receive() (transport.Packet, error) {
	for {
		if p, err := c.Link.Receive(); err != nil || c.carries(p, c.noteUp) {
			return p, err
		}
	}
}

func (c *cable) Close() error {
	c.board.mu.Lock()
	delete(c.board.cables, c)
	c.board.mu.Unlock()
	return c.Link.Close()
}

// carries has a packet noted on its way past, and reports whether it gets through.
func (c *cable) carries(p transport.Packet, note func(wire.Message)) bool {
	var message wire.Message
	if _, relayed := wire.AsRelay(p.Data); !relayed {
		message, _ = wire.Decode(p.Data) // A bad packet is the gateway's to refuse.
	}
	c.board.mu.Lock()
	defer c.board.mu.Unlock()
	if !c.dead {
		note(message)
	}
	return !c.dead
}

// noteUp turns away a player whose cable is out, before the node hears of them.
func (c *cable) noteUp(message wire.Message) {
	if hello, ok := message.(*wire.Hello); ok {
		c.token = hello.Token
		if _, c.dead = c.board.out[c.token]; c.dead {
			_ = c.Link.Close()
		}
	}
}

func (c *cable) noteDown(message wire.Message) {
	switch m := message.(type) {
	case *wire.Welcome:
		c.player = m.Player
	case *wire.Fireteam:
		c.fireteam = *m
		maps.DeleteFunc(c.hosts, func(i wire.Instance, _ schema.Player) bool { return i != m.Here.Instance && i != m.Near.Instance })
	case *wire.Roster:
		c.hosts[m.Instance] = m.Host
	}
}
