package store

// The statements that run for every commit, or for every actor in one, and so are prepared once.
const (
	claimActor = `INSERT INTO actors (epoch, journal, kind, key) VALUES (?1, ?1, ?2, ?3)
		ON CONFLICT (kind, key) DO UPDATE SET epoch = excluded.epoch
		RETURNING journal, pinned`

	// Given a JSON array of epochs, it returns the places of those that have ended.
	endedEpochs = `SELECT written.key FROM json_each(?) AS written
		WHERE written.value NOT IN (SELECT epoch FROM actors)`

	pinActor    = `UPDATE actors SET pinned = ? WHERE epoch = ?`
	deleteActor = `DELETE FROM actors WHERE epoch = ?`

	insertTail   = `INSERT INTO tail (lane, entries) VALUES (?, ?)`
	insertChunk  = `INSERT INTO chunks (journal, records) VALUES (?, ?)`
	deleteChunks = `DELETE FROM chunks WHERE journal = ?`
)

var hotQueries = []string{claimActor, endedEpochs, pinActor, deleteActor, insertTail, insertChunk, deleteChunks}
