package client

import (
	"errors"
	"time"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/signed"
	"github.com/orrery/orrery/internal/wire"
)

// In a reign that is audited, peers sign for the inputs that their host has used:
// see package signed. Requests and statements are datagrams, so they take direct
// links, and play goes on while the node is away.

// signEvery is the least time between two signatures, however often a host asks.
const signEvery = 100 * time.Millisecond

// notary is a peer's part in that.
type notary struct {
	*signed.Signer // nil until the reign is known to be audited
	signed         time.Time
	packed         []byte // scratch
}

// numberInputs has a new seat's inputs follow those of all the station's earlier
// ones, so that no host takes an old input for one that this seat must sign.
func (b *bubble) numberInputs() {
	b.applied, b.since = b.station.ticks, b.station.ticks+1
	b.inputs = feed.NewInputs(inputOf(b.setting.schema), b.since)
	feed.Of(b.store).Inputs = b.inputs
}

// remember notes the inputs that are about to be sent.
func (p *peer) remember() {
	b, n := p.bubble, &p.notary
	if b.fitness.Build == 0 || len(b.roster.Stamp) == 0 {
		return
	}
	if n.Signer == nil {
		n.Signer = signed.NewSigner(b.station.keys.private(), b.Instance, p.reign, b.station.player)
	}
	table := inputOf(b.setting.schema)
	for input := range b.inputs.After(max(n.Newest(), b.since-1)) {
		if table != nil {
			n.packed = table.Pack(n.packed[:0], input.Record)
		}
		n.Note(input.Number, input.Seen, n.packed)
	}
}

// sign answers the host's request for a statement.
func (p *peer) sign(now time.Time, request []byte) {
	b, n := p.bubble, &p.notary
	if n.Signer == nil || now.Sub(n.signed) < signEvery {
		return
	}
	n.signed = now
	switch statement, err := n.Sign(b.begin(wire.PeerStatement, p.tag), request); {
	case err == nil:
		b.station.dispatch(now, p.host, statement)
	case errors.Is(err, signed.ErrForgotten):
		b.since = n.Renew()
		b.attend(now)
	}
}
