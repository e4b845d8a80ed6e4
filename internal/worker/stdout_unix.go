//go:build unix

package worker

import (
	"os"

	"golang.org/x/sys/unix"
)

// takeStdout returns the pipe to the parent, and sends whatever the work prints to standard error.
func takeStdout() *os.File {
	pipe, err := unix.Dup(unix.Stdout)
	if err == nil {
		err = unix.Dup2(unix.Stderr, unix.Stdout)
	}
	if err != nil {
		panic(err)
	}
	return os.NewFile(uintptr(pipe), "answers")
}
