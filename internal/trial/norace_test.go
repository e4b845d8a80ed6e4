//go:build !race

package trial

const (
	// seeds is how many times each game is played under faults.
	seeds = 200

	// sweepSample is how many sensor changes there are to each one that is tried.
	sweepSample = 1

	// crowdSeeds is how many crowds play.
	crowdSeeds = 3
)
