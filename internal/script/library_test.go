package script_test

import (
	"encoding/binary"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/yuin/gopher-lua/ast"

	"github.com/orrery/orrery/internal/script"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const source = "-- é\nfunction main()\n\terror([[dé\njà]])\nend\n"
	crlf := strings.ReplaceAll(source, "\n", "\r\n")
	for name, text := range map[string]string{
		"plain": source, "mark": "\ufeff" + source, "CRLF": crlf, "CR": strings.ReplaceAll(source, "\n", "\r"),
		"shebang":   "\ufeff#!/usr/bin/lua " + source,
		"UTF-16 LE": inUTF16("\ufeff"+crlf, binary.LittleEndian), "UTF-16 BE": inUTF16("\ufeff"+source, binary.BigEndian),
		"UTF-16 without a mark": inUTF16(source, binary.LittleEndian),
	} {
		if err := load(t, text, script.Options{}).finish(); err == nil || err.Error() != "m.lua:3: dé\njà" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	for source, want := range map[string]string{
		"\nx = = 1":                 "m.lua:2: syntax error near '='",
		"function main()\nx = 1\n":  `m.lua:2: syntax error at the end of the file: is an "end"`,
		"x = 'abc\ny = 1":           "m.lua:1: unterminated string",
		"\nif a != b then end":      `m.lua:2: invalid token near '!' (write ~= for "not equal")`,
		"x = 1e":                    "m.lua:1: malformed number",
		"\nbreak":                   "m.lua:2: no loop to break",
		"goto on ::on::":            "m.lua:1: goto and labels are not part of Lua 5.1",
		"\x1bLuaQ":                  "m.lua: the file is precompiled Lua",
		"":                          "m.lua: the script defines no main",
		"local function main() end": "m.lua: the script defines no main",
		"\nsleep(1)":                "m.lua:2: cannot sleep at the top of a file",
		"pcall(function() while true do end end)":    "m.lua:1: the script used its budget",
		strings.Repeat(" ", 300_000):                 "m.lua: the file is larger than 256 KB",
		"x = " + strings.Repeat("- ", 100_000) + "x": "m.lua:1: blocks or expressions are nested more than 500 deep",
	} {
		err := newGame(library(map[string]string{"m.lua": source}), script.Options{}).Load("m.lua")
		if !strings.HasPrefix(scriptError(t, err).Error(), want) {
			t.Errorf("%.40q\ngot  %v\nwant %s", source, err, want)
		}
	}
	for path, want := range map[string]string{"no.lua": "no such file", "../m.lua": "inside the game's folder"} {
		if err := library(nil).Compile(path); !strings.Contains(scriptError(t, err).Message, want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestParseGivesTheTreeAsWritten(t *testing.T) {
	lib := library(map[string]string{"m.lua": "a, b = b, a"})
	if err := lib.Compile(`.\m.lua`); err != nil {
		t.Fatal(err)
	}
	tree, err := lib.Parse("m.lua")
	if err != nil {
		t.Fatal(err)
	}
	if s, ok := tree[0].(*ast.AssignStmt); !ok || len(s.Lhs) != 2 {
		t.Errorf("got %#v", tree[0])
	}
}

func TestRequire(t *testing.T) {
	files := map[string]string{
		"lib/util.lua": `print("loading") return { n = 1 }`, "missions/near.lua": `return "near"`,
		"near2.lua": `return "root"`, "missions/near2.lua": `return "beside"`, "pack/init.lua": ``,
		"a.lua": `require "b"`, "b.lua": `require "a"`, "broken.lua": "\nx = = 1", "waits.lua": `sleep(1)`,
	}
	for body, want := range map[string]string{
		`print(require "lib.util" == require "lib/util.lua", require("../lib/util").n)`: "loading|true\t1",
		`print(require "near", require "near2", require "./near2", require "pack")`:     "near\troot\tbeside\ttrue",
		`require "a"`:                             "b.lua:1: files require each other in a circle: missions/m.lua -> a.lua -> b.lua -> a.lua",
		`require "nope"`:                          "missions/m.lua:1: module 'nope' not found: the game has none of nope.lua, nope/init.lua, missions/nope.lua",
		`require "../../etc/x"`:                   "missions/m.lua:1: module '../../etc/x' not found",
		`require "broken"`:                        "broken.lua:2: syntax error",
		`pcall(require, "waits") require "waits"`: "waits.lua:1: cannot sleep inside",
	} {
		files["missions/m.lua"] = "function main() " + body + " end"
		g := newGame(library(files), script.Options{})
		if err := g.Load("missions/m.lua"); err != nil {
			t.Fatal(err)
		}
		if err := g.finish(); err != nil {
			g.log = append(g.log, err.Error())
		}
		if !strings.HasPrefix(g.printed(), want) {
			t.Errorf("%s\ngot  %s\nwant %s", body, g.printed(), want)
		}
	}
}

func TestANamedPipeIsNotOpened(t *testing.T) {
	err := script.NewLibrary(fstest.MapFS{"m.lua": {Mode: fs.ModeNamedPipe}}).Compile("m.lua")
	if err == nil || !strings.Contains(err.Error(), "m.lua: the file cannot be read: it is not an ordinary file") {
		t.Errorf("got %v", err)
	}
}
