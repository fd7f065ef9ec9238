-- The blobs whose bytes are a patch to another blob. `depth` is at least the number of patches that lead to it.
CREATE TABLE blob_patches (
    hash  TEXT PRIMARY KEY,
    base  TEXT NOT NULL,
    depth BIGINT NOT NULL
);
CREATE INDEX blob_patches_by_base ON blob_patches (base);
