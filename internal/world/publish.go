package world

import (
	"cmp"
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/wire"
)

// publish ends each of a fireteam's turns. If its state has changed, it commits
// the state and tells the stations, activities and instances that depend on it.
func (f *fireteam) publish(t *actor.Turn) {
	s := &f.state
	f.gather(t)
	f.summon(t)
	f.place(t)
	if f.changed {
		f.changed = false
		s.Serial++
		for _, l := range s.Instances {
			if !slices.Contains(s.Booked, l) {
				s.Booked = append(s.Booked, l)
			}
		}
		record.Save(t, s)
		t.Pin()
		for _, m := range s.Members {
			t.Send(m.link.Session, f.view(t.Self.Key, m))
		}
		f.giveOrders(t)
		f.announce(t)
	}

	if len(s.Members)+len(s.Ended)+len(s.Booked) == 0 && f.muster == nil {
		t.Erase()
		t.Stop()
		return
	}
	for _, m := range s.Members {
		if m.away() {
			t.WakeAt(f.dropTime(m))
		} else {
			t.WakeAt(m.heard.Add(linkLasts))
		}
	}
}

// giveOrders says each goodbye once, under the serial that it first had. Its receiver has
// to be loaded to hear it, so one with each change would cost more the further behind a node was.
func (f *fireteam) giveOrders(t *actor.Turn) {
	s, said := &f.state, f.goodbyes
	var fresh, standing []actor.Envelope
	f.goodbyes = nil
	part := func(to actor.ID, goodbye func(serial uint32) any) {
		serial, list := said[to], &standing
		if serial == 0 {
			serial, list = s.Serial, &fresh
		}
		if f.goodbyes == nil {
			f.goodbyes = map[actor.ID]uint32{}
		}
		f.goodbyes[to], *list = serial, append(*list, actor.Envelope{To: to, Message: goodbye(serial)})
	}
	for _, key := range s.Ended {
		part(mail.Activity(key), func(serial uint32) any { return mail.Mission{Serial: serial, Over: true} })
	}
	if s.Mission != nil {
		fresh = append(fresh, actor.Envelope{To: mail.Activity(s.Mission.Key), Message: f.mission()})
	}
	for _, l := range s.Booked {
		if booking := f.booking(l); len(booking.Seats) > 0 {
			fresh = append(fresh, actor.Envelope{To: mail.Instance(l.Instance), Message: booking})
		} else {
			part(mail.Instance(l.Instance), func(serial uint32) any { return mail.Booking{Serial: serial, Bubble: l.Bubble} })
		}
	}
	f.orders.replace(t, fresh, standing...)
}

// serialFor returns that of an activity's or an instance's latest order.
func (f *fireteam) serialFor(to actor.ID) uint32 { return cmp.Or(f.goodbyes[to], f.state.Serial) }

func (f *fireteam) mission() mail.Mission {
	s := &f.state
	mission := mail.Mission{
		Serial: s.Serial, Content: s.Mission.Content, Activity: s.Mission.Activity, Run: s.Runs,
		Checkpoint: s.Mission.Checkpoint, Instances: slices.Clone(s.Instances),
	}
	for _, m := range s.Members {
		mission.Members = append(mission.Members, mail.Member{
			Player: m.Player, Name: m.Name, Bubble: m.Bubble, Session: m.link.Session, Character: m.character,
			Activity: s.Mission.Activity, Mission: s.Mission.Key,
		})
	}
	return mission
}

func (f *fireteam) booking(l wire.Location) mail.Booking {
	booking := mail.Booking{Serial: f.state.Serial, Bubble: l.Bubble}
	for _, m := range f.state.Members {
		seat := mail.Seat{Player: m.Player, Name: m.Name, Character: m.character}
		switch l {
		case f.location(m.Bubble):
			seat.Entry, seat.Moved, seat.At = m.Entry, m.Moved, m.at
		case f.near(m):
			seat.Lingering, seat.Watching = l == m.Behind, l != m.Behind
		default:
			continue
		}
		mission := f.state.Mission
		booking.Content, booking.Activity, booking.Mission = mission.Content, mission.Activity, mission.Key
		booking.Seats = append(booking.Seats, seat)
		if m.MovedAt.After(booking.Moved) {
			booking.Moved = m.MovedAt
		}
	}
	return booking
}

// forget drops an activity or an instance that has answered the latest order,
// if the fireteam has no more to do with it.
func (f *fireteam) forget(t *actor.Turn, done actor.ID) {
	s := &f.state
	if f.changed {
		return // a later order is about to go out
	}
	before := len(s.Ended) + len(s.Booked)
	s.Ended = slices.DeleteFunc(s.Ended, func(key string) bool { return mail.Activity(key) == done })
	s.Booked = slices.DeleteFunc(s.Booked, func(l wire.Location) bool {
		return mail.Instance(l.Instance) == done && !slices.Contains(s.Instances, l) && len(f.booking(l).Seats) == 0
	})
	if len(s.Ended)+len(s.Booked) != before {
		record.Save(t, s)
	}
}

// view returns the fireteam as one member sees it.
func (f *fireteam) view(code string, viewer *member) *wire.Fireteam {
	view := &wire.Fireteam{Code: code, Leader: f.leader().Player, Run: f.state.Runs, Here: f.location(viewer.Bubble), Near: f.near(viewer)}
	view.Lingering = viewer.Behind.Instance != 0
	if m := f.state.Mission; m != nil {
		view.Content, view.Activity, view.Outcome, view.Error, view.Unlocked = m.Content, m.Activity, m.Outcome, m.Error, m.Unlocked
	}
	for _, m := range f.state.Members {
		view.Members = append(view.Members, wire.Member{Player: m.Player, Name: m.Name, Away: m.away(), Bubble: m.Bubble})
	}
	return view
}
