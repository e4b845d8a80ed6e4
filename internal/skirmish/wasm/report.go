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
	var inventory []any
	for _, item := range slices.Sorted(maps.Keys(s.Inventory)) {
		inventory = append(inventory, object{"name": item, "count": s.Inventory[item]})
	}
	link, reason := linkState(s)
	return object{
		"type": "status", "link": link, "reason": reason, "settled": s.Settled,
		"protocol": protocol, "roundTrip": s.RoundTrip.Milliseconds(),
		"player": float64(s.Player), "character": s.Character, "characters": texts(s.Characters),
		"inventory": inventory, "checkpoints": texts(s.Checkpoints),
		"code": s.Fireteam.Code, "leader": float64(s.Fireteam.Leader), "members": players(s.Fireteam.Members),
		"activity": s.Fireteam.Activity, "content": s.Fireteam.Content, "unlocked": texts(s.Fireteam.Unlocked),
		"outcome": string(s.Fireteam.Outcome), "error": s.Fireteam.Error,
		"bubble": s.Bubble, "public": s.Public, "players": players(s.Players), "host": float64(s.Host),
		"objective": objective(s.Objective, now), "event": objective(s.Event, now),
	}
}

func texts(all []string) (list []any) {
	for _, text := range all {
		list = append(list, text)
	}
	return list
}

func players(all []client.Player) (list []any) {
	for _, p := range all {
		list = append(list, object{"player": float64(p.ID), "name": p.Name, "bubble": p.Bubble, "away": p.Away, "direct": p.Direct})
	}
	return list
}

func objective(o client.Objective, now time.Time) object {
	message := object{"text": o.Text, "seconds": nil, "progress": nil}
	if !o.Deadline.IsZero() {
		message["seconds"] = max(0, math.Ceil(o.Deadline.Sub(now).Seconds()))
	}
	if o.HasProgress {
		message["progress"] = o.Progress
	}
	return message
}

// linkState tells apart the ways of stopping that the page has an answer to.
func linkState(s client.Status) (state, reason string) {
	switch {
	case errors.Is(s.Err, client.ErrUnauthorised):
		return "unauthorised", ""
	case errors.Is(s.Err, client.ErrDisplaced):
		return "displaced", ""
	case errors.Is(s.Err, client.ErrIncompatible):
		return "outdated", s.Err.Error()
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
		return object{"kind": "host", "player": float64(e.Host), "graceful": e.Graceful}
	case client.Invited:
		return object{"kind": "invited", "name": e.Name, "code": e.Code}
	case client.Refused:
		return object{"kind": "refused", "text": e.Reason}
	}
	return nil
}
