package catalog

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Edition is one version of a game's files, ready to run.
type Edition struct {
	*content.Game

	// Schema declares the sensor kinds: the game's own file if it names one,
	// and otherwise those of the program's simulation.
	Schema  *schema.Schema
	Scripts *script.Library

	// Settings holds each bubble's marshalled wire.Setting.
	Settings map[string][]byte
}

// Compile prepares a game to be run.
func Compile(game *content.Game, builtIn *schema.Schema) (*Edition, error) {
	e := &Edition{Game: game, Schema: builtIn, Scripts: script.NewLibrary(game.Files)}
	if game.SchemaFile != "" {
		source, err := fs.ReadFile(game.Files, game.SchemaFile)
		if err != nil {
			return nil, err
		}
		if e.Schema, err = schema.Parse(game.SchemaFile, source, sensor.Schema); err != nil {
			return nil, err
		}
	}

	if e.Schema == nil || e.Schema.Sensor("team") == nil {
		return nil, errors.New("the game's schema lacks the stock sensors: parse it with sensor.Schema as an import")
	}
	e.Settings = map[string][]byte{}
	return e.settle(func(*content.Bubble) bool { return true })
}

// settle makes the settings of some bubbles.
func (e *Edition) settle(stale func(*content.Bubble) bool) (*Edition, error) {
	for name, bubble := range e.Bubbles {
		if !stale(bubble) {
			continue
		}
		setting, err := e.setting(bubble)
		if err != nil {
			return nil, fmt.Errorf("bubble %q: %w", name, err)
		}
		e.Settings[name] = setting.Marshal()
	}
	return e, nil
}

func (e *Edition) setting(bubble *content.Bubble) (s wire.Setting, err error) {
	s = wire.Setting{
		Schema: e.Schema.Compact(), Units: e.Units, MaxAI: uint16(bubble.AI), Public: bubble.Public, Ways: map[string]uint16{},
		Precache: wire.MillisOf(e.Travel.Precache), Matchmake: wire.MillisOf(e.Travel.Matchmake), GiveUp: wire.MillisOf(e.Travel.GiveUp),
	}
	for exit := range bubble.Level.Exits {
		to, back := e.Through(bubble.Name, exit)
		s.Exits = append(s.Exits, wire.Exit{Back: uint16(back + 1), Locked: to.Locked})
	}
	for name, exit := range e.Ways(bubble.Name) {
		s.Ways[name] = uint16(exit + 1)
	}
	s.Level, err = bubble.Level.MarshalBinary()
	return s, err
}
