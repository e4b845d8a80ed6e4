package tiled

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
)

// Size counts what a small file can have very much of, by compression or by naming another file again and again.
type Size struct{ Cells, Points, Tiles int }

// Limits are those on one map.
type Limits struct {
	Size
	Values int // in each of its files
}

// Largest is for a map of the game's own.
var Largest = Limits{Size{MaxCells, MaxPoints, MaxTiles}, userfile.MaxNodes}

// A Loader reads the maps of one folder. It parses a map or a tileset once, however many use it.
type Loader struct {
	folder     *userfile.Folder
	each       Limits
	all, spent Size
	parsed     int // bytes
	maps       map[string]loaded
	shared     map[tilesetKey]*tileset
	decompress decompressor
}

type loaded struct {
	*Map
	err error
}

// NewLoader returns a loader with limits on each map and on all together. In the
// second, a map counts each time that it is loaded, and so does its grid.
func NewLoader(folder *userfile.Folder, each Limits, all Size) *Loader {
	return &Loader{folder: folder, each: each, all: all, maps: map[string]loaded{}, shared: map[tilesetKey]*tileset{}}
}

// Alone returns a loader for one map.
func Alone(folder *userfile.Folder, limit Limits) *Loader {
	all := limit.Size
	all.Cells += level.MaxCells
	return NewLoader(folder, limit, all)
}

// Load reads one map within the usual limits.
func Load(folder *userfile.Folder, name string) (*Map, error) {
	return Alone(folder, Largest).Load(name)
}

// Load reads a map and the files that it refers to. Mistakes inside them are
// returned as *userfile.Mistake, joined.
func (l *Loader) Load(name string) (*Map, error) {
	m, seen := l.maps[name]
	if !seen && l.Exhausted() == nil {
		m.Map, m.err = l.read(name)
		l.maps[name] = m
	}
	if m.Map != nil {
		l.spent.Cells += m.size.Cells + min(m.picture.Width*m.picture.Height, level.MaxCells)
		l.spent.Points += m.size.Points
		l.spent.Tiles += m.size.Tiles
	}
	if err := cmp.Or(m.err, l.Exhausted()); err != nil {
		return nil, err
	}
	return m.Map, nil
}

// Exhausted says which limit on all the maps has been passed, if any has. No more are read after that.
func (l *Loader) Exhausted() error {
	const past = "this map takes the game past the limit of %d %s in all its bubbles"
	switch {
	case l.spent.Cells > l.all.Cells:
		return fmt.Errorf(past, l.all.Cells, "cells")
	case l.spent.Points > l.all.Points:
		return fmt.Errorf(past, l.all.Points, "points of objects")
	case l.spent.Tiles > l.all.Tiles:
		return fmt.Errorf(past, l.all.Tiles, "tiles with an image of their own")
	}
	return nil
}

// read returns as much of a map as it has made, even with an error, since that work counts too.
func (l *Loader) read(name string) (*Map, error) {
	root, err := l.parse(name, "map")
	if err != nil {
		return nil, err
	}
	r := reader{Map: &Map{File: name}, Loader: l, listed: map[string]*tileset{}, templates: map[string]draft{}}
	r.readMap(root)
	r.Map.Warnings = r.Report.Warnings
	return r.Map, r.Err()
}

// parse reads a map, tileset or template, telling XML from JSON by its content.
func (l *Loader) parse(name, kind string) (*node, error) {
	data, err := l.folder.Read(name)
	if err != nil {
		return nil, err
	}
	if l.parsed += len(data); l.parsed > userfile.MaxFolderSize {
		return nil, fmt.Errorf("%q takes the maps past the limit of %d MiB, in which a template counts once for each map that uses it", name, userfile.MaxFolderSize>>20)
	}
	text, err := userfile.Text(name, data)
	if err != nil {
		return nil, err
	}
	var root *node
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("<")):
		root, err = parseXML(name, text, l.each.Values)
	case bytes.HasPrefix(start, []byte("{")):
		root, err = userfile.ParseJSONWithin(name, text, l.each.Values, "data")
	default:
		err = &userfile.Mistake{File: name, Message: "this is not a Tiled " + kind + ": it holds neither XML nor a JSON object"}
	}
	if err != nil {
		return nil, err
	}
	if declared := root.Get("type"); declared != nil && declared.Text != kind {
		return nil, &userfile.Mistake{File: name, Line: declared.Line, Message: "this is a " + quote(declared.Text) + ", where a Tiled " + kind + " is needed"}
	}
	return root, nil
}
