package trial

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/schema"
)

// Links is how a trial's stations reach each other.
type Links int

// Mixed is what a real crowd of players has.
const (
	Mixed Links = iota
	Direct
	Relayed
)

// ParseLinks reads "mixed", "direct" or "relay".
func ParseLinks(text string) (Links, error) {
	if i := slices.Index([]string{"mixed", "direct", "relay"}, text); i >= 0 {
		return Links(i), nil
	}
	return 0, fmt.Errorf("links cannot be %q: choose from mixed, direct and relay", text)
}

// With mixed links, one player in so many is relay-only, and one pair in so many is behind NATs that allow no link.
const (
	relayOnlyOneIn = 8
	walledOneIn    = 4
)

// longestCut outlasts a direct link, so that some have to be opened again.
const longestCut = 15 * time.Second

// paths decides which direct paths carry packets.
type paths struct {
	*rig.Direct // nil if every pair is relayed

	walled map[way]bool // by the lower player first, and drawn when the two first try to meet
	cuts   map[way]time.Duration
}

// way is one direction of a path. Zero stands for everyone.
type way struct{ from, to schema.Player }

func (r *run) allowDirect() {
	if r.Links == Relayed {
		return
	}
	r.paths = paths{Direct: r.AllowShortcuts(), walled: map[way]bool{}, cuts: map[way]time.Duration{}}
	r.paths.Blocked = func(from, to schema.Player) bool {
		return r.isWalled(from, to) || r.Clock.Elapsed() < max(r.paths.cuts[way{from: from}], r.paths.cuts[way{to: to}])
	}
}

func (r *run) isWalled(a, b schema.Player) bool {
	pair := way{min(a, b), max(a, b)}
	walled, drawn := r.paths.walled[pair]
	if !drawn {
		walled = r.Links == Mixed && r.Rand.IntN(walledOneIn) == 0
		r.paths.walled[pair] = walled
	}
	return walled
}

func (r *run) addPlayer() {
	p, relayOnly := r.AddPlayer(goodLink), r.Links == Mixed && r.Rand.IntN(relayOnlyOneIn) == 0
	p.Configure = func(config *client.Config) { config.Bot, config.RelayOnly = &counter{config.Bot, r}, relayOnly }
	r.corrupt(p)
	p.Launch()
}

// cutPaths fails one player's direct paths, outwards, inwards or both, and leaves them the relay.
func (r *run) cutPaths() bool {
	if r.paths.Direct == nil {
		return true
	}
	player := r.Rig.Players[r.Rand.IntN(len(r.Rig.Players))].ID
	until := r.Clock.Elapsed() + r.between(100*time.Millisecond, longestCut)
	out, in := way{from: player}, way{to: player}
	for _, w := range [][]way{{out}, {in}, {out, in}}[r.Rand.IntN(3)] {
		r.paths.cuts[w] = until
	}
	return true
}

// directLinks counts those that have opened.
func (r *run) directLinks() int {
	if r.paths.Direct == nil {
		return 0
	}
	return r.paths.Links
}
