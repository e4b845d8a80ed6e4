// Package cheat makes a station of the stock game dishonest, for trials and tests
// to show that audits catch it. It works as an altered game would: it edits the
// simulation's memory and the station's packets, and leaves the station's own
// code to log and seal the story that results.
package cheat

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Kind is a way to cheat.
type Kind string

// docs/trial.md describes each kind.
const (
	Damage   Kind = "damage"
	Teleport Kind = "teleport"
	Kills    Kind = "kills"
	Input    Kind = "input"
	Keyframe Kind = "keyframe"
	Puppet   Kind = "puppet"
	Retract  Kind = "retract"

	// These need [Cheat.Board].
	Handover Kind = "handover"
	Command  Kind = "command"
	Silence  Kind = "silence"
	Flight   Kind = "flight"
	Perjury  Kind = "perjury"
)

// Kinds lists them all.
var Kinds = []Kind{Damage, Teleport, Kills, Input, Keyframe, Puppet, Retract, Handover, Command, Silence, Flight, Perjury}

// Parse reads the name of a kind.
func Parse(name string) (Kind, error) {
	if slices.Contains(Kinds, Kind(name)) {
		return Kind(name), nil
	}
	return "", fmt.Errorf("there is no cheat %q: choose from %s", name, Names())
}

// Names lists the kinds, with commas between.
func Names() string {
	names := make([]string, len(Kinds))
	for i, kind := range Kinds {
		names[i] = string(kind)
	}
	return strings.Join(names, ", ")
}

// A cheat lets from leastPause to mostPause ticks go by before each lie, and then takes its first chance.
const (
	leastPause = client.TickRate
	mostPause  = 6 * client.TickRate
)

// Cheat is one dishonest player, through any number of runs of their game.
type Cheat struct {
	Kind Kind

	// Once has it lie once only, which leaves an audit the least to find.
	Once bool

	rand  *rand.Rand
	pause int // ticks until it looks for its next chance
	acts  atomic.Int64

	// retire has its station hand over, and flee pulls its cable. They do nothing unless it is on a rig.
	retire, flee func()

	// These are as its bot last saw them.
	player schema.Player
	goal   client.Goal
}

// New returns a cheat whose moments the seed decides.
func New(kind Kind, seed uint64) *Cheat {
	c := &Cheat{Kind: kind, rand: rand.New(rand.NewPCG(seed, 0)), retire: func() {}, flee: func() {}}
	c.rest()
	return c
}

// Acts counts its lies so far. It is safe from any goroutine.
func (c *Cheat) Acts() int { return int(c.acts.Load()) }

// Install alters a station's game, which must be the stock one.
func (c *Cheat) Install(config *client.Config) {
	honest := config.Game.NewSimulation
	config.Game.NewSimulation = func(bubble client.Bubble) (client.Simulation, error) {
		simulation, err := honest(bubble)
		if stock, ok := simulation.(stockSimulation); ok {
			simulation = &world{stockSimulation: stock, cheat: c, level: bubble.Level, slain: map[sensor.ID]uint32{}}
		}
		return simulation, err
	}
	if config.Bot != nil {
		config.Bot = spy{config.Bot, c}
	}
}

func (c *Cheat) willing() bool { return !c.Once || c.Acts() == 0 }
func (c *Cheat) due() bool     { return c.pause <= 0 && c.willing() }

// attempt tells a lie if one is due. The lie reports whether it had a chance.
func (c *Cheat) attempt(lie func() bool) {
	if c.due() && lie() {
		c.lied()
	}
}

func (c *Cheat) lied() {
	c.acts.Add(1)
	c.rest()
}

func (c *Cheat) rest() { c.pause = leastPause + c.rand.IntN(mostPause-leastPause) }

// spy is a bot that tells the cheat whose side it is on, and what that side wants.
type spy struct {
	client.Bot
	cheat *Cheat
}

func (s spy) Play(view *client.View, input []byte) {
	s.cheat.player, s.cheat.goal = view.Player, view.Goal
	s.Bot.Play(view, input)
}
