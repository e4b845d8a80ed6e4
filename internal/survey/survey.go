// Package survey answers a designer's questions about one map file: what it
// holds, how long its routes are, and what it looks like.
//
// Of this module it imports fixed, level, nav, tiled and userfile.
package survey

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/orrery/orrery/internal/tiled"
	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
)

// A Survey is what was found in a map.
type Survey struct {
	Layers  map[string]int `json:"layers"` // how many tiles each holds
	Objects []tiled.Object `json:"objects"`
	Routes  []*float64     `json:"routes,omitzero"` // set by Measure; nil where there is no route
	// Warnings are about images that cannot be drawn.
	Warnings []string `json:"-"`

	level   *level.Level
	picture *tiled.Picture
	folder  *userfile.Folder
}

// Open surveys a map file. The solid layers must exist; with none given, the
// default one blocks if there is one.
//
// The file is the user's own and belongs to no game, so it may refer to
// tilesets anywhere on its disk.
func Open(file string, solid []string) (*Survey, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	root := filepath.VolumeName(absolute) + string(filepath.Separator)
	name := filepath.ToSlash(strings.TrimPrefix(absolute, root))
	// Messages name files as the user did, not from the root of the disk.
	asTyped := strings.NewReplacer()
	if dir := path.Dir(name); dir != "." {
		typed, _ := filepath.Split(file)
		asTyped = strings.NewReplacer(dir+"/", typed)
	}
	s := &Survey{folder: userfile.NewFolder(os.DirFS(root))}
	m, err := s.load(name, solid)
	if err != nil {
		return nil, errors.New(asTyped.Replace(err.Error()))
	}
	s.Layers, s.Objects = m.TileCounts(), append([]tiled.Object{}, m.Objects...)
	for _, warning := range m.Warnings {
		s.Warnings = append(s.Warnings, asTyped.Replace(warning.Error()))
	}
	return s, nil
}

func (s *Survey) load(name string, solid []string) (*tiled.Map, error) {
	m, err := tiled.Load(s.folder, name)
	if err != nil {
		return nil, err
	}
	for _, layer := range solid {
		if err := m.CheckSolid(layer); err != nil {
			return nil, err
		}
	}
	if len(solid) == 0 {
		solid = []string{tiled.DefaultSolid}
	}
	s.level, s.picture, err = m.Build(solid)
	return m, err
}

// WriteTable prints the layers and objects for a person to read.
func (s *Survey) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	g, walls := s.level.Grid, 0
	for i := range g.Width * g.Height {
		if g.Solid(g.X+i%g.Width, g.Y+i/g.Width) {
			walls++
		}
	}
	fmt.Fprintf(table, "%d by %d m from (%d, %d), with %d solid cells\n\nLAYER\tTILES\n", g.Width, g.Height, g.X, g.Y, walls)
	for _, name := range slices.Sorted(maps.Keys(s.Layers)) {
		fmt.Fprintf(table, "%s\t%d\n", printable(name), s.Layers[name])
	}
	fmt.Fprint(table, "\nOBJECT\tCLASS\tX\tY\n")
	for _, o := range s.Objects {
		fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\n", printable(o.Name), printable(o.Class), o.X, o.Y)
	}
	return table.Flush()
}

// printable quotes a name that would upset a terminal or hide a stray space.
func printable(name string) string {
	if name == "" {
		return "-"
	}
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != strings.TrimSpace(name) {
		return quoted
	}
	return name
}
