package content

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/internal/userfile"
)

// unnamed is the name of a game whose manifest gives none. The folder's name
// would not do: it is no part of what is hashed and stored.
const unnamed = "game"

func (l *loader) game(manifest *node) *Game {
	l.allow(manifest, "the top of the file", "name", "schema", "page", "relay_only", "bubbles", "activities", "playlists", "units", "travel",
		"audit", "stats", "challenges", "leaderboards", "levels")
	game := &Game{
		Name:       cmp.Or(l.Text(manifest.Get("name"), ""), unnamed),
		SchemaFile: l.file(manifest.Get("schema")),
		RelayOnly:  l.Bool(manifest.Get("relay_only"), false),
		Bubbles:    map[string]*Bubble{},
		Activities: map[string]*Activity{},
		Units:      map[string]map[string]float64{},
		Travel:     l.travel(manifest.Get("travel")),
		Audit:      l.audit(manifest.Get("audit")),
		Statistics: l.statistics(manifest),
		manifest:   manifest,
	}
	bubbles := l.sections(manifest.Get("bubbles"))
	if len(bubbles) > MaxBubbles {
		l.Errorf(bubbles[MaxBubbles], "the game has more than the limit of %d bubbles", MaxBubbles)
		return game
	}
	if len(bubbles) == 0 && l.Count() == 0 {
		l.Errorf(manifest, `the game has no bubble: add [bubbles.NAME] with map = "FILE"`)
	}
	for _, n := range bubbles {
		l.bubbles = append(l.bubbles, n.Key)
	}
	for _, n := range bubbles {
		game.Bubbles[n.Key] = l.bubble(n)
	}
	for _, n := range l.sections(manifest.Get("activities")) {
		game.Activities[n.Key] = l.activity(n)
		l.checkActivity(game, n)
		l.playerMaps(game, n)
	}
	game.Playlists = l.playlists(game, manifest.Get("playlists"))
	for i, n := range l.sections(manifest.Get("units")) {
		if i == MaxUnits || len(n.Items) > MaxUnits {
			l.Errorf(n, "the game is past the limit of %d kinds of unit, with as many numbers in each", MaxUnits)
			break
		}
		game.Units[n.Key] = map[string]float64{}
		for _, field := range n.Items {
			if len(field.Key) > MaxLabel {
				l.Errorf(field, "the name %.60q… is longer than the limit of %d bytes", field.Key, MaxLabel)
			}
			game.Units[n.Key][field.Key] = l.Number(field, 0)
		}
	}
	return game
}

// sections returns each [table.NAME] of a table.
func (l *loader) sections(table *node) (sections []*node) {
	if table != nil && table.Kind != userfile.Table {
		l.Errorf(table, "write each of the %s as [%s.NAME], in single brackets", table.Key, table.Key)
		return nil
	}
	for _, n := range l.Fields(table) {
		switch {
		case n.Kind != userfile.Table:
			l.Errorf(n, "%.60q must be in, or be, a section of the form [%s.NAME]", n.Key, table.Key)
		case n.Key == "" || len(n.Key) > MaxLabel || strings.ContainsFunc(n.Key, unicode.IsControl):
			l.Errorf(n, "the name %.60q must be 1 to %d bytes of printable text", n.Key, MaxLabel)
		default:
			sections = append(sections, n)
		}
	}
	return sections
}

// allow reports the keys of a table that are not among those given.
func (l *loader) allow(table *node, where string, keys ...string) {
	for _, field := range table.Items {
		if slices.Contains(keys, field.Key) {
			continue
		}
		hint := suggest.Hint(field.Key, keys)
		if hint == "" {
			hint = " (it takes " + strings.Join(keys, ", ") + ")"
		}
		l.Errorf(field, "%s has an unknown key %.60q%s", where, field.Key, hint)
	}
}

// file reads the file that a value names, so that it is bundled, and returns its name.
func (l *loader) file(n *node) string {
	name, ok := l.Path(n)
	if !ok {
		return ""
	}
	if _, err := l.folder.Read(name); err != nil {
		l.Include(n, err)
	}
	return name
}

// bubbleName reads a value that must name a bubble.
func (l *loader) bubbleName(n *node) string {
	name := l.Text(n, "")
	if n.Is(userfile.String) && !slices.Contains(l.bubbles, name) {
		l.Errorf(n, "there is no bubble %.60q%s", name, suggest.Hint(name, l.bubbles))
	}
	return name
}

func (l *loader) activity(n *node) *Activity {
	l.allow(n, "[activities."+n.Key+"]", "script", "start", "fireteam", "player_maps", "player_maps_pay")
	activity := &Activity{
		Name:     n.Key,
		Script:   l.file(n.Get("script")),
		Fireteam: l.Int(n.Get("fireteam"), DefaultFireteam, 1, MaxFireteam),
	}
	if n.Get("script") == nil {
		l.Errorf(n, `activity %q has no script: add script = "FILE.lua"`, n.Key)
	}
	switch start := n.Get("start"); {
	case start != nil:
		activity.Start = l.bubbleName(start)
	case len(l.bubbles) == 1:
		activity.Start = l.bubbles[0]
	case len(l.bubbles) > 1:
		l.Errorf(n, "activity %q must say which bubble it begins in: add, for one, start = %q", n.Key, l.bubbles[0])
	}
	return activity
}

// checkActivity reports what would keep a fireteam out of its first bubble.
func (l *loader) checkActivity(game *Game, n *node) {
	activity := game.Activities[n.Key]
	start := game.Bubbles[activity.Start]
	if start == nil {
		return
	}
	if start.Locked {
		l.Errorf(cmp.Or(n.Get("start"), n), "activity %q cannot begin in %q, which is locked", n.Key, start.Name)
	}
	if seats := start.Players + start.Overflow; activity.Fireteam > seats {
		l.Warnf(cmp.Or(n.Get("fireteam"), n), "a fireteam of %d does not fit in %q, whose players and overflow come to %d", activity.Fireteam, start.Name, seats)
	}
}

func (l *loader) travel(n *node) Travel {
	t := Travel{Precache: 15 * time.Second, Matchmake: 10 * time.Second, GiveUp: 5 * time.Second}
	if !l.section(n, "travel", "precache", "matchmake", "give_up") {
		return t
	}
	before := l.Count()
	t = Travel{l.lead(n.Get("precache"), t.Precache), l.lead(n.Get("matchmake"), t.Matchmake), l.lead(n.Get("give_up"), t.GiveUp)}
	if l.Count() == before && (t.Precache <= t.Matchmake || t.Matchmake <= t.GiveUp) {
		l.Errorf(n, "[travel] counts down to an exit, so each time must be less than the last: precache is %v, matchmake %v and give_up %v",
			t.Precache.Seconds(), t.Matchmake.Seconds(), t.GiveUp.Seconds())
	}
	return t
}

// lead reads a time in seconds, to the nearest millisecond.
func (l *loader) lead(n *node, otherwise time.Duration) time.Duration {
	seconds := l.Number(n, otherwise.Seconds())
	if seconds < 0 || seconds > MaxLead.Seconds() {
		l.Wrong(n, fmt.Sprintf("from 0 to %v seconds", MaxLead.Seconds()))
		return otherwise
	}
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond
}

// section reports whether an optional section is there to be read, and checks its keys if it is.
func (l *loader) section(n *node, name string, keys ...string) bool {
	if n == nil {
		return false
	}
	if n.Kind != userfile.Table {
		l.Errorf(n, "write %s as the section [%s], in single brackets", name, name)
		return false
	}
	l.allow(n, "["+name+"]", keys...)
	return true
}
