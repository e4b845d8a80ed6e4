package rig

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

var (
	toServer = virtual.Conditions{Delay: 20 * time.Millisecond}
	toPlayer = virtual.Conditions{Delay: 15 * time.Millisecond}
)

var relayOnlyGame = []string{"name =", "relay_only = true\nname ="}

// An arena is a fireteam of bots in an endless fight, with direct links allowed.
type arena struct {
	*Rig
	*Direct
	t    testing.TB
	seed uint64
	crew *bots.Crew

	tally
}

// A tally is what has happened since it was last cleared.
type tally struct {
	relayed, complaints, pings, marks int // packets sent to the node
	signals                           map[wire.Step]int
	changes                           []client.HostChanged // as the last player saw them
	away                              bool                 // the host took someone to be away

	// frozen is the longest that any picture stood still.
	frozen time.Duration
	drawn  map[*Player]drawn
}

type drawn struct {
	tick uint32
	at   time.Time
}

// newArena has not launched its players. The edits to orrery.toml are pairs of old and new text.
func newArena(t testing.TB, seed uint64, players int, edits ...string) *arena {
	t.Helper()
	folder, files := os.DirFS("../links/testdata/arena"), fstest.MapFS{}
	for _, name := range []string{"orrery.toml", "pit.tmx", "waves.lua", "stroll.lua"} {
		data, err := fs.ReadFile(folder, name)
		must(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	files["orrery.toml"].Data = []byte(strings.NewReplacer(edits...).Replace(string(files["orrery.toml"].Data)))
	game, err := content.Load(files)
	must(t, err)
	r, err := New(Options{Game: skirmish.Game, Content: game, Seed: seed})
	must(t, err)

	a := &arena{Rig: r, Direct: r.AllowDirect(toPlayer), t: t, seed: seed, crew: bots.NewCrew("waves", players)}
	a.clear()
	for range players {
		r.AddPlayer(toServer).Sending = a.count
	}
	return a
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a *arena) clear() { a.tally = tally{signals: map[wire.Step]int{}, drawn: map[*Player]drawn{}} }

func (a *arena) count(packet transport.Packet) {
	message, _ := wire.Decode(packet.Data)
	switch m := message.(type) {
	case *wire.Relay, *wire.Packed:
		a.relayed++
	case *wire.Complaint:
		a.complaints++
	case *wire.Mark:
		a.marks++
	case *wire.Ping:
		a.pings++
	case *wire.Signal:
		a.signals[m.Step]++
	}
}

// start launches the players, and waits until all are in the fight.
func (a *arena) start() *arena {
	for _, p := range a.Players {
		p.Launch()
	}
	a.await("the fight to begin", func() bool {
		for i, p := range a.Players {
			a.crew.Steer(a.Clock.Now(), i, p.Station)
		}
		return !slices.ContainsFunc(a.Players, func(p *Player) bool { return p.Station.Status().Host == 0 })
	})
	return a
}

// settle waits until play is on direct links alone, and clears the tally.
func (a *arena) settle() *arena {
	a.t.Helper()
	a.await("direct links", a.allDirect)
	a.run(time.Second)
	a.clear()
	return a
}

// run lets time pass, drawing a frame on every station each tick.
func (a *arena) run(d time.Duration) {
	for ; d > 0; d -= client.TickTime {
		a.Clock.Run(client.TickTime)
		must(a.t, a.Err())
		for _, p := range a.Players {
			if p.Station != nil {
				a.watch(p)
			}
		}
	}
}

func (a *arena) watch(p *Player) {
	now, status := a.Clock.Now(), p.Station.Status()
	must(a.t, status.Err)
	a.away = a.away || status.Host == p.ID && slices.ContainsFunc(status.Players, func(other client.Player) bool { return other.Away })
	for _, event := range p.Station.Events() {
		if change, ok := event.(client.HostChanged); ok && p == a.Players[len(a.Players)-1] {
			a.changes = append(a.changes, change)
		}
	}
	if view := p.Station.Draw(now); view != nil {
		if last, ok := a.drawn[p]; !ok || last.tick != view.World.Tick {
			a.drawn[p] = drawn{view.World.Tick, now}
		}
		a.frozen = max(a.frozen, now.Sub(a.drawn[p].at))
	}
}

func (a *arena) await(what string, done func() bool) {
	a.t.Helper()
	for deadline := a.Clock.Now().Add(2 * time.Minute); !done(); a.run(client.TickTime) {
		if a.Clock.Now().After(deadline) {
			a.t.Fatalf("seed %d: waited in vain for %s", a.seed, what)
		}
	}
}

// host is whom the last player takes for the host, or else the first player.
func (a *arena) host() *Player {
	if station := a.Players[len(a.Players)-1].Station; station != nil && station.Status().Host != 0 {
		return a.Players[station.Status().Host-1]
	}
	return a.Players[0]
}

// peer is someone else.
func (a *arena) peer() *Player { return a.Players[int(a.host().ID)%len(a.Players)] }

func isDirect(from, to *Player) bool {
	return from.Station != nil && slices.ContainsFunc(from.Station.Status().Players, func(p client.Player) bool { return p.ID == to.ID && p.Direct })
}

func (a *arena) allDirect() bool {
	host := a.host()
	return !slices.ContainsFunc(a.Players, func(p *Player) bool { return p != host && (!isDirect(p, host) || !isDirect(host, p)) })
}

// wantProgress waits for everyone to be paid for another wave.
func (a *arena) wantProgress() {
	a.t.Helper()
	before := map[*Player]int64{}
	for _, p := range a.Players {
		before[p] = p.Station.Status().Inventory["wave"]
	}
	a.await("another wave to be cleared", func() bool {
		return !slices.ContainsFunc(a.Players, func(p *Player) bool { return p.Station.Status().Inventory["wave"] == before[p] })
	})
}

// wantUndisturbed checks that no player could have noticed more than a hitch.
func (a *arena) wantUndisturbed(hitch time.Duration) {
	a.t.Helper()
	if a.complaints > 0 || len(a.changes) > 0 || a.away || a.frozen > hitch {
		a.t.Errorf("seed %d: %d complaints, host changes %v, away %v, and a picture froze for %v", a.seed, a.complaints, a.changes, a.away, a.frozen)
	}
}
