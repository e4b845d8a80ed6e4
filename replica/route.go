package replica

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/feed"
)

const (
	// retryEvery is how many ticks apart an object is offered to a feed that has no room for it.
	retryEvery = 8

	// overlapFor is how long the host goes on sending what it has handed to a relay.
	overlapFor = time.Second
)

// The marks of an entry, if it is marked. The set of relayed stations follows if
// there is a cascade, and then, marked or not, any dead reckoning.
const (
	masterMark = iota
	termMark
	parentMark
	flagsMark
	fixedMarks
)

const (
	persistentFlag = 1 << iota
	alwaysFlag
	unseenFlag
)

func (c *class) marks(marked bool) (n int) {
	if marked {
		if n = fixedMarks; c.cascades {
			n += len(set{})
		}
	}
	if c.reckoned != nil {
		n += 1 + len(c.reckoned)
	}
	return n
}

// marked reports whether an object needs marks. What a simulation publishes to everyone does not.
func (o *object) marked() bool { return o.id.Created() || o.class.cascades || o.class.roles != nil }

// route tells the feeds of every object that has changed, or whose audience has.
func (s *Store) route() {
	if s.beat%retryEvery == 0 {
		for _, o := range s.retry {
			o.retrying = false
			s.touch(o, 0)
		}
		s.retry = slices.Delete(s.retry, 0, len(s.retry))
	}
	if s.matching && len(s.spaces) > 0 {
		s.match()
	}
	for _, o := range s.dirty {
		switch {
		case o.gone:
		case s.hosting:
			s.routeAsHost(o)
		default:
			s.routeAsPeer(o)
		}
		o.listed, o.remarked, o.priority = false, false, 0
	}
	s.dirty = slices.Delete(s.dirty, 0, len(s.dirty))
}

func (s *Store) routeAsHost(o *object) {
	seen, kept := s.audience(o)
	var master set
	if !o.mine && s.players[o.master] != nil {
		master.add(s.players[o.master].slot)
	}
	want := seen.or(kept)
	want.drop(0)
	if o.class.Wary && o.id.Created() {
		want = want.or(s.understudies(len(s.others)))
	} else if o.persistent && want == (set{}) && !s.me.Trusted {
		want = s.understudies(1)
	}
	stale := seen.less(o.seen).or(o.seen.less(seen))
	o.seen, o.unseen = seen, !seen.has(0)
	if s.settling != nil && !o.vouched {
		return // it must not overwrite better duplicas, which yet another host may need
	}
	if s.config.Fanout > 0 {
		want = want.less(s.cascadeFor(o))
	}
	if o.priority > 0 {
		stale = want
	}
	if !o.remarked {
		stale = stale.less(master) // it needs no echo of its own writes
	}
	s.feedTo(o, want, stale)
}

// understudies returns the first few stations, to keep an object that they may not see. It waits for
// each one's subscribers, or it would hide there an object that is in plain sight.
func (s *Store) understudies(n int) (chosen set) {
	for _, st := range s.others {
		if st.Away {
			continue
		}
		if s.settling == nil || st.reported {
			chosen.add(st.slot)
		}
		if n--; n == 0 {
			break
		}
	}
	return chosen
}

// cascadeFor chooses who gets an object from a relay, and returns those that the
// host need not send it to. A relay passes on only what it sees itself, and
// only to those who may see no more than anyone.
func (s *Store) cascadeFor(o *object) (spared set) {
	var relayed set
	for slot := range o.seen.all() {
		st := s.slots[slot]
		if above := st.above; above != nil && !above.silent && o.seen.has(above.slot) && above.Player != o.master &&
			st.Player != o.master && st.Player != o.owner && min(s.sight(o, st), o.class.secrecy) == publicSight {
			relayed.add(st.place)
			spared.add(slot)
		}
	}
	both := spared.and(o.fed)
	if relayed != o.relayed {
		o.relayed, o.priority, o.overlap = relayed, max(o.priority, 1), s.beat+s.ticks(overlapFor)
	}
	if both == (set{}) || s.reached(o.overlap) {
		return spared
	}
	s.retryLater(o)
	return spared.less(both)
}

// routeAsPeer sends a master to the host, and a duplica down the cascade.
func (s *Store) routeAsPeer(o *object) {
	var want, stale set
	if o.mine && s.host != nil {
		want.add(s.host.slot)
	}
	for place := range o.relayed.all() {
		if !o.mine && place < len(s.cascade) && s.cascade[place].above == s.me {
			want.add(s.cascade[place].slot)
		}
	}
	if o.priority > 0 {
		stale = want
	}
	s.feedTo(o, want, stale)
}

// feedTo makes want the stations that are sent an object, and renews it for the stale among them.
func (s *Store) feedTo(o *object, want, stale set) {
	s.unfeed(o, o.fed.less(want))
	shown, refused := fullSight+1, false
	for slot := range want.less(o.fed.less(stale)).all() {
		st := s.slots[slot]
		if st.feed == nil {
			continue
		}
		if granted := min(s.sight(o, st), o.class.secrecy); granted != shown {
			s.describe(o, granted)
			shown = granted
		}
		e := &s.entry
		if e.Known = st.Player == o.master; e.Marked {
			if e.Marks[flagsMark] &^= unseenFlag; s.hosting && !o.seen.has(slot) {
				e.Marks[flagsMark] |= unseenFlag
			}
		}
		if st.feed.Put(e) {
			o.fed.add(slot)
		} else {
			o.fed.drop(slot)
			refused = true
		}
	}
	if refused {
		s.retryLater(o)
	}
}

func (s *Store) retryLater(o *object) {
	if !o.retrying {
		o.retrying, s.retry = true, append(s.retry, o)
	}
}

func (s *Store) unfeed(o *object, stations set) {
	for slot := range stations.all() {
		s.slots[slot].feed.Remove(uint32(o.id))
	}
	o.fed = o.fed.less(stations)
}

// sight returns how much of an object this station may send to another.
func (s *Store) sight(o *object, st *station) sight {
	switch {
	case o.class.secrecy == publicSight || st == s.host:
		return fullSight
	case !s.hosting:
		return publicSight
	case st.Player == o.master:
		return fullSight
	}
	return s.entitled(&o.state, st)
}

// entitled returns how much of an object a player may see, whoever its master is.
func (s *Store) entitled(o *state, st *station) sight {
	if st.Player == o.owner {
		return fullSight
	}
	if owner := s.players[o.owner]; owner != nil && owner.Team != 0 && owner.Team == st.Team {
		return teamSight
	}
	return publicSight
}

// describe sets the store's entry to as much of an object as a sight allows.
func (s *Store) describe(o *object, granted sight) {
	e := &s.entry
	*e = feed.Entry{
		ID: uint32(o.id), Class: o.class.Table, Owner: o.owner, Marked: o.marked(), Priority: int(o.priority),
		Marks: e.Marks[:0], Record: append(e.Record[:0], o.record...),
	}
	if e.Marked {
		var flags uint64
		if o.persistent {
			flags |= persistentFlag
		}
		if o.always {
			flags |= alwaysFlag
		}
		if e.Marks = append(e.Marks, uint64(o.master), uint64(o.term), uint64(o.parent), flags); o.class.cascades {
			e.Marks = append(e.Marks, o.relayed[:]...)
		}
	}
	if o.reckoning != nil {
		o.reckoning.describe(o.class, e, granted)
	}
	o.class.hide(e.Record, granted)
}
