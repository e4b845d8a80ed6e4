// Package demo holds the game folder that "orrery demo" serves. Its maps are
// generated from the floor plans in plans/; its art is hand-written SVG.
//
// It imports only the standard library.
package demo

import (
	"embed"
	"io/fs"
)

//go:generate go run ./mapgen plans game/maps

//go:embed game
var files embed.FS

// Folder returns the game folder, with orrery.toml at its root.
func Folder() fs.FS {
	folder, _ := fs.Sub(files, "game") // It fails only for an invalid name.
	return folder
}
