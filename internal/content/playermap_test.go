package content_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/content"
)

// moddable is the small game, with players' maps in place of its hall.
func moddable(t testing.TB, changes ...string) *content.Game {
	t.Helper()
	text := strings.Replace(manifest, `start = "hall"`, "start = \"hall\"\nplayer_maps = \"hall\"", 1) + "[playlists.duel]\nplayers = 2\n"
	game, err := content.Load(folder(append([]string{"orrery.toml", text, "maps/set.tsx", `<tileset><image source="set.png"/></tileset>`, "maps/set.png", "",
		"maps/hall.tmx", inHall(`<tileset firstgid="9" source="set.tsx"/>`)}, changes...)...))
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func inHall(more string) string { return strings.Replace(hallMap, "</map>", more+"</map>", 1) }

// zipped returns a zip of pairs of name and text.
func zipped(comment string, files ...string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		file, _ := w.Create(files[i])
		_, _ = file.Write([]byte(files[i+1]))
	}
	_, _ = w.SetComment(comment), w.Close()
	return archive.Bytes()
}

func upload(game *content.Game, data []byte) (*content.Game, error) {
	m := &content.PlayerMap{ID: "1", Activity: "climb"}
	if err := m.Unpack(data); err != nil {
		return nil, err
	}
	return game.With(m)
}

func TestAPlayersMapCostsNothingForArtThatItDoesNotUse(t *testing.T) {
	const size = 4 << 20
	game := moddable(t, "maps/huge.png", strings.Repeat("x", size), "maps/hall.tmx", inHall(`<tileset source="set.tsx"/><imagelayer><image source="huge.png"/></imagelayer>`))
	alloctest.AtMost(t, size/4, func() {
		derived, err := upload(game, zipped("", "mine/a.tmx", inHall(`<tileset source="set.tsx"/>`)))
		if err != nil || !slices.Equal(derived.Bubbles["hall"].Images, []string{"mine/set.png"}) {
			t.Fatalf("got %+v, %v", derived, err)
		}
	})
	for source, want := range map[string]string{"sett.tsx": `(did you mean "set.tsx"?)`, "hall.tmx": `there is no file "mine/hall.tmx"`} {
		if _, err := upload(game, zipped("", "mine/a.tmx", inHall(`<tileset source="`+source+`"/>`))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestASmallUploadCannotAskForMuch(t *testing.T) {
	var tiles, missing strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&tiles, `<tile id="%d"><image source="set.png"/></tile>`, i)
		fmt.Fprintf(&missing, `<tileset source="%0100d"/><tileset source="%0101[1]d"/>`, i)
	}
	objects := func(n int, attributes string) string {
		return "<objectgroup>" + strings.Repeat("<object "+attributes+"/>", n) + "</objectgroup>"
	}
	game := moddable(t)
	for want, file := range map[string][]byte{
		"limit of 4096 tiles":    zipped("", "a.tmx", inHall(strings.Repeat(`<tileset source="a.tsx"/>`, 1000)), "a.tsx", "<tileset>"+tiles.String()+"</tileset>"),
		"with 65536 points":      zipped("", "a.tmx", inHall(objects(1000, `template="a.tx"`)), "a.tx", `<template><object><polygon points="`+strings.Repeat("1,1 ", 1000)+`"/></object></template>`),
		"coats of tiles":         zipped("", "a.tmx", inHall(objects(100, `gid="1" width="999" height="999"`))),
		"there is no file":       zipped("", "a.tmx", inHall(missing.String())),
		"limit of 131072 values": []byte(inHall("<a " + strings.Repeat(`a="" `, 400_000) + "/>")),
		"limit of 4 MiB":         zipped("", "a.tmx", strings.Repeat(" ", content.MaxMapBytes+1)),
		"leaves the game's":      zipped("", "../a.tmx", hallMap),
		"values nested 100 deep": []byte(inHall(`<layer><data>` + strings.Repeat("<a>", 100_000))),
	} {
		alloctest.AtMost(t, 16<<20, func() {
			if _, err := upload(game, file); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %.200v, want %q", err, want)
			}
		})
	}
}

// FuzzUploads covers what reaches a running node: a player's map, alone or in a zip, and the title file of playlists.
func FuzzUploads(f *testing.F) {
	game := moddable(f)
	f.Add([]byte(inHall(`<tileset firstgid="9" source="set.tsx"/>`)))
	f.Add(zipped("", "a/", "", "a/b.tmx", hallMap, "art/tiles.png", "GIF89a\x01\x00\x01\x00\x00\x00\x00", "\x82.json", "{}"))
	f.Add([]byte(`{"duel": {"players": 4, "teams": 2, "match": {"bubble": "hall", "tick_rate": 30}}, "up": {"activity": "climb", "skill_window": 2}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		alloctest.AtMost(t, 64<<20+2000*len(data), func() {
			playlists, err := game.OverridePlaylists(data)
			for _, p := range playlists {
				if err == nil && (p.Players%p.Teams != 0 || p.MinPlayers > p.Players) {
					t.Fatalf("no game could be made of %+v", p)
				}
			}
			m := &content.PlayerMap{ID: "1", Activity: "climb"}
			if m.Unpack(data) != nil {
				return
			}
			derived, err := game.With(m)
			if err != nil {
				return
			}
			if _, err := derived.Bubbles["hall"].Level.MarshalBinary(); err != nil {
				t.Fatal(err)
			}
			archive, err := m.Archive()
			stored := &content.PlayerMap{File: m.File}
			if err := errors.Join(err, stored.Unpack(archive)); err != nil || !maps.EqualFunc(stored.Files, m.Files, bytes.Equal) {
				t.Fatalf("a map that was accepted is not stored as it was: %v", err)
			}
		})
	})
}
