package activity

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// Limits on rewards.
const (
	MaxGrants = 4096          // in one wake, counting each player's
	MaxKeys   = 1 << 16       // pairs of a key and a player who has been paid under it
	MaxReward = 1_000_000_000 // of an item in one call
)

// rewards is what a run remembers of what it has paid.
type rewards struct {
	numbered uint32
	keys     map[keyed]struct{}
}

type keyed struct {
	key    string
	player schema.Player
}

// luaReward is reward(item, n, {key=, to=}).
func luaReward(vm *script.VM, L *lua.LState) int {
	r := runOf(vm)
	if r.declaring {
		L.RaiseError("reward from main or a task: at the top of the file there are no players yet")
	}
	item := checkText(vm, L, 1, "an item's name", wire.MaxName)
	if item == "" {
		L.RaiseError("an item's name may not be empty")
	}
	count := float64(L.OptNumber(2, 1))
	if count != math.Trunc(count) || count < 0 || count > MaxReward {
		L.RaiseError("a reward must be a whole number from 0 to %d, not %s", MaxReward, vm.ToString(L, L.Get(2)))
	}
	option := options(L, 3, "a reward", "key", "to")
	recipients := r.members
	if to := option("to"); to != lua.LNil {
		recipients = checkPlayers(vm, L, to)
	}
	key := ""
	if value := option("key"); value != lua.LNil {
		if value.Type() != lua.LTUserData && !lua.LVCanConvToString(value) {
			L.RaiseError("a reward's key must be a string, not %s", shown(vm, L, value))
		}
		L.Push(value)
		key = "=" + checkText(vm, L, L.GetTop(), "a reward's key", wire.MaxName)
	}

	r.rewards.numbered++
	for _, p := range recipients {
		vm.Charge(commandCost)
		if count > 0 && (key == "" || r.rewards.claim(L, keyed{key, p.id})) {
			r.grant(L, grant{p.id, mail.Grant{Number: r.rewards.numbered, Item: item, Count: int64(count)}})
		}
	}
	return 0
}

// checkPlayers returns a player, or a list of them with each counted once.
func checkPlayers(vm *script.VM, L *lua.LState, value lua.LValue) (players []*player) {
	items := []lua.LValue{value}
	if value.Type() != lua.LTUserData {
		items = checkList(L, value, "a reward's to", 256)
	}
	for _, item := range items {
		p, ok := script.As[*player](item)
		if !ok {
			L.RaiseError("a reward's to must be a player or a list of players, not %s", shown(vm, L, item))
		}
		if !slices.Contains(players, p) {
			players = append(players, p)
		}
	}
	return players
}

// claim reports whether a key has yet to pay a player, and notes that it has.
func (r *rewards) claim(L *lua.LState, k keyed) bool {
	if _, paid := r.keys[k]; paid {
		return false
	}
	if len(r.keys) == MaxKeys {
		L.RaiseError("an activity may pay under keys at most %d times", MaxKeys)
	}
	if r.keys == nil {
		r.keys = map[keyed]struct{}{}
	}
	r.keys[k] = struct{}{}
	return true
}

func (r *run) grant(L *lua.LState, g grant) {
	if len(r.out.grants) == MaxGrants {
		L.RaiseError("a script may grant at most %d rewards without waiting", MaxGrants)
	}
	r.out.grants = append(r.out.grants, g)
}
