package scenario_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// A survey is who is where, from the messages between actors.
type survey struct {
	bubbles  map[actor.ID]string // by instance
	taken    map[actor.ID]int
	missions map[schema.Player]actor.ID
}

func newSurvey() survey {
	return survey{bubbles: map[actor.ID]string{}, taken: map[actor.ID]int{}, missions: map[schema.Player]actor.ID{}}
}

// observe returns an error for a roster that is over its limit, or that has a stranger in a private bubble.
func (v *survey) observe(game *content.Game, from, to actor.ID, message any) error {
	switch m := message.(type) {
	case mail.Booking:
		v.bubbles[to] = m.Bubble
	case mail.Census:
		v.taken[from] = m.Seats
	case mail.Mission:
		for _, member := range m.Members {
			v.missions[member.Player] = mail.Activity(member.Mission)
		}
	case mail.Roster:
		bubble, seats := game.Bubbles[v.bubbles[from]], m.Roster.Seats
		mixed := slices.ContainsFunc(seats, func(seat wire.Seat) bool { return seat.Team != seats[0].Team })
		if mixed && (!bubble.Public || len(seats) > bubble.Players+bubble.Overflow) {
			return fmt.Errorf("an instance of %q has these seats: %+v", bubble.Name, seats)
		}
	}
	return nil
}

// seats lists how many are taken in each instance of a public bubble, the fullest first.
func (v *survey) seats(bubble string) string {
	var counts []int
	for instance, n := range v.taken {
		if n > 0 && v.bubbles[instance] == bubble {
			counts = append(counts, n)
		}
	}
	slices.Sort(counts)
	var words []string
	for _, n := range slices.Backward(counts) {
		words = append(words, strconv.Itoa(n))
	}
	return list(words)
}

// actors counts those that are in memory.
func (s *scene) actors() string {
	counts := map[string]int64{}
	for _, kind := range []string{mail.FireteamKind, mail.InstanceKind, mail.ActivityKind, mail.DirectoryKind} {
		s.Node.Each(kind, func(actor.ID, actor.Actor) { counts[kind]++ })
	}
	return amounts(counts)
}
