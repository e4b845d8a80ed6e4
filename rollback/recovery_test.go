package rollback_test

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/match"
	"github.com/orrery/orrery/internal/match/volley"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
)

func TestAnOutvotedPeerLearnsWhyAndIsMended(t *testing.T) {
	a := newArena(t, 3, nil)
	all := a.joinAll(120*ms, true)
	all[0].afterStep = func(g *volley.Game, tick uint32) {
		if tick == 205 {
			g.Players[2].Hits++
		}
	}
	a.agree(600, all[1:]...)
	s := all[0].status()
	if s.Desync == nil || *s.Desync != (rollback.Desync{Tick: 210, Difference: "player 2's hits"}) || s.Restarts != 1 {
		t.Errorf("the status is %+v, with %v", s, s.Desync)
	}
	if !slices.Equal(all[0].noted[600], all[1].noted[600]) {
		t.Error("the peer is still out of sync")
	}
}

func TestAJoinerIsNotGivenASpoiledSnapshot(t *testing.T) {
	a := newArena(t, 3, nil)
	spoiler, honest := a.join(1, 20*ms, true), a.join(2, 100*ms, true)
	spoiled := 0
	spoiler.tamper = func(data []byte) []byte {
		var codec match.Codec
		if m := new(match.Snapshot); codec.Read(data, m) {
			image, _ := m.Image()
			image[len(image)-1]++
			other, _ := match.Compress(m.Tick, image)
			other.Sum, other.Size, spoiled = m.Sum, uint32(len(other.Data)), spoiled+1
			return codec.Packet(nil, &other).Data
		}
		return data
	}
	a.runTo(1200)
	late := a.join(3, 60*ms, true)
	a.agree(1500, honest, late)
	if spoiled != 1 || late.status().Restarts != 1 {
		t.Errorf("%d were spoiled, and the joiner's status is %+v", spoiled, late.status())
	}
}

func TestDonorsCannotKeepTheRelayInflating(t *testing.T) {
	const seats, seconds = 10, 10
	a := newArena(t, seats, nil)
	zeros, given := make([]byte, match.MaxState), 0
	bomb, _ := match.Compress(0, zeros)
	for player := range schema.Player(seats - 1) {
		a.join(player+1, 40*ms, true).tamper = func(data []byte) []byte {
			var codec match.Codec
			if m := new(match.Snapshot); codec.Read(data, m) {
				m.Data, m.Size, given = bomb.Data, uint32(len(bomb.Data)), given+1
				return codec.Packet(nil, m).Data
			}
			return data
		}
	}
	a.runTo(300)
	late := a.join(seats, 40*ms, true)
	a.clock.Run(seconds * time.Second)
	if given == 0 || given > 3 || late.status().Phase != rollback.Playing {
		t.Errorf("the relay took %d of the largest states in %d s, and the joiner's status is %+v", given, seconds, late.status())
	}
}

func TestAJoinerGetsInThoughEveryDonorFails(t *testing.T) {
	a := newArena(t, 10, nil)
	var donor *machine
	for player := range schema.Player(9) {
		donor = a.join(player+1, 40*ms, true)
		donor.tamper = func(data []byte) []byte {
			if match.Kind(data) == match.SnapshotKind {
				return nil
			}
			return data
		}
	}
	a.runTo(300)
	late := a.join(10, 40*ms, true)
	a.agree(1500, donor, late)
}

func TestALoneReturnerPlaysFromTheStart(t *testing.T) {
	a := newArena(t, 1, nil)
	first := a.join(1, 60*ms, true)
	a.agree(1000, first)
	first.disconnect()
	a.clock.Run(time.Second)
	again := a.join(1, 60*ms, true)
	a.agree(1000, first, again)
	a.until("they are playing", 3*time.Second, func() bool { return again.status().Phase == rollback.Playing && again.game().Players[0].AbsentAt == 0 })
}

func TestASpectatorLearnsThatItIsOutOfSync(t *testing.T) {
	a := newArena(t, 2, nil)
	all, spectator := a.joinAll(80*ms, true), a.join(9, 80*ms, false)
	spectator.afterStep = func(g *volley.Game, tick uint32) {
		if tick == 205 {
			g.Players[1].Hits++
		}
	}
	a.agree(600, all...)
	if d := spectator.status().Desync; d == nil || d.Tick != 210 {
		t.Errorf("the alarm is %v", d)
	}
}

func TestAPlayerRestartsTheirGameBeforeTheRelayMissesIt(t *testing.T) {
	a := newArena(t, 2, nil)
	other, crashed := a.join(1, 100*ms, true), a.join(2, 100*ms, false)
	a.runTo(600)
	crashed.frozen = true
	a.join(2, 100*ms, false).fireAt(other, 2*time.Second)
}

func TestAPeerWhoseClockStoodStillIsHeardAgain(t *testing.T) {
	a := newArena(t, 2, nil)
	other, sleeper := a.join(1, 100*ms, true), a.join(2, 100*ms, false)
	a.runTo(300)
	sleeper.freeze(10 * time.Second)
	sleeper.slept = 10 * time.Second
	sleeper.fireAt(other, 2*time.Second)
	a.agree(1200, other, sleeper)
}

func TestAPeerThatWasLongInAHiddenTabIsHeardAgain(t *testing.T) {
	a := newArena(t, 2, nil)
	other, hidden := a.join(1, 100*ms, true), a.join(2, 100*ms, false)
	a.runTo(300)
	hidden.throttle = time.Second
	a.clock.Run(3 * time.Minute)
	hidden.throttle = 0
	hidden.fireAt(other, 3*time.Second)
}
