package client

import (
	"slices"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/wire"
)

// When a recorded reign steps few of a peer's inputs, the node attests them. The
// host falls back on those, so that nothing the peer does can leave it with none.

// maxAttested is how many of a peer's wait. It is what the node can be owed for two marks.
const maxAttested = 2 * feed.EscortTicks

func (s *Station) receiveAttested(m *wire.Attested) {
	h := s.hostOf(m.Instance, m.Reign, m.Peer)
	if h == nil {
		return
	}
	g := h.feed(m.Peer)
	if len(g.attested) == maxAttested {
		g.attested = slices.Delete(g.attested, 0, 1)
	}
	g.attested = append(g.attested, hosting.Input{Player: m.Peer, Seen: m.Seen, Packed: m.Packed, Serial: m.Serial, Stamp: m.Stamp})
}

// fallBack appends the peer's next attested input, which counts only if no earlier one of theirs does.
func (h *host) fallBack(inputs []hosting.Input, g *guest) []hosting.Input {
	if len(g.attested) == 0 || h.course.Window() == 0 {
		return inputs
	}
	inputs = append(inputs, g.attested[0])
	g.attested = slices.Delete(g.attested, 0, 1)
	return inputs
}
