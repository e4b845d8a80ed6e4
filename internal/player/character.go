package player

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/wire"
)

// firstCharacter is the name of the character that every player starts with.
const firstCharacter = "main"

// character is one of a player's saves. Only an activity's effects and purchases change it.
type character struct {
	Name        string                     `json:"name"`
	Items       map[string]int64           `json:"items,omitempty"`
	Progress    map[string]int64           `json:"progress,omitempty"`
	Checkpoints map[string]mail.Checkpoint `json:"checkpoints,omitempty"` // by activity

	// Claims says, for each key that has paid, when it may pay again. Zero is never.
	Claims map[string]time.Time `json:"claims,omitempty"`
}

// apply carries out an effect, and reports false for a Take that cannot be afforded.
func (c *character) apply(now time.Time, e mail.Effect) bool {
	switch e.Kind {
	case mail.Give, mail.Trust:
		if c.claim(now, e) {
			set(&c.Items, e.Name, c.Items[e.Name]+min(e.Count, math.MaxInt64-c.Items[e.Name]))
		}
	case mail.Take:
		if c.Items[e.Name] < e.Count {
			return false
		}
		set(&c.Items, e.Name, c.Items[e.Name]-e.Count)
	case mail.Advance:
		set(&c.Progress, e.Name, max(c.Progress[e.Name], e.Count))
	case mail.Save:
		set(&c.Checkpoints, e.Name, e.Checkpoint)
	}
	return true
}

// set stores a value, or removes the name if the value is zero.
func set[V comparable](m *map[string]V, name string, value V) {
	var zero V
	if value == zero {
		delete(*m, name)
		return
	}
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[name] = value
}

// due reports whether a reward's key has yet to pay, or may pay again.
func (c *character) due(now time.Time, e mail.Effect) bool {
	again, claimed := c.Claims[e.Key]
	return e.Every == 0 || !claimed || !again.IsZero() && !now.Before(again)
}

// claim reports whether a reward is due, and if so notes when it is due next.
func (c *character) claim(now time.Time, e mail.Effect) bool {
	if e.Every == 0 {
		return true
	}
	maps.DeleteFunc(c.Claims, func(_ string, again time.Time) bool { return !again.IsZero() && !now.Before(again) })
	if !c.due(now, e) {
		return false
	}
	if c.Claims == nil {
		c.Claims = map[string]time.Time{}
	}
	if c.Claims[e.Key] = (time.Time{}); e.Every != mail.Forever {
		c.Claims[e.Key] = now.Add(e.Every.Duration())
	}
	return true
}

// choose selects a character, which it makes if the name is new.
func (p *player) choose(t *actor.Turn, name string) (refusal string) {
	s := &p.stored
	i := slices.IndexFunc(s.Characters, func(c *character) bool { return c.Name == name })
	switch {
	case i == int(s.Selected):
		return ""
	case s.Fireteam != "":
		return "leave your fireteam before you change character"
	case i >= 0:
	case strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
		return "a character needs a name, with no control characters"
	case len(s.Characters) == wire.MaxCharacters:
		return fmt.Sprintf("a player may have at most %d characters", wire.MaxCharacters)
	default:
		i, s.Characters = len(s.Characters), append(s.Characters, &character{Name: name})
	}
	s.Selected = uint8(i)
	p.commit(t)
	return ""
}

// commit stores a change to the characters, and tells those who show or read them.
func (p *player) commit(t *actor.Turn) {
	p.stored.Serial++
	record.Save(t, &p.stored)
	t.Send(p.link.Session, p.view())
	p.tell(t, p.stored.Fireteam, wire.Command{})
}

// snapshot returns the selected character for scripts.
func (p *player) snapshot() *mail.Character {
	s := &p.stored
	c := s.Characters[s.Selected]
	return &mail.Character{Number: s.Selected, Serial: s.Serial, Items: list(c.Items), Progress: list(c.Progress), Checkpoints: maps.Clone(c.Checkpoints)}
}

// view returns the selected character for the station.
func (p *player) view() *wire.Character {
	c := p.stored.Characters[p.stored.Selected]
	view := &wire.Character{Name: c.Name, Items: list(c.Items), Progress: list(c.Progress), Checkpoints: firstNames(c.Checkpoints)}
	for _, c := range p.stored.Characters {
		view.All = append(view.All, c.Name)
	}
	return view
}

func list(amounts map[string]int64) (items []wire.Item) {
	for _, name := range firstNames(amounts) {
		items = append(items, wire.Item{Name: name, Count: amounts[name]})
	}
	return items
}

// firstNames returns as many names, in order, as a message holds. Any more stay stored.
func firstNames[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))[:min(len(m), wire.MaxItems)]
}
