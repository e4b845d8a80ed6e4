package content

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/internal/userfile"
)

// Limits on a game's statistics.
const (
	MaxStats        = 256
	MaxChallenges   = 256
	MaxLeaderboards = 64
	MaxLevels       = 1000
	MaxRewards      = 16            // kinds of item for one challenge
	MaxTitle        = 200           // bytes
	MaxLabel        = 128           // bytes in the name of a stat, a mode, an outcome or the like
	MaxXPEach       = 1_000_000     // for one of a stat
	MaxFigure       = 1_000_000_000 // a goal, a level's XP or a reward
)

// Statistics is what a game keeps count of, and what follows from the counts.
type Statistics struct {
	// Kept is set if the manifest has a [stats] section, even an empty one.
	Kept bool

	Stats        map[string]*Stat
	Challenges   []*Challenge   // in the manifest's order
	Leaderboards []*Leaderboard // likewise
	Levels       []int64        // the XP at which levels 2, 3 and so on begin
}

// Keep is how two values of a stat become one. None depends on their order.
type Keep string

// The ways to keep a stat.
const (
	Sum     Keep = "sum"
	Highest Keep = "highest"
	Lowest  Keep = "lowest"
)

// A Stat is a figure that each player has.
type Stat struct {
	Name, Title string
	Keep        Keep
	XP          int64 // for each one

	// If Outcome is set, each game that ends so for a player adds one, provided
	// that it is of the Mode, if there is one.
	Outcome, Mode string
}

// A Challenge pays a player once, when a stat reaches a goal.
type Challenge struct {
	Name, Title string
	Stat        *Stat
	Goal, XP    int64
	Rewards     map[string]int64 // by item
}

// A Leaderboard ranks players by a stat.
type Leaderboard struct {
	Name, Title string
	Stat        *Stat
	Mode        string // if set, no other games count
	Sums        bool   // a score is of all games, rather than the best one
	Lowest      bool   // is best
	Season      string // "day", "week", "month", "quarter", or "" for all time
	OwnReports  bool   // what players say of themselves counts too
}

func (l *loader) statistics(manifest *node) Statistics {
	s := Statistics{Kept: manifest.Get("stats") != nil, Stats: map[string]*Stat{}, Levels: l.levels(manifest.Get("levels"))}
	for _, n := range l.named(manifest.Get("stats"), MaxStats) {
		s.Stats[n.Key] = l.stat(n)
	}
	for _, n := range l.named(manifest.Get("challenges"), MaxChallenges) {
		s.Challenges = append(s.Challenges, l.challenge(n, s.Stats))
	}
	for _, n := range l.named(manifest.Get("leaderboards"), MaxLeaderboards) {
		s.Leaderboards = append(s.Leaderboards, l.leaderboard(n, s.Stats))
	}
	return s
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// named is sections, for so many at most whose names go into URLs and reports.
func (l *loader) named(table *node, most int) []*node {
	sections := l.sections(table)
	if len(sections) > most {
		l.Errorf(sections[most], "the game has more than the limit of %d %s", most, table.Key)
	}
	for _, n := range sections {
		if !plainName.MatchString(n.Key) {
			l.Errorf(n, "the name %q may hold only the letters A to Z, digits, _ and -, up to %d of them: put other text in its title", n.Key, MaxLabel)
		}
	}
	return sections
}

func (l *loader) stat(n *node) *Stat {
	l.allow(n, "[stats."+n.Key+"]", "title", "keep", "xp", "outcome", "mode")
	s := &Stat{
		Name: n.Key, Title: cmp.Or(l.line(n.Get("title"), MaxTitle), n.Key),
		Keep:    Keep(l.choice(n.Get("keep"), string(Sum), string(Highest), string(Lowest))),
		XP:      int64(l.Int(n.Get("xp"), 0, 0, MaxXPEach)),
		Outcome: l.line(n.Get("outcome"), MaxLabel), Mode: l.line(n.Get("mode"), MaxLabel),
	}
	if counted := n.Get("xp", "outcome"); counted != nil && s.Keep != Sum {
		l.Errorf(counted, "%s is for a stat that is summed, and %q keeps the %s", counted.Key, n.Key, s.Keep)
	}
	if s.Mode != "" && s.Outcome == "" {
		l.Errorf(n.Get("mode"), `mode is for a stat that counts outcomes: add, for one, outcome = "complete"`)
	}
	return s
}

func (l *loader) challenge(n *node, stats map[string]*Stat) *Challenge {
	l.allow(n, "[challenges."+n.Key+"]", "title", "stat", "goal", "xp", "rewards")
	c := &Challenge{
		Name: n.Key, Title: cmp.Or(l.line(n.Get("title"), MaxTitle), n.Key), Stat: l.statOf(n, stats),
		Goal: int64(l.Int(n.Get("goal"), 1, 1, MaxFigure)), XP: int64(l.Int(n.Get("xp"), 0, 0, MaxFigure)), Rewards: map[string]int64{},
	}
	if n.Get("goal") == nil {
		l.Errorf(n, "challenge %q has no goal: add, for one, goal = 10", n.Key)
	}
	for i, item := range l.Fields(n.Get("rewards")) {
		if i == MaxRewards {
			l.Errorf(item, "a challenge may pay at most %d kinds of item", MaxRewards)
		}
		if item.Key == "" || len(item.Key) > MaxLabel {
			l.Errorf(item, "the item's name %.60q must be 1 to %d bytes", item.Key, MaxLabel)
		}
		c.Rewards[item.Key] = int64(l.Int(item, 1, 1, MaxFigure))
	}
	return c
}

func (l *loader) leaderboard(n *node, stats map[string]*Stat) *Leaderboard {
	l.allow(n, "[leaderboards."+n.Key+"]", "title", "stat", "mode", "keep", "order", "season", "own_reports")
	b := &Leaderboard{
		Name: n.Key, Title: cmp.Or(l.line(n.Get("title"), MaxTitle), n.Key), Stat: l.statOf(n, stats),
		Mode: l.line(n.Get("mode"), MaxLabel), OwnReports: l.Bool(n.Get("own_reports"), false),
		Sums: l.choice(n.Get("keep"), "best", "sum") == "sum",
	}
	b.Lowest = b.Stat.Keep == Lowest
	if order := n.Get("order"); order != nil {
		b.Lowest = l.choice(order, string(Highest), string(Lowest)) == string(Lowest)
	}
	if season := n.Get("season"); season != nil {
		b.Season = l.choice(season, "day", "week", "month", "quarter")
	}
	if b.Sums && b.Stat.Keep != Sum {
		l.Errorf(n.Get("keep"), "a board cannot sum %q, which keeps the %s", b.Stat.Name, b.Stat.Keep)
	}
	return b
}

// statOf reads which stat a section is about.
func (l *loader) statOf(section *node, stats map[string]*Stat) *Stat {
	n := section.Get("stat")
	name := l.Text(n, "")
	switch {
	case stats[name] != nil:
		return stats[name]
	case n == nil:
		l.Errorf(section, `%q must say what it counts: add stat = "NAME"`, section.Key)
	case n.Is(userfile.String):
		l.Errorf(n, "there is no stat %.60q%s", name, cmp.Or(suggest.Hint(name, slices.Sorted(maps.Keys(stats))), ": declare it as [stats.NAME]"))
	}
	return &Stat{Keep: Sum}
}

func (l *loader) levels(n *node) (levels []int64) {
	if n == nil {
		return nil
	}
	xp := n.Get("xp")
	if !n.Is(userfile.Table) || !xp.Is(userfile.List) || len(xp.Items) > MaxLevels {
		l.Errorf(cmp.Or(xp, n), "[levels] takes a list of the XP at which each of up to %d levels begins, as in xp = [100, 300, 700]", MaxLevels)
		return nil
	}
	l.allow(n, "[levels]", "xp")
	for i, item := range xp.Items {
		before := l.Count()
		levels = append(levels, int64(l.Int(item, 0, 1, MaxFigure)))
		if i > 0 && l.Count() == before && levels[i] <= levels[i-1] {
			l.Errorf(item, "each level needs more XP in all than the last, and %d follows %d", levels[i], levels[i-1])
		}
	}
	return levels
}

// choice reads one of some words. The first is the default.
func (l *loader) choice(n *node, words ...string) string {
	word := l.Text(n, words[0])
	if !slices.Contains(words, word) {
		l.Wrong(n, `one of "`+strings.Join(words, `", "`)+`"`)
		return words[0]
	}
	return word
}

// line reads one line of text.
func (l *loader) line(n *node, most int) string {
	text := l.Text(n, "")
	if len(text) > most || strings.ContainsFunc(text, unicode.IsControl) {
		l.Errorf(n, "%s must be one line of at most %d bytes", n.Key, most)
	}
	return text
}
