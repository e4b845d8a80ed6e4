//go:build race

package node_test

// crowd is small, since 30 stations cannot keep real time under the race detector.
const crowd = 4

const raced = true
