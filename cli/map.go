package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/survey"
)

// A drawing is a survey of a file or of a game.
type drawing interface{ WritePNG(io.Writer) error }

type mapFlags struct {
	solid       []string
	png, routes string
	asJSON      bool
}

func mapCommand() *cobra.Command {
	var f mapFlags
	cmd := &cobra.Command{
		Use:   "map DIR|FILE",
		Short: "Show what a game, a Tiled map or a places file holds",
		Long: `For a game folder, list its bubbles, the exits between them, and its activities.

For a Tiled map or a places file, list its tile layers, and its objects with their centres. One tile is one metre.
With --routes, print instead the length of each shortest route for a point, or "none".`,
		Example: "  orrery map . --png world.png\n  orrery map maps/keep.tmx --png keep.png\n  echo 3.5 3.5 36.5 5.5 | orrery map maps/keep.tmx --routes -",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if filepath.Base(args[0]) == content.Manifest {
				return f.mapGame(cmd, filepath.Dir(args[0]))
			}
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				return f.mapGame(cmd, args[0])
			}
			return f.mapFile(cmd, args[0])
		},
	}
	cmd.Flags().StringArrayVar(&f.solid, "solid", nil, "a tile `layer` that blocks; may be repeated (default walls, in any case)")
	cmd.Flags().StringVar(&f.png, "png", "", "draw the game or the map to this `file`")
	cmd.Flags().StringVar(&f.routes, "routes", "", "measure each line of x1 y1 x2 y2 in this `file`, or - for standard input")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "report as JSON")
	return cmd
}

func (f *mapFlags) mapGame(cmd *cobra.Command, dir string) error {
	if len(f.solid) > 0 || f.routes != "" {
		return fmt.Errorf("--solid and --routes are for one map, and %s is a whole game: name the map's file", dir)
	}
	d, err := survey.OpenGame(dir)
	if err != nil {
		return err
	}
	return f.report(cmd, d, &d.Warnings, d.WriteTable)
}

func (f *mapFlags) mapFile(cmd *cobra.Command, file string) error {
	s, err := survey.Open(file, f.solid)
	if err != nil {
		return err
	}
	if f.routes == "" {
		return f.report(cmd, s, &s.Warnings, s.WriteTable)
	}
	if err := measureRoutes(cmd, s, f.routes); err != nil {
		return err
	}
	return f.report(cmd, s, &s.Warnings, s.WriteRoutes)
}

// report draws first, since that may add to the warnings.
func (f *mapFlags) report(cmd *cobra.Command, d drawing, warnings *[]string, writeText func(io.Writer) error) error {
	if f.png != "" {
		if err := drawMap(d, f.png); err != nil {
			return err
		}
	}
	for _, warning := range *warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
	if f.asJSON {
		return writeJSON(cmd.OutOrStdout(), d)
	}
	return writeText(cmd.OutOrStdout())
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

func drawMap(d drawing, name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(d.WritePNG(file), file.Close())
}
