//! Keeping one edit from overwriting another that its sender has not seen.
//!
//! A version is a hash of what can be edited. Running a job therefore leaves its version unchanged, while a redaction
//! changes it.

use serde::Serialize;
use studio_domain::{CommandError, problem};

const LENGTH: usize = 16;

pub fn version_of(content: &impl Serialize) -> String {
    studio_host::digest(serde_json::json!(content).to_string().as_bytes())[..LENGTH].to_owned()
}

/// Refuses an edit that began from a version other than `current`. An edit that names no version always passes.
pub fn require_version(expected: Option<&str>, current: &str, what: &str) -> Result<(), CommandError> {
    match expected {
        Some(expected) if expected != current => {
            Err(CommandError::Conflict(problem::stale_version(what).about("version")))
        }
        _ => Ok(()),
    }
}
