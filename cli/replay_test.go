package cli

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/match"
	"github.com/orrery/orrery/internal/match/volley"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/rollback"
)

// cheating is a build of the game in which the first player starts ahead.
func cheating(setup rollback.Setup) (rollback.Simulation, error) {
	g, err := volley.Mode(1000).New(setup)
	g.(*volley.Game).Players[0].Hits++
	return g, err
}

// disputed returns a copy of a replay, in which the players agreed on no result and the relay went on for a tick.
func disputed(t *testing.T, file string) string {
	data, _ := os.ReadFile(file)
	replay, err := match.ReadReplay(data)
	if err != nil {
		t.Fatal(err)
	}
	replay.Ending, replay.Tape = match.Ending{Verdict: match.Disputed, Tick: replay.Ending.Tick + 1}, slices.Concat(replay.Tape, []byte{1, 0})
	file = filepath.Join(t.TempDir(), "disputed.replay")
	if err := os.WriteFile(file, replay.File(), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestReplayCommand(t *testing.T) {
	const file = "../rollback/testdata/v1.replay"
	run := func(mode rollback.Mode, args ...string) (report matchReport, printed string, err error) {
		var out strings.Builder
		cmd := replayCommand(client.Game{Modes: []rollback.Mode{mode}})
		cmd.SilenceUsage = true
		cmd.SetArgs(args)
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err = cmd.Execute()
		_ = json.Unmarshal([]byte(out.String()), &report)
		return report, out.String(), err
	}
	mode := volley.Mode(1000)
	if r, printed, err := run(mode, file, "--json"); err != nil || r.Verdict != rollback.Finished || r.Ticks != 1000 || r.Checksums != 100 || r.Seats[2].Name != "Cy" {
		t.Errorf("printed %s (%v)", printed, err)
	}
	if _, printed, err := run(mode, file); err != nil || !strings.Contains(printed, `"Bo", team 1, rank `) || !strings.Contains(printed, "verified") {
		t.Errorf("printed %s (%v)", printed, err)
	}
	if _, _, err := run(mode, "replay.go"); err == nil || err.Error() != "replay.go: it is not an Orrery replay" {
		t.Errorf("another file gives %v", err)
	}
	if r, printed, err := run(mode, disputed(t, file), "--json"); err != nil || r.Verdict != rollback.Disputed || r.Ticks != 1000 || r.Seats[0].Rank == nil {
		t.Errorf("a disputed match printed %s (%v)", printed, err)
	}
	mode.New = cheating
	if r, printed, err := run(mode, file, "--json"); err == nil || r.Desync != 10 || !strings.Contains(r.Error, "tick 10") {
		t.Errorf("another build printed %s (%v)", printed, err)
	}
}

func TestReplayRepeatsAnAudit(t *testing.T) {
	honest, err := os.ReadFile("../internal/audit/testdata/evidence.golden")
	var lie audit.Evidence
	if err != nil || lie.Unmarshal(honest) != nil {
		t.Fatal("the sample cannot be read:", err)
	}
	lie.Seal.Log[0]++
	for _, c := range []struct {
		data        []byte
		asJSON      bool
		says, fails string
	}{
		{data: honest, says: ": passed\n"},
		{data: lie.Marshal(), says: "the log is not the one that was sealed", fails: errReported.Error()},
		{data: lie.Marshal(), asJSON: true, says: `"fault":"unsealed"`, fails: errReported.Error()},
		{data: honest[:100], fails: "case.evidence: malformed evidence"},
	} {
		file := filepath.Join(t.TempDir(), "case.evidence")
		if err := os.WriteFile(file, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		cmd := replayCommand(skirmish.Game)
		cmd.SetArgs([]string{file, "--json=" + strconv.FormatBool(c.asJSON)})
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.Execute()
		if !strings.Contains(out.String(), c.says) || (err == nil) != (c.fails == "") || err != nil && !strings.Contains(err.Error(), c.fails) {
			t.Errorf("printed %q (%v), want %q (%s)", out.String(), err, c.says, c.fails)
		}
	}
}
