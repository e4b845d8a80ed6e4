package actor_test

import (
	"fmt"

	"github.com/orrery/orrery/actor"
)

// guestbook remembers who has signed it, and tells each visitor their place.
type guestbook struct{ names int }

func (g *guestbook) Start(_ *actor.Turn, journal [][]byte) error {
	g.names = len(journal)
	return nil
}

func (g *guestbook) Receive(t *actor.Turn, from actor.ID, message any) {
	if name, ok := message.(string); ok {
		g.names++
		t.Append([]byte(name))
		t.Send(from, g.names) // leaves only once the name is durable
	}
}

func (g *guestbook) Wake(*actor.Turn) {}

// An actor is tested with no runtime: give it a turn, and read the effects.
func Example() {
	var book actor.Actor = &guestbook{}
	if err := book.Start(&actor.Turn{}, [][]byte{[]byte("Ada")}); err != nil {
		fmt.Println(err)
	}

	var turn actor.Turn
	book.Receive(&turn, actor.ID{Kind: "player", Key: "7"}, "Grace")
	fmt.Printf("store %s, then send %v\n", turn.Effects.Records, turn.Effects.Messages)
	// Output: store [Grace], then send [{player/7 2}]
}
