package worker

import "os"

// takeStdout returns the pipe to the parent, and sends whatever the work prints to standard error.
func takeStdout() (pipe *os.File) {
	pipe, os.Stdout = os.Stdout, os.Stderr
	return pipe
}
