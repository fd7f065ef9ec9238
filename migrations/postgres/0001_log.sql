-- The log. postgres-es reads the seven columns from aggregate_type to metadata.
CREATE TABLE events (
    position       BIGINT PRIMARY KEY,
    aggregate_type TEXT   NOT NULL,
    aggregate_id   TEXT   NOT NULL,
    sequence       BIGINT NOT NULL,
    event_type     TEXT   NOT NULL,
    event_version  TEXT   NOT NULL,
    -- json, never jsonb: these are the exact bytes that were hashed.
    payload        JSON   NOT NULL,
    metadata       JSON   NOT NULL,
    recorded_at    BIGINT NOT NULL,
    subject        TEXT,
    -- Replaced along with a redacted payload, so that payload_hash cannot confirm a guess.
    salt           TEXT   NOT NULL,
    payload_hash   TEXT   NOT NULL,
    hash           TEXT   NOT NULL,
    UNIQUE (aggregate_type, aggregate_id, sequence)
);
CREATE INDEX events_by_subject ON events (subject, position, event_type);
CREATE INDEX events_by_type ON events (event_type, position);
CREATE INDEX events_by_time ON events (recorded_at, position);
CREATE INDEX events_by_command ON events ((metadata ->> 'commandId'));
CREATE INDEX events_by_correlation ON events ((metadata ->> 'correlationId'), position);

CREATE TABLE blobs (
    hash  TEXT PRIMARY KEY,
    bytes BYTEA NOT NULL
);

CREATE TABLE secrets (
    id    TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- One row: a random name that all the nodes of this database share.
CREATE TABLE instance (
    id TEXT NOT NULL
);
INSERT INTO instance (id) VALUES (substr(md5(random()::text || clock_timestamp()::text), 1, 12));

CREATE TABLE login_tokens (
    hash       TEXT PRIMARY KEY,
    login_id   TEXT   NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE leases (
    name       TEXT PRIMARY KEY,
    holder     TEXT        NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);
