package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/check"
	"github.com/orrery/orrery/internal/trial"
)

func trialCommand(game client.Game) *cobra.Command {
	options := trial.Options{Game: game}
	var crowd trial.Crowd
	var faults, links, cheating string
	var sweep, asJSON bool
	cmd := &cobra.Command{
		Use:   "trial DIR",
		Short: "Have bots play an activity in virtual time, under faults",
		Long: `Bots play an activity by following its objectives. The server, the stations and
the network all run in this process, in virtual time, so a run takes a moment and
the same seed repeats it exactly. The command fails unless the activity is complete.

With --fireteams, a crowd shares one world. Each fireteam starts another activity
when it finishes one, and friends come and go. The command then fails if a script
faults, an activity is stuck, or Orrery breaks a promise, such as paying each reward once.

With --cheat, the stock game's first host is dishonest and every window is audited,
to show what the mission does when a host is caught.`,
		Example: `  orrery trial mygame --activity vault --faults all --seed 7
  orrery trial mygame --activity vault --sweep
  orrery trial mygame --activity vault --cheat damage
  orrery trial mygame --activity story,patrol --fireteams 100 --for 1h --faults all`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Faults, err = trial.ParseFaults(faults); err != nil {
				return err
			}
			if options.Links, err = trial.ParseLinks(links); err != nil {
				return err
			}
			if cmd.Flags().Changed("cheat") {
				if options.Cheat, err = cheat.Parse(cheating); err != nil {
					return err
				}
			}
			if options.Content, err = check.Load(args[0], game); err != nil {
				return err
			}
			if slices.ContainsFunc([]string{"fireteams", "for", "fps"}, cmd.Flags().Changed) || strings.Contains(options.Activity, ",") {
				if options.Cheat != "" {
					return errors.New("--cheat is for one fireteam on one activity, not for a crowd")
				}
				if sweep {
					return errors.New("--sweep is for one fireteam on one activity, not for a crowd")
				}
				return runCrowd(cmd, options, crowd, asJSON)
			}
			if sweep && options.Cheat != "" {
				return errors.New("--sweep compares honest runs: leave out --cheat")
			}
			if sweep {
				return runSweep(cmd, options, asJSON)
			}
			report, err := trial.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			passed := report.Outcome == client.Complete && (report.Cheat == nil || report.Cheat.Lies > 0)
			return conclude(cmd, asJSON, report, passed, func(w io.Writer) { printTrial(w, options, report) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Activity, "activity", "", "the activity's `name`, if the game has several; a crowd takes a list, with commas (default all)")
	flags.IntVar(&crowd.Fireteams, "fireteams", trial.DefaultFireteams, "run a crowd of this many fireteams")
	flags.DurationVar(&crowd.For, "for", trial.DefaultFor, "run a crowd for this much virtual time")
	flags.IntVar(&crowd.FPS, "fps", client.TickRate, "how many frames a second a crowd's games run at; fewer is quicker")
	flags.IntVar(&options.Players, "players", 0, "how many bots are in a fireteam (default a full fireteam)")
	flags.Uint64Var(&options.Seed, "seed", 1, "decides everything that is left to chance")
	flags.StringVar(&faults, "faults", "none", "what goes wrong: none, host, server, network or all")
	flags.StringVar(&links, "links", "mixed", "how stations reach each other: direct, relay, or mixed, which the seed decides for each pair")
	flags.StringVar(&cheating, "cheat", "", "one player cheats in this `way`: "+cheat.Names())
	flags.BoolVar(&sweep, "sweep", false, "play again for each sensor change, killing the host there, and report any run that ends differently")
	flags.DurationVar(&options.Limit, "limit", trial.DefaultLimit, "how much virtual time the activity has before it counts as stuck")
	flags.BoolVar(&asJSON, "json", false, "report as JSON")
	return cmd
}

func runCrowd(cmd *cobra.Command, options trial.Options, crowd trial.Crowd, asJSON bool) error {
	crowd.Progress = func(played time.Duration) { fmt.Fprintf(cmd.ErrOrStderr(), "played %v of %v\n", played, crowd.For) }
	report, err := trial.RunCrowd(cmd.Context(), options, crowd)
	if err != nil {
		return err
	}
	return conclude(cmd, asJSON, report, report.Outcome == client.Complete, func(w io.Writer) { printCrowd(w, report) })
}

func printRefusals(w io.Writer, refusals []trial.Refusal) {
	for _, r := range refusals {
		what := "was refused"
		if r.Early {
			what = "waited"
		}
		fmt.Fprintf(w, "at %.1f s a report from %s %s: %s\n", r.At, r.Bubble, what, r.Reason)
	}
}

func printCrowd(w io.Writer, r trial.CrowdReport) {
	printRefusals(w, r.Refusals)
	fmt.Fprintf(w, "%s after %.0f s, with %s\n", r.Outcome, r.Seconds, counted(r.Players, "player"))
	if r.Error != "" {
		fmt.Fprintln(w, r.Error)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Activities)) {
		a := r.Activities[name]
		fmt.Fprintf(w, "  %s: %d started, %d complete, %d failed\n", name, a.Started, a.Complete, a.Failed)
	}
	fmt.Fprintf(w, "%s joined, %s, %s between instances, %s\n",
		counted(r.Joins, "friend"), counted(r.Crossings, "crossing"), counted(r.Moves, "move"), counted(r.Rewards, "reward"))
	fmt.Fprintf(w, "at most %s and %d AI in an instance\n", counted(r.MostSeats, "seat"), r.MostAI)
	printAudits(w, r.Audits)
	fmt.Fprintf(w, "seed %d, %s killed, %s, %s, hash %s\n",
		r.Seed, counted(r.Kills, "host"), counted(r.Restarts, "server restart"), counted(r.DirectLinks, "direct link"), r.Hash)
}

func runSweep(cmd *cobra.Command, options trial.Options, asJSON bool) error {
	var printing sync.Mutex
	report, err := trial.Sweep(cmd.Context(), options, func(done, total int) {
		if done == total || done%50 == 0 {
			printing.Lock()
			defer printing.Unlock()
			fmt.Fprintf(cmd.ErrOrStderr(), "swept %d of %d\n", done, total)
		}
	})
	if err != nil {
		return err
	}
	return conclude(cmd, asJSON, report, report.Passed(), func(w io.Writer) {
		printTrial(w, options, report.Report)
		for _, d := range report.Sweep.Differences {
			fmt.Fprintf(w, "\nWith the host killed at %.2f s, %s: ", d.At, d.Moment)
			printReport(w, d.Report)
		}
		fmt.Fprintf(w, "\n%d of %d runs with a killed host ended differently\n", len(report.Sweep.Differences), report.Sweep.Runs)
	})
}

func printTrial(w io.Writer, options trial.Options, report trial.Report) {
	for _, line := range report.Log {
		fmt.Fprintln(w, ">", line)
	}
	printRefusals(w, report.Refusals)
	printReport(w, report.Report)
	printCheat(w, report.Cheat)
	printAudits(w, report.Audits)
	fmt.Fprintf(w, "seed %d, %s, %s, hash %s\n", options.Seed, counted(report.Restarts, "server restart"), counted(report.DirectLinks, "direct link"), report.Hash)
}

func printCheat(w io.Writer, c *trial.Cheating) {
	switch {
	case c == nil:
	case c.Lies == 0:
		fmt.Fprintf(w, "player %d had no chance to cheat (%s): try another seed, fewer faults or another cheat\n", c.Player, c.Kind)
	case c.Caught:
		fmt.Fprintf(w, "player %d cheated %s (%s), and was caught\n", c.Player, counted(c.Lies, "time"), c.Kind)
	default:
		fmt.Fprintf(w, "player %d cheated %s (%s), and was not accused\n", c.Player, counted(c.Lies, "time"), c.Kind)
	}
}

// printAudits says nothing of audits that made no difference to anyone.
func printAudits(w io.Writer, a trial.Audits) {
	if a.Held+len(a.Accusations) == 0 {
		return
	}
	for _, accused := range a.Accusations {
		fmt.Fprintf(w, "  player %d was accused at %.1f s, in %s: %s\n", accused.Player, accused.At, accused.Bubble, accused.Reason)
	}
	fmt.Fprintf(w, "%s sealed; audits: %d passed, %d failed, %d unproven\n", counted(a.Sealed, "window"), a.Passed, a.Failed, a.Unproven)
	if a.Held > 0 {
		fmt.Fprintf(w, "%s held: %d forfeited, %d withheld\n", counted(a.Held, "reward"), a.Forfeited, a.Withheld)
	}
}
