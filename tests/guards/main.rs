//! Tests that fail when a step is forgotten. They read the types from the source, because a sample value would hide
//! every field that it leaves empty.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking too")]

mod documented_paths;
mod event_text;
mod row_versions;
mod source;
mod stored_fields;
