-- +goose Up

-- Times are milliseconds since 1970, by the database's clock.

-- Numbers that are given out in order, and never twice.
CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;
INSERT INTO counters (name, value) VALUES ('epoch', 0), ('node', 0), ('player', 0);

-- A node is expelled by deleting its row.
CREATE TABLE nodes (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    route       TEXT NOT NULL,
    url         TEXT NOT NULL,
    lapses      INTEGER NOT NULL,
    load        INTEGER NOT NULL DEFAULT 0,
    draining    INTEGER NOT NULL DEFAULT 0,
    is_full     INTEGER NOT NULL DEFAULT 0,
    last_commit INTEGER NOT NULL DEFAULT 0,
    refused     TEXT NOT NULL DEFAULT '[]' -- the places of its refused writes
) STRICT;

-- A row for each durable actor. Keyed by epoch, since that is what every write
-- looks up. A journal is numbered by the epoch of its actor's first claim.
CREATE TABLE actors (
    epoch   INTEGER PRIMARY KEY,
    kind    BLOB NOT NULL,
    key     BLOB NOT NULL,
    journal INTEGER NOT NULL,
    owner   INTEGER NOT NULL DEFAULT 0, -- nobody, unless it is in nodes
    pinned  INTEGER NOT NULL DEFAULT 0,
    expires INTEGER NOT NULL DEFAULT 0, -- 0 is never
    UNIQUE (kind, key)
) STRICT;
CREATE INDEX pinned_actors ON actors (owner) WHERE pinned;
CREATE INDEX expiring_actors ON actors (expires) WHERE expires > 0;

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

CREATE TABLE deployments (
    id       INTEGER PRIMARY KEY,
    hash     TEXT NOT NULL,
    deployed INTEGER NOT NULL
) STRICT;

CREATE TABLE secrets (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

CREATE TABLE players (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
) STRICT;
