package virtual_test

import (
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/virtual"
)

// obedient does as each message says, and notes how many records it last started with.
type obedient struct{ found *int }

func (o obedient) Start(_ *actor.Turn, journal [][]byte) error {
	*o.found = len(journal)
	return nil
}

func (obedient) Receive(t *actor.Turn, _ actor.ID, message any) { message.(func(*actor.Turn))(t) }
func (obedient) Wake(*actor.Turn)                               {}

func TestJournalsExpire(t *testing.T) {
	type turns = []func(*actor.Turn)
	stop, pin := (*actor.Turn).Stop, (*actor.Turn).Pin
	expire := func(t *actor.Turn) { t.Expire(time.Hour) }
	for name, c := range map[string]struct {
		turns turns
		want  int
	}{
		"never asked":    {turns{stop}, 1},
		"idle":           {turns{expire}, 0},
		"as it stops":    {turns{pin, func(t *actor.Turn) { expire(t); stop(t) }}, 0},
		"while pinned":   {turns{pin, expire, stop}, 1},
		"pinned later":   {turns{expire, pin, stop}, 1},
		"given new time": {turns{expire, func(t *actor.Turn) { t.Expire(3 * time.Hour) }}, 1},
	} {
		var found int
		clock, id := virtual.NewClock(), actor.ID{Kind: "obedient"}
		node := virtual.NewNode(clock, virtual.NewDisk(), virtual.Options{
			Kinds: []actor.Kind{{Name: id.Kind, Durable: true, New: func(string) actor.Actor { return obedient{&found} }}},
		})
		for _, turn := range append(turns{func(t *actor.Turn) { t.Append([]byte("a")) }}, c.turns...) {
			node.Send(actor.ID{}, id, turn)
		}
		for _, want := range []int{1, c.want} { // early, and then late
			clock.Run(40 * time.Minute)
			node.Send(actor.ID{}, id, stop)
			if clock.Run(time.Second); found != want {
				t.Errorf("%s: started with %d records, want %d", name, found, want)
			}
		}
	}
}
