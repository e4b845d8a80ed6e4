// Package transport is the link between a station and a node: whole packets,
// each either reliable and ordered, or a datagram that may be lost. It also
// says what a game supplies to link stations directly, or to compress their packets.
//
// The implementations are in the packages below this one. This package imports
// only the standard library, and nothing that a browser build must do without.
package transport

import (
	"context"
	"errors"
)

// Limits that hold on every link.
const (
	// MaxDatagram is the largest unreliable packet, in bytes.
	MaxDatagram = 1100

	// MaxReliable is the largest reliable packet, in bytes.
	MaxReliable = 256 << 10

	// MaxBacklog is how many bytes may wait to be sent. Datagrams are dropped
	// well before this; a reliable packet that does not fit closes the link.
	MaxBacklog = 1 << 20
)

// Errors that a link returns, perhaps wrapped.
var (
	ErrClosed   = errors.New("the link is closed")
	ErrTooLarge = errors.New("the packet is too large")
	ErrBacklog  = errors.New("the other end is not reading")
)

// Packet is one message on a link.
type Packet struct {
	Data []byte

	// Reliable packets arrive once and in order, or the link closes. Others
	// may be lost, repeated or reordered.
	Reliable bool
}

// Link is an open connection. Send and Close are safe from any goroutine.
type Link interface {
	// Send queues a packet and never blocks. The link keeps p.Data, and does not change it.
	Send(p Packet) error

	// Receive blocks until a packet arrives or the link closes. The caller
	// owns the packet's data. Only one goroutine may call it.
	Receive() (Packet, error)

	// Close ends the link without blocking. Reliable packets already queued
	// get a moment to arrive, so that a reason for closing can be sent first.
	Close() error

	// Protocol names what carries the link: "quic", "webtransport" or "websocket".
	Protocol() string
}

// Dialer opens a link to a node.
type Dialer func(ctx context.Context) (Link, error)
