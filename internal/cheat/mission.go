package cheat

import (
	"embed"
	"io/fs"
)

//go:embed mission
var files embed.FS

// Mission returns a game folder that gives every kind of cheat its chance. Its
// one activity, "hoard", pays 5 scrap on the way and a valuable crown at the end.
func Mission() fs.FS {
	folder, _ := fs.Sub(files, "mission") // It fails only for an invalid name.
	return folder
}
