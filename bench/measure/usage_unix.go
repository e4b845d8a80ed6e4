//go:build unix

package measure

import (
	"runtime"
	"syscall"
	"time"
)

func resources() (cpu time.Duration, peakRSS int64, err error) {
	var used syscall.Rusage
	err = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	peakRSS = int64(used.Maxrss)  //nolint:unconvert // It is narrower on 32-bit machines.
	if runtime.GOOS != "darwin" { // which alone counts it in bytes
		peakRSS *= 1024
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), peakRSS, err
}
