// Package world holds the actors that decide who is where: a fireteam, which
// starts activities and books seats for its members; an instance of a bubble,
// which owns those seats and elects the host; a public bubble's directory,
// which matches fireteams with instances; and the pool of dedicated hosts.
//
// They are cores, and know the other actors only through package mail.
package world

import (
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/mail"
)

// repeatAfter is how long a message between actors waits for its answer.
const repeatAfter = time.Second

// Kinds returns the kinds of the world's actors.
func Kinds(games *catalog.Catalog) []actor.Kind {
	return []actor.Kind{
		{Name: mail.FireteamKind, Durable: true, New: func(string) actor.Actor { return &fireteam{games: games} }},
		{Name: mail.InstanceKind, Durable: true, New: func(key string) actor.Actor { return &instance{id: mail.InstanceOf(key), games: games} }},
		{Name: mail.PoolKind, New: func(string) actor.Actor { return &pool{} }},
		{Name: mail.DirectoryKind, New: func(string) actor.Actor { return &directory{games: games} }},
	}
}
