package mail

import (
	"encoding/json"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/schema"
)

// InboxKind is the kind of the actors that pass notices to players' games and apps.
const InboxKind = "inbox"

// Inbox returns the address that takes a player's notices.
func Inbox(player schema.Player) actor.ID { return actor.ID{Kind: InboxKind, Key: Player(player).Key} }

// Notice is news from a service or an actor, for whichever of a player's games and apps are
// listening now. It can be lost, so nothing may depend on it.
type Notice struct {
	Topic string
	Data  []byte // JSON
}

// RewardNotice tells a player how a valuable reward stands.
func RewardNotice(reward Effect, state string) Notice {
	data, _ := json.Marshal(map[string]any{"item": reward.Name, "count": reward.Count, "state": state}) // none of which can fail
	return Notice{Topic: "reward", Data: data}
}
