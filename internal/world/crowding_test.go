package world

import (
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/schema"
)

func TestAFullInstanceSparesThoseWhoWereJustMoved(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	in := &instance{bubble: &content.Bubble{Public: true, Players: 2, Overflow: 1}}
	book := func(at time.Duration, fireteam string, seats ...mail.Seat) (told []actor.Envelope) {
		turn := &actor.Turn{Now: start.Add(at)}
		in.receiveBooking(turn, mail.Fireteam(fireteam), mail.Booking{Mission: fireteam, Moved: start, Seats: seats})
		return turn.Effects.Messages
	}
	plays := func(p schema.Player) mail.Seat { return mail.Seat{Player: p} }
	book(0, "A", plays(1))
	book(0, "B", plays(2))

	if told := book(0, "A", plays(1), plays(3), mail.Seat{Player: 4, Watching: true}); len(told) > 0 || in.seat(3) == nil || in.seat(4) != nil {
		t.Errorf("the player should be seated and the watcher wait, but the instance said %v", told)
	}
	if told := book(time.Minute, "A", plays(1), plays(3), plays(4)); len(told) > 0 || in.seat(4) != nil {
		t.Errorf("the friend should wait for a seat, but the instance said %v", told)
	}
	if told := book(time.Minute+awaitSeatFor, "A", plays(1), plays(3), plays(4)); len(told) != 1 || told[0].Message != (mail.Booked{Full: true}) {
		t.Errorf("the fireteam should go at last, but the instance said %v", told)
	}
	if told := book(MoveEvery, "C", plays(5)); len(told) != 1 || told[0].Message != (mail.Booked{Full: true}) {
		t.Errorf("a stranger should be turned away, but the instance said %v", told)
	}
}
