package formats_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
)

const lastObjective = "Wait until you are alone"

var missionLog = []string{"at the well, hosted by\ttrue", "spent\ttrue\tfalse", "Bot 1\thas\t3", "welcomed\t1\t42"}

func isBubble(id actor.ID) bool { return !mail.IsMission(id) }

// find returns the first activity that matches.
func find(actors []stored, matches func(actor.ID) bool) stored {
	return actors[slices.IndexFunc(actors, func(s stored) bool { return s.id.Kind == mail.ActivityKind && matches(s.id) })]
}

// start gives a stored actor its first turn.
func (s sample) start(one stored) (actor.Actor, *actor.Turn) {
	s.Helper()
	kinds := backend.Kinds(s.Games, nil)
	started := kinds[slices.IndexFunc(kinds, func(k actor.Kind) bool { return k.Name == one.id.Kind })].New(one.id.Key)
	turn := &actor.Turn{Self: one.id, Now: s.Clock.Now(), Rand: rand.New(rand.NewPCG(1, 1))}
	if err := started.Start(turn, one.journal); err != nil {
		s.Fatalf("%s: %v", one.id, err)
	}
	return started, turn
}

func (s sample) replay(one stored) *activity.State {
	s.Helper()
	state, err := activity.Replay(s.Games, one.journal)
	if err != nil {
		s.Fatalf("%s: %v", one.id, err)
	}
	return state
}

func (s sample) want(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestJournalsReplay(t *testing.T) {
	eachSample(t, func(s sample) {
		mission := s.replay(find(s.read(running), mail.IsMission))
		s.want("the running mission", []any{mission.Error, mission.Objective, mission.Log}, []any{"", lastObjective, missionLog})

		bubble := s.replay(find(s.read(running), isBubble))
		s.want("the restarted bubble", []any{bubble.Error, bubble.Objective, bubble.Log}, []any{"", "Mind the gate", []string{"round\t2\ttrue\t4"}})

		mission = s.replay(find(s.read(ended), mail.IsMission))
		s.want("the ended mission", []any{mission.Outcome, mission.Log}, []any{wire.Complete, missionLog})
	})
}

func TestEndedActivitiesStayEnded(t *testing.T) {
	eachSample(t, func(s sample) {
		for _, one := range []stored{find(s.read(ended), mail.IsMission), find(s.read(ended), isBubble)} {
			started, turn := s.start(one)
			started.Receive(turn, mail.Fireteam("LATE"), mail.Mission{Serial: 9})
			s.want(one.id.String(), turn.Effects, actor.Effects{
				Residency: actor.Stopped,
				Messages:  []actor.Envelope{{To: mail.Fireteam("LATE"), Message: mail.Progress{Serial: 9, Outcome: wire.Complete}}},
			})
		}
	})
}

func TestADivergedMissionStaysFaulted(t *testing.T) {
	eachSample(t, func(s sample) {
		one := find(s.read(diverged), mail.IsMission)
		if state := s.replay(one); state.Outcome != wire.Faulted || !strings.Contains(state.Error, "errand.lua: replaying the journal gave a different result") {
			s.Errorf("the outcome is %q: %s", state.Outcome, state.Error)
		}
		_, turn := s.start(one)
		s.want("records added", len(turn.Effects.Records), 0)
	})
}

// owed returns every effect that an activity would send, had it stopped after any of its records.
func (s sample) owed(one stored) (effects []string) {
	for n := range one.journal {
		_, turn := s.start(stored{id: one.id, journal: one.journal[:n+1]})
		for _, envelope := range turn.Effects.Messages {
			m, _ := envelope.Message.(mail.Effects)
			to := envelope.To.String()
			if envelope.To.Kind == mail.ActivityKind {
				to = map[bool]string{true: "mission", false: "bubble"}[mail.IsMission(envelope.To)]
			}
			for _, e := range m.Effects {
				effects = append(effects, fmt.Sprintf("%02d %s: %s", e.Number, to, describe(e)))
			}
		}
	}
	slices.Sort(effects)
	return slices.Compact(effects)
}

func describe(e mail.Effect) string {
	switch e.Kind {
	case mail.Save:
		return fmt.Sprintf("character %d saves %s %v", e.Character, e.Name, e.Checkpoint)
	case mail.Raise:
		return fmt.Sprintf("raise %s %s", e.Name, e.Value)
	}
	text := fmt.Sprintf("character %d %s %d %s", e.Character, map[mail.EffectKind]string{mail.Give: "gets", mail.Take: "spends", mail.Advance: "reaches"}[e.Kind], e.Count, e.Name)
	if e.Every == mail.Forever {
		text += " once as " + e.Key
	} else if e.Every != 0 {
		text += fmt.Sprintf(" every %s as %s", e.Every.Duration(), e.Key)
	}
	return text
}

func TestEffectsAreStillOwed(t *testing.T) {
	eachSample(t, func(s sample) {
		s.want("the mission's", s.owed(find(s.read(running), mail.IsMission)), []string{
			"01 player/1: character 0 gets 5 scrap",
			"02 player/2: character 1 gets 5 scrap",
			"03 player/1: character 0 gets 1 medal once as medal",
			"04 player/1: character 0 gets 2 ration every 1h0m0s as lunch",
			"05 player/1: character 0 spends 2 scrap",
			"06 player/1: character 0 spends 1 gold",
			"07 player/1: character 0 reaches 3 rank",
			`08 player/1: character 0 saves errand {{"stage":2} plaza well}`,
			`09 player/2: character 1 saves errand {{"stage":2} plaza well}`,
			`10 bubble: raise hello "from the well"`,
		})
		s.want("the bubble's", s.owed(find(s.read(running), isBubble)), []string{"01 mission: raise welcome 42"})
	})
}

// planter is an actor that commits a stored journal.
type planter struct{}

func (planter) Start(*actor.Turn, [][]byte) error { return nil }
func (planter) Wake(*actor.Turn)                  {}

func (planter) Receive(t *actor.Turn, _ actor.ID, message any) {
	one := message.(stored)
	if t.Effects.Records = one.journal; one.pinned {
		t.Pin()
	}
}

// plant puts actors on a disk.
func plant(clock *virtual.Clock, disk *virtual.Disk, kinds []actor.Kind, actors ...stored) {
	kinds = slices.Clone(kinds)
	for i := range kinds {
		kinds[i].New = func(string) actor.Actor { return planter{} }
	}
	node := virtual.NewNode(clock, disk, virtual.Options{Kinds: kinds})
	for _, one := range actors {
		node.Send(one.id, one.id, one)
	}
	clock.Run(30 * time.Second)
	node.Crash()
}

// restore starts the server again, a little later, on a disk that holds these actors.
func (s sample) restore(actors []stored) {
	s.Crash(false)
	plant(s.Clock, s.Disk, backend.Kinds(s.Games, nil), actors...)
	s.Restart()
}

func TestPlayersCarryOn(t *testing.T) {
	eachSample(t, func(s sample) {
		actors := s.read(running)
		s.restore(actors)
		leader, friend := s.launch(), s.launch()
		s.await("the mission", func() bool {
			now := leader.Status()
			return now.Objective.Text == lastObjective && now.Reign > 1 && friend.Status().Settled
		})

		now := leader.Status()
		s.want("the inventory", now.Inventory, map[string]int64{"scrap": 3, "medal": 1, "ration": 2})
		s.want("the progress", []any{now.Progress, now.Checkpoints}, []any{map[string]int64{"rank": 3}, []string{"errand"}})
		s.want("the friend", []any{friend.Status().Character, friend.Status().Characters}, []any{"alt", []string{"main", "alt"}})
		s.want("the fireteam", []any{now.Fireteam.Activity, now.Fireteam.Run, len(now.Fireteam.Members)}, []any{"errand", uint32(1), 2})
		s.want("the instance", mail.BubbleActivity(wire.Instance(now.Instance)), find(actors, isBubble).id)

		friend.Leave()
		s.await("the end", func() bool { return leader.Status().Fireteam.Outcome == client.Complete })
		s.want("the last inventory", leader.Status().Inventory, map[string]int64{"scrap": 3, "medal": 1, "ration": 2, "crown": 1})
		s.want("the friend's", friend.Status().Inventory, map[string]int64{"scrap": 5})
	})
}

// A field that today's code does not know would be dropped without an error, so
// each record is opened, stored again, and compared.
func TestRecordsLoseNothing(t *testing.T) {
	eachSample(t, func(s sample) {
		actors := s.read(running)
		if _, err := os.Stat(filepath.Join(s.dir, crowded)); err == nil {
			actors = append(actors, s.read(crowded)...)
		}
		for _, one := range actors {
			if one.id.Kind == mail.ActivityKind {
				continue
			}
			started, turn := s.start(one)
			if one.id.Kind == mail.PlayerKind {
				started.Receive(turn, mail.Activity("other"), mail.Effects{Effects: []mail.Effect{{Number: 1, Kind: mail.Give, Name: "nothing"}}})
			}
			if len(turn.Effects.Records) != 1 {
				s.Fatalf("%s did not store itself again", one.id)
			}
			before, after := s.fields(one.journal[0]), s.fields(turn.Effects.Records[0])
			before["serial"] = json.Number(fmt.Sprint(s.number(before["serial"]) + 1))
			s.contains(one.id.String(), after, before)
		}
	})
}

func (s sample) fields(record []byte) (fields map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(string(record[1:])))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		s.Fatal(err)
	}
	return fields
}

func (s sample) number(value any) int64 {
	n, err := value.(json.Number).Int64()
	if err != nil {
		s.Fatal(err)
	}
	return n
}

// contains checks that got has all that is in want. It may have more fields.
func (s sample) contains(path string, got, want any) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			s.contains(path+"."+name, fields[name], value)
		}
	case []any:
		items, _ := got.([]any)
		s.want(path+" length", len(items), len(want))
		for i := range min(len(items), len(want)) {
			s.contains(fmt.Sprintf("%s[%d]", path, i), items[i], want[i])
		}
	default:
		s.want(path, got, want)
	}
}
