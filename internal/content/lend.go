package content

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/userfile"
)

// lendable are the kinds of a game's file that a player's map may use.
var lendable = []string{".tsx", ".tsj", ".tx", ".tj", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg"}

// lent is a player's files, and under them the game's tilesets, templates and images.
// None of the game's is copied, so a map costs the same however much art the game has.
type lent struct {
	guest  fs.FS
	beside fs.FS  // the folder of the game's own map
	at     string // where that appears, which is the folder of the player's map
}

// lend returns the files of a player's map, which stands in for one of the game's own.
func (g *Game) lend(own *node, m *PlayerMap) (fs.FS, error) {
	name, err := userfile.Resolve(own.File, own.Text)
	if err != nil {
		return nil, err
	}
	beside, err := fs.Sub(g.Files, path.Dir(name))
	if err != nil {
		return nil, err
	}
	_, guest, err := pack(m.Files, "")
	return lent{guest, beside, path.Dir(m.File)}, err
}

// within returns a name as it is in the game's folder, if it is there.
func (l lent) within(name string) (string, bool) {
	switch l.at {
	case ".":
		return name, true
	case name:
		return ".", true
	}
	return strings.CutPrefix(name, l.at+"/")
}

func (l lent) Open(name string) (fs.File, error) {
	file, err := l.guest.Open(name)
	if own, ok := l.within(name); err != nil && ok && isKind(name, lendable) {
		return l.beside.Open(own)
	}
	return file, err
}

// ReadDir is for the hints about a mistyped name.
func (l lent) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(l.guest, name)
	if own, ok := l.within(name); ok {
		if more, missing := fs.ReadDir(l.beside, own); missing == nil {
			more = slices.DeleteFunc(more, func(e fs.DirEntry) bool { return !e.IsDir() && !isKind(e.Name(), lendable) })
			return append(entries, more...), nil
		}
	}
	return entries, err
}
