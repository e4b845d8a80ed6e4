package gateway

import (
	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// routes is all that a station may reach, learned from what the backend sends
// it. So a station can wake no instance but its own, and send packets to no one
// but those seated there.
type routes struct {
	fireteam  actor.ID
	content   string
	instances []route
}

type route struct {
	instance wire.Instance
	address  actor.ID
	roster   mail.Roster
}

func (r *routes) setInstances(m *wire.Fireteam) {
	var instances []route
	for _, instance := range []wire.Instance{m.Here.Instance, m.Near.Instance} {
		if known := r.find(instance); known != nil {
			instances = append(instances, *known)
		} else if instance != 0 {
			instances = append(instances, route{instance: instance, address: mail.Instance(instance)})
		}
	}
	r.fireteam, r.content, r.instances = mail.Fireteam(m.Code), m.Content, instances
}

func (r *routes) setPeers(m mail.Roster) {
	if known := r.find(m.Roster.Instance); known != nil {
		known.roster = m
	}
}

// promotes reports whether a roster has a player take over as host.
func (r *routes) promotes(player schema.Player, next *wire.Roster) bool {
	known := r.find(next.Instance)
	if known == nil || known.roster.Roster == nil {
		return false
	}
	return next.Host == player && next.Reign > max(known.roster.Roster.Reign, 1)
}

func (r *routes) find(instance wire.Instance) *route {
	for i := range r.instances {
		if r.instances[i].instance == instance {
			return &r.instances[i]
		}
	}
	return nil
}

// instance returns an instance's address, or nobody's if the station has no seat there.
func (r *routes) instance(instance wire.Instance) actor.ID {
	if known := r.find(instance); known != nil {
		return known.address
	}
	return actor.ID{}
}

// peer returns the session of a player who shares an instance with the station.
func (r *routes) peer(player schema.Player) (actor.ID, bool) {
	for i := range r.instances {
		roster := &r.instances[i].roster
		for j, session := range roster.Sessions {
			if roster.Roster.Seats[j].Player == player && !session.IsZero() {
				return session, true
			}
		}
	}
	return actor.ID{}, false
}
