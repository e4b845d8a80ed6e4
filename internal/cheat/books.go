package cheat

import (
	"bytes"
	"errors"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/signed"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// These lies go into the host's own log, which therefore replays to the very state that is sealed.
var _ hosting.Accomplice = (*world)(nil)

// Forge has a teammate charge a unit for a second, shooting and drawing its fire.
func (w *world) Forge(inputs []hosting.Input) {
	if w.cheat.Kind != Input && w.cheat.Kind != Puppet {
		return
	}
	for i := range inputs {
		if inputs[i].Serial != 0 && w.cheat.Kind == Puppet {
			inputs[i].Player = 0 // so that it is not stepped
		}
	}
	if w.puppetry > 0 {
		w.puppetry--
		w.charge(inputs)
	}
	w.cheat.attempt(func() bool {
		forged := w.charge(inputs)
		if forged {
			w.puppetry = client.TickRate - 1
		}
		return forged
	})
}

// Overlooks goes on using the inputs of a teammate who can no longer sign for them, so that nothing seems amiss.
func (w *world) Overlooks(refusal error) bool {
	return w.cheat.Kind == Input && errors.Is(refusal, signed.ErrCredit)
}

// charge reports whether it has changed an input.
func (w *world) charge(inputs []hosting.Input) bool {
	for i := range inputs {
		in, target := &inputs[i], w.healthiest()
		o, ok := w.published.Avatar(in.Player)
		if in.Player == w.cheat.player || in.Serial != 0 || target == nil || !ok {
			continue
		}
		puppet := schema.View[skirmish.Avatar](o.Record)
		aim := fixed.Vec2{X: target.X - puppet.X, Y: target.Y - puppet.Y}.Angle()
		table, forged := skirmish.Schema.Inputs[0], skirmish.Controls{MoveX: aim.Vec().X, MoveY: aim.Vec().Y, Aim: aim, Fire: true}
		honest := table.Pack(nil, in.Record)
		in.Record = schema.Bytes(&forged)
		return !bytes.Equal(table.Pack(nil, in.Record), honest)
	}
	return false
}

// Doctor ends one window truthfully, and begins the next from a better state.
func (w *world) Doctor(c *hosting.Course, window *hosting.Window, last bool) {
	if w.keyframe != nil {
		window.Start, w.keyframe = w.keyframe, nil
	}
	if w.cheat.Kind == Keyframe && !last && w.cheat.due() && w.wound() {
		w.keyframe = c.Keyframe(new([]byte))
		w.cheat.lied()
	}
}

// Plant gives an heir a better state than its own, so that the lie shows only in another's reign.
func (w *world) Plant(m *wire.Handover) {
	if w.cheat.Kind != Handover || !w.cheat.willing() {
		return
	}
	if state := w.wounded(); state != nil {
		m.State = state
		w.cheat.lied()
	}
}
