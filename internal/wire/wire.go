// Package wire is the protocol between a station and a node: its messages and
// their bytes. docs/protocol.md describes the same for other languages.
//
// It is part of the browser client, and imports only fixed, schema, sensor and transport.
package wire

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/orrery/orrery/transport"
)

// Version is the protocol's version. Messages and trailing fields may be added
// without changing it, since a reader ignores what it does not know.
const Version = 1

// Limits on what a message holds.
const (
	MaxName     = 128      // bytes in the name of a player, item, bubble or activity
	MaxText     = 1024     // bytes in an objective, a line of dialogue or a reason
	MaxError    = 8 << 10  // bytes in a script's error, with its traceback
	MaxToken    = 4 << 10  // bytes in a token
	MaxSeats    = 16       // players in an instance or a fireteam
	MaxStations = 128      // in a roster, with its dedicated hosts
	MaxSensors  = 1024     // sensors that one activity declares
	MaxRecord   = 32 << 10 // bytes in a sensor's packed auth or sense state
	MaxItems    = 1024     // kinds of item, or of progress, that a station or a script is shown
	MaxBubbles  = 256      // in a game
	MaxCues     = 16       // lines of dialogue and effects in a briefing
)

// Millis is a length of time, in milliseconds.
type Millis uint64

// MillisOf rounds a duration down. A negative one becomes zero.
func MillisOf(d time.Duration) Millis { return Millis(max(d, 0) / time.Millisecond) }

// Duration returns the time, or the longest Duration that can stand for it.
func (m Millis) Duration() time.Duration {
	return time.Duration(min(m, math.MaxInt64/Millis(time.Millisecond))) * time.Millisecond
}

// Message is anything that can be sent on a link.
type Message interface {
	stream(s *Stream)
}

// ErrUnknown is returned for a message from a later version of the protocol.
var ErrUnknown = errors.New("unknown message")

type messageType struct {
	message  Message
	reliable bool
}

// types gives each message its first byte. The numbers never change.
var types = [...]messageType{
	1: {&Hello{}, true},
	2: {&Welcome{}, true},
	3: {&Goodbye{}, true},
	4: {&Ping{}, false},
	5: {&Relay{}, false},
	6: {&Fetch{}, true},
	7: {&Chunk{}, true},

	8:  {&Packed{}, false},
	9:  {&Greeting{}, true},
	10: {&Reach{}, true},
	11: {&Signal{}, true},
	12: {&Move{}, true},

	16: {&Command{}, true},
	17: {&Done{}, true},
	18: {&Fireteam{}, true},
	19: {&Character{}, true},
	20: {&Briefing{}, true},
	21: {&Travel{}, true},
	22: {&Invitation{}, true},
	23: {&Passage{}, true},

	32: {&Attend{}, true},
	33: {&Roster{}, true},
	34: {&Auth{}, true},
	35: {&Report{}, true},
	36: {&Complaint{}, false},
	37: {&Probe{}, false},
	38: {&Seal{}, true},
	39: {&Challenge{}, true},
	40: {&Answer{}, true},
	41: {&Grievance{}, false},
	42: {&Escort{}, true},
	43: {&Mark{}, true},
	44: {&Attested{}, true},

	48: {&Match{}, false},
}

var numbers = func() map[reflect.Type]byte {
	numbers := map[reflect.Type]byte{}
	for number, t := range types {
		if t.message != nil {
			numbers[reflect.TypeOf(t.message)] = byte(number)
		}
	}
	return numbers
}()

// Encode returns the packet that carries m.
func Encode(m Message) transport.Packet {
	number := numbers[reflect.TypeOf(m)]
	s := Writer(append(make([]byte, 0, 48), number))
	m.stream(s)
	return transport.Packet{Data: s.Data(), Reliable: types[number].reliable}
}

// Decode returns the message in a packet. It shares the packet's memory.
func Decode(data []byte) (Message, error) {
	if len(data) == 0 {
		return nil, errors.New("an empty packet")
	}
	if int(data[0]) >= len(types) || types[data[0]].message == nil {
		return nil, fmt.Errorf("%w %d", ErrUnknown, data[0])
	}
	t := reflect.TypeOf(types[data[0]].message).Elem()
	m := reflect.New(t).Interface().(Message)
	s := Reader(data[1:])
	m.stream(s)
	if err := s.Err(); err != nil {
		return nil, fmt.Errorf("a malformed %s message: %w", t.Name(), err)
	}
	return m, nil
}
