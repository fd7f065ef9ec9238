//! Keeping one edit from overwriting another that its sender has not seen.
//!
//! A version is a hash of what can be edited. So a job's firing leaves it as it is, and a redaction changes it.

use serde::Serialize;
use studio_domain::Refusal;

const LENGTH: usize = 16;

pub fn version_of(content: &impl Serialize) -> String {
    studio_host::digest(serde_json::json!(content).to_string().as_bytes())[..LENGTH].to_owned()
}

/// `read` is the version that the edit began from. Without one, the edit holds whatever has changed.
pub fn require_version(read: Option<&str>, current: &str, what: &str) -> Result<(), Refusal> {
    match read {
        Some(read) if read != current => {
            Err(Refusal::Conflict(format!("version: this {what} has changed since it was read; read it again")))
        }
        _ => Ok(()),
    }
}
