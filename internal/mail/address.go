// Package mail holds the addresses of the backend's actors, and the messages
// that they send each other. It is all that those actors know of one another.
//
// Any message can be lost, so most state the sender's whole view rather than a
// change, and are repeated until they are answered.
package mail

import (
	"strconv"
	"strings"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// The kinds of actor.
const (
	SessionKind   = "session"
	PlayerKind    = "player"
	FireteamKind  = "fireteam"
	InstanceKind  = "instance"
	ActivityKind  = "activity"
	DirectoryKind = "directory"
)

// The ports by which messages leave the actors.
const (
	// SocketKind takes a transport.Packet to send, or a Hangup. A socket has its session's key.
	SocketKind = "socket"

	// LogKind takes a Log.
	LogKind = "log"
)

// Session returns the address of the actor for one link.
func Session(key string) actor.ID { return actor.ID{Kind: SessionKind, Key: key} }

// Socket returns the address of a session's link.
func Socket(session actor.ID) actor.ID { return actor.ID{Kind: SocketKind, Key: session.Key} }

// Player returns a player's address.
func Player(player schema.Player) actor.ID {
	return actor.ID{Kind: PlayerKind, Key: strconv.FormatUint(uint64(player), 10)}
}

// PlayerOf undoes Player. It returns zero for a key that is not a player's.
func PlayerOf(key string) schema.Player {
	n, _ := strconv.ParseUint(key, 10, 64)
	return schema.Player(n)
}

// Fireteam returns a fireteam's address, or nobody's for an empty code.
func Fireteam(code string) actor.ID {
	if code == "" {
		return actor.ID{}
	}
	return actor.ID{Kind: FireteamKind, Key: code}
}

// Instance returns an instance's address, or nobody's for zero.
func Instance(instance wire.Instance) actor.ID {
	if instance == 0 {
		return actor.ID{}
	}
	return actor.ID{Kind: InstanceKind, Key: strconv.FormatUint(uint64(instance), 36)}
}

// InstanceOf undoes Instance.
func InstanceOf(key string) wire.Instance {
	n, _ := strconv.ParseUint(key, 36, 64)
	return wire.Instance(n)
}

// Activity returns an activity's address.
func Activity(key string) actor.ID { return actor.ID{Kind: ActivityKind, Key: key} }

// BubbleActivity returns the address of a public instance's own activity.
func BubbleActivity(instance wire.Instance) actor.ID {
	return Activity(bubblePrefix + Instance(instance).Key)
}

const bubblePrefix = "bubble-"

// IsMission reports whether an activity is a fireteam's, rather than a bubble's.
func IsMission(activity actor.ID) bool { return !strings.HasPrefix(activity.Key, bubblePrefix) }

// Directory returns the address of the actor that knows the instances of one
// public bubble, in one edition of the game.
func Directory(content, bubble string) actor.ID {
	return actor.ID{Kind: DirectoryKind, Key: content + "/" + bubble}
}

// Logger is the address of the node's log.
var Logger = actor.ID{Kind: LogKind, Key: "script"}
