package content

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
)

// Places files are written by hand or by a few lines of an engine's editor
// script, so each idea has its usual spellings, in any case.
var (
	groupKeys  = []string{"places", "points", "boxes"}
	centreKeys = []string{"position", "pos", "centre", "center", "point", "at", "location"}
	classKeys  = []string{"class", "type", "kind"}
	shapeKeys  = slices.Concat(centreKeys, []string{"x", "y", "z", "size", "min", "max", "box"})
	placeKeys  = slices.Concat(shapeKeys, classKeys, []string{"name"})
)

// LoadPlaces reads a places file that belongs to no game.
func LoadPlaces(folder *userfile.Folder, name string) (built *level.Level, warnings []*Mistake, err error) {
	l := loader{folder: folder}
	built = l.readPlaces(&node{File: name}, name)
	return built, l.Warnings, l.Err()
}

// placesLevel returns nil if the file has a mistake. It reads each file once.
func (l *loader) placesLevel(file *node) *level.Level {
	name, ok := l.Path(file)
	if !ok {
		return nil
	}
	read, seen := l.places[name]
	if !seen {
		read = l.readPlaces(file, name)
		l.places[name] = read
	}
	if read == nil {
		return nil
	}
	return &level.Level{Places: slices.Clone(read.Places)}
}

func (l *loader) readPlaces(file *node, name string) *level.Level {
	root, err := l.parse(name, func(name string, text []byte) (*node, error) { return userfile.ParseJSON(name, text) })
	if err != nil {
		l.Include(file, err)
		return nil
	}
	before, built := l.Count(), &level.Level{}
	for _, group := range l.placeGroups(root) {
		if len(built.Places)+len(group.Items) > level.MaxPlaces {
			l.Errorf(group, "the file has more than the limit of %d places", level.MaxPlaces)
			break
		}
		for _, n := range group.Items {
			built.Places = append(built.Places, l.place(n, group.Is(userfile.Table)))
		}
	}
	if l.Count() > before {
		return nil
	}
	return built
}

// placeGroups returns the lists or tables that hold the places.
func (l *loader) placeGroups(root *node) (groups []*node) {
	if !root.Is(userfile.List) && !root.Is(userfile.Table) {
		l.Wrong(root, `a list of places, or {"NAME": [x, y, z], …}`)
		return nil
	}
	if !slices.ContainsFunc(root.Items, isGroup) {
		return []*node{root}
	}
	for _, n := range root.Items {
		if isGroup(n) {
			groups = append(groups, n)
		} else {
			l.Warnf(n, "%.60q is ignored, since it is not under any of %q", n.Key, groupKeys)
		}
	}
	return groups
}

// isGroup tells a group of places from a place that happens to have a group's name.
func isGroup(n *node) bool {
	if !slices.Contains(groupKeys, strings.ToLower(n.Key)) || !n.Is(userfile.List) && !n.Is(userfile.Table) {
		return false
	}
	return len(n.Items) == 0 || slices.ContainsFunc(n.Items, func(item *node) bool {
		return (item.Is(userfile.List) || item.Is(userfile.Table)) && !slices.Contains(shapeKeys, strings.ToLower(item.Key))
	})
}

func (l *loader) place(n *node, keyed bool) level.Place {
	lowerKeys(n)
	p := level.Place{Name: n.Key, Class: l.Text(n.Get(classKeys...), "")}
	if !keyed {
		p.Name = l.Text(n.Get("name"), "")
	}
	if p.Name == "" || len(p.Name) > level.MaxName || len(p.Class) > level.MaxName {
		l.Errorf(n, `a place needs a "name", and its name and class may be up to %d bytes`, level.MaxName)
		return p
	}
	if n.Is(userfile.Table) {
		for _, field := range n.Items {
			if !slices.Contains(placeKeys, field.Key) {
				l.Warnf(field, "place %q: %.60q is ignored%s", p.Name, field.Key, suggest.Hint(field.Key, placeKeys))
			}
		}
	}
	if box := n.Get("box"); box.Is(userfile.Table) {
		n = lowerKeys(box)
	}
	l.placeShape(&p, n)
	return p
}

func (l *loader) placeShape(p *level.Place, n *node) {
	centre, size, low, high := n.Get(centreKeys...), n.Get("size"), n.Get("min"), n.Get("max")
	if centre == nil && (n.Is(userfile.List) || n.Get("x", "y", "z") != nil) {
		centre = n
	}
	var a, b [3]float64
	switch {
	case low != nil && high != nil:
		a, b = l.vector(low), l.vector(high)
	case low != nil || high != nil || centre == nil:
		l.Errorf(n, `place %q must be [x, y, z], or have "position", or "min" and "max", or "centre" and "size"`, p.Name)
	default:
		a = l.vector(centre)
		b = a
		if size != nil {
			for i, side := range l.vector(size) {
				a[i], b[i] = a[i]-float64(side/2), b[i]+float64(side/2)
			}
		}
	}
	axis := func(i int) (low, centre, high fixed.Num) {
		low, high = fixed.FromFloat(min(a[i], b[i])), fixed.FromFloat(max(a[i], b[i]))
		return low, (low + high) / 2, high
	}
	p.Min.X, p.Centre.X, p.Max.X = axis(0)
	p.Min.Y, p.Centre.Y, p.Max.Y = axis(1)
	p.Min.Z, p.Centre.Z, p.Max.Z = axis(2)
	if a != b {
		p.Shape = level.Box
	}
}

// maxPlaceCoordinate leaves room for half of a size on top of a centre.
const maxPlaceCoordinate = level.MaxCoordinate / 2

// vector reads [x, y, z] or {x, y, z}, where z may be left out.
func (l *loader) vector(n *node) (v [3]float64) {
	parts := n.Items
	if n.Is(userfile.Table) {
		lowerKeys(n)
		parts = []*node{n.Get("x"), n.Get("y"), n.Get("z")}
	}
	if len(parts) < 2 || len(parts) > 3 || parts[0] == nil || parts[1] == nil {
		l.Errorf(n, `%.60q must be [x, y, z] or {"x": …, "y": …, "z": …}`, n.Key)
		return v
	}
	for i, part := range parts {
		if value := l.Number(part, 0); math.Abs(value) > maxPlaceCoordinate {
			l.Wrong(part, fmt.Sprintf("within %d m of zero", maxPlaceCoordinate))
		} else {
			v[i] = value
		}
	}
	return v
}

func lowerKeys(n *node) *node {
	if n.Is(userfile.Table) {
		for _, field := range n.Items {
			field.Key = strings.ToLower(field.Key)
		}
	}
	return n
}
