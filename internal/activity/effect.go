package activity

import (
	"math"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// Limits on what a script does to characters.
const (
	MaxEffects = 4096          // in one wake, counting each player's
	MaxKeys    = 1 << 16       // pairs of a key and a player who has been paid under it
	MaxAmount  = 1_000_000_000 // in one call
)

// maxReceivers is the longest list of players that a call takes.
const maxReceivers = 256

// effects is what a run remembers of what it has done outside itself.
type effects struct {
	numbered uint32
	keys     map[keyed]struct{}
	spends   []*spend

	// saved is set if the members may have a checkpoint in this mission.
	saved bool
}

type keyed struct {
	key    string
	player schema.Player
}

// spend is a Take that a task is waiting on.
type spend struct {
	from   actor.ID
	number uint32
	answer lua.LValue
}

// emit adds an effect to the wake's output, and returns its number.
func (r *run) emit(to actor.ID, e mail.Effect) uint32 {
	if r.withholds(e.Kind) {
		return 0
	}
	r.effects.numbered++
	e.Number = r.effects.numbered
	r.out.effects = append(r.out.effects, effect{to, e})
	return e.Number
}

// withholds keeps a player's easy map from being a farm, and its checkpoints out of the game's own mission.
func (r *run) withholds(kind mail.EffectKind) bool {
	switch kind {
	case mail.Save:
		return r.edition.Custom != ""
	case mail.Give, mail.Hold, mail.Advance, mail.Count, mail.Conclude:
		return !r.edition.Pays()
	default:
		return false
	}
}

// affect is emit for a player's character, on a script's behalf.
func (r *run) affect(ls *lua.LState, p *player, e mail.Effect) uint32 {
	r.checkEffect(ls)
	e.Character = p.character.Number
	return r.emit(mail.Player(p.id), e)
}

func (r *run) checkEffect(ls *lua.LState) {
	r.vm.Charge(commandCost)
	if len(r.out.effects) >= MaxEffects {
		ls.RaiseError("a script may have at most %d rewards and other effects without waiting", MaxEffects)
	}
}

// checkAmount returns the name and the number that reward, spend, advance and stat all begin with.
func checkAmount(vm *script.VM, ls *lua.LState, call string) (string, int64) {
	if runOf(vm).declaring {
		ls.RaiseError("call %s from main or a task: at the top of the file there are no players yet", call)
	}
	name := checkText(vm, ls, 1, "the name given to "+call, wire.MaxName)
	if name == "" {
		ls.RaiseError("the name given to %s may not be empty", call)
	}
	count := float64(ls.OptNumber(2, 1))
	if count != math.Trunc(count) || count < 0 || count > MaxAmount {
		ls.RaiseError("%s takes a whole number from 0 to %d, not %s", call, MaxAmount, vm.ToString(ls, ls.Get(2)))
	}
	return name, int64(count)
}

// luaReward is reward(item, n, {key=, to=, once=, every=, valuable=, hold=}).
func luaReward(vm *script.VM, ls *lua.LState) int {
	r := runOf(vm)
	e := mail.Effect{Kind: mail.Give}
	e.Name, e.Count = checkAmount(vm, ls, "reward")
	option := options(ls, 3, "a reward", "key", "to", "once", "every", "valuable", "hold")
	e.Every = checkPeriod(vm, ls, option("once"), option("every"))
	key, hasKey := e.Name, option("key") != lua.LNil
	if value := option("key"); hasKey {
		if value.Type() != lua.LTUserData && !lua.LVCanConvToString(value) {
			ls.RaiseError("a reward's key must be a string, not %s", shown(vm, ls, value))
		}
		ls.Push(value)
		key = checkText(vm, ls, ls.GetTop(), "a reward's key", wire.MaxName)
	}
	if e.Every != 0 {
		// The character remembers this key, so that no other activity pays it either.
		e.Key, hasKey = key, false
	}
	r.checkWorth(ls, &e, option("valuable"), option("hold"))
	for _, p := range r.checkPlayers(ls, option("to")) {
		if e.Count > 0 && (!hasKey || r.effects.claim(ls, keyed{key, p.id})) {
			r.affect(ls, p, e)
		}
	}
	return 0
}

func checkPeriod(vm *script.VM, ls *lua.LState, once, every lua.LValue) wire.Millis {
	seconds, isNumber := every.(lua.LNumber)
	switch {
	case lua.LVAsBool(once) && every != lua.LNil:
		ls.RaiseError("a reward is paid once, or every so many seconds, but not both")
	case lua.LVAsBool(once):
		return mail.Forever
	case every == lua.LNil:
		return 0
	case !isNumber || !(seconds >= 0.001 && float64(seconds) <= longestCountdown.Seconds()):
		ls.RaiseError("a reward's every must be a number of seconds, up to a year, not %s", shown(vm, ls, every))
	}
	return wire.MillisOf(time.Duration(float64(seconds) * float64(time.Second)))
}

// checkPlayers returns a player, a list of them with each counted once, or for nil all the members.
func (r *run) checkPlayers(ls *lua.LState, value lua.LValue) (players []*player) {
	r.vm.Charge(commandCost)
	if value == lua.LNil {
		return r.members
	}
	items := []lua.LValue{value}
	if value.Type() != lua.LTUserData {
		items = checkList(ls, value, "to", maxReceivers)
	}
	r.vm.Charge(len(items) * len(items) / 8)
	for _, item := range items {
		p, ok := script.As[*player](item)
		if !ok {
			ls.RaiseError("to must be a player or a list of players, not %s", shown(r.vm, ls, item))
		}
		if !slices.Contains(players, p) {
			players = append(players, p)
		}
	}
	return players
}

// claim reports whether a key has yet to pay a player, and notes that it has.
func (e *effects) claim(ls *lua.LState, k keyed) bool {
	if _, paid := e.keys[k]; paid {
		return false
	}
	if len(e.keys) == MaxKeys {
		ls.RaiseError("an activity may pay under keys at most %d times", MaxKeys)
	}
	if e.keys == nil {
		e.keys = map[keyed]struct{}{}
	}
	e.keys[k] = struct{}{}
	return true
}

// luaSpend is spend(item, n, player), which waits for the character's answer.
func luaSpend(vm *script.VM, ls *lua.LState) int {
	r := runOf(vm)
	e := mail.Effect{Kind: mail.Take}
	e.Name, e.Count = checkAmount(vm, ls, "spend")
	p, ok := script.As[*player](ls.Get(3))
	if !ok {
		ls.RaiseError("spend needs the player who pays, as in spend(\"key\", 1, lock.used_by)")
	}
	s := &spend{from: mail.Player(p.id), answer: lua.LNil}
	return vm.Await(ls, "spend", func() {
		s.number = r.affect(ls, p, e)
		r.effects.spends = append(r.effects.spends, s)
	}, func() lua.LValue { return s.answer })
}

func (r *run) answerSpends(applied *input) {
	r.effects.spends = slices.DeleteFunc(r.effects.spends, func(s *spend) bool {
		if s.from == applied.peer && s.number <= applied.sequence {
			s.answer = lua.LBool(!slices.Contains(applied.refused, s.number))
		}
		return s.answer != lua.LNil
	})
}

// luaAdvance is advance(name, n, {to=}).
func luaAdvance(vm *script.VM, ls *lua.LState) int {
	r := runOf(vm)
	e := mail.Effect{Kind: mail.Advance}
	e.Name, e.Count = checkAmount(vm, ls, "advance")
	for _, p := range r.checkPlayers(ls, options(ls, 3, "advance", "to")("to")) {
		r.affect(ls, p, e)
	}
	return 0
}
