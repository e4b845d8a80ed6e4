package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/codegen"
	"github.com/orrery/orrery/sensor"
)

func genCommand() *cobra.Command {
	var job codegen.Job
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "gen FILE.schema",
		Short: "Write the Go types of a schema",
		Long: `Write a Go file with a struct for each record of a schema, and the variable Schema,
which holds their field tables after those of the stock sensors.`,
		Example: "  orrery gen game.schema\n  orrery gen game.schema --out state/records.go --package state",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Schema = args[0]
			if err := job.Run(sensor.Schema); err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), job)
			}
			report := "%s is up to date\n"
			if job.Changed {
				report = "wrote %s\n"
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), report, job.Out)
			return err
		},
	}
	cmd.Flags().StringVar(&job.Out, "out", "", "the `file` to write (default NAME_gen.go beside NAME.schema)")
	cmd.Flags().StringVar(&job.Package, "package", "", "the package's `name` (default that of the Go files beside the output, or the folder's)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "report as JSON")
	return cmd
}
