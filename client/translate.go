package client

import (
	"bytes"
	"cmp"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// agree returns the schema to use in packets, given the node's in its compact
// form. That is the game's own if the two pack alike.
func agree(own *schema.Schema, compact []byte) (*schema.Schema, error) {
	if bytes.Equal(compact, own.Compact()) {
		return own, nil
	}
	node, err := schema.Parse("the server's schema", compact)
	switch {
	case err != nil:
		return nil, err
	case node.Hash() == own.Hash():
		return own, nil
	}
	return node, schema.Reads(own, node)
}

// inputOf returns the input that stations send, or nil.
func inputOf(s *schema.Schema) *schema.Table {
	if len(s.Inputs) == 0 {
		return nil
	}
	return s.Inputs[0]
}

// A bridge joins one of the game's tables to the node's version of it. Each
// record that it returns is good until it next returns one of that table.
type bridge struct {
	in, out   *schema.Conversion
	own, node []byte
}

func newBridge(own, node *schema.Table) *bridge {
	return &bridge{schema.NewConversion(node, own), schema.NewConversion(own, node), own.New(), node.New()}
}

func (b *bridge) toOwn(record []byte) []byte {
	b.in.Convert(b.own, record)
	return b.own
}

func (b *bridge) toNode(record []byte) []byte {
	b.out.Convert(b.node, record)
	return b.node
}

type sensorBridge struct {
	kind        *schema.Sensor // the game's
	auth, sense *bridge
}

// translator lets a game play where the node's schema is newer than its own.
// The rest of the station holds only the node's records, and the game sees only
// its own. Where the schemas agree there is no translator.
type translator struct {
	Simulation
	player schema.Player

	// These are by the node's index, and hold nil for what the game does not know.
	classes []*bridge
	sensors []*sensorBridge

	published []*bridge // by the game's index
	input     *bridge

	// known is the game's version of source as it was at known.Tick. Prediction
	// asks for the same world once for each input that it replays.
	known  replica.World
	source *replica.World

	drawn, scratch replica.World
	sensor         sensor.Sensor
	inputs         []Input
	records        [][]byte // for inputs
}

// translate puts a translator around the bubble's simulation, if it needs one.
func (b *bubble) translate() {
	own, node := b.station.config.Game.Schema, b.setting.schema
	if own == node {
		return
	}
	t := newTranslator(b.simulation, b.station.player, own, node)
	b.translator, b.simulation = t, t
	if locator, ok := t.Simulation.(Locator); ok {
		b.simulation = locatingTranslator{t, locator}
	}
}

// newTranslator needs own to read node: see [schema.Reads].
func newTranslator(game Simulation, player schema.Player, own, node *schema.Schema) *translator {
	t := &translator{
		Simulation: game, player: player, published: make([]*bridge, len(own.Classes)),
		classes: make([]*bridge, len(node.Classes)), sensors: make([]*sensorBridge, len(node.Sensors)),
	}
	for i, class := range node.Classes {
		// An object of a new class passes for the nearest base that the game knows.
		for base := class; base != nil && t.classes[i] == nil; base = base.Base {
			if known := own.Class(base.Name); known != nil {
				t.classes[i] = newBridge(known, class)
			}
		}
	}
	for i, class := range own.Classes {
		t.published[i] = t.classes[node.Class(class.Name).Index]
	}
	for _, kind := range own.Sensors {
		newer := node.Sensor(kind.Name)
		t.sensors[newer.Index] = &sensorBridge{kind, newBridge(kind.Auth, newer.Auth), newBridge(kind.Sense, newer.Sense)}
	}
	none := new(schema.Table)
	t.input = newBridge(cmp.Or(inputOf(own), none), cmp.Or(inputOf(node), none))
	return t
}

// controls returns the game's input as the node's. t may be nil.
func (t *translator) controls(input []byte) []byte {
	if t == nil {
		return input
	}
	return t.input.toNode(input)
}

// view returns a world for the game to draw, until the next call. t may be nil.
func (t *translator) view(world *replica.World) *replica.World {
	if t == nil {
		return world
	}
	return t.ownWorld(&t.drawn, world)
}

func (t *translator) ownWorld(dst, world *replica.World) *replica.World {
	dst.Reset(world.Tick)
	for o := range world.All() {
		if b := t.classes[o.Class.Index]; b != nil {
			o.Class, o.Record = b.in.To, b.toOwn(o.Record)
			dst.Add(o)
		}
	}
	return dst
}

// around returns the bridge for the player's avatar, or nil, and brings known up to date.
func (t *translator) around(world *replica.World) *bridge {
	avatar, ok := world.Avatar(t.player)
	if !ok {
		return nil
	}
	if t.source != world || t.known.Tick != world.Tick {
		t.source = world
		t.ownWorld(&t.known, world)
	}
	return t.classes[avatar.Class.Index]
}

func (t *translator) Step(tick uint32, inputs []Input) {
	t.inputs = append(t.inputs[:0], inputs...)
	for i := range t.inputs {
		if i == len(t.records) {
			t.records = append(t.records, t.input.in.To.New())
		}
		t.input.in.Convert(t.records[i], inputs[i].Record)
		t.inputs[i].Record = t.records[i]
	}
	t.Simulation.Step(tick, t.inputs)
}

// ownSensor sets t.sensor from s, unless the game does not know its kind.
func (t *translator) ownSensor(s *sensor.Sensor) *sensorBridge {
	b := t.sensors[s.Kind.Index]
	if b != nil {
		t.sensor = *s
		t.sensor.Kind, t.sensor.Auth, t.sensor.Sense = b.kind, b.auth.toOwn(s.Auth), b.sense.toOwn(s.Sense)
	}
	return b
}

func (t *translator) Apply(s *sensor.Sensor) {
	if t.ownSensor(s) != nil {
		t.Simulation.Apply(&t.sensor)
	}
}

// Read leaves the sense state that the game does not know of as the activity has it.
func (t *translator) Read(s *sensor.Sensor) {
	if b := t.ownSensor(s); b != nil {
		t.Simulation.Read(&t.sensor)
		b.sense.out.Update(s.Sense, t.sensor.Sense)
	}
}

func (t *translator) Publish(world *replica.World) {
	t.scratch.Reset(world.Tick)
	t.Simulation.Publish(&t.scratch)
	for o := range t.scratch.All() {
		b := t.published[o.Class.Index]
		o.Class, o.Record = b.out.To, b.toNode(o.Record)
		world.Add(o)
	}
}

func (t *translator) Adopt(world *replica.World) {
	t.Simulation.Adopt(t.ownWorld(&t.scratch, world))
}

func (t *translator) Predict(avatar, input []byte, world *replica.World) {
	if b := t.around(world); b != nil && len(avatar) == len(b.node) {
		t.Simulation.Predict(b.toOwn(avatar), t.input.toOwn(input), &t.known)
		b.out.Update(avatar, b.own)
	}
}

// locatingTranslator is the translator of a [Locator].
type locatingTranslator struct {
	*translator
	locator Locator
}

func (t locatingTranslator) Locate(avatar []byte, world *replica.World) (at fixed.Vec3, calm bool) {
	if b := t.around(world); b != nil && len(avatar) == len(b.node) {
		return t.locator.Locate(b.toOwn(avatar), &t.known)
	}
	return at, false
}
