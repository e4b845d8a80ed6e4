package client

import (
	"time"

	"github.com/orrery/orrery/internal/snapshot"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/sensor"
)

// predictFor is how far the player's avatar runs ahead of a silent host before it waits.
const predictFor = 3 * TickRate / 2

// picture is what a station draws of a bubble.
type picture struct {
	playout *snapshot.Playout
	seen    uint32 // the last tick drawn
	world   replica.World
	view    View

	// The player's avatar as predicted at the last two ticks, the later at predicted.
	avatar        replica.ID
	before, after []byte
	predicted     time.Time
}

func (p *picture) add(now time.Time, world *replica.World, remote bool) {
	p.playout.Remote = remote
	p.playout.Add(now, world)
}

// predict moves the player's avatar through the inputs that the host has yet to show.
func (b *bubble) predict(now time.Time) {
	p := &b.picture
	if b.latest == nil {
		return
	}
	avatar, ok := b.latest.Avatar(b.station.player)
	if !ok {
		p.avatar = 0
		return
	}
	p.before, p.after, p.predicted = p.after, p.before, now
	if avatar.ID == p.avatar && b.inputs.Newest()-b.applied > predictFor {
		p.after = append(p.after[:0], p.before...)
		return
	}
	p.after = append(p.after[:0], avatar.Record...)
	for input := range b.inputs.After(b.applied) {
		b.simulation.Predict(p.after, input.Record, b.latest)
	}
	if avatar.ID != p.avatar || len(p.before) != len(p.after) {
		p.avatar, p.before = avatar.ID, append(p.before[:0], p.after...)
	}
}

// Draw returns what the player sees now, or nil until there is a world to see.
// The view is reused by the next call of any method.
func (s *Station) Draw(now time.Time) *View {
	b := s.here
	if b == nil || b.latest == nil {
		return nil
	}
	p := &b.picture
	fraction := p.playout.Draw(now, &p.world)
	p.seen = p.world.Tick + uint32(fraction+0.5)
	if avatar, ok := p.world.Find(p.avatar); ok && len(avatar.Record) == len(p.after) {
		along := min(float64(now.Sub(p.predicted))/float64(TickTime), 1)
		snapshot.Blend(avatar.Class, avatar.Record, p.before, p.after, along)
	}
	team := b.seat(s.player).Team
	p.view = View{
		Player: s.player, Team: team, Level: b.setting.level,
		World: &p.world, Fraction: fraction, Goal: s.goal(team),
	}
	return &p.view
}

func (s *Station) goal(team sensor.Team) Goal {
	o := &s.briefing.objective
	if o.Bubble != s.here.Bubble || int(o.Place) > len(s.here.setting.level.Places) {
		return Goal{}
	}
	return Goal{Kind: o.Kind, Sensor: sensor.NewID(team, o.Sensor), Place: o.Place}
}
