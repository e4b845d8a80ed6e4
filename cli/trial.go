package cli

import (
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/check"
	"github.com/orrery/orrery/internal/trial"
)

func trialCommand(game client.Game) *cobra.Command {
	options := trial.Options{Game: game}
	var faults string
	var sweep, asJSON bool
	cmd := &cobra.Command{
		Use:   "trial DIR",
		Short: "Have bots play an activity in virtual time, under faults",
		Long: `Bots play an activity by following its objectives. The server, the stations and
the network all run in this process, in virtual time, so a run takes a moment and
the same seed repeats it exactly. The command fails unless the activity is complete.`,
		Example: `  orrery trial mygame --activity vault --faults all --seed 7
  orrery trial mygame --activity vault --sweep`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Faults, err = trial.ParseFaults(faults); err != nil {
				return err
			}
			if options.Content, err = check.Load(args[0], game); err != nil {
				return err
			}
			if sweep {
				return runSweep(cmd, options, asJSON)
			}
			report, err := trial.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			return conclude(cmd, asJSON, report, report.Outcome == client.Complete, func(w io.Writer) { printTrial(w, options, report) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Activity, "activity", "", "the activity's `name`, if the game has several")
	flags.IntVar(&options.Players, "players", 0, "how many bots play (default a full fireteam)")
	flags.Uint64Var(&options.Seed, "seed", 1, "decides everything that is left to chance")
	flags.StringVar(&faults, "faults", "none", "what goes wrong: none, host, server, network or all")
	flags.BoolVar(&sweep, "sweep", false, "play again for each sensor change, killing the host there, and report any run that ends differently")
	flags.DurationVar(&options.Limit, "limit", trial.DefaultLimit, "how much virtual time the activity has before it counts as stuck")
	flags.BoolVar(&asJSON, "json", false, "report as JSON")
	return cmd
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
	printReport(w, report.Report)
	fmt.Fprintf(w, "seed %d, %d server restarts, hash %s\n", options.Seed, report.Restarts, report.Hash)
}
