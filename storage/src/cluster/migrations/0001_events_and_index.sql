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
