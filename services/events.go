package services

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	// A stream that has ended is opened again after about minPause, doubling to maxPause while it fails.
	minPause = 250 * time.Millisecond
	maxPause = 30 * time.Second

	// streamSilence is several times the gap between a server's keepalives.
	streamSilence = 30 * time.Second

	maxEvent = 1 << 20
)

// Event is one piece of news from a stream.
type Event struct {
	Topic string
	Data  json.RawMessage
}

// Events yields the events of a path such as "/v1/events" until the context ends.
// It opens the stream again whenever that is lost, yielding any error on the way,
// and stops after a refusal that waiting would not mend.
func (c *Client) Events(ctx context.Context, path string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for pause := minPause; ; pause = min(2*pause, maxPause) {
			more := true
			err := c.listen(ctx, path, func(e Event) bool {
				pause, more = minPause, yield(e, nil)
				return more
			})
			if !more || ctx.Err() != nil || err != nil && !yield(Event{}, err) || isFinal(err) {
				return
			}
			select {
			case <-time.After(pause/2 + rand.N(pause)): // so that a node's listeners do not all come back at once
			case <-ctx.Done():
				return
			}
		}
	}
}

func isFinal(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && !refusal.Temporary()
}

// listen reads one stream. If the server ends it, the next attempt finds out whether that matters.
func (c *Client) listen(ctx context.Context, path string, take func(Event) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(streamSilence, cancel)
	defer silence.Stop()
	response, err := c.Do(ctx, "GET "+path, nil, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return readEvents(response.Body, silence, take)
}

// readEvents puts silence off with each line, and stops it while an event is being taken.
func readEvents(stream io.Reader, silence *time.Timer, take func(Event) bool) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	for topic := ""; lines.Scan(); silence.Reset(streamSilence) {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "event":
			topic = value
		case "data":
			if silence.Stop(); topic == "end" || !take(Event{topic, json.RawMessage(value)}) {
				return nil
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return io.ErrUnexpectedEOF
}
