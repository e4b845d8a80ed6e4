package client

import (
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/sensor"
)

// idle is the simulation of a game that has none, and works on [Station.Objects] alone.
type idle struct{}

func newIdle(Bubble) (Simulation, error) { return idle{}, nil }

func (idle) Seat([]Seat)                           {}
func (idle) Step(uint32, []Input)                  {}
func (idle) Apply(*sensor.Sensor)                  {}
func (idle) Read(*sensor.Sensor)                   {}
func (idle) Keep([]sensor.ID)                      {}
func (idle) Publish(*replica.World)                {}
func (idle) Adopt(*replica.World)                  {}
func (idle) Save(dst []byte) []byte                { return dst }
func (idle) Load([]byte) error                     { return nil }
func (idle) Predict(_, _ []byte, _ *replica.World) {}
