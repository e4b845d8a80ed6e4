package activity

import (
	"encoding/json"
	"fmt"

	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
)

// history is all that a journal stands for.
type history struct {
	begin  beginRecord
	run    *run // nil if the journal is empty or has ended
	outbox outbox
	escrow escrow
	ended  bool

	// diverged is set when this replay is the first to differ from the journal.
	diverged bool

	// mismatch says how a replay, this one or an earlier, has differed from it.
	mismatch string
}

func (h *history) start(games *catalog.Catalog, begin beginRecord) error {
	edition, err := games.Edition(begin.Content)
	if err != nil {
		return err
	}
	var r *run
	if spec := edition.Activities[begin.Activity]; spec != nil {
		r = newRun(edition, spec.Script, nil)
	} else if home := edition.Bubbles[begin.Bubble]; home != nil {
		r = newRun(edition, home.Script, home)
	} else {
		return fmt.Errorf("its edition of the game has no activity or bubble %q", begin.Activity+begin.Bubble)
	}
	r.mission, r.seed, r.checkpoint, r.settings = begin.Activity, begin.Seed, begin.Checkpoint, string(begin.Settings)
	r.reports = reports{to: mail.Stats(begin.Started), mode: begin.Activity + begin.Bubble}
	*h = history{begin: begin, run: r}
	if len(begin.Carried) > 0 {
		if err := json.Unmarshal(begin.Carried, &r.carried); err != nil {
			return err
		}
		r.now, r.reports.parts = r.carried.Age, r.carried.Parts
		for _, to := range r.carried.Accounts {
			h.outbox.open(to)
		}
		h.outbox.add(r.carried.Owed)
		h.escrow, r.encounter = r.carried.Escrow, r.carried.Encounter
	}
	return nil
}

// account brings the outbox and the escrow up to date with a wake.
func (h *history) account(wake *wakeRecord) {
	for i := range wake.Inputs {
		if in := &wake.Inputs[i]; in.kind == appliedInput || in.kind == findingsInput {
			h.outbox.applied(in.peer, in.sequence)
		}
	}
	h.outbox.add(wake.Effects)
	h.escrow.account(wake)
}

// paid reports whether no player is still owed a reward, held or not.
func (h *history) paid() bool { return h.outbox.paid() && len(h.escrow.Held) == 0 }

// replay rebuilds the history. It skips a journal that has ended, unless there
// is an observer to call after each wake.
func (h *history) replay(games *catalog.Catalog, journal [][]byte, observe func(*wakeRecord)) error {
	if len(journal) == 0 {
		return nil
	}
	if h.ended = decode(journal[len(journal)-1], &endRecord{}) == nil; h.ended {
		if observe == nil {
			return nil
		}
		journal = journal[:len(journal)-1]
	}
	var wake wakeRecord
	for i, data := range journal {
		var err error
		switch {
		case i == 0:
			if err = decode(data, &h.begin); err == nil {
				err = h.start(games, h.begin)
			}
		case len(data) > 0 && data[0] == faultTag:
			var fault faultRecord
			err = decode(data, &fault)
			h.run.distrust(fault.Reason)
			h.diverged, h.mismatch = false, fault.Reason
		default:
			if err = decode(data, &wake); err == nil {
				h.rewake(&wake, i, observe)
			}
		}
		if err != nil {
			return fmt.Errorf("record %d of the activity's journal: %w", i+1, err)
		}
	}
	return nil
}

func (h *history) rewake(wake *wakeRecord, index int, observe func(*wakeRecord)) {
	r := h.run
	h.account(wake)
	if !r.untrusted {
		r.wake(r.now+wake.Elapsed.Duration(), wake.Inputs)
		if r.hash() != wake.Hash {
			h.diverged, h.mismatch = true, fmt.Sprintf("%s: replaying the journal gave a different result at record %d, %.1f s in (written by Lua runtime %d, replayed by %d)",
				r.script, index+1, r.now.Seconds(), h.begin.Runtime, script.Version)
			r.distrust(h.mismatch)
		} else if observe != nil {
			observe(wake)
		}
	}
	// Held rewards are still paid, and their receivers take only numbers that are new.
	if n := len(wake.Effects); r.untrusted && n > 0 {
		r.effects.numbered = max(r.effects.numbered, wake.Effects[n-1].Number)
	}
	// A mission that was won or lost stays so, whatever its replay does.
	if r.untrusted && (wake.Outcome == wire.Complete || wake.Outcome == wire.Failed) {
		r.outcome, r.reason, h.diverged = wake.Outcome, "", false
	}
}
