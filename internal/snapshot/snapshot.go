// Package snapshot turns the worlds that reach a station unevenly into smooth
// motion. docs/replication.md gives the reasons, under "Drawing".
//
// It is a core: the caller supplies the time. Nothing is safe for concurrent use,
// and nothing allocates once it has grown. The package imports replica and
// schema, and nothing else of Orrery.
package snapshot
