package world

import (
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/wire"
)

// publish ends each of a fireteam's turns. If its state has changed, it commits
// the state and tells the activities, instances and stations that depend on it.
func (f *fireteam) publish(t *actor.Turn) {
	s := &f.state
	if f.changed {
		f.changed = false
		s.Serial++
		f.place(t)
		record.Save(t, s)
		t.Pin()
		for _, m := range s.Members {
			t.Send(m.link.Session, f.view(t.Self.Key, m))
		}
		f.orders.replace(t, f.makeOrders())
	}

	if len(s.Members)+len(s.Ended)+len(s.Vacated) == 0 {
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

// place gives the fireteam an instance of each bubble that a member is in, and of no other.
func (f *fireteam) place(t *actor.Turn) {
	s := &f.state
	f.vacate(func(l wire.Location) bool {
		return !slices.ContainsFunc(s.Members, func(m *member) bool { return m.Bubble == l.Bubble })
	})
	for _, m := range s.Members {
		if m.Bubble != "" && f.location(m.Bubble).Instance == 0 {
			s.Instances = append(s.Instances, wire.Location{Bubble: m.Bubble, Instance: wire.Instance(t.Rand.Uint64() | 1)})
		}
	}
}

func (f *fireteam) vacate(unwanted func(wire.Location) bool) {
	s := &f.state
	s.Instances = slices.DeleteFunc(s.Instances, func(l wire.Location) bool {
		if unwanted(l) {
			s.Vacated = append(s.Vacated, l.Instance)
		}
		return unwanted(l)
	})
}

// location returns the fireteam's instance of a bubble, or nowhere.
func (f *fireteam) location(bubble string) wire.Location {
	if i := slices.IndexFunc(f.state.Instances, func(l wire.Location) bool { return l.Bubble == bubble }); i >= 0 {
		return f.state.Instances[i]
	}
	return wire.Location{}
}

func (f *fireteam) makeOrders() []actor.Envelope {
	s := &f.state
	var orders []actor.Envelope
	for _, key := range s.Ended {
		orders = append(orders, actor.Envelope{To: mail.Activity(key), Message: mail.Mission{Serial: s.Serial, Over: true}})
	}
	if s.Mission != nil {
		mission := mail.Mission{Serial: s.Serial, Run: s.Runs, Content: s.Mission.Content, Activity: s.Mission.Activity, Instances: slices.Clone(s.Instances)}
		for _, m := range s.Members {
			mission.Members = append(mission.Members, mail.Member{Player: m.Player, Name: m.Name, Bubble: m.Bubble, Session: m.link.Session})
		}
		orders = append(orders, actor.Envelope{To: mail.Activity(s.Mission.Key), Message: mission})
	}
	for _, instance := range s.Vacated {
		orders = append(orders, actor.Envelope{To: mail.Instance(instance), Message: mail.Booking{Serial: s.Serial}})
	}
	for _, l := range s.Instances {
		orders = append(orders, actor.Envelope{To: mail.Instance(l.Instance), Message: f.booking(l.Bubble)})
	}
	return orders
}

func (f *fireteam) booking(bubble string) mail.Booking {
	booking := mail.Booking{Serial: f.state.Serial, Bubble: bubble, Activity: f.state.Mission.Key}
	for _, m := range f.state.Members {
		if m.Bubble == bubble {
			booking.Seats = append(booking.Seats, mail.Seat{Player: m.Player, Name: m.Name})
		}
	}
	return booking
}

// answered notes that an order was carried out, and forgets its receiver if
// the fireteam has no more to do with it.
func (f *fireteam) answered(t *actor.Turn, from actor.ID, serial uint32) {
	s := &f.state
	if serial != s.Serial {
		return
	}
	f.orders.close(from)
	before := len(s.Ended) + len(s.Vacated)
	s.Ended = slices.DeleteFunc(s.Ended, func(key string) bool { return mail.Activity(key) == from })
	s.Vacated = slices.DeleteFunc(s.Vacated, func(instance wire.Instance) bool { return mail.Instance(instance) == from })
	if len(s.Ended)+len(s.Vacated) != before {
		record.Save(t, s)
	}
}

// view returns the fireteam as one member sees it.
func (f *fireteam) view(code string, viewer *member) *wire.Fireteam {
	view := &wire.Fireteam{Code: code, Leader: f.leader().Player, Run: f.state.Runs, Here: f.location(viewer.Bubble)}
	if m := f.state.Mission; m != nil {
		view.Content, view.Activity, view.Outcome, view.Error = m.Content, m.Activity, m.Outcome, m.Error
	}
	for _, m := range f.state.Members {
		view.Members = append(view.Members, wire.Member{Player: m.Player, Name: m.Name, Away: m.away(), Bubble: m.Bubble})
	}
	return view
}
