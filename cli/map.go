package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/survey"
)

func mapCommand() *cobra.Command {
	var solid []string
	var png, routes string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "map FILE",
		Short: "Show what a Tiled map holds",
		Long: `List a map's tile layers, and its objects with their centres. One tile is one metre.

With --routes, print instead the length of each shortest route for a point, or "none".`,
		Example: "  orrery map maps/keep.tmx --png keep.png\n  echo 3.5 3.5 36.5 5.5 | orrery map maps/keep.tmx --routes -",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := survey.Open(args[0], solid)
			if err == nil && routes != "" {
				err = measureRoutes(cmd, s, routes)
			}
			if err == nil && png != "" {
				err = drawMap(s, png)
			}
			if err != nil {
				return err
			}
			for _, warning := range s.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
			}
			switch {
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), s)
			case routes != "":
				return s.WriteRoutes(cmd.OutOrStdout())
			}
			return s.WriteTable(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringArrayVar(&solid, "solid", nil, "a tile `layer` that blocks; may be repeated (default walls, in any case)")
	cmd.Flags().StringVar(&png, "png", "", "draw the map, its walls and its places to this `file`")
	cmd.Flags().StringVar(&routes, "routes", "", "measure each line of x1 y1 x2 y2 in this `file`, or - for standard input")
	cmd.Flags().BoolVar(&asJSON, "json", false, "report as JSON")
	return cmd
}

func measureRoutes(cmd *cobra.Command, s *survey.Survey, name string) error {
	if name == "-" {
		return s.Measure("standard input", cmd.InOrStdin())
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return s.Measure(name, file)
}

func drawMap(s *survey.Survey, name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(s.WritePNG(file), file.Close())
}
