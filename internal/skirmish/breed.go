package skirmish

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/orrery/orrery/fixed"
)

// MaxBreeds is the most kinds of unit in a game, with grunt and boss.
const MaxBreeds = 256

// A breed is a kind of unit. Its numbers are as written in orrery.toml.
type breed struct {
	name Text32

	health, speed, size, sight fixed.Num
	reach, damage, reload      fixed.Num
	boltSpeed                  fixed.Num
	volley, spread, ring       fixed.Num
}

// A trait is a key under [units.NAME].
type trait struct {
	key         string
	least, most float64
	whole       bool
	grunt, boss float64
	field       func(*breed) *fixed.Num
}

var traits = []trait{
	{"health", 1, 100_000, false, 80, 2400, func(b *breed) *fixed.Num { return &b.health }},
	{"speed", 0, 10, false, 3, 2, func(b *breed) *fixed.Num { return &b.speed }},
	{"size", 0.125, 4, false, 0.4, 0.9, func(b *breed) *fixed.Num { return &b.size }},
	{"sight", 0, 48, false, 14, 18, func(b *breed) *fixed.Num { return &b.sight }},
	{"range", 0, 48, false, 9, 13, func(b *breed) *fixed.Num { return &b.reach }},
	{"damage", 0, 100, true, 10, 10, func(b *breed) *fixed.Num { return &b.damage }},
	{"reload", 0.1, 60, false, 1.4, 1.5, func(b *breed) *fixed.Num { return &b.reload }},
	{"bolt_speed", 1, 20, false, 9, 8, func(b *breed) *fixed.Num { return &b.boltSpeed }},
	{"volley", 0, 32, true, 1, 5, func(b *breed) *fixed.Num { return &b.volley }},
	{"spread", 0, 180, false, 14, 16, func(b *breed) *fixed.Num { return &b.spread }},
	{"ring", 0, 64, true, 0, 16, func(b *breed) *fixed.Num { return &b.ring }},
}

// Units returns the names that a squad's unit may have, given the tables under
// [units] in orrery.toml: grunt, boss, and then the game's own in order.
func Units(units map[string]map[string]float64) []string {
	names := []string{"grunt", "boss"}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		if name != "grunt" && name != "boss" {
			names = append(names, name)
		}
	}
	return names
}

func newBreeds(units map[string]map[string]float64) ([]breed, error) {
	names := Units(units)
	if len(names) > MaxBreeds {
		return nil, fmt.Errorf("units: a game may have at most %d kinds of unit, not %d", MaxBreeds, len(names))
	}
	breeds := make([]breed, len(names))
	for _, t := range traits {
		*t.field(&breeds[0]), *t.field(&breeds[1]) = fixed.FromFloat(t.grunt), fixed.FromFloat(t.boss)
	}
	for i, name := range names {
		if i > 1 {
			breeds[i] = breeds[0]
		}
		if !breeds[i].name.Set(name) || name == "" {
			return nil, fmt.Errorf("units: the name %q must be from 1 to 32 bytes of UTF-8", name)
		}
		for _, key := range slices.Sorted(maps.Keys(units[name])) {
			if err := breeds[i].set(key, units[name][key]); err != nil {
				return nil, fmt.Errorf("units.%s.%s: %w", name, key, err)
			}
		}
	}
	return breeds, nil
}

func (b *breed) set(key string, value float64) error {
	var known []string
	for _, t := range traits {
		switch {
		case t.key != key:
			known = append(known, t.key)
		case math.IsNaN(value) || value < t.least || value > t.most:
			return fmt.Errorf("%v is not from %v to %v", value, t.least, t.most)
		case t.whole && value != math.Trunc(value):
			return fmt.Errorf("%v is not a whole number", value)
		default:
			*t.field(b) = fixed.FromFloat(value)
			return nil
		}
	}
	return fmt.Errorf("a unit has no such key; use %s", strings.Join(known, ", "))
}

// breedNamed returns the index of a breed, or that of grunt if there is none by the name.
func (w *world) breedNamed(name string) int32 {
	var text Text32
	text.Set(name)
	return int32(max(0, slices.IndexFunc(w.breeds, func(b breed) bool { return b.name == text })))
}

// breed takes any index, since a loaded frame may hold any.
func (w *world) breed(index int32) *breed {
	if int(index) >= len(w.breeds) {
		index = 0
	}
	return &w.breeds[index]
}
