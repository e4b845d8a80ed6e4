package bots

import (
	"math/rand/v2"
	"time"

	"github.com/orrery/orrery/client"
)

// foundWithin is how long friends wait for one of them to found their fireteam, before another tries.
const foundWithin = 5 * time.Second

// Circle is friends who play one activity after another as a fireteam. Any of
// them can go off to play alone, and join the rest again later.
type Circle struct {
	// Joins, Crossings and Moves count what has happened to its players.
	Joins, Crossings, Moves int

	activities []string
	rand       *rand.Rand
	code       string
	founded    time.Time // when someone last set out to found the fireteam
	friends    []friend
}

type friend struct {
	alone   bool
	joining string // the code last asked for
}

// NewCircle returns a circle of so many friends, who choose among some activities.
func NewCircle(activities []string, players int, rand *rand.Rand) *Circle {
	return &Circle{activities: activities, rand: rand, friends: make([]friend, players)}
}

// SetAlone sends a friend off alone, or calls them back.
func (c *Circle) SetAlone(index int, alone bool) { c.friends[index].alone = alone }

// Steer is as [Crew.Steer], given the station's status.
func (c *Circle) Steer(now time.Time, index int, station *client.Station, status *client.Status) {
	f, fireteam := &c.friends[index], &status.Fireteam
	c.listen(f, station)
	crossUnmapped(now, station)
	if !status.Settled {
		return
	}
	if f.joining != "" && f.joining == fireteam.Code {
		c.Joins++
	}
	f.joining = ""
	if c.code == "" && !f.alone {
		c.code = fireteam.Code
	}
	switch {
	case f.alone && fireteam.Code == c.code && c.code != "":
		station.Leave()
	case !f.alone && fireteam.Code != c.code:
		f.joining = c.code
		station.Join(c.code)
	case !f.alone && c.code == "":
		if now.Sub(c.founded) > foundWithin {
			c.founded = now
			station.Form()
		}
	case fireteam.Code == "" || fireteam.Leader == status.Player && (fireteam.Run == 0 || fireteam.Outcome != ""):
		station.Play(c.activities[c.rand.IntN(len(c.activities))])
	}
}

func (c *Circle) listen(f *friend, station *client.Station) {
	for _, event := range station.Events() {
		switch e := event.(type) {
		case client.Arrived:
			if e.Moved {
				c.Moves++
			} else {
				c.Crossings++
			}
		case client.Refused:
			// The fireteam has gone, as its last player did. Someone founds another.
			if f.joining == c.code {
				c.code = ""
			}
		}
	}
}

// crossUnmapped takes the goal's exit in a bubble with no map, where there is no walking to it.
func crossUnmapped(now time.Time, station *client.Station) {
	if view := station.Draw(now); view != nil && view.Goal.Exit && view.Level.Grid == nil {
		station.Cross(view.Goal.Place)
	}
}
