package trial

import (
	"errors"
	"fmt"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/virtual"
)

// MaxLog is how many printed lines a trial keeps.
const MaxLog = 100_000

// goodLink is a player's path to the server when the network is not at fault.
var goodLink = virtual.Conditions{Delay: 20 * time.Millisecond}

// run is a rig under watch: what a trial of one fireteam and of a crowd share.
type run struct {
	Options
	*rig.Rig

	paths    paths
	seating  *seating
	accounts *accounts
	court    *court
	mostAI   int

	// These are nil unless a player cheats.
	cheat   *cheat.Cheat
	cheater *rig.Player

	// broken is the first promise that was not kept.
	broken error

	// fault is the first in any script, and bubbleFault the first in a bubble's.
	log         []string
	fault       error
	bubbleFault string

	refusals []Refusal

	kills, restarts int
	over            bool // the players have gone for good

	// observe, if set, sees the messages between actors, and drop loses some.
	observe func(from, to actor.ID, message any)
	drop    func(from, to actor.ID, message any) bool
}

func newRun(o Options, players int) (*run, error) {
	r := &run{Options: o, seating: newSeating(o.Content), accounts: newAccounts(), court: newCourt(), log: []string{}}
	var err error
	r.Rig, err = rig.New(rig.Options{
		Game: o.Game, Content: o.Content, Seed: o.Seed, Unsent: r.committed,
		Observe: func(from, to actor.ID, message any) {
			if r.committed(from, to, message); r.observe != nil {
				r.observe(from, to, message)
			}
		},
		Drop: func(from, to actor.ID, message any) bool { return r.drop != nil && r.drop(from, to, message) },
	})
	if err != nil {
		return nil, err
	}
	r.Disk.Written = func(id actor.ID, record []byte) {
		if id.Kind == mail.ActivityKind {
			r.check(r.accounts.journal(id, record))
		}
	}
	r.allowDirect()
	for range players {
		r.addPlayer()
	}
	return r, nil
}

// committed sees each message of a committed turn once, even if it is lost with the server.
func (r *run) committed(from, to actor.ID, message any) {
	r.check(r.court.hear(r.Clock.Elapsed(), to, message))
	switch m := message.(type) {
	case mail.Booking:
		r.seating.book(from, to, m)
	case mail.Roster:
		r.check(r.seating.roster(from, m.Roster))
	case mail.Applied:
		if from.Kind == mail.PlayerKind {
			r.check(r.accounts.applied(r.Clock.Now(), from, to, m))
		}
	case mail.Log:
		r.note(from, m)
	case mail.Refusal:
		if to == mail.Logger {
			r.noteRefusal(m)
		}
	}
}

func (r *run) note(from actor.ID, m mail.Log) {
	mission := mail.IsMission(from)
	if m.Fault && r.fault == nil {
		r.fault = r.when(errors.New(m.Line))
	}
	if m.Fault && !mission && r.bubbleFault == "" {
		r.bubbleFault = m.Line
	}
	if !m.Fault && mission && len(r.log) < MaxLog {
		r.log = append(r.log, m.Line)
	}
}

// check notes a broken promise, with what it takes to see it again.
func (r *run) check(err error) {
	if err != nil && r.broken == nil {
		r.broken = r.when(err)
	}
}

func (r *run) when(err error) error {
	return fmt.Errorf("seed %d, at %v: %w", r.Seed, r.Clock.Elapsed().Round(time.Millisecond), err)
}

func (r *run) advance(d time.Duration) {
	r.Clock.Run(d)
	r.check(r.Err())
}

func (r *run) hash() string { return fmt.Sprintf("%016x", r.Hash()) }

// waiting returns a line for each place where an activity's tasks wait.
func (r *run) waiting(id actor.ID) (lines string) {
	state, err := activity.Replay(r.Games, r.Disk.Journal(id))
	if err != nil {
		return "\n" + err.Error()
	}
	for _, position := range state.Waiting {
		lines += fmt.Sprintf("\n%v: waiting here", position)
	}
	return lines
}

// aiClass is the class whose objects count against a bubble's AI budget.
const aiClass = "unit"

// counter is a bot that first counts the AI in each frame that it is shown.
type counter struct {
	client.Bot
	run *run
}

func (c *counter) Play(view *client.View, input []byte) {
	n := 0
	for object := range view.World.All() {
		if object.Class.Name == aiClass {
			n++
		}
	}
	c.run.mostAI = max(c.run.mostAI, n)
	if bubble := c.run.Content.Bubbles[view.Level.Name]; n > bubble.AI {
		c.run.check(fmt.Errorf("player %d sees %d AI in %q, whose limit is %d", view.Player, n, bubble.Name, bubble.AI))
	}
	c.Bot.Play(view, input)
}
