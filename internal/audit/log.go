package audit

import (
	"crypto/hmac"
	"errors"

	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// maxSteps is the most in a window. An honest host's is due long before, but may end in a burst.
const maxSteps = 2 * hosting.WindowSteps

// run gives the course each entry of the log, and reports whether it got to the end.
func (r *replay) run() bool {
	var (
		e            hosting.Entry
		steps, reads int
	)
	for s := wire.Reader(r.window.Log); len(s.Data()) > 0; {
		// The course keeps a roster's teams, so the next must not be read over them.
		e.Roster = wire.Roster{}
		if e.Stream(s); s.Err() != nil {
			return r.fail(Log, "the log is malformed: %v", s.Err())
		}
		switch e.Kind {
		case hosting.Stepped:
			if steps, reads = steps+1, 0; steps > maxSteps {
				return r.fail(Log, "the window has more than %d steps", maxSteps)
			}
		case hosting.Read:
			if reads++; reads > len(r.course.Roster().Teams) {
				return r.fail(Log, "sensors are read twice in one tick")
			}
		}
		if !r.play(&e) {
			return false
		}
	}
	return true
}

func (r *replay) play(e *hosting.Entry) bool {
	c := r.course
	switch begins := e.Kind == hosting.Continued || e.Kind == hosting.Adopted; {
	case e.Kind == hosting.Seated:
		return r.seat(&e.Roster, e.Heard)
	case c.Roster().Reign == 0:
		return r.fail(Log, "the log does not start with a roster")
	case e.Kind == hosting.Received:
		return r.receive(&e.Auth)
	case begins && c.Begun():
		return r.fail(Log, "the reign begins a second time")
	case begins:
		return r.begin(e)
	case !c.Begun():
		return r.fail(Log, "the simulation runs before the reign begins")
	}
	switch e.Kind {
	case hosting.Skipped:
		c.Skip(e.Tick)
	case hosting.Stepped:
		r.refuse(r.unstamped(e.Inputs))
		r.refuse(c.Restep(e))
		r.display(c, e.Inputs, false)
	case hosting.Read:
		r.read(e)
	case hosting.Stated:
		r.refuse(c.Accept(e.Player, e.Statement))
	}
	return true
}

func (r *replay) refuse(input *hosting.InputError) {
	if input != nil {
		v := r.judge(Failed, Input, "%v", input)
		v.Victim = input.Player
		r.rule(v)
	}
}

var errUnstamped = errors.New("the node never attested it")

// unstamped returns the first of some inputs that is falsely said to be attested.
func (r *replay) unstamped(inputs []hosting.Input) *hosting.InputError {
	seal := &r.evidence.Seal
	for _, in := range inputs {
		m := wire.Attested{Instance: seal.Instance, Reign: seal.Reign, Peer: in.Player, Serial: in.Serial, Seen: in.Seen, Packed: in.Packed}
		if in.Serial != 0 && !hmac.Equal(in.Stamp, inputStamp(r.evidence.Key, &m)) {
			return &hosting.InputError{Player: in.Player, Err: errUnstamped}
		}
	}
	return nil
}

func (r *replay) ours(instance wire.Instance, reign wire.Reign) bool {
	return instance == r.evidence.Seal.Instance && reign == r.evidence.Seal.Reign
}

// holdsKey checks the roster that a window begins with. If the node had lost its
// key, or an instance's number had come round again, every stamp would look forged.
func (r *replay) holdsKey(m *wire.Roster) bool {
	return hmac.Equal(m.Stamp, rosterStamp(r.evidence.Key, m)) || r.doubt(Unfit, "the window begins with a roster that is not stamped with this key")
}

func (r *replay) seat(m *wire.Roster, heard []schema.Player) bool {
	switch {
	case r.course.Roster().Reign == 0 && !r.holdsKey(m):
		return false
	case !hmac.Equal(m.Stamp, rosterStamp(r.evidence.Key, m)):
		return r.fail(Message, "the node never sent this roster")
	case !r.ours(m.Instance, m.Reign):
		return r.fail(Message, "the roster is from another reign")
	case m.Order < r.course.Roster().Order:
		return r.fail(Message, "roster %d is used again after roster %d", m.Order, r.course.Roster().Order)
	}
	r.course.Seat(m, heard...)
	return true
}

// receive leaves sets that are repeated or out of order to the course, which treats them as the host must have.
func (r *replay) receive(m *wire.Auth) bool {
	switch {
	case !hmac.Equal(m.Stamp, authStamp(r.evidence.Key, m)):
		return r.fail(Message, "the node never sent this auth state")
	case !r.ours(m.Instance, m.Reign):
		return r.fail(Message, "the auth state is from another reign")
	}
	if err := r.course.Receive(m); err != nil {
		return r.doubt(Unfit, "%v", err)
	}
	return true
}

func (r *replay) begin(e *hosting.Entry) bool {
	simulation, err := r.game.NewSimulation(r.bubble)
	if err != nil {
		return r.doubt(Unfit, "the bubble: %v", err)
	}
	c := r.course
	if e.Kind == hosting.Adopted {
		c.Readopt(hosting.Adapt(simulation), e)
	} else {
		if err := c.Continue(hosting.Adapt(simulation), &e.Handover); err != nil {
			return r.fail(Handover, "the state that it began with does not load: %v", err)
		}
		r.judgeHandover(&e.Handover)
	}
	r.display(c, nil, false)
	return true
}

// judgeHandover decides who answers for a state that was handed over. A giver that has signed it does.
func (r *replay) judgeHandover(m *wire.Handover) {
	seal, giver := &r.evidence.Seal, r.course.Giver()
	var sealed wire.Digest
	if p := r.evidence.Previous; p != nil && p.Instance == seal.Instance && p.Reign+1 == seal.Reign {
		sealed = p.Handover
	}
	blame := func(result Result, reason string) {
		v := r.judge(result, Handover, "%s", reason)
		v.Player, r.handed = giver.Player, &v
	}
	switch {
	case !r.course.Genuine(m):
		r.fail(Handover, "it began with a state that no giver signed")
	case giver.Trusted || sealed == hosting.DigestOf(m):
	case sealed == wire.Digest{}:
		blame(Unproven, "it handed over a state that it never sealed")
	default:
		blame(Failed, "it sealed one state, and signed and handed over another")
	}
}
