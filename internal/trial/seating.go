package trial

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// catchUp is how long a station that is online may show what is no longer so.
// News can wait out a partition, and then a host that has died.
const catchUp = 15 * time.Second

// seating checks who is where: in every roster, and as the players see it.
type seating struct {
	game      *content.Game
	instances map[actor.ID]*tenancy
	most      int

	// doubts says since when something has looked wrong to each player.
	doubts map[schema.Player]time.Time
}

// tenancy is an instance, the first fireteam to book it, and everyone that fireteam has booked.
type tenancy struct {
	bubble   *content.Bubble
	fireteam actor.ID
	booked   []schema.Player
}

func newSeating(game *content.Game) *seating {
	return &seating{game: game, instances: map[actor.ID]*tenancy{}, doubts: map[schema.Player]time.Time{}}
}

func (s *seating) book(fireteam, instance actor.ID, m mail.Booking) {
	t := s.instances[instance]
	if t == nil {
		t = &tenancy{bubble: s.game.Bubbles[m.Bubble], fireteam: fireteam}
		s.instances[instance] = t
	}
	for _, seat := range m.Seats {
		if fireteam == t.fireteam && !slices.Contains(t.booked, seat.Player) {
			t.booked = append(t.booked, seat.Player)
		}
	}
}

func (s *seating) roster(instance actor.ID, roster *wire.Roster) error {
	t := s.instances[instance]
	seats := slices.DeleteFunc(slices.Clone(roster.Seats), func(seat wire.Seat) bool { return seat.Trusted }) // a dedicated host is no player
	s.most = max(s.most, len(seats))
	// A fireteam that is larger than the bubble has an instance to itself.
	mixed := slices.ContainsFunc(seats, func(seat wire.Seat) bool { return seat.Team != seats[0].Team })
	if limit := t.bubble.Players + t.bubble.Overflow; len(seats) > limit && mixed {
		return fmt.Errorf("%s of %q has %d seats, and its hard limit is %d", instance, t.bubble.Name, len(seats), limit)
	}
	for _, seat := range seats {
		if !t.bubble.Public && !slices.Contains(t.booked, seat.Player) {
			return fmt.Errorf("%s of the private bubble %q belongs to %s, and has seated the stranger %d", instance, t.bubble.Name, t.fireteam, seat.Player)
		}
	}
	return nil
}

// look checks what the players see. Their statuses are in the order of their numbers, from 1.
func (s *seating) look(now time.Time, all []client.Status) error {
	for i := range all {
		player, amiss := schema.Player(i+1), amiss(&all[i], all)
		switch since, doubted := s.doubts[player]; {
		case amiss == "":
			delete(s.doubts, player)
		case !doubted:
			s.doubts[player] = now
		case now.Sub(since) > catchUp:
			return fmt.Errorf("for %v, player %d of fireteam %s has %s", catchUp, player, all[i].Fireteam.Code, amiss)
		}
	}
	return nil
}

// amiss says what is wrong with what one player sees, if anything.
func amiss(me *client.Status, all []client.Status) string {
	members := me.Fireteam.Members
	if me.Link != client.Online || me.Fireteam.Run == 0 {
		return ""
	}
	if !has(me.Players, me.Player) {
		return "had no place in any bubble"
	}
	for _, m := range members {
		if m.ID == me.Player && m.Bubble != me.Bubble {
			return fmt.Sprintf("been shown %q, though they are in %q", me.Bubble, m.Bubble)
		}
		friend := &all[m.ID-1]
		together := friend.Link == client.Online && friend.Fireteam.Code == me.Fireteam.Code && friend.Bubble == me.Bubble
		if together && (friend.Instance != me.Instance || !has(me.Players, m.ID)) {
			return fmt.Sprintf("been apart from member %d, though both are in %q", m.ID, me.Bubble)
		}
	}
	for _, other := range me.Players {
		if !me.Public && !has(members, other.ID) {
			return fmt.Sprintf("seen the stranger %d in the private bubble %q", other.ID, me.Bubble)
		}
	}
	return ""
}

func has(players []client.Player, id schema.Player) bool {
	return slices.ContainsFunc(players, func(p client.Player) bool { return p.ID == id })
}
