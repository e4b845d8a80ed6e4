// Package playback turns an audit's evidence into something to watch: the map, how
// each object, sensor and input changed from tick to tick, and where the host's
// claims differ. It knows a game only by its schema.
//
// It runs the game's code on hostile input, as package audit does. Of this module
// it imports audit, client, fixed, level, replica, schema, values and wire.
package playback

import (
	"slices"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
)

// MaxValues is how many values a playback may have before it takes no more ticks. Each item of a list is one.
const MaxValues = 200_000

// Playback is one window, replayed. It has no Map if there is nothing to show, and Reason then says why.
type Playback struct {
	Result string `json:"result" enum:"passed,failed,unproven" doc:"Of this replay"`
	Fault  string `json:"fault"`
	Reason string `json:"reason"`
	Tick   uint32 `json:"tick" doc:"Of the finding"`

	Host    schema.Player `json:"host"`
	Players []Player      `json:"players"`

	From     uint32 `json:"from"`
	To       uint32 `json:"to"`
	TickRate int    `json:"tick_rate"`
	Cut      bool   `json:"cut,omitempty" doc:"Some ticks or walls are left out"`

	Map         *Map         `json:"map"`
	Things      []Thing      `json:"things"`
	Differences []Difference `json:"differences"`
}

// Player is someone who was there. Evidence holds no names.
type Player struct {
	Player schema.Player `json:"player"`
	Name   string        `json:"name,omitempty"`
}

// Sort is what a thing is.
type Sort string

// The sorts of thing.
const (
	Object Sort = "object"
	Sensor Sort = "sensor"
	Input  Sort = "input"
)

// Identity tells one thing from another.
type Identity struct {
	Sort   Sort          `json:"sort" enum:"object,sensor,input"`
	ID     uint32        `json:"id"`
	Kind   string        `json:"kind" doc:"Its name in the schema"`
	Player schema.Player `json:"player,omitempty" doc:"Whose avatar or input it is"`
}

// Thing is a record through time. A sensor's is its sense state.
type Thing struct {
	Identity
	Place   string   `json:"place,omitempty" doc:"A sensor's"`
	Heading string   `json:"heading,omitempty" doc:"The field that says which way it faces, in turns"`
	Marked  bool     `json:"marked,omitempty" doc:"The finding is about it"`
	Changes []Change `json:"changes"`
}

// Change is what is new of a thing at a tick.
type Change struct {
	Tick   uint32         `json:"tick"`
	At     *Point         `json:"at,omitempty"`
	Values map[string]any `json:"values,omitempty"`
	Gone   bool           `json:"gone,omitempty"`
}

// Difference holds the fields of a thing that the host has other than the replay does.
type Difference struct {
	Thing    int            `json:"thing" doc:"An index into things"`
	Tick     uint32         `json:"tick"`
	At       *Point         `json:"at,omitempty" doc:"Where the host has it, if that differs"`
	Claimed  map[string]any `json:"claimed,omitzero" doc:"Left out if the host has no such thing"`
	Replayed map[string]any `json:"replayed,omitzero" doc:"Left out if the replay has none"`
}

// Of replays some evidence.
func Of(game client.Game, e *audit.Evidence) Playback {
	r := newReel(game, e.Host)
	var setting wire.Setting
	if setting.Unmarshal(e.Setting) == nil && r.level.UnmarshalBinary(setting.Level) == nil { // or else the audit says so, and shows nothing
		r.locateBy(client.Bubble{Level: r.level, Units: setting.Units, MaxAI: int(setting.MaxAI), Seed: uint64(e.Seal.Instance)})
	}
	verdict := audit.Watch(game, e, r.add)
	p := r.Playback
	p.Result, p.Fault, p.Reason, p.Tick = verdict.Result.String(), verdict.Fault.String(), verdict.Reason, verdict.Tick
	if !r.begun {
		return p
	}
	var cut bool
	p.Map, cut = mapOf(r.level)
	p.Cut = p.Cut || cut
	for i := range p.Things {
		p.mark(i, r.tracks[i].table, r.level, &verdict)
	}
	slices.SortStableFunc(p.Differences, func(a, b Difference) int { return p.weight(b) - p.weight(a) })
	return p
}

// mark notes whether a verdict is about a thing, and what a false report said of it.
func (p *Playback) mark(i int, table *schema.Table, in *level.Level, v *audit.Verdict) {
	t := &p.Things[i]
	if t.Player != 0 && !slices.Contains(p.Players, Player{Player: t.Player}) {
		p.Players = append(p.Players, Player{Player: t.Player})
	}
	switch {
	case t.Player != 0 && t.Player == v.Victim, t.Sort == Object && t.ID != 0 && t.ID == uint32(v.Object):
		t.Marked = true
	case t.Sort == Sensor && t.ID == uint32(v.Sensor):
		if t.Marked = true; len(v.Claimed) == table.Size && len(v.Replayed) == table.Size {
			d := Difference{Thing: i, Tick: v.Tick, Claimed: differing(table, v.Claimed, v.Replayed, in), Replayed: differing(table, v.Replayed, v.Claimed, in)}
			p.Differences = slices.DeleteFunc(p.Differences, func(other Difference) bool { return other.Thing == i && other.Tick == v.Tick })
			p.Differences = slices.Insert(p.Differences, 0, d)
		}
	}
}

// weight puts first what the verdict is about.
func (p *Playback) weight(d Difference) int {
	if p.Things[d.Thing].Marked {
		return 1
	}
	return 0
}
