//go:build js && wasm

package core

import (
	"syscall/js"

	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

var (
	pins    = map[string]replica.Pin{"host": replica.OnHost, "trusted": replica.OnTrusted}
	matches = map[string]replica.Match{"room": replica.Room, "team": replica.Team}
	metrics = map[string]func(replica.Load) float64{
		"cpu": replica.ByCPU, "bandwidth": replica.ByBandwidth, "memory": replica.ByMemory, "objects": replica.ByObjects,
	}
)

// replication reads what replication.js has checked and filled in.
func (b *bridge) replication(v js.Value) replica.Config {
	config := replica.Config{
		Spaces: slice(v.Get("spaces"), b.space), Policies: slice(v.Get("policies"), toPolicy),
		Rules: map[string]replica.Rule{}, Fanout: v.Get("fanout").Int(), AnyRelay: v.Get("anyRelay").Bool(),
	}
	for _, r := range items(v.Get("rules")) {
		rule := replica.Rule{Pin: pins[r.Get("pin").String()], Wary: r.Get("wary").Bool(), CPU: r.Get("cpu").Float()}
		if allow := r.Get("allow"); allow.Truthy() {
			rule.Allow = func(station schema.Player, o replica.Object) bool {
				return allow.Invoke(fromPlayer(station), b.ownObject(o)).Truthy()
			}
		}
		config.Rules[r.Get("class").String()] = rule
	}
	return config
}

func (b *bridge) space(v js.Value) replica.Space {
	names := func(key string) []string { return slice(v.Get(key), js.Value.String) }
	space := replica.Space{Name: v.Get("name").String(), Publishers: names("publishers"), Subscribers: names("subscribers"), Fields: names("fields")}
	switch cells := v.Get("cells"); cells.Type() {
	case js.TypeString:
		space.Cells = replica.Rooms{}
	case js.TypeObject:
		space.Cells = replica.Grid{Size: cells.Get("size").Float(), Reach: cells.Get("reach").Float()}
	}
	switch match := v.Get("match"); match.Type() {
	case js.TypeString:
		space.Match = matches[match.String()]
	case js.TypeObject:
		space.Match = replica.Radius(match.Get("enter").Float(), match.Get("leave").Float())
	case js.TypeFunction:
		space.Match = func(p replica.Pair) bool {
			return match.Invoke(b.ownObject(*p.Subscriber.Object), b.ownObject(*p.Publisher.Object), p.Matched).Truthy()
		}
	}
	return space
}

func toPolicy(v js.Value) replica.Policy {
	if v.Type() == js.TypeString {
		return replica.NearOwner
	}
	return replica.Balance(metrics[v.Get("balance").String()], v.Get("slack").Float())
}

// ownObject packs an object by the game's own table, though the node's may be newer.
// A rule or a space names a class that the game knows, so the object's is that, or extends it.
func (b *bridge) ownObject(o replica.Object) js.Value {
	known := o.Class
	for b.game.Schema.Class(known.Name) == nil {
		known = known.Base
	}
	if own := b.game.Schema.Class(known.Name); own != o.Class {
		record := own.New()
		schema.NewConversion(o.Class, own).Convert(record, o.Record)
		o.Class, o.Record = own, record
	}
	return toJS(appendObject(nil, o))
}
