// Package survey answers a designer's questions about a map, a places file or a
// whole game: what it holds, how long its routes are, and what it looks like.
//
// Of this module it imports content, fixed, level, nav, tiled and userfile.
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

	"github.com/orrery/orrery/internal/content"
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
	picture *tiled.Picture // nil for a places file
	folder  *userfile.Folder
}

// Open surveys a map or a places file. The solid layers must exist; with none
// given, the default one blocks if there is one.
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
	s.Layers, s.Objects = map[string]int{}, []tiled.Object{}
	load := s.loadMap
	if s.holdsPlaces(name) {
		load = s.loadPlaces
	}
	warnings, err := load(name, solid)
	if err != nil {
		return nil, errors.New(asTyped.Replace(err.Error()))
	}
	for _, warning := range warnings {
		s.Warnings = append(s.Warnings, asTyped.Replace(warning.Error()))
	}
	return s, nil
}

// holdsPlaces reports whether a file is JSON with none of the keys that Tiled
// writes. Whatever is wrong with any other is for the map reader to say.
func (s *Survey) holdsPlaces(name string) bool {
	data, _ := s.folder.Read(name)
	text, _ := userfile.Text(name, data)
	root, err := userfile.ParseJSON(name, text, "data")
	return err == nil && root.Get("layers", "tilesets", "tilewidth", "orientation", "tiledversion") == nil
}

func (s *Survey) loadPlaces(name string, solid []string) (warnings []*userfile.Mistake, err error) {
	if len(solid) > 0 {
		return nil, fmt.Errorf("%s is a places file, so it has no layer to be solid", name)
	}
	if s.level, warnings, err = content.LoadPlaces(s.folder, name); err != nil {
		return nil, err
	}
	for _, p := range s.level.Places {
		s.Objects = append(s.Objects, tiled.Object{Name: p.Name, Class: p.Class, X: p.Centre.X.Float(), Y: p.Centre.Y.Float()})
	}
	return warnings, nil
}

func (s *Survey) loadMap(name string, solid []string) ([]*userfile.Mistake, error) {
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
	s.Layers, s.Objects = m.TileCounts(), append(s.Objects, m.Objects...)
	return m.Warnings, err
}

// WriteTable prints the layers and objects for a person to read.
func (s *Survey) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if s.picture == nil {
		fmt.Fprint(table, "PLACE\tCLASS\tX\tY\tZ\n")
		for _, p := range s.level.Places {
			fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\t%.2f\n", printable(p.Name), printable(p.Class), p.Centre.X.Float(), p.Centre.Y.Float(), p.Centre.Z.Float())
		}
		return table.Flush()
	}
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
