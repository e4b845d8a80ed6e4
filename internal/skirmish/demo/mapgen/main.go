// Command mapgen turns the demo's floor plans into Tiled maps: it puts walls
// round the floors, and picks each tile from its neighbours.
//
//	mapgen PLANS MAPS
//
// A plan has one directive to a line, in metres, and later floors cover earlier ones:
//
//	size  WIDTH HEIGHT
//	room  FLOOR X Y WIDTH HEIGHT
//	disc  FLOOR X Y RADIUS
//	prop  PROP X Y [X Y ...]        something solid
//	decal DECAL X Y WIDTH HEIGHT    an inlay, or a pool of light
//	place NAME X Y WIDTH HEIGHT     quote a name that has spaces
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: mapgen PLANS MAPS")
		os.Exit(2)
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "mapgen:", err)
		os.Exit(1)
	}
}

func generate(plans, maps string) error {
	files, err := filepath.Glob(filepath.Join(plans, "*.plan"))
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		p, err := parse(file, string(text))
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(filepath.Base(file), ".plan") + ".tmx"
		if err := os.WriteFile(filepath.Join(maps, name), p.tmx(), 0o644); err != nil {
			return err
		}
	}
	return nil
}
