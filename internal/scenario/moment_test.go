package scenario_test

import (
	"slices"
	"strings"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// outward stands for the receiver of a message that is leaving a station.
var outward = actor.ID{Kind: "network"}

// A moment is known by a message that is about to be delivered.
type moment func(to actor.ID, message any) bool

// A trap is a step that waits for its moment.
type trap struct {
	moment moment
	action []string
}

// when takes a step at the very moment that the words describe, which must come.
func (s *scene) when(words, action []string) {
	s.t.Helper()
	s.trap = &trap{s.moment(words), action}
	s.await("that moment", func() bool { return s.trap == nil })
}

func (s *scene) spring(to actor.ID, message any) {
	if trap := s.trap; trap != nil && trap.moment(to, message) {
		s.trap = nil
		s.step(trap.action)
	}
}

func (s *scene) moment(words []string) moment {
	s.t.Helper()
	if len(words) > 3 && words[1] == "=" {
		return s.sensorMoment(words[0], words[2], strings.Join(words[3:], " "))
	}
	switch reign := s.elected.Reign; strings.Join(words, " ") {
	case "a host is elected":
		return func(actor.ID, any) bool { return s.elected.Reign > reign }
	case "a hello leaves":
		return is[*wire.Hello]
	case "a reward is journalled":
		return is[mail.Effects]
	case "a reward is stored":
		return func(_ actor.ID, message any) bool {
			inventory, ok := message.(*wire.Character)
			return ok && len(inventory.Items) > 0
		}
	}
	s.fatalf("there is no such moment")
	return nil
}

func is[T any](_ actor.ID, message any) bool {
	_, ok := message.(T)
	return ok
}

// sensorMoment is when a sensor's field is on its way with some value.
func (s *scene) sensorMoment(path, value, passage string) moment {
	name, field, _ := strings.Cut(path, ".")
	sensor := s.sensor(name)
	if passage == "leaves the script" {
		return func(_ actor.ID, message any) bool {
			auth, ok := message.(*wire.Auth)
			return ok && slices.ContainsFunc(auth.Sensors, func(m wire.Sensor) bool {
				return m.Number == sensor.Number && s.unpack(sensor.Kind.Auth, m.Auth, field) == value
			})
		}
	}
	receiver := map[string]string{"leaves the host": outward.Kind, "reaches the script": mail.ActivityKind}[passage]
	return func(to actor.ID, message any) bool {
		report, ok := message.(*wire.Report)
		return ok && to.Kind == receiver && slices.ContainsFunc(report.Senses, func(m wire.Sense) bool {
			return m.Number == sensor.Number && s.unpack(sensor.Kind.Sense, m.State, field) == value
		})
	}
}
