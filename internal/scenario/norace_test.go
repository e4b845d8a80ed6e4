//go:build !race

package scenario_test

const (
	// seeds is how many times each scenario is played.
	seeds = 8

	// lossSample is how many messages there are to each one that is lost in turn.
	lossSample = 1
)
