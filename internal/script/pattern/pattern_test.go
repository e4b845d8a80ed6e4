package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// find describes the first match as its span and then its captures' spans.
func find(text, subject string) string {
	p, err := Compile(text)
	if err != nil {
		return err.Error()
	}
	m := p.In(subject)
	if m.Steps = 10_000; !m.Find(0) {
		return "none"
	}
	return fmt.Sprint(m.Whole, m.Captures)
}

var cases = []struct{ pattern, subject, want string }{
	{"", "", "{0 0} []"},
	{"a*ab", "xaaab", "{1 5} []"},
	{"a-b?c+", "aacc", "{0 4} []"},
	{"^b", "ab", "none"},
	{"a$", "a$a", "{2 3} []"},
	{"$a^", "$a^", "{0 3} []"},
	{"*a", "*a", "{0 2} []"},
	{"((a)(.-))()c", "abbc", "{0 4} [{0 3} {0 1} {1 3} {3 -1}]"},
	{"(a+)b%1$", "aaabaa", "{1 6} [{1 3}]"},
	{"%b()", "((a)", "{1 4} []"},
	{`%b""`, `a"b"c"`, "{1 4} []"},
	{"%f[%w]%w+%f[%z]", "ab cd", "{3 5} []"},
	{"[^]%d]+", "]1ab2", "{2 4} []"},
	{"[a-]+[\x80-\xff]+", "b-aé", "{1 5} []"},
	{"[z-a]", "m", "none"},
	{"%S%s%p%u%x%c%.", "a _Zf\n.", "{0 7} []"},
	{"[a", "", "malformed pattern (missing ']')"},
	{"[a%]", "", "malformed pattern (missing ']')"},
	{"a%", "", "malformed pattern (ends with '%')"},
	{"%b(", "", "malformed pattern (missing arguments to '%b')"},
	{"%fa", "", "missing '[' after '%f' in pattern"},
	{"(a", "", "unfinished capture"},
	{"a)", "", "invalid pattern capture"},
	{"(a%1)", "", "invalid capture index"},
	{"%0", "", "invalid capture index"},
	{strings.Repeat("()", MaxCaptures+1), "", "too many captures"},
	{strings.Repeat("a", MaxLength+1), "", "pattern is longer than 1024 bytes"},
}

func TestFind(t *testing.T) {
	for _, c := range cases {
		if got := find(c.pattern, c.subject); got != c.want {
			t.Errorf("%q in %q: got %s, want %s", c.pattern, c.subject, got, c.want)
		}
	}
}

func TestRunningOutOfStepsIsNeverAMatch(t *testing.T) {
	p, _ := Compile("a*")
	for steps := range 30 {
		m := p.In("aaaaaaaaaa")
		m.Steps = steps
		if found := m.Find(0); found != (m.Steps >= 0) || found && m.Whole.End != 10 {
			t.Errorf("with %d steps: %v %v, %d left", steps, found, m.Whole, m.Steps)
		}
	}
}

// plain matches the patterns that mean the same as a regular expression, once
// "-" is spelled "*?".
var plain = regexp.MustCompile(`^\^?(([a-z.]|\[\^?[a-z]+\])[*+?-]?|[()])*\$?$`)

func FuzzFind(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.subject)
	}
	f.Fuzz(func(t *testing.T, text, subject string) {
		p, err := Compile(text)
		if err != nil {
			return
		}
		m := p.In(subject)
		m.Steps = 100_000
		var got []int
		if m.Find(0) {
			for _, s := range append([]Span{m.Whole}, m.Captures...) {
				if s.End < 0 {
					s.End = s.Start
				}
				if s.Start < m.Whole.Start || s.End < s.Start || s.End > min(m.Whole.End, len(subject)) {
					t.Fatalf("span %v of match %v", s, m.Whole)
				}
				got = append(got, s.Start, s.End)
			}
		}
		if m.Steps < 0 || !plain.MatchString(text) || strings.ContainsFunc(subject, func(r rune) bool { return r > 127 }) {
			return
		}
		want := regexp.MustCompile("(?s)" + strings.ReplaceAll(text, "-", "*?")).FindStringSubmatchIndex(subject)
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, and a regular expression gives %v", got, want)
		}
	})
}
