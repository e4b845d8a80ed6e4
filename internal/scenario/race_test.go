//go:build race

package scenario_test

// The race detector makes a scenario many times slower.
const (
	seeds      = 3
	lossSample = 5
)
