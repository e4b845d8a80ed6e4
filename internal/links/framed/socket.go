package framed

// Socket is a WebSocket: whole messages, reliable and in order.
type Socket interface {
	// ReadMessage returns the next message, which the caller then owns, or
	// io.EOF after the other end's orderly close.
	ReadMessage() ([]byte, error)

	// WriteMessage blocks while the network is behind. It does not keep b.
	WriteMessage(b []byte) error

	// StopReading makes ReadMessage return soon. It does not block.
	StopReading()

	// Finish closes in good order, and waits for the other end to do the same.
	Finish()

	// Abort frees the connection and unblocks the other methods. It is always
	// called, exactly once.
	Abort()
}

// OverSocket makes a link of a WebSocket. Receive reads on its caller's
// goroutine, so an idle link has none of its own.
func OverSocket(s Socket) *Link {
	return newLink(WebSocket, &socketCarrier{socket: s}, s.WriteMessage)
}

type socketCarrier struct {
	socket Socket
	rest   []byte // what is left of the last message
}

func (c *socketCarrier) read() (f frame, err error) {
	message := c.rest
	if message == nil {
		if message, err = c.socket.ReadMessage(); err != nil {
			return frame{}, err
		}
	}
	f, c.rest, err = cutFrame(message)
	if len(c.rest) == 0 {
		c.rest = nil
	}
	return f, err
}

func (c *socketCarrier) stopReading() { c.socket.StopReading() }
func (c *socketCarrier) finish()      { c.socket.Finish() }
func (c *socketCarrier) abort()       { c.socket.Abort() }
