// Package framed is the part of a link that is the same under every protocol
// and at both ends: frames, send queues, keep-alives and the orderly close.
// docs/transports.md describes what it puts on the wire.
//
// Browsers run it too, so it imports only transport and small standard packages.
package framed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/orrery/orrery/transport"
)

// MaxMessage is the largest WebSocket message, in bytes.
const MaxMessage = headerSize + transport.MaxReliable

// ErrMalformed is why a link ends when the other end breaks the framing.
var ErrMalformed = errors.New("malformed frame")

// A frame is its kind in one byte, its length in three, then its data.
const headerSize = 4

// firstRead is the most memory that a frame's header can claim.
const firstRead = 4 << 10

type kind byte

const (
	kindReliable kind = iota + 1
	kindDatagram
	kindKeepAlive
)

type frame struct {
	kind kind
	data []byte
}

// keepAlive is padded because a restarted QUIC server ignores the smallest
// packets, where a larger one earns the reset that ends the link at once.
var keepAlive = frame{kindKeepAlive, make([]byte, 16)}

func (f frame) size() int { return headerSize + len(f.data) }

func (f frame) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint32(b, uint32(f.kind)<<24|uint32(len(f.data)))
	return append(b, f.data...)
}

func parseHeader(header []byte) (k kind, length int, err error) {
	k, length = kind(header[0]), int(binary.BigEndian.Uint32(header)&0xffffff)
	limit := transport.MaxDatagram
	switch k {
	case kindReliable:
		limit = transport.MaxReliable
	case kindDatagram, kindKeepAlive:
	default:
		return 0, 0, fmt.Errorf("%w: unknown kind %d", ErrMalformed, k)
	}
	if length > limit {
		return 0, 0, fmt.Errorf("%w: %d bytes, where the limit is %d", ErrMalformed, length, limit)
	}
	return k, length, nil
}

// cutFrame splits the first frame from b, without copying.
func cutFrame(b []byte) (f frame, rest []byte, err error) {
	if len(b) < headerSize {
		return frame{}, nil, fmt.Errorf("%w: the message ends inside a header", ErrMalformed)
	}
	k, length, err := parseHeader(b)
	if err != nil {
		return frame{}, nil, err
	}
	end := headerSize + length
	if len(b) < end {
		return frame{}, nil, fmt.Errorf("%w: the message ends inside a frame", ErrMalformed)
	}
	return frame{k, b[headerSize:end:end]}, b[end:], nil
}

// readFrame reads a frame from a stream, using header as scratch space.
func readFrame(r io.Reader, header *[headerSize]byte) (frame, error) {
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	k, length, err := parseHeader(header[:])
	if err != nil {
		return frame{}, err
	}
	// A long frame gets its memory as its bytes arrive, so that a header alone costs little.
	data := make([]byte, min(length, firstRead))
	for _, err = io.ReadFull(r, data); err == nil && len(data) < length; {
		have := len(data)
		data = append(data, make([]byte, min(have, length-have))...)
		_, err = io.ReadFull(r, data[have:])
	}
	return frame{k, data}, err
}
