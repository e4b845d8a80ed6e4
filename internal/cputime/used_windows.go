package cputime

import (
	"syscall"
	"time"
)

func used() (total time.Duration) {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // neither call fails for one's own process
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	for _, t := range []syscall.Filetime{kernel, user} {
		total += 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return total
}
