// Package ordeal has only tests. They put three real nodes and a real PostgreSQL
// through crashes, stalls, partitions, restarts and deploys, and need Linux.
// Nothing imports it.
package ordeal
