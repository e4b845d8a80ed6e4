// Package alloctest pins what some work costs by the bytes that it allocates,
// which unlike its time is the same on a busy machine. Only tests import it.
package alloctest

import (
	"runtime"
	"testing"
)

// Bytes returns how many the whole process allocates during some work.
func Bytes(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// AtMost fails a test if some work allocates more than so many bytes.
func AtMost(t testing.TB, limit int, work func()) {
	t.Helper()
	if used := Bytes(work); used > limit {
		t.Errorf("it allocated %d bytes, and should need at most %d", used, limit)
	}
}
