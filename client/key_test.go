package client

import (
	"testing"

	"github.com/orrery/orrery/schema"
)

func TestOnlyABareStationTakesItsKeyFromItsSeed(t *testing.T) {
	config := Config{Game: Game{Schema: new(schema.Schema)}, Seed: 7}
	seeded := NewStation(config).keys.public()
	if again := NewStation(config).keys.public(); again != seeded {
		t.Error("one seed gives two keys")
	}
	session := newSession(config, nil)
	defer session.Abort()
	if session.station.keys.public() == seeded {
		t.Error("a session's key follows from its seed")
	}
	config.Seed = 0
	s := NewStation(config)
	if guess := (keyring{seed: s.config.Seed}); guess.public() == s.keys.public() {
		t.Error("a station's key follows from the seed that it picked")
	}
}
