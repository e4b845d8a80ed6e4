package pattern

import "strings"

// A Span is a range of the subject. A position capture has End < 0.
type Span struct{ Start, End int }

// A choice is a point that the match can go back to. A greedy item gives up
// bytes from at down to least; a lazy one takes one more.
type choice struct{ item, at, least int }

// A Matcher looks for one pattern in one subject.
type Matcher struct {
	// Steps is how much work the matcher may still do. One step looks at about
	// one byte. It is negative after a search that ran out.
	Steps int
	// Whole and Captures describe the last match.
	Whole    Span
	Captures []Span

	pattern *Pattern
	subject string
	choices []choice // at most one for each item
}

// itemSteps is the cost of trying an item, next to that of scanning a byte.
const itemSteps = 4

// In returns a matcher with no steps to spend yet.
func (p *Pattern) In(subject string) *Matcher {
	return &Matcher{pattern: p, subject: subject, Captures: make([]Span, p.captures)}
}

// Find looks for the first match that starts at or after from, or exactly there
// if the pattern is anchored. It also returns false when it runs out of steps.
func (m *Matcher) Find(from int) bool {
	for ; from <= len(m.subject) && m.Steps >= 0; from++ {
		if m.matchAt(from) {
			return true
		}
		if m.pattern.anchored {
			break
		}
	}
	return false
}

func (m *Matcher) matchAt(start int) bool {
	m.choices = m.choices[:0]
	for i, at := 0, start; ; i++ {
		if m.Steps -= itemSteps; m.Steps < 0 {
			return false
		}
		if i == len(m.pattern.items) {
			m.Whole = Span{start, at}
			return true
		}
		var ok bool
		if at, ok = m.advance(i, at); !ok {
			if i, at, ok = m.retreat(); !ok {
				return false
			}
		}
	}
}

// advance tries item i, and returns where the next item starts. Captures need
// no undoing: going forward again passes every later item, which resets them.
func (m *Matcher) advance(i, at int) (int, bool) {
	it, s := &m.pattern.items[i], m.subject
	switch it.kind {
	case single:
		return at + 1, at < len(s) && it.set.has(s[at])
	case optional, longest:
		return m.greedy(i, at), true
	case shortest:
		m.choices = append(m.choices, choice{item: i, at: at})
	case begin:
		m.Captures[it.capture].Start = at
	case finish:
		m.Captures[it.capture].End = at
	case position:
		m.Captures[it.capture] = Span{at, -1}
	case repeated:
		span := m.Captures[it.capture]
		if span.End < 0 {
			return at, false
		}
		m.Steps -= (span.End - span.Start) / 16
		return at + span.End - span.Start, strings.HasPrefix(s[at:], s[span.Start:span.End])
	case balanced:
		return m.balance(it, at)
	case frontier:
		return at, !it.set.has(m.byteAt(at-1)) && it.set.has(m.byteAt(at))
	case end:
		return at, at == len(s)
	}
	return at, true
}

func (m *Matcher) byteAt(i int) byte {
	if i < 0 || i >= len(m.subject) {
		return 0
	}
	return m.subject[i]
}

func (m *Matcher) greedy(i, from int) int {
	it := &m.pattern.items[i]
	most := min(len(m.subject)-from, m.Steps+1)
	if it.kind == optional {
		most = min(most, 1)
	}
	at := from
	for at < from+most && it.set.has(m.subject[at]) {
		at++
	}
	m.Steps -= at - from
	if at > from {
		m.choices = append(m.choices, choice{i, at, from})
	}
	return at
}

func (m *Matcher) balance(it *item, at int) (int, bool) {
	if at == len(m.subject) || m.subject[at] != it.left {
		return at, false
	}
	depth := 1
	for at++; at < len(m.subject) && m.Steps >= 0; at++ {
		m.Steps--
		switch m.subject[at] {
		case it.right:
			if depth--; depth == 0 {
				return at + 1, true
			}
		case it.left:
			depth++
		}
	}
	return at, false
}

// retreat takes the next alternative of the latest choice that has one.
func (m *Matcher) retreat() (i, at int, ok bool) {
	for n := len(m.choices); n > 0; n-- {
		c := &m.choices[n-1]
		switch it := &m.pattern.items[c.item]; {
		case it.kind != shortest && c.at > c.least:
			c.at--
		case it.kind == shortest && c.at < len(m.subject) && it.set.has(m.subject[c.at]):
			c.at++
		default:
			continue
		}
		m.choices = m.choices[:n]
		return c.item, c.at, true
	}
	return 0, 0, false
}
