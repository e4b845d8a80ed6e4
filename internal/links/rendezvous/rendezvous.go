// Package rendezvous is what the native and browser WebRTC connectors share: the
// one signal that each sends, and the rule for which addresses may be in it.
//
// No SDP passes between players. Each end boils its own down to a few checked
// fields, and builds the other's from theirs. So a player can ask another's
// WebRTC stack for one data channel to a few addresses, and for nothing else.
//
// It is part of the browser client, and imports only transport.
package rendezvous

import (
	"context"
	"fmt"
	"time"

	"github.com/orrery/orrery/transport"
)

// GatherFor is how long an end looks for its own addresses.
const GatherFor = 1500 * time.Millisecond

// End is one WebRTC peer connection, with its data channel.
type End interface {
	// Describe makes the local offer, or else the answer, and returns its SDP
	// with the candidates that were gathered within GatherFor.
	Describe(ctx context.Context, offer bool) (string, error)

	// Learn takes the other end's offer, or else its answer.
	Learn(ctx context.Context, offer bool, sdp string) error
}

// Meet exchanges descriptions, after which the ends connect by themselves.
func Meet(ctx context.Context, m transport.Meeting, end End, scope Scope) error {
	tell := func() error {
		sdp, err := end.Describe(ctx, m.First)
		if err != nil {
			return fmt.Errorf("describing this end: %w", err)
		}
		m.Signal(fromSDP(sdp, scope).signal())
		return nil
	}
	listen := func() error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case signal := <-m.Signals:
			d, err := fromSignal(signal, scope)
			if err != nil {
				return fmt.Errorf("the other end's signal: %w", err)
			}
			return end.Learn(ctx, !m.First, d.sdp(!m.First))
		}
	}
	first, second := tell, listen
	if !m.First {
		first, second = listen, tell
	}
	if err := first(); err != nil {
		return err
	}
	return second()
}
