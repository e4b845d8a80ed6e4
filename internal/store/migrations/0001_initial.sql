-- +goose Up

-- Numbers that are given out in order, and never twice.
CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;
INSERT INTO counters (name, value) VALUES ('epoch', 0);

-- A row for each durable actor. Keyed by epoch, since that is what every write
-- looks up. A journal is numbered by the epoch of its actor's first claim.
CREATE TABLE actors (
    epoch   INTEGER PRIMARY KEY,
    kind    TEXT NOT NULL,
    key     TEXT NOT NULL,
    journal INTEGER NOT NULL,
    pinned  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, key)
) STRICT;
CREATE INDEX pinned_actors ON actors (kind, key) WHERE pinned = 1;

-- Recent writes: a row for each commit in each lane, holding many journals' entries.
CREATE TABLE tail (
    id      INTEGER PRIMARY KEY,
    lane    INTEGER NOT NULL,
    entries BLOB NOT NULL
) STRICT;
CREATE INDEX lane_tail ON tail (lane);

-- Older writes: runs of one journal's records, in the order of id.
CREATE TABLE chunks (
    id      INTEGER PRIMARY KEY,
    journal INTEGER NOT NULL,
    records BLOB NOT NULL
) STRICT;
CREATE INDEX journal_chunks ON chunks (journal);

CREATE TABLE content (
    hash    TEXT PRIMARY KEY,
    archive BLOB NOT NULL
) STRICT;

CREATE TABLE secrets (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

CREATE TABLE players (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL
) STRICT;
