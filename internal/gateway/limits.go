package gateway

import (
	"maps"
	"time"

	"github.com/orrery/orrery/schema"
)

// What one station may send each second. It may save up burst of each. A host
// of a full bubble relays 450 packets a second, and makes 10 reports to each of
// its activities.
const (
	MessagesPerSecond = 300
	RelaysPerSecond   = 1500

	// BytesPerSecond is for messages, and again for relays. So peers who give a
	// host too much to pass on cannot cost it its reports, or its link.
	BytesPerSecond = 1 << 20

	// PeerBytesPerSecond is how much may be for any one other station. A tick's
	// snapshot, reply and full burst of calls come to a little less.
	PeerBytesPerSecond = 384 << 10

	// SignalsPerSecond is how many of its messages may be for other stations.
	// More are dropped. A new host needs two for each peer.
	SignalsPerSecond = 50

	// A command or a heading can start a script, and make actors that are stored. A station
	// repeats those that are dropped, and may save up longBurst of them.
	CommandsPerSecond = 1
	HeadingsPerSecond = 3

	// FetchesPerSecond is how many may ask for a chunk. These too are repeated.
	FetchesPerSecond = 100

	// DropsPerSecond is how far past its limits a station may go and keep its
	// link. A packet counts once, and once more for each whole kibibyte.
	DropsPerSecond = 5000

	burst     = 2 * time.Second
	longBurst = 16 * time.Second
)

type limits struct {
	messages, messageBytes, relays, relayBytes allowance
	signals, matches, fetches, drops           allowance
	commands, headings                         allowance

	peers map[schema.Player]allowance
}

func (l *limits) allow(now time.Time, size int, relayed bool) bool {
	if relayed {
		return l.relayBytes.spend(now, size, BytesPerSecond) && l.relays.spend(now, 1, RelaysPerSecond)
	}
	return l.messageBytes.spend(now, size, BytesPerSecond) && l.messages.spend(now, 1, MessagesPerSecond)
}

func (l *limits) allowCommand(now time.Time) bool {
	return l.commands.spendSaved(now, 1, CommandsPerSecond, longBurst)
}

func (l *limits) allowHeading(now time.Time) bool {
	return l.headings.spendSaved(now, 1, HeadingsPerSecond, longBurst)
}

func (l *limits) allowDrop(now time.Time, size int) bool {
	return l.drops.spend(now, 1+size>>10, DropsPerSecond)
}

func (l *limits) allowTo(now time.Time, peer schema.Player, size int) bool {
	spent, known := l.peers[peer]
	if !spent.spend(now, size, PeerBytesPerSecond) {
		return false
	}
	if l.peers == nil {
		l.peers = map[schema.Player]allowance{}
	} else if !known {
		maps.DeleteFunc(l.peers, func(_ schema.Player, a allowance) bool { return int64(a) < now.UnixNano() })
	}
	l.peers[peer] = spent
	return true
}

// allowance is a rate limit in one word: the time, in Unix nanoseconds, by which
// all that has been spent will have been earned.
type allowance int64

func (a *allowance) spend(now time.Time, n, perSecond int) bool {
	return a.spendSaved(now, n, perSecond, burst)
}

func (a *allowance) spendSaved(now time.Time, n, perSecond int, saved time.Duration) bool {
	at := now.UnixNano()
	earned := max(int64(*a), at) + int64(n)*int64(time.Second)/int64(perSecond)
	if earned-at > int64(saved) {
		return false
	}
	*a = allowance(earned)
	return true
}
