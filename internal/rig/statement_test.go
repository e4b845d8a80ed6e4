package rig

import (
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/signed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// counted is a simulation that counts each player's inputs.
type counted struct {
	client.Simulation
	inputs map[schema.Player]int
}

func (c counted) Step(tick uint32, inputs []client.Input) {
	for _, input := range inputs {
		c.inputs[input.Player]++
	}
	c.Simulation.Step(tick, inputs)
}

// newCounted is a stroll of three in which every window is audited.
func newCounted(t *testing.T, edits ...string) (a *arena, inputs map[schema.Player]int) {
	a = newArena(t, 0, 3, append(edits, "waves.lua", "stroll.lua", "[bubbles.pit]", "[audit]\nshare = 1\n[bubbles.pit]")...)
	inputs = map[schema.Player]int{}
	for _, p := range a.Players {
		p.Configure = func(config *client.Config) {
			build := config.Game.NewSimulation
			config.Game.NewSimulation = func(b client.Bubble) (client.Simulation, error) {
				simulation, err := build(b)
				return counted{simulation, inputs}, err
			}
		}
	}
	return a.start(), inputs
}

func isKind(kind wire.PeerKind, packet transport.Packet) bool {
	relay, _ := wire.AsRelay(packet.Data)
	its, _, _, ok := wire.SplitPeer(relay.Data)
	return ok && its == kind
}

func TestSigningCostsAnHonestPeerNoInput(t *testing.T) {
	t.Parallel()
	a, inputs := newCounted(t)
	a.settle()
	a.Conditions.Loss = 0.2
	clear(inputs)
	a.run(4 * time.Second)
	a.Crash(true)
	a.run(8 * time.Second) // which outlasts the credit
	a.Restart()
	a.run(4 * time.Second)
	a.host().Hide(true, 0)
	a.run(8 * time.Second)
	for _, p := range a.Players {
		if inputs[p.ID] < 23*client.TickRate {
			t.Errorf("in 24 s, %d inputs of %s were stepped", inputs[p.ID], p.Name)
		}
	}
	if len(a.Accusations) > 0 || len(a.changes) != 1 || !a.changes[0].Graceful {
		t.Errorf("the accusations are %v, and the changes of host %v", a.Accusations, a.changes)
	}
}

func TestAPeerThatWillNotSignHurtsOnlyItself(t *testing.T) {
	for name, spoil := range map[string]func(statement []byte, pass func()){
		"silence": func([]byte, func()) {},
		"lies":    func(statement []byte, pass func()) { statement[len(statement)-20]++; pass() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, inputs := newCounted(t, relayOnlyGame...)
			a.run(time.Second)
			host, liar := a.host(), a.peer()
			liar.Tamper = func(packet transport.Packet, _ bool, pass func()) {
				if isKind(wire.PeerStatement, packet) {
					spoil(packet.Data, pass)
				} else {
					pass()
				}
			}
			clear(inputs)
			// The longer one ends after the liar has forgotten what it owes, and so needs a new tab.
			refusal := map[string]time.Duration{"silence": signed.History * client.TickTime, "lies": 8 * time.Second}[name]
			a.run(refusal - 2*time.Second)
			other := inputs[6-host.ID-liar.ID]
			// In the longer one the node comes to attest the liar's inputs.
			if (inputs[liar.ID] > signed.Credit) != (name == "silence") || other < inputs[host.ID]-5 {
				t.Errorf("the inputs stepped are %v, and player %d is the liar", inputs, liar.ID)
			}
			a.run(2 * time.Second)
			liar.Tamper = nil
			a.run(time.Second)
			clear(inputs)
			if a.run(6 * time.Second); inputs[liar.ID] < 6*client.TickRate-5 || len(a.Accusations)+len(a.changes) > 0 {
				t.Errorf("once it signs, the inputs stepped are %v, with accusations %v and changes of host %v", inputs, a.Accusations, a.changes)
			}
		})
	}
}

func TestAHostThatFreezesOnePlayerIsDeposed(t *testing.T) {
	for name, kept := range map[string]int{"wholly": 0, "mostly": 4} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, _ := newCounted(t, relayOnlyGame...)
			a.run(time.Second)
			host, victim, attested := a.host(), a.peer(), 0
			host.Tamper = func(packet transport.Packet, _ bool, pass func()) {
				message, _ := wire.Decode(packet.Data)
				switch m := message.(type) {
				case *wire.Attested:
					if attested++; kept == 0 || attested%kept != 0 {
						return
					}
				case *wire.Relay:
					if m.Peer == victim.ID && isKind(wire.PeerRequest, packet) {
						return
					}
				}
				pass()
			}
			took := a.awaitChange()
			if t.Log(took); took > time.Minute || a.changes[0].Graceful || a.host() == host || len(a.Accusations) > 0 {
				t.Errorf("after %v the change of host was %+v, with accusations %v", took, a.changes, a.Accusations)
			}
		})
	}
}

func TestAPeerThatWillNotSignDeposesNobody(t *testing.T) {
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, inputs := newCounted(t, relayOnlyGame...)
			a.run(time.Second)
			host, liar := a.host(), a.peer()
			for range 22 {
				liar.Tamper = func(_ transport.Packet, _ bool, pass func()) { pass() }
				trouble(a, host, liar)
				tamper := liar.Tamper
				liar.Tamper = func(packet transport.Packet, outward bool, pass func()) {
					if !isKind(wire.PeerStatement, packet) {
						tamper(packet, outward, pass)
					}
				}
				a.run(2 * time.Second)
			}
			if len(a.changes)+len(a.Accusations) > 0 || inputs[liar.ID] < 2*signed.Credit+20 {
				t.Errorf("the inputs stepped are %v, with accusations %v and changes of host %v", inputs, a.Accusations, a.changes)
			}
		})
	}
}

// The seals that a link has lost come together when they are asked for, and know nothing of the inputs since.
func TestAPeerCannotDeposeAHostWhoseSealsAreLate(t *testing.T) {
	t.Parallel()
	a, _ := newCounted(t, relayOnlyGame...)
	a.run(time.Second)
	host, liar := a.host(), a.peer()
	quiet, seals, attested := true, 0, 0
	liar.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		message, _ := wire.Decode(packet.Data)
		if !isKind(wire.PeerStatement, packet) && (!quiet || !outward || !is[*wire.Escort](message)) {
			pass()
		}
	}
	var late []func()
	v := new(victim)
	host.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		v.picks(liar.ID, packet, outward)
		switch message, _ := wire.Decode(packet.Data); {
		case is[*wire.Attested](message):
			attested++
		case is[*wire.Seal](message) && v.escorted:
			if seals++; seals == 2 || seals == 3 {
				late = append(late, pass)
				return
			}
		}
		pass()
	}
	a.await("two seals to be lost", func() bool { return len(late) == 2 })
	quiet = false
	a.run(2 * time.Second)
	for _, pass := range late {
		pass()
	}
	if a.run(8 * time.Second); len(a.changes) > 0 || attested == 0 {
		t.Errorf("%d inputs were attested, with changes of host %v", attested, a.changes)
	}
}

func TestAHostThatCanBeAuditedIsPreferred(t *testing.T) {
	t.Parallel()
	a := newArena(t, 0, 2, "waves.lua", "stroll.lua")
	a.Players[0].Configure = func(config *client.Config) { config.Game.Revision++ }
	a.Players[1].Conditions.Delay *= 3
	if a.start().run(3 * time.Second); a.host() != a.Players[1] {
		t.Error("a host of another build has kept the bubble")
	}
}
