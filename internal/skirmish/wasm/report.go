//go:build js && wasm

package main

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/orrery/orrery/client"
)

// report sends the page the station's status, and then the events that led to it.
func (b *bridge) report() {
	if b.session == nil || b.stopped {
		return
	}
	protocol := b.session.Protocol()
	b.session.Do(func(s *client.Station, now time.Time) {
		status := s.Status()
		b.stopped = status.Link == client.Stopped
		post(statusMessage(status, protocol, now))
		for _, event := range s.Events() {
			if message := eventMessage(event); message != nil {
				message["type"] = "event"
				post(message)
			}
		}
	})
}

func statusMessage(s client.Status, protocol string, now time.Time) object {
	var members, inventory []any
	for _, m := range s.Fireteam.Members {
		members = append(members, object{"player": float64(m.ID), "name": m.Name, "away": m.Away})
	}
	for _, item := range slices.Sorted(maps.Keys(s.Inventory)) {
		inventory = append(inventory, object{"name": item, "count": s.Inventory[item]})
	}
	objective := object{"text": s.Objective.Text, "seconds": nil, "progress": nil}
	if deadline := s.Objective.Deadline; !deadline.IsZero() {
		objective["seconds"] = max(0, math.Ceil(deadline.Sub(now).Seconds()))
	}
	if s.Objective.HasProgress {
		objective["progress"] = s.Objective.Progress
	}
	link, reason := linkState(s)
	return object{
		"type": "status", "link": link, "reason": reason, "settled": s.Settled,
		"protocol": protocol, "roundTrip": s.RoundTrip.Milliseconds(),
		"player": float64(s.Player), "inventory": inventory,
		"code": s.Fireteam.Code, "leader": float64(s.Fireteam.Leader), "members": members,
		"activity": s.Fireteam.Activity, "content": s.Fireteam.Content,
		"outcome": string(s.Fireteam.Outcome), "error": s.Fireteam.Error,
		"bubble": s.Bubble, "host": float64(s.Host), "objective": objective,
	}
}

// linkState tells apart the ways of stopping that the page has an answer to.
func linkState(s client.Status) (state, reason string) {
	switch {
	case errors.Is(s.Err, client.ErrUnauthorised):
		return "unauthorised", ""
	case errors.Is(s.Err, client.ErrDisplaced):
		return "displaced", ""
	case s.Err != nil:
		reason = s.Err.Error()
	}
	return string(s.Link), reason
}

func eventMessage(event client.Event) object {
	switch e := event.(type) {
	case client.Dialogue:
		return object{"kind": "dialogue", "text": e.Text}
	case client.Effect:
		return object{"kind": "effect"}
	case client.Reward:
		return object{"kind": "reward", "text": e.Item, "count": e.Count}
	case client.HostChanged:
		return object{"kind": "host", "player": float64(e.Host)}
	case client.Refused:
		return object{"kind": "refused", "text": e.Reason}
	}
	return nil
}
