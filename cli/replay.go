package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/journal"
	"github.com/orrery/orrery/internal/match"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
)

// matchReport is what "orrery replay" and "orrery watch" print.
type matchReport struct {
	Error     string           `json:"error"`
	Mode      string           `json:"mode"`
	Verdict   rollback.Verdict `json:"verdict"`
	Ticks     uint32           `json:"ticks"`
	Seconds   float64          `json:"seconds"`
	Seats     []seatReport     `json:"seats"`
	Checksums int              `json:"checksums,omitempty"`
	Desync    uint32           `json:"desync,omitempty"`
}

type seatReport struct {
	Player schema.Player    `json:"player"`
	Name   string           `json:"name"`
	Team   int              `json:"team"`
	Rank   *int             `json:"rank,omitempty"`
	Stats  map[string]int64 `json:"stats,omitempty"`
}

func reportMatch(setup rollback.Setup, ending rollback.Ending) matchReport {
	r := matchReport{Mode: setup.Mode, Verdict: ending.Verdict, Ticks: ending.Tick, Seconds: float64(ending.Tick) / float64(setup.TickRate)}
	for seat, player := range setup.Players {
		s := seatReport{Player: player, Name: setup.Names[seat], Team: setup.Teams[seat]}
		if s.Team < len(ending.Result.Ranks) {
			s.Rank = &ending.Result.Ranks[s.Team]
		}
		if seat < len(ending.Result.Stats) {
			s.Stats = ending.Result.Stats[seat]
		}
		r.Seats = append(r.Seats, s)
	}
	return r
}

func (r matchReport) print(w io.Writer) {
	fmt.Fprintf(w, "%q: %s at tick %d, after %.1f s\n", r.Mode, r.Verdict, r.Ticks, r.Seconds)
	for _, s := range r.Seats {
		fmt.Fprintf(w, "  %q, team %d", s.Name, s.Team)
		if s.Rank != nil {
			fmt.Fprintf(w, ", rank %d", *s.Rank)
		}
		fmt.Fprintln(w)
	}
}

func replayCommand(game client.Game) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Verify a saved match, an activity's journal, or an audit's evidence",
		Long: `Plays a match again from its inputs, on this program's game. It fails at the
first tick whose checksum is not the one that the players agreed on, or if the
result is not theirs. If they disputed it, it prints the game's own.

Given a file from "orrery journal", it runs that activity's script again and
prints its log. It fails at the first wake whose output is not the one that the
server recorded. The file holds its game, so any build of Orrery will do.

Given a case's evidence, whose name ends in .evidence, it repeats the audit on
this program's game, with no limit on time or memory. It fails unless the host passes.`,
		Example: "  orrery replay final.replay\n  orrery replay 3f9a1c0e5b7d2a64.journal",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := readAtMost(args[0], max(match.MaxReplay, journal.MaxFile)+1)
			if err != nil {
				return err
			}
			if journal.Is(file) {
				return replayJournal(cmd, args[0], file, asJSON)
			}
			if filepath.Ext(args[0]) == evidenceExtension {
				return replayEvidence(cmd, game, args[0], file, asJSON)
			}
			replay, err := rollback.OpenReplay(file, game.Modes)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			ending, last := replay.Ending(), fmt.Sprintf("verified; checksums compared: %d", replay.Checksums())
			err = replay.Verify()
			if result := replay.Simulation().Result(); err == nil && result != nil && ending.Verdict != rollback.Finished {
				ending.Tick, ending.Result = replay.Tick(), *result
				last += "; the players agreed on no result, and this is the game's own"
			}
			report := reportMatch(replay.Setup(), ending)
			report.Checksums = replay.Checksums()
			if err != nil {
				report.Error = fmt.Sprintf("%s: %v", args[0], err)
				if desync, ok := errors.AsType[*rollback.Desync](err); ok {
					report.Desync = desync.Tick
					report.Error += ": this game is not the build that played it, or is not deterministic"
				}
				last = report.Error
			}
			return conclude(cmd, asJSON, report, err == nil, func(w io.Writer) {
				report.print(w)
				fmt.Fprintln(w, last)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "report as JSON")
	return cmd
}

func readAtMost(name string, size int64) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, size))
}
