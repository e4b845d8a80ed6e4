//go:build linux

// Package nat_test runs a real server and real stations in network namespaces
// of its own making, with each station behind a NAT.
package nat_test

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/schema"
)

const patience = 45 * time.Second

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	began := time.Now()
	for ticks := time.Tick(20 * time.Millisecond); !done(); <-ticks {
		if time.Since(began) > patience {
			t.Fatalf("waited in vain for %s", what)
		}
	}
	t.Logf("%s: %v", what, time.Since(began).Round(10*time.Millisecond))
}

func (s sight) isDirectTo(player schema.Player) bool {
	return slices.ContainsFunc(s.Players, func(p client.Player) bool { return p.ID == player && p.Direct })
}

func TestStationsBehindNATs(t *testing.T) {
	n := newNetwork(t)
	hostHome, plainHome := n.addHome("masquerade"), n.addHome("masquerade")
	strictHome := n.addHome("masquerade fully-random") // a new port for each destination, which STUN cannot foretell
	n.start(n.middle, "server", t.TempDir())

	host := n.start(hostHome.machine, "station", "")
	await(t, "a host", func() bool { return host.now().Host != 0 })
	plain := n.start(plainHome.machine, "station", host.now().Fireteam.Code)
	strict := n.start(strictHome.machine, "station", host.now().Fireteam.Code)
	all := []*process{host, plain, strict}
	await(t, "everyone to play", func() bool {
		return !slices.ContainsFunc(all, func(p *process) bool { return p.now().Tick == 0 || len(p.now().Players) < 3 })
	})
	began := []int{len(host.history()), len(plain.history()), len(strict.history())}

	ends := func() (bool, bool) {
		return host.now().isDirectTo(plain.now().Player), plain.now().isDirectTo(host.now().Player)
	}
	linked := func() bool { a, b := ends(); return a && b }
	fight := func(what string) {
		t.Helper()
		from := host.now()
		await(t, what, func() bool {
			return !slices.ContainsFunc(all, func(p *process) bool { return p.now().Tick < from.Tick+3*client.TickRate }) &&
				host.now().Inventory["wave"] > from.Inventory["wave"]
		})
	}
	await(t, "a direct link", linked)
	fight("a fight on it")

	mend := n.cut(hostHome, plainHome)
	await(t, "the cut to show", func() bool { a, b := ends(); return !a && !b })
	fight("a fight on the relay")
	mend()
	await(t, "the link to come back", linked)

	for i, p := range all {
		for _, s := range p.history()[began[i]:] {
			away := slices.ContainsFunc(s.Players, func(p client.Player) bool { return p.Away })
			if s.Reign != 1 || len(s.Players) != 3 || away {
				t.Fatalf("station %d saw reign %d, with the players %+v", i, s.Reign, s.Players)
			}
			if s.isDirectTo(strict.now().Player) || p == strict && s.isDirectTo(s.Host) {
				t.Fatalf("station %d had a link through a NAT that should allow none", i)
			}
		}
	}
}
