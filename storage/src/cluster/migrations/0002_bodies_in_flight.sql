-- The bodies that are being written or erased, so that the search for stray ones need not list the bucket.
CREATE TABLE answerd_in_flight (
    id bytea PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT now()
);

-- The id of all zeros stands for whatever an earlier release may have left.
INSERT INTO answerd_in_flight (id) SELECT decode(repeat('00', 16), 'hex') WHERE EXISTS (SELECT FROM answerd_events);
