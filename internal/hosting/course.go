// Package hosting is the part of a host that decides what reaches its simulation.
// A station runs it live, and may log what it is given. An audit runs the same
// code over that log, so the two cannot differ but by the simulation or by a lie.
//
// It is part of the browser client, and imports only the netcode below client.
package hosting

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/signed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Course is how one reign has gone: who is seated, what the activities have said
// and been told, and the simulation that follows from it.
type Course struct {
	schema *schema.Schema
	places int

	// simulation is nil until the reign has begun.
	simulation Simulation

	// roster is sent, but for the players whom the host has heard.
	sent, roster wire.Roster

	ledgers []*ledger
	book    signed.Book // empty unless the reign is audited

	// giver is the last reign's host as last seated, until the reign has begun.
	giver wire.Seat

	// ran is how many ticks have been stepped or skipped.
	tick uint32
	ran  uint64

	recorder *recorder // nil unless a log is being kept
	scratch  struct{ packed, records [][]byte }
}

// New returns the course of a reign in a level with so many places.
func New(s *schema.Schema, places int) *Course { return &Course{schema: s, places: places} }

// Begun reports whether the simulation is running.
func (c *Course) Begun() bool { return c.simulation != nil }

// Tick returns the last tick stepped or skipped.
func (c *Course) Tick() uint32 { return c.tick }

// Ran returns how many ticks the reign has stepped or skipped.
func (c *Course) Ran() uint64 { return c.ran }

// Roster returns the last roster as it was sent, which the caller must not change.
func (c *Course) Roster() *wire.Roster { return &c.sent }

// Seat brings the ledgers and the simulation into line with a roster, as the node sent it.
// A player whom it has away stays as they were, if the host has heard them directly.
func (c *Course) Seat(roster *wire.Roster, heard ...schema.Player) {
	c.note(&Entry{Kind: Seated, Roster: *roster, Heard: heard})
	seats := slices.Clone(roster.Seats)
	for i := range seats {
		seat := &seats[i]
		if was := c.seatOf(seat.Player); was != nil && seat.Station == 0 && slices.Contains(heard, seat.Player) {
			seat.Station, seat.Key, seat.Since = was.Station, was.Key, was.Since
		}
	}
	c.sent, c.roster = *roster, *roster
	if c.roster.Seats = seats; len(roster.Stamp) > 0 {
		c.book.Seat(&c.roster)
	}
	if seat := c.seatOf(roster.Giver); seat != nil && !c.Begun() {
		c.giver = *seat
	}
	c.ledgers = slices.DeleteFunc(c.ledgers, func(l *ledger) bool { return !slices.Contains(roster.Teams, l.team) })
	for _, team := range roster.Teams {
		if c.ledger(team) == nil {
			c.ledgers = append(c.ledgers, &ledger{team: team})
		}
	}
	if c.Begun() {
		c.simulation.Seat(seats)
		c.prune()
	}
}

func (c *Course) seatOf(player schema.Player) *wire.Seat {
	for i := range c.roster.Seats {
		if seat := &c.roster.Seats[i]; seat.Player == player {
			return seat
		}
	}
	return nil
}

func (c *Course) ledger(team sensor.Team) *ledger {
	if i := slices.IndexFunc(c.ledgers, func(l *ledger) bool { return l.team == team }); i >= 0 {
		return c.ledgers[i]
	}
	return nil
}

// prune removes what belonged to activities that have gone. It waits until it
// knows all the sensors that are left.
func (c *Course) prune() {
	if c.LacksAuth() {
		return
	}
	var keep []sensor.ID
	for _, l := range c.ledgers {
		for _, e := range l.entries {
			keep = append(keep, e.ID)
		}
	}
	c.simulation.Keep(keep)
}

// LacksAuth reports whether some activity's sensors are not all known.
func (c *Course) LacksAuth() bool {
	return slices.ContainsFunc(c.ledgers, func(l *ledger) bool { return l.serial == 0 })
}

// HasAuth reports whether some activity's are.
func (c *Course) HasAuth() bool {
	return slices.ContainsFunc(c.ledgers, func(l *ledger) bool { return l.serial != 0 })
}

// Unacknowledged reports whether any report has yet to be committed.
func (c *Course) Unacknowledged() bool {
	return slices.ContainsFunc(c.ledgers, func(l *ledger) bool { return l.acked < l.sequence })
}

// Held names the last auth state from each activity.
func (c *Course) Held() []wire.Held {
	held := make([]wire.Held, len(c.ledgers))
	for i, l := range c.ledgers {
		held[i] = wire.Held{Team: l.team, Serial: l.serial}
	}
	return held
}

// Receive takes in a set of auth state, and applies it if the reign has begun.
func (c *Course) Receive(m *wire.Auth) error {
	l := c.ledger(m.Team)
	if l == nil {
		return nil
	}
	c.note(&Entry{Kind: Received, Auth: *m})
	if err := l.receive(m, c.schema, c.places); err != nil || !c.Begun() {
		return err
	}
	if m.Full {
		c.prune()
	}
	l.apply(c.simulation)
	return nil
}

// Skip passes over ticks that the host was too slow to step.
func (c *Course) Skip(ticks uint32) {
	if ticks > 0 {
		c.note(&Entry{Kind: Skipped, Tick: ticks})
		c.tick, c.ran = c.tick+ticks, c.ran+uint64(ticks)
	}
}

// Report reads each activity's sensors, unless it has lately, and sends what is due.
func (c *Course) Report(now time.Time, send func(*wire.Report)) {
	for _, l := range c.ledgers {
		if l.serial == 0 || now.Sub(l.read) < reportAfter {
			continue
		}
		l.read = now
		entry := Entry{Kind: Read, Team: l.team}
		if report := c.read(l, l.acked < l.sequence && now.Sub(l.sent) >= repeatReport); report != nil {
			l.sent, entry.Sequence = now, report.Sequence
			send(report)
		}
		c.note(&entry)
	}
}

// Reread repeats a Read entry, and returns the report that it gave, if any.
func (c *Course) Reread(e *Entry) *wire.Report {
	if l := c.ledger(e.Team); l != nil && l.serial != 0 {
		return c.read(l, e.Sequence != 0)
	}
	return nil
}

func (c *Course) read(l *ledger, repeat bool) *wire.Report {
	if changed := l.readAll(c.simulation); !changed && !repeat {
		return nil
	}
	report := l.report()
	report.Instance, report.Reign, report.Window = c.roster.Instance, c.roster.Reign, c.Window()
	return report
}

// Publish sets world to the objects that other stations see.
func (c *Course) Publish(world *replica.World) {
	world.Reset(c.tick)
	c.simulation.Publish(world)
}

// Sensors returns a copy of every sensor, as the world now has it.
func (c *Course) Sensors() (sensors []*sensor.Sensor) {
	for _, l := range c.ledgers {
		for _, e := range l.entries {
			s := e.Sensor
			s.Auth, s.Sense = s.Kind.Auth.New(), s.Kind.Sense.New()
			copy(s.Auth, e.Auth)
			if copy(s.Sense, e.Sense) > 0 {
				c.simulation.Read(&s)
			}
			sensors = append(sensors, &s)
		}
	}
	return sensors
}
