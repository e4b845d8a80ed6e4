//go:build !race

package node_test

// crowd is how many players are drained. A world holds 10.
const crowd = 30

const raced = false
