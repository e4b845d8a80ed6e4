package main

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"
)

type plan struct {
	width, height  int
	floors, props  map[image.Point]string
	decals, places []box
}

type box struct {
	name       string
	x, y, w, h float64
}

var word = regexp.MustCompile(`"[^"]*"|\S+`)

func parse(file, text string) (*plan, error) {
	p := &plan{floors: map[image.Point]string{}, props: map[image.Point]string{}}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := word.FindAllString(line, -1)
		if len(words) == 0 {
			continue
		}
		if err := p.follow(words[0], words[1:]); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	return p, nil
}

func (p *plan) follow(directive string, args []string) error {
	var name string
	if directive != "size" && len(args) > 0 {
		name, args = strings.Trim(args[0], `"`), args[1:]
	}
	n := make([]float64, len(args))
	for i, arg := range args {
		var err error
		if n[i], err = strconv.ParseFloat(arg, 64); err != nil {
			return fmt.Errorf("%q is not a number", arg)
		}
	}

	switch {
	case directive == "size" && len(n) == 2:
		p.width, p.height = int(n[0]), int(n[1])
	case directive == "room" && len(n) == 4 && floorTiles[name] != nil:
		p.lay(name, func(x, y float64) bool { return x > n[0] && y > n[1] && x < n[0]+n[2] && y < n[1]+n[3] })
	case directive == "disc" && len(n) == 3 && floorTiles[name] != nil:
		p.lay(name, func(x, y float64) bool { return (x-n[0])*(x-n[0])+(y-n[1])*(y-n[1]) < n[2]*n[2] })
	case directive == "prop" && len(n)%2 == 0 && propTiles[name] != 0:
		for ; len(n) > 0; n = n[2:] {
			p.props[image.Pt(int(n[0]), int(n[1]))] = name
		}
	case directive == "decal" && len(n) == 4 && decalTiles[name] != 0:
		p.decals = append(p.decals, box{name, n[0], n[1], n[2], n[3]})
	case directive == "place" && len(n) == 4:
		p.places = append(p.places, box{name, n[0], n[1], n[2], n[3]})
	default:
		return errors.New(`the directive, its tile or its count of numbers is wrong: see "go doc" for mapgen`)
	}
	return nil
}

// lay puts a floor in every cell whose centre is inside a shape.
func (p *plan) lay(floor string, inside func(x, y float64) bool) {
	for y := range p.height {
		for x := range p.width {
			if inside(float64(x)+0.5, float64(y)+0.5) {
				p.floors[image.Pt(x, y)] = floor
			}
		}
	}
}

// hull reports whether a cell has no floor but touches one.
func (p *plan) hull(cell image.Point) bool {
	if p.floors[cell] != "" {
		return false
	}
	for i := range 9 {
		if p.floors[cell.Add(image.Pt(i%3-1, i/3-1))] != "" {
			return true
		}
	}
	return false
}
