//go:build race

package trial

// The race detector makes a trial many times slower.
const (
	seeds       = 6
	crowdSeeds  = 1
	sweepSample = 25
)
