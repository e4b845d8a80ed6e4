package content

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/orrery/orrery/internal/tiled"
	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
)

// Limits on a player's map, which any node may have to load at any time.
const (
	MaxMapSide    = 256     // cells
	MaxMapCells   = 1 << 20 // in all its tile layers together
	MaxMapValues  = 1 << 17 // in one file, besides its cells
	MaxMapPoints  = 1 << 16 // of all its objects together
	MaxMapTiles   = 4096    // with an image of their own
	MaxMapCoats   = 64      // times over that its tiles and sprites may cover it
	MaxMapPlaces  = 256
	MaxMapCorners = 2048 // in all its places' outlines together
)

// MapSeparator comes between a game's hash and a map's ID, in the Hash of the two together.
const MapSeparator = "-"

// A PlayerMap is a Tiled map that a player has made for an activity.
type PlayerMap struct {
	ID       string
	Activity string

	// File is the map's name among Files. With no Files, the game's own map
	// stands in for one that has been deleted.
	File  string
	Files map[string][]byte
}

func (l *loader) playerMaps(game *Game, n *node) {
	activity, given, pay := game.Activities[n.Key], n.Get("player_maps"), n.Get("player_maps_pay")
	activity.PlayerMaps, activity.PlayerMapsPay = l.bubbleName(given), l.Bool(pay, false)
	switch b := game.Bubbles[activity.PlayerMaps]; {
	case given == nil && pay != nil:
		l.Errorf(pay, `activity %q takes no players' maps: add player_maps = "BUBBLE"`, n.Key)
	case b == nil:
	case b.Public:
		l.Errorf(given, "a player's map can stand in only for a private bubble, and %q is public", b.Name)
	case game.manifest.Get("bubbles").Get(b.Name).Get("map") == nil:
		l.Errorf(given, "a player's map can stand in only for a bubble with a map, and %q has none", b.Name)
	}
}

// Pays reports whether activities grant rewards and progress, and report statistics.
func (g *Game) Pays() bool { return g.Custom == "" || g.Activities[g.Custom].PlayerMapsPay }

// With returns the game with a player's map in place of a bubble's own. Its
// error is as Load's. It has no Archive, and its Warnings are the map's alone.
func (g *Game) With(m *PlayerMap) (*Game, error) {
	activity := g.Activities[m.Activity]
	if activity == nil || activity.PlayerMaps == "" {
		return nil, &Mistake{File: Manifest, Message: fmt.Sprintf("the game has no activity %.60q that takes players' maps", m.Activity)}
	}
	derived := *g
	derived.Hash, derived.Custom, derived.Warnings, derived.archive = g.Hash+MapSeparator+m.ID, m.Activity, nil, nil
	if m.Files == nil {
		return &derived, nil
	}
	if err := m.checkFiles(); err != nil {
		return nil, err
	}
	declared := g.manifest.Get("bubbles").Get(activity.PlayerMaps)
	folder, err := g.lend(declared.Get("map"), m)
	if err != nil {
		return nil, err
	}
	l := loader{folder: userfile.NewFolder(folder), bubbles: slices.Sorted(maps.Keys(g.Bubbles)), guest: &node{File: m.File}}
	bubble := l.bubble(declared)
	if err := l.Err(); err != nil {
		return nil, err
	}
	derived.Bubbles, derived.Warnings = maps.Clone(g.Bubbles), l.Warnings
	derived.Bubbles[bubble.Name] = bubble
	derived.backs = maps.Clone(g.backs)
	for _, b := range derived.Bubbles {
		if b == bubble || b.LeadsTo(bubble.Name) {
			derived.pairExits(b)
		}
	}
	derived.Files = pictured{g.Files, folder, bubble.Images}
	return &derived, nil
}

// guestLevel is mapLevel for a player's map.
func (l *loader) guestLevel(solid *node) (*level.Level, *tiled.Picture) {
	limits := tiled.Limits{Size: tiled.Size{Cells: MaxMapCells, Points: MaxMapPoints, Tiles: MaxMapTiles}, Values: MaxMapValues}
	m, err := tiled.Alone(l.folder, limits).Load(l.guest.File)
	if err != nil {
		l.Include(l.guest, err)
		return nil, nil
	}
	l.Warnings = append(l.Warnings, m.Warnings...)
	built, picture := l.build(m, l.guest, solid)
	if built == nil {
		return nil, nil
	}
	corners := 0
	for _, place := range built.Places {
		corners += len(place.Outline)
	}
	err = errors.Join(within("cells on a side", max(picture.Width, picture.Height), MaxMapSide), within("coats of tiles and sprites", picture.Coats(), MaxMapCoats),
		within("named objects", len(built.Places), MaxMapPlaces), within("corners in its named objects", corners, MaxMapCorners))
	if err != nil {
		l.Include(l.guest, err)
		return nil, nil
	}
	return built, picture
}

func within(what string, count, most int) error {
	if count > most {
		return fmt.Errorf("the map has %d %s, and the limit for a player's map is %d", count, what, most)
	}
	return nil
}

// pictured is a game's files and a map's images, so that nothing else of a player's is ever taken for the game's.
type pictured struct {
	game, guest fs.FS
	images      []string
}

func (p pictured) Open(name string) (fs.File, error) {
	if _, ok := slices.BinarySearch(p.images, name); ok {
		return p.guest.Open(name)
	}
	return p.game.Open(name)
}
