package activity

import (
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
)

// encounter is the stretch of play by which valuable rewards are earned. While
// it is open, the auditor of each instance that the run is in audits every window.
type encounter struct {
	Open  bool
	Since time.Duration

	// Watched are the instances whose auditors have been sent a Watch, and no Unwatch.
	Watched []wire.Instance `json:",omitempty"`

	// Exposed names a bubble that a player could have hosted since it began.
	Exposed string `json:",omitempty"`
}

// luaEncounter is encounter(), which begins one afresh, and encounter(false), which ends it.
func luaEncounter(vm *script.VM, ls *lua.LState) int {
	r, open := runOf(vm), ls.Get(1)
	if open != lua.LNil && open.Type() != lua.LTBool {
		ls.RaiseError("encounter takes nothing to begin one, or false to end it, not %s", shown(vm, ls, open))
	}
	r.encounter.Open, r.encounter.Since, r.encounter.Exposed = open != lua.LFalse, r.now, ""
	return 0
}

// presumeEncounter makes the whole of a script one encounter, if it has valuable
// rewards and marks none. That must be known now, since hosts keep only recent windows.
func (r *run) presumeEncounter() {
	if r.vm.Mentions("valuable") && !r.vm.Mentions("encounter") {
		r.encounter.Open = true
	}
}

// checkWorth makes a reward one to hold, if its options say so.
func (r *run) checkWorth(ls *lua.LState, e *mail.Effect, valuable, hold lua.LValue) {
	for _, option := range []lua.LValue{valuable, hold} {
		if option != lua.LNil && option.Type() != lua.LTBool {
			ls.RaiseError("a reward's valuable and hold are true or false, not %s", shown(r.vm, ls, option))
		}
	}
	if valuable != lua.LTrue {
		if hold == lua.LTrue {
			ls.RaiseError("only a valuable reward is held: add valuable = true")
		}
		return
	}
	if !r.encounter.Open {
		ls.RaiseError("a valuable reward must be given during an encounter: call encounter() where the play that earns it begins")
	}
	r.checkEffect(ls)
	if r.watch(); r.unaudited && r.encounter.Exposed != "" {
		ls.RaiseError("this reward is valuable, but players host %q and this server does not audit the game: "+
			`give it a deterministic simulation and leave [audit] enabled, or give the bubble host = "dedicated"`, r.encounter.Exposed)
	}
	if hold == lua.LFalse {
		return
	}
	e.Kind, e.Since = mail.Hold, wire.MillisOf(r.encounter.Since)
	if !r.out.proved {
		r.out.proved = true
		for _, instance := range r.encounter.Watched {
			r.emit(mail.Auditor(instance), mail.Effect{Kind: mail.Prove})
		}
	}
}

// watch tells the auditors of the instances that the encounter has come to, or has left.
func (r *run) watch() {
	e := &r.encounter
	var wanted []wire.Instance
	if e.Open && (r.vm != nil || r.restart != nil) {
		for _, s := range r.stages {
			if s.reign == 0 || s.bubble.Host == content.DedicatedHost {
				continue
			}
			if e.Exposed = s.bubble.Name; !r.unaudited {
				wanted = append(wanted, s.instance)
			}
		}
	}
	tell := func(kind mail.EffectKind, these, except []wire.Instance) {
		for _, instance := range these {
			if !slices.Contains(except, instance) {
				r.emit(mail.Auditor(instance), mail.Effect{Kind: kind})
			}
		}
	}
	tell(mail.Unwatch, e.Watched, wanted)
	tell(mail.Watch, wanted, e.Watched)
	e.Watched = wanted
}

// announceCheats tells the script of the hosts that an auditor has just failed.
func (r *run) announceCheats(findings *input) {
	for _, id := range findings.cheats {
		r.announce(cheatEvent, r.player(id), r.stageIn(mail.InstanceOf(findings.peer.Key)))
	}
}
