// Package pattern matches Lua 5.1 patterns within a budget of steps, without
// recursion. It imports only the standard library.
package pattern

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on one pattern.
const (
	MaxLength   = 1024 // bytes, which also bounds how deep a match backtracks
	MaxCaptures = 32
)

// A set holds one bit for each byte value.
type set [4]uint64

func (s *set) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *set) add(lo, hi byte) {
	for word := int(lo >> 6); word <= int(hi>>6) && lo <= hi; word++ {
		first, last := max(int(lo)-word*64, 0), min(int(hi)-word*64, 63)
		s[word] |= ^uint64(0) << first & (^uint64(0) >> (63 - last))
	}
}

func (s *set) merge(other set) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *set) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// classes gives each class as pairs of first and last byte, in the C locale.
var classes = map[byte]string{
	'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'l': "az", 'p': "!/:@[`{~",
	's': "\t\r  ", 'u': "AZ", 'w': "azAZ09", 'x': "09afAF", 'z': "\x00\x00",
}

// escaped is the set that c stands for after a percent sign.
func escaped(c byte) (s set) {
	upper := 'A' <= c && c <= 'Z'
	name := c
	if upper {
		name += 'a' - 'A'
	}
	ranges, ok := classes[name]
	if !ok {
		s.add(c, c)
		return s
	}
	for i := 0; i < len(ranges); i += 2 {
		s.add(ranges[i], ranges[i+1])
	}
	if upper {
		s.invert()
	}
	return s
}

type kind uint8

const (
	single   kind = iota // one byte of the set
	optional             // ?
	longest              // *, and the tail of +
	shortest             // -
	begin                // (
	finish               // )
	position             // ()
	repeated             // %1
	balanced             // %bxy
	frontier             // %f[set]
	end                  // $
)

type item struct {
	set         set
	kind        kind
	capture     uint8
	left, right byte
}

// A Pattern is compiled and ready to match. It is safe for concurrent use.
type Pattern struct {
	items    []item
	captures int
	anchored bool
}

// Anchored reports whether the pattern starts with ^.
func (p *Pattern) Anchored() bool { return p.anchored }

// Literal reports whether text, as a pattern, matches only itself.
func Literal(text string) bool { return !strings.ContainsAny(text, "^$*+?.([%-") }

type compiler struct {
	Pattern
	rest     string
	unclosed []uint8
	closed   [MaxCaptures]bool
}

// Compile checks the whole of a pattern, also the parts that no match reaches.
func Compile(text string) (*Pattern, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("pattern is longer than %d bytes", MaxLength)
	}
	c := &compiler{}
	c.items = make([]item, 0, len(text))
	c.rest, c.anchored = strings.CutPrefix(text, "^")
	for c.rest != "" {
		if err := c.next(); err != nil {
			return nil, err
		}
	}
	if len(c.unclosed) > 0 {
		return nil, errors.New("unfinished capture")
	}
	return &c.Pattern, nil
}

func (c *compiler) take(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *compiler) byte() byte {
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *compiler) next() (err error) {
	var it item
	switch {
	case c.take("("):
		it, err = c.openCapture()
	case c.take(")"):
		last := len(c.unclosed) - 1
		if last < 0 {
			return errors.New("invalid pattern capture")
		}
		it = item{kind: finish, capture: c.unclosed[last]}
		c.unclosed, c.closed[it.capture] = c.unclosed[:last], true
	case c.rest == "$":
		it.kind, c.rest = end, ""
	case c.take("%b"):
		if len(c.rest) < 2 {
			return errors.New("malformed pattern (missing arguments to '%b')")
		}
		it = item{kind: balanced, left: c.byte(), right: c.byte()}
	case c.take("%f"):
		if !c.take("[") {
			return errors.New("missing '[' after '%f' in pattern")
		}
		it.kind = frontier
		it.set, err = c.bracket()
	case len(c.rest) > 1 && c.rest[0] == '%' && '0' <= c.rest[1] && c.rest[1] <= '9':
		it, c.rest = item{kind: repeated, capture: c.rest[1] - '1'}, c.rest[2:]
		if int(it.capture) >= c.captures || !c.closed[it.capture] {
			return errors.New("invalid capture index")
		}
	default:
		it.set, err = c.class()
		it.kind = c.quantifier(it.set)
	}
	c.items = append(c.items, it)
	return err
}

func (c *compiler) openCapture() (item, error) {
	if c.captures == MaxCaptures {
		return item{}, errors.New("too many captures")
	}
	n := uint8(c.captures)
	c.captures++
	if c.take(")") {
		c.closed[n] = true
		return item{kind: position, capture: n}, nil
	}
	c.unclosed = append(c.unclosed, n)
	return item{kind: begin, capture: n}, nil
}

func (c *compiler) quantifier(s set) kind {
	switch {
	case c.take("?"):
		return optional
	case c.take("-"):
		return shortest
	case c.take("*"):
		return longest
	case c.take("+"):
		c.items = append(c.items, item{kind: single, set: s})
		return longest
	}
	return single
}

func (c *compiler) class() (s set, err error) {
	switch b := c.byte(); b {
	case '.':
		s.invert()
	case '[':
		return c.bracket()
	case '%':
		if c.rest == "" {
			return s, errors.New("malformed pattern (ends with '%')")
		}
		s = escaped(c.byte())
	default:
		s.add(b, b)
	}
	return s, nil
}

// bracket reads a set after its "[". A "]" that comes first is a member.
func (c *compiler) bracket() (s set, err error) {
	inverted := c.take("^")
	for first := true; first || !c.take("]"); first = false {
		if len(c.rest) < 2 {
			return s, errors.New("malformed pattern (missing ']')")
		}
		switch b := c.byte(); {
		case b == '%':
			s.merge(escaped(c.byte()))
		case len(c.rest) > 1 && c.rest[0] == '-' && c.rest[1] != ']':
			c.take("-")
			s.add(b, c.byte())
		default:
			s.add(b, b)
		}
	}
	if inverted {
		s.invert()
	}
	return s, nil
}
