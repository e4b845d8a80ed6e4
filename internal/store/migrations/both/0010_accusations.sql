ALTER TABLE audit_log RENAME TO change_log;

-- The cases that audits have opened. Each accusation has a key, so that a repeat opens no other.
CREATE TABLE accusations (
    key    text PRIMARY KEY,
    player bigint NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX player_accusations ON accusations (player);

-- A case's evidence, while it is kept. The id is the case's.
CREATE TABLE evidence (
    id     text PRIMARY KEY,
    player bigint NOT NULL,
    size   bigint NOT NULL,
    data   bytea NOT NULL
);
CREATE INDEX player_evidence ON evidence (player, id);
