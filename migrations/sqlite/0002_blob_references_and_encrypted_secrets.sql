-- Which events name each blob. A blob goes with its last reference.
CREATE TABLE blob_references (
    hash     TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (hash, position)
) WITHOUT ROWID;
CREATE INDEX blob_references_by_position ON blob_references (position);

INSERT INTO blob_references
SELECT DISTINCT hash, position FROM (
    SELECT file.value ->> 'blob' AS hash, position
    FROM events, json_each(payload, '$.prompt.attachments') AS file WHERE event_type = 'run.requested'
    UNION ALL
    SELECT payload -> 'packing' ->> 'blob', position FROM events WHERE event_type = 'run.prepared'
    UNION ALL
    SELECT payload -> 'revision' ->> 'blob', position FROM events WHERE event_type = 'revision.recorded'
) AS named WHERE hash <> '';

-- Studio encrypts the existing rows when it opens the database, as SQL has no access to the key.
ALTER TABLE secrets ADD COLUMN is_encrypted INTEGER NOT NULL DEFAULT 0;
