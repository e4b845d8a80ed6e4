// Package check finds a game's mistakes without playing it, all in one run.
//
// It keeps no list of what scripts may say. It works out which expressions have
// a value that is known without running main, and tries each on the real
// runtime: see probe.go. So it cannot disagree with what a mission would do.
//
// It may import the packages that load and run a game, and none that serve one.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// MaxFindings is how many errors, and how many warnings, a Report holds.
const MaxFindings = userfile.MaxMistakes

// Report is what is wrong with a game, in order of file and line.
type Report struct {
	Errors   []*content.Mistake `json:"errors"`
	Warnings []*content.Mistake `json:"warnings"`
}

// Dir checks the game in a folder, to be run by a program whose simulation is game.
func Dir(dir string, game client.Game) Report {
	root, err := os.OpenRoot(dir)
	if err != nil {
		c := newChecker(game)
		c.errorf(script.Position{File: dir}, "a game is a folder that holds %s: %v", content.Manifest, cmp.Or(errors.Unwrap(err), err))
		return c.Report
	}
	defer root.Close()
	return FS(root.FS(), game)
}

// FS checks the game at the root of fsys.
func FS(fsys fs.FS, game client.Game) Report {
	c := newChecker(game)
	files, err := content.Load(fsys)
	if err == nil {
		c.Warnings, c.line = append(c.Warnings, files.Warnings...), files.Line
	} else {
		c.include(content.Manifest, err)
		if files = c.salvage(fsys); files == nil {
			return c.sorted()
		}
	}
	c.compile(files)
	for _, spec := range scripts(files) {
		c.checkScript(spec)
	}
	if err == nil {
		for _, bubble := range slices.Sorted(maps.Keys(files.Bubbles)) {
			c.checkExits(bubble)
		}
	}
	return c.sorted()
}

// Load returns the game in a folder, unless it has a mistake that no activity
// could start with: in its manifest, maps, schema or units, or a script's syntax.
// Any other mistake in a script is left to fault only its own activity.
func Load(dir string, game client.Game) (*content.Game, error) {
	files, err := content.LoadDir(dir)
	if err != nil {
		return nil, err
	}
	if err := Startable(files, game); err != nil {
		return nil, err
	}
	return files, nil
}

// Startable returns the mistakes for which Load would refuse a game.
func Startable(files *content.Game, game client.Game) error {
	c := newChecker(game)
	c.line = files.Line
	c.compile(files)
	var errs []error
	for _, mistake := range c.sorted().Errors {
		errs = append(errs, mistake)
	}
	return errors.Join(errs...)
}

type checker struct {
	Report
	game    client.Game
	edition *catalog.Edition
	line    func(key ...string) int // in the manifest

	// lost holds the bubbles of which nothing can be said, because of a mistake
	// that has been reported already.
	lost map[string]bool

	home     *content.Bubble // of the script being checked
	answers  map[string]answer
	walkable map[*level.Level]*level.Grid
	hints    int
}

// mayHint is false once more names have been searched for than could be shown. Each search reads all the names there are.
func (c *checker) mayHint() bool {
	c.hints++
	return c.hints <= 4*MaxFindings
}

func newChecker(game client.Game) *checker {
	return &checker{
		Report: Report{Errors: []*content.Mistake{}, Warnings: []*content.Mistake{}}, game: game,
		lost: map[string]bool{}, answers: map[string]answer{}, walkable: map[*level.Level]*level.Grid{},
	}
}

// compile sets c.edition, and finds what Load refuses.
func (c *checker) compile(files *content.Game) {
	var err error
	if c.edition, err = catalog.Compile(files, c.game.Schema); err != nil {
		c.include(cmp.Or(files.SchemaFile, content.Manifest), err)
		c.edition = &catalog.Edition{Game: files, Schema: sensor.Schema, Scripts: script.NewLibrary(files.Files)}
		for name := range files.Bubbles {
			c.lost[name] = true
		}
	}
	for _, name := range luaFiles(files.Files) {
		c.include(name, c.edition.Scripts.Compile(name))
	}
	for _, spec := range scripts(files) { // which need not end in .lua
		c.include(spec.Script, c.edition.Scripts.Compile(spec.Script))
	}
	c.checkUnits()
	c.checkMatches()
}

// luaFiles lists the scripts that content.Load keeps.
func luaFiles(fsys fs.FS) (names []string) {
	entries := 0
	_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error { // content.Load reports what cannot be read
		if entries++; entries > content.MaxEntries {
			return fs.SkipAll
		}
		skipped := err != nil || name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules")
		if skipped && entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		if !skipped && entry.Type().IsRegular() && strings.EqualFold(path.Ext(name), ".lua") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// role is a script, and the public bubble whose own it is, if any.
type role struct {
	Script string
	Home   *content.Bubble
}

// scripts returns every mission, and then every public bubble's ambient script.
func scripts(files *content.Game) (specs []role) {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(files.Activities)) {
		if file := files.Activities[name].Script; !seen[file] {
			specs, seen[file] = append(specs, role{Script: file}), true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files.Bubbles)) {
		if file := files.Bubbles[name].Script; file != "" {
			specs = append(specs, role{file, files.Bubbles[name]})
		}
	}
	return specs
}

func (c *checker) checkScript(spec role) {
	if spec.Home != c.home {
		c.home = spec.Home
		clear(c.answers)
	}
	c.read(spec.Script)
	if len(c.lost) > 0 {
		return
	}
	sensors, err := activity.Declare(c.edition, spec.Script, c.home)
	for _, s := range sensors {
		c.checkSensor(s.Declared, s)
	}
	c.checkCapacity(sensors)

	// Where reading the script found something too, it has usually found the cause.
	fault, _ := errors.AsType[*script.Error](err)
	if fault == nil || !slices.ContainsFunc(c.Errors, func(m *content.Mistake) bool { return m.File == fault.File && m.Line == fault.Line }) {
		c.include(spec.Script, err)
	}
}

// include records the mistakes in err. One with no place of its own is put in file.
func (c *checker) include(file string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			c.include(file, err)
		}
	} else if e, ok := errors.AsType[*content.Mistake](err); ok {
		c.Errors = add(c.Errors, *e)
	} else if e, ok := errors.AsType[*script.Error](err); ok {
		c.errorf(script.Position{File: e.File, Line: e.Line}, "%s", e.Message)
	} else if e, ok := errors.AsType[*schema.Error](err); ok {
		c.errorf(script.Position{File: e.File, Line: e.Line}, "%s", e.Cause)
	} else if err != nil {
		c.errorf(script.Position{File: file}, "%v", err)
	}
}

func (c *checker) errorf(at script.Position, format string, args ...any) {
	c.Errors = add(c.Errors, content.Mistake{File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) warnf(at script.Position, format string, args ...any) {
	c.Warnings = add(c.Warnings, content.Mistake{File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...)})
}

func add(list []*content.Mistake, mistake content.Mistake) []*content.Mistake {
	if len(list) >= MaxFindings || slices.ContainsFunc(list, func(m *content.Mistake) bool { return *m == mistake }) {
		return list
	}
	return append(list, &mistake)
}

func (c *checker) sorted() Report {
	for _, list := range [][]*content.Mistake{c.Errors, c.Warnings} {
		slices.SortStableFunc(list, func(a, b *content.Mistake) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		})
	}
	return c.Report
}
