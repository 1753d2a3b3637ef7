-- The log: one bincode event a row, numbered from 0 with no gaps.
CREATE TABLE answerd_events (
    number bigint PRIMARY KEY,
    event bytea NOT NULL
);

-- The index and the tree. Every row can be rebuilt from the log.
CREATE TABLE answerd_rows (
    key bytea PRIMARY KEY,
    value bytea NOT NULL
) WITH (fillfactor = 80);

-- One row, whose id the bucket holds too. It keeps a database and a bucket from being mixed up with others.
CREATE TABLE answerd_store (id text NOT NULL);
INSERT INTO answerd_store VALUES (gen_random_uuid()::text);
