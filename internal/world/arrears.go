package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/sensor"
)

// MaxBehind is how long a host's seals may lack a roster or auth state that it was sent.
const MaxBehind = 15 * time.Second

// arrears finds a host that plays on without what it is sent, such as a closed
// door or a second wave. Its windows would replay well enough, but prove nothing.
type arrears []debt

// debt is the oldest of a run of messages that no seal has shown the host to hold.
type debt struct {
	roster bool
	team   sensor.Team

	since       time.Time
	first, last uint32
}

func (d *debt) paidBy(seal *wire.Seal) bool {
	if d.roster {
		return seal.Order >= d.first
	}
	return slices.ContainsFunc(seal.Held, func(h wire.Held) bool { return h.Team == d.team && h.Serial-d.first <= d.last-d.first })
}

func (a *arrears) sent(now time.Time, auth *wire.Auth) {
	i := slices.IndexFunc(*a, func(d debt) bool { return !d.roster && d.team == auth.Team })
	if i < 0 {
		*a = append(*a, debt{team: auth.Team, since: now, first: auth.Serial, last: auth.Serial})
		return
	}
	d := &(*a)[i]
	if d.last = auth.Serial; auth.Full {
		d.first = auth.Serial // serials begin afresh
	}
}

// behind takes in a seal, and reports whether it leaves a debt that is too old.
func (a *arrears) behind(now time.Time, seal *wire.Seal, order uint32, teams []sensor.Team) bool {
	*a = slices.DeleteFunc(*a, func(d debt) bool { return d.paidBy(seal) || !d.roster && !slices.Contains(teams, d.team) })
	if seal.Order < order && !slices.ContainsFunc(*a, func(d debt) bool { return d.roster }) {
		*a = append(*a, debt{roster: true, since: now, first: order})
	}
	return slices.ContainsFunc(*a, func(d debt) bool { return now.Sub(d.since) > MaxBehind })
}
