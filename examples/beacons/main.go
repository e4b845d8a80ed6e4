// Command beacons is a whole game with a simulation and a sensor kind of its
// own. Players walk about a map and light fires. It draws nothing: bots play it.
//
//	go run . trial game --faults all
//
// The new kind is the top of beacons.schema, and beacon.go.
package main

//go:generate go run github.com/orrery/orrery/cmd/orrery gen beacons.schema

import (
	"github.com/orrery/orrery/cli"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/schema"
)

func main() {
	cli.Main(client.Game{Schema: Schema, NewSimulation: newWorld, NewBot: func(uint64) client.Bot { return bot{} }})
}

// A bot walks straight at its objective, so a map must keep that way clear.
type bot struct{}

func (bot) Play(view *client.View, input []byte) {
	var way fixed.Vec2
	if me, ok := view.World.Avatar(view.Player); ok && view.Goal.Place != 0 {
		way = view.Level.Places[view.Goal.Place-1].Stand.XY().Sub(schema.View[Walker](me.Record).position())
	}
	if way.Len() > fixed.One {
		way = way.Unit()
	}
	*schema.View[Controls](input) = Controls{MoveX: way.X, MoveY: way.Y}
}
