// Package cputime reads the process's own CPU clock. It imports only the standard library.
package cputime

import "time"

// Used returns the CPU time that the process has had, in all its threads.
func Used() time.Duration { return used() }
