// Package worker runs a function of this program in a child process, within
// limits on its time and memory. Go cannot stop a goroutine that spins, or
// recover from one that exhausts memory or its stack, so a process is the only
// place for a game's code that is fed by strangers.
//
// The child is this same program, started again with the same arguments, and it
// turns aside at [Enlist]. It is no sandbox: it has the rights of its parent.
// Of this module the package imports cputime.
package worker

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"time"
)

// MaxMessage is the most bytes in a request or an answer.
const MaxMessage = 64 << 20

const (
	// variable names, in a child's environment, the Program that it is to be.
	variable = "ORRERY_WORKER"

	// greeting ends whatever a child printed on its way to Enlist.
	greeting = "\x00orrery worker\n"
)

// The exit codes by which a child says which limit it has passed.
const (
	outOfTime   = 71
	outOfMemory = 72
)

// Limits bound one call.
type Limits struct {
	CPU    time.Duration
	Memory int64 // bytes that the child's Go runtime holds

	// Wall is for work that blocks, or is starved, and so uses no CPU. It bounds a child's start too.
	Wall time.Duration
}

// Program is a function that a child can be started to run.
type Program struct{ name string }

// Enlist offers a function under a name that no other in the program has. In a
// child that was started for that name it serves the parent, and never returns.
// So call it before the program does anything that should not be done twice.
func Enlist(name string, work func(request []byte) (answer []byte)) *Program {
	if os.Getenv(variable) == name {
		serve(work)
		os.Exit(0)
	}
	return &Program{name}
}

// A message on either pipe is a header and then its bytes.
type header struct {
	Size   int64
	CPU    time.Duration // allowed, in a request; used, in an answer
	Memory int64
}

func write(w io.Writer, h header, body []byte) error {
	if h.Size = int64(len(body)); h.Size > MaxMessage {
		return tooLarge(h.Size)
	}
	message, _ := binary.Append(nil, binary.LittleEndian, h) // a header has a fixed size
	_, err := w.Write(append(message, body...))
	return err
}

func read(r io.Reader) (h header, body []byte, err error) {
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return h, nil, err
	}
	if h.Size < 0 || h.Size > MaxMessage {
		return h, nil, tooLarge(h.Size)
	}
	var received bytes.Buffer
	_, err = io.CopyN(&received, r, h.Size)
	return h, received.Bytes(), err
}

func tooLarge(size int64) error {
	return fmt.Errorf("a message has %d bytes, and the limit is %d", size, MaxMessage)
}
