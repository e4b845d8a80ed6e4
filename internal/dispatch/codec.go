package dispatch

import (
	"errors"
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/codec"
)

// Codec knows every message that can leave a node or be kept as an answer.
type Codec struct{ *codec.Registry }

// NewCodec returns a codec for the kinds' messages, the runtime's own, and more.
func NewCodec(kinds []actor.Kind, more ...any) (*Codec, error) {
	examples := []any{Failure{}, Revive{}, Moved{}, note{}, actor.ID{}, actor.Observe{}, actor.Unobserve{}}
	for _, kind := range kinds {
		examples = append(examples, kind.Messages...)
	}
	registry, err := codec.New(append(examples, more...)...)
	return &Codec{registry}, err
}

// Append adds a message to data. An error of a type that is not registered becomes a [Failure].
func (c *Codec) Append(data []byte, message any) ([]byte, error) {
	data, err := c.Registry.Append(data, message)
	if failure, ok := message.(error); ok && errors.Is(err, codec.ErrUnregistered) {
		return c.Registry.Append(data, Failure{Text: failure.Error(), Causes: causes(nil, failure)})
	}
	return data, err
}

// Failure is an error that has been stored, or has come from another node.
type Failure struct {
	Text   string
	Causes []string // the texts of the error and of all that it wrapped
}

func (f Failure) Error() string { return f.Text }

// Is lets [errors.Is] find a sentinel error by its text.
func (f Failure) Is(target error) bool { return slices.Contains(f.Causes, target.Error()) }

func causes(texts []string, err error) []string {
	switch err := err.(type) { //nolint:errorlint // This is the unwrapping.
	case nil:
		return texts
	case Failure:
		return append(texts, err.Causes...)
	case interface{ Unwrap() error }:
		texts = causes(texts, err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, cause := range err.Unwrap() {
			texts = causes(texts, cause)
		}
	}
	return append(texts, err.Error())
}
