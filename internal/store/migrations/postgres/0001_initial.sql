-- +goose Up

-- The tables are those of ../sqlite, where their comments are. The order of a
-- journal is the order of ids, so no sequence may be given a cache.

CREATE SEQUENCE epoch_counter;
CREATE SEQUENCE node_counter;
CREATE SEQUENCE player_counter;

CREATE TABLE nodes (
    id          bigint PRIMARY KEY,
    name        text NOT NULL,
    route       text NOT NULL,
    url         text NOT NULL,
    lapses      bigint NOT NULL,
    load        bigint NOT NULL DEFAULT 0,
    draining    boolean NOT NULL DEFAULT false,
    is_full     boolean NOT NULL DEFAULT false,
    last_commit bigint NOT NULL DEFAULT 0,
    refused     bigint[] NOT NULL DEFAULT '{}'
);

CREATE TABLE actors (
    epoch   bigint PRIMARY KEY,
    kind    bytea NOT NULL,
    key     bytea NOT NULL,
    journal bigint NOT NULL,
    owner   bigint NOT NULL DEFAULT 0,
    pinned  boolean NOT NULL DEFAULT false,
    expires bigint NOT NULL DEFAULT 0,
    UNIQUE (kind, key)
);
CREATE INDEX pinned_actors ON actors (owner) WHERE pinned;
CREATE INDEX expiring_actors ON actors (expires) WHERE expires > 0;

-- Its rows live for seconds, so they are not worth compressing or moving out of line.
CREATE TABLE tail (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    lane    integer NOT NULL,
    entries bytea NOT NULL,
    PRIMARY KEY (lane, id)
) WITH (toast_tuple_target = 8160, vacuum_truncate = false);
ALTER TABLE tail ALTER entries SET STORAGE EXTERNAL;

CREATE TABLE chunks (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    journal bigint NOT NULL,
    records bytea NOT NULL,
    PRIMARY KEY (journal, id)
);

CREATE TABLE content (
    hash    text PRIMARY KEY,
    archive bytea NOT NULL
);

CREATE TABLE deployments (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash     text NOT NULL,
    deployed bigint NOT NULL
);

CREATE TABLE secrets (
    name  text PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE players (
    id   bigint PRIMARY KEY,
    name text NOT NULL
);

-- Each change below is one call, so that no lock is held while the database
-- waits for a node. None can deadlock: each locks nodes in order of id, and
-- then actors in order of name.
--
-- A node's row is locked by its commits, by its claims and by its expulsion.
-- Nothing else ends its tenures, so a commit checks epochs without locking them.

CREATE FUNCTION now_ms() RETURNS bigint LANGUAGE sql STABLE
AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000)::bigint';

-- +goose StatementBegin
CREATE FUNCTION claim_actors(claimant bigint, kinds bytea[], keys bytea[])
RETURNS TABLE (place bigint, owner bigint, epoch bigint, journal bigint, pinned boolean)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    owners bigint[];
    locked bigint[];
    yielding bigint[]; -- the owners whose actors may be taken
BEGIN
    owners := ARRAY(SELECT DISTINCT owner FROM unnest(kinds, keys) AS wanted (kind, key) JOIN actors USING (kind, key));
    locked := ARRAY(
        SELECT id FROM nodes WHERE id = claimant OR id = ANY (owners) AND lapses <= now_ms() ORDER BY id FOR UPDATE);
    IF claimant <> ALL (locked) THEN
        RAISE 'node % was expelled', claimant USING ERRCODE = 'OR001';
    END IF;
    DELETE FROM nodes WHERE id = ANY (locked) AND id <> claimant;

    -- Settled here, because the next statement may meet an owner who is too new for its snapshot.
    yielding := ARRAY(SELECT unnest(owners) EXCEPT SELECT id FROM nodes) || ARRAY[0, claimant];

    RETURN QUERY
    WITH wanted AS (
        SELECT w.*, coalesce(a.owner, 0) AS owner
        FROM unnest(kinds, keys) WITH ORDINALITY AS w (kind, key, place) LEFT JOIN actors a USING (kind, key)
    ), free AS (
        SELECT kind, key, nextval('epoch_counter') AS epoch FROM wanted WHERE owner = ANY (yielding)
    ), contested AS (
        INSERT INTO actors AS a (epoch, journal, kind, key, owner)
        SELECT epoch, epoch, kind, key, claimant FROM free ORDER BY kind, key
        ON CONFLICT (kind, key) DO UPDATE SET
            epoch = CASE WHEN a.owner = ANY (yielding) THEN nextval('epoch_counter') ELSE a.epoch END,
            owner = CASE WHEN a.owner = ANY (yielding) THEN claimant ELSE a.owner END
        RETURNING a.*
    )
    SELECT DISTINCT ON (kind, key) max(place) OVER (PARTITION BY kind, key), owner, epoch, journal, pinned
    FROM (
        SELECT kind, key, 0 AS place, owner, epoch, journal, pinned FROM contested
        UNION ALL
        SELECT kind, key, place, owner, 0, 0, false FROM wanted
    ) AS answers ORDER BY kind, key, answers.place;
END $$;
-- +goose StatementEnd

-- The first three arrays have an element for each write, and the others one for
-- each that changes its actor's row. It returns the places of the refused, from 0.
-- +goose StatementBegin
CREATE FUNCTION commit_writes(
    writer bigint, serial bigint, epochs bigint[], lanes integer[], additions bytea[],
    changed bigint[], repins boolean[], pins boolean[], lifetimes bigint[], releases boolean[], removals boolean[]
) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    latest bigint;
    ended bigint[];
BEGIN
    SELECT last_commit, refused INTO latest, ended FROM nodes WHERE id = writer FOR UPDATE;
    IF NOT FOUND THEN
        RAISE 'node % was expelled', writer USING ERRCODE = 'OR001';
    ELSIF serial < latest THEN
        RAISE 'commit % came after %', serial, latest USING ERRCODE = 'OR002';
    ELSIF serial = latest THEN
        RETURN ended;
    END IF;

    ended := ARRAY(
        SELECT place - 1 FROM unnest(epochs) WITH ORDINALITY AS w (epoch, place)
        WHERE NOT EXISTS (SELECT FROM actors a WHERE a.epoch = w.epoch AND a.owner = writer));
    UPDATE nodes SET last_commit = serial, refused = ended WHERE id = writer;

    INSERT INTO tail (lane, entries)
    SELECT lane, string_agg(entry, '' ORDER BY place)
    FROM unnest(lanes, additions) WITH ORDINALITY AS w (lane, entry, place)
    WHERE length(entry) > 0 AND place - 1 <> ALL (ended) GROUP BY lane;

    IF cardinality(changed) > 0 THEN
        PERFORM FROM unnest(changed) AS c (epoch) JOIN actors a USING (epoch)
        WHERE a.owner = writer ORDER BY kind, key FOR UPDATE OF a;

        DELETE FROM actors a USING unnest(changed, removals) AS c (epoch, removal)
        WHERE removal AND a.epoch = c.epoch AND a.owner = writer;

        UPDATE actors a SET
            pinned = CASE WHEN repin THEN pin ELSE pinned END,
            expires = CASE
                WHEN CASE WHEN repin THEN pin ELSE pinned END THEN 0
                WHEN lifetime > 0 THEN now_ms() + lifetime
                ELSE expires END,
            owner = CASE WHEN released THEN 0 ELSE owner END
        FROM unnest(changed, repins, pins, lifetimes, releases) AS c (epoch, repin, pin, lifetime, released)
        WHERE a.epoch = c.epoch AND a.owner = writer;
    END IF;
    RETURN ended;
END $$;
-- +goose StatementEnd

-- It does nothing if another node has compacted any of the rows since they were read.
-- +goose StatementBegin
CREATE FUNCTION compact_lane(compacted integer, ids bigint[], truncated bigint[], journals bigint[], runs bytea[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(ids) > (SELECT count(*) FROM (
        SELECT FROM tail WHERE lane = compacted AND id = ANY (ids) ORDER BY id FOR UPDATE) AS remaining
    ) THEN
        RETURN;
    END IF;
    DELETE FROM tail WHERE lane = compacted AND id = ANY (ids);
    DELETE FROM chunks WHERE journal = ANY (truncated);
    INSERT INTO chunks (journal, records) SELECT * FROM unnest(journals, runs);
END $$;
-- +goose StatementEnd

-- It waits for no lock. What it skips goes in a later sweep, or with the
-- compaction of the tombstones.
-- +goose StatementBegin
CREATE FUNCTION sweep_actors(epochs bigint[], lanes integer[], tombstones bytea[], lapsed_for bigint)
RETURNS bigint LANGUAGE sql AS $$
    WITH swept AS (
        DELETE FROM actors WHERE epoch IN (SELECT epoch FROM actors WHERE epoch = ANY (epochs) FOR UPDATE SKIP LOCKED)
        RETURNING epoch, journal
    ), emptied AS (
        DELETE FROM chunks WHERE (journal, id) IN (
            SELECT journal, id FROM swept JOIN chunks USING (journal) FOR UPDATE OF chunks SKIP LOCKED)
    ), marked AS (
        INSERT INTO tail (lane, entries)
        SELECT lane, string_agg(tombstone, '') FROM unnest(epochs, lanes, tombstones) AS t (epoch, lane, tombstone)
        WHERE epoch = ANY (ARRAY(SELECT epoch FROM swept)) GROUP BY lane
    ), forgotten AS (
        DELETE FROM nodes WHERE id IN (SELECT id FROM nodes WHERE lapses <= now_ms() - lapsed_for FOR UPDATE SKIP LOCKED)
    )
    SELECT count(*) FROM swept
$$;
-- +goose StatementEnd
